"""The scripts themselves: what they send, how they are stored, and what the search makes of them."""

from dataclasses import replace
from itertools import islice

import msgspec
import pytest

from pipeprof_conformance.harness.performer import Script
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.harness.search import Search
from pipeprof_conformance.host.cases import HOST_CASES
from pipeprof_conformance.host.faults import HOST_FAULTS, HOST_VARIANTS
from pipeprof_conformance.host.faults.parts import Rewriting, Withholding
from pipeprof_conformance.host.judge import HostTrace
from pipeprof_conformance.host.running import HostCapabilities, run_host_cases
from pipeprof_conformance.host.search import search_host, simpler
from pipeprof_conformance.host.search.machine import HostMachine
from pipeprof_conformance.host.steps import SendDirectory, SendMessages, SendMetadata, Step
from pipeprof_conformance.judging.transcript import SECOND, Ended, Stalled, Transcript
from pipeprof_conformance.library.judge import judge
from pipeprof_ref import wire
from tests.hosts.rig import ALL, bench_of, having, in_memory, results_of, specimen_of

CASES = {case.name: Script(case.name, case.aims, case.steps) for case in HOST_CASES}


def generated(count, seed=5):
    search = Search(bench_of(specimen_of()), HostMachine, simpler, HostCapabilities().avoiding)
    return list(islice(search.scripts(seed), count))


def test_steps_survive_json_and_read_as_words():
    for steps in [*(case.steps for case in HOST_CASES), *generated(10)]:
        plain = msgspec.json.decode(msgspec.json.encode(steps))
        assert msgspec.convert(plain, tuple[Step, ...]) == steps
        assert not any("=" in str(step) for step in steps)


def test_the_seed_decides_the_scripts():
    assert generated(3) == generated(3) != generated(3, seed=6)


def test_the_target_that_we_play_conforms():
    """Or a host would be blamed for our fault."""
    misbehaving = ("H-SURVIVE", "H-META-REJECT", "H-READ-UNKNOWN")
    scripts = [each for each in CASES.values() if each.aims[0] not in misbehaving]
    scripts += [
        Script(
            "generated",
            (),
            tuple(filter(None, (HostCapabilities().avoiding(s, set(misbehaving)) for s in steps))),
        )
        for steps in generated(10)
    ]
    violated = set()
    for script in scripts:
        for connection in HostTrace(bench_of(specimen_of()).attempt(script).transcript).connections:
            assert connection.is_good
            violated |= judge(Transcript.of_capture(connection.target.data)).violated
    assert violated == {"T-TL-DIRECTORY-LENGTH"}  # The short form is sent on purpose.


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "gatord-idle",
            "00000100 00000000  00000700 00000000  00000400 00000000  00000500 00000000",
        ),
        (
            "gatord-capturing",
            "00000100 00000000  00000600 00000000  00000400 00000000"
            "00000400 0a000000 e8030000 2c01 2d01 2e01",
        ),
    ],
)
def test_the_gatord_variants_send_gatords_bytes(name, expected):
    transcript = bench_of(HOST_VARIANTS[name]).attempt(CASES["plain-target"]).transcript
    assert b"".join(each.data for each in transcript.writes("host", 0)) == bytes.fromhex(expected)


class WrongInOneCombination(Rewriting):
    """No scripted case is big-endian with 8-byte thread ids."""

    _is_confused = False

    def read(self, frame):
        if frame.header.packet_type is wire.PacketType.TIMELINE_DIRECTORY:
            self._is_confused = (frame.byte_order, frame.body[2]) == ("big", 8)
        return super().read(frame)

    def rewrite(self, packet):
        if self._is_confused and isinstance(packet, wire.TimelineMessages):
            wrong = (
                replace(m, timestamp=0) if isinstance(m, wire.Event) else m for m in packet.messages
            )
            return wire.TimelineMessages(tuple(wrong))
        return packet


def test_the_search_finds_and_shrinks_what_the_cases_miss():
    bench = bench_of(specimen_of(WrongInOneCombination))
    attempts = []
    run = Run("host", ALL, keep=attempts.append, seed=1)
    host = run_host_cases(bench, run)
    assert not run.violated
    search_host(bench, host, run, examples=12, shrink_seconds=600)
    assert having("violated", results_of(run)) == {"H-BYTE-ORDER"}
    (failing,) = [each for each in attempts if each.judgement.violated]
    greet, report = failing.script.steps
    assert (greet.byte_order, greet.thread_id_size, greet.copies) == ("big", 8, 1)
    assert isinstance(report, SendMessages)
    assert (len(report.labels), len(report.events)) == (0, 1)


@pytest.mark.parametrize(
    "name", ["loses-partial-packets", "ignores-max-uid", "hangs-up-on-unknown"]
)
def test_the_search_does_not_trip_over_a_known_fault_again(name):
    fault = HOST_FAULTS[name]
    results = in_memory(fault, examples=4)
    assert having("violated", results) == fault.violates
    assert sum(each.violations for each in results.values()) == 1


def test_the_search_blames_no_stimulus_that_the_fault_does_without():
    class CutsLongLabels(Rewriting):
        def rewrite(self, packet):
            if not isinstance(packet, wire.TimelineMessages):
                return packet
            cut = (
                replace(m, text=m.text[:18]) if isinstance(m, wire.Label) else m
                for m in packet.messages
            )
            return wire.TimelineMessages(tuple(cut))

    results = in_memory(specimen_of(CutsLongLabels), examples=10)
    assert having("violated", results) == {"H-TIMELINE"}
    assert results["H-TIMELINE"].findings[0].case.startswith("search-")


def test_a_host_that_is_late_only_once_is_not_blamed():
    class LateOnce(Withholding):
        made = 0

        def __init__(self, *parts):
            super().__init__(*parts)
            LateOnce.made += 1
            self._is_first = LateOnce.made == 1

        def is_deaf(self):
            return self._is_first

    bench = bench_of(specimen_of(LateOnce))
    first = bench.attempt(CASES["plain-target"])
    assert first.judgement.violated == {"H-ACK"}
    assert bench.confirmed(first.script, first).judgement.tallies["H-ACK"].verdict == "held"


def test_a_stalled_machine_excuses_a_late_ack():
    script = Script("late", ("H-ACK",), (SendMetadata(), SendDirectory(wire.CounterDirectory())))
    transcript = bench_of(HOST_FAULTS["never-acks"]).attempt(script).transcript
    *events, end = transcript.events
    stalled = (*events, Stalled(end.time, 2 * SECOND), Ended(end.time + 1))
    assert judge(transcript).violated == {"H-ACK"}
    assert judge(replace(transcript, events=stalled)).tallies["H-ACK"].verdict == "inconclusive"


@pytest.mark.parametrize("case", ["big-endian", "beside-a-quiet-target", "slow-pieces"])
def test_a_transcript_that_is_cut_anywhere_blames_nobody(case):
    transcript = bench_of(specimen_of()).attempt(CASES[case]).transcript
    for length in range(0, len(transcript.events), 5):
        assert not judge(replace(transcript, events=transcript.events[:length])).violated
