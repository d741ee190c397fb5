"""The scripts themselves: what they send, how they are stored, and what the search makes of them."""

from dataclasses import replace
from types import SimpleNamespace

import msgspec
import pytest

from pipeprof_conformance.host.cases import CASES
from pipeprof_conformance.host.directories import GROWN, WIDE
from pipeprof_conformance.host.encoding import scattered_body
from pipeprof_conformance.host.faults import HOST_FAULTS, HOST_VARIANTS, ModifiedHost
from pipeprof_conformance.host.faults.parts import Rewriting
from pipeprof_conformance.host.search import search_for
from pipeprof_conformance.host.steps import (
    STOP_READING,
    WAIT_OUT,
    SendDirectory,
    SendMessages,
    SendMetadata,
    Step,
)
from pipeprof_conformance.host.trace import HostTrace
from pipeprof_conformance.judging.judgement import Script
from pipeprof_conformance.judging.transcript import SECOND, Ended, Stalled, Transcript
from pipeprof_conformance.library.checking import judge
from pipeprof_ref import wire
from tests.suite import (
    REFERENCE_HOST,
    checked,
    completed,
    having,
    host_run,
    result,
    searched,
    violated,
)

SCRIPTS = {script.name: script for _, script in host_run().scripts(CASES)}


def generated(count, seed=5):
    return [each.steps for each in search_for(host_run()).scripts(seed, count)]


def test_steps_survive_json_and_read_as_words():
    for steps in [*(script.steps for script in SCRIPTS.values()), *generated(10)]:
        plain = msgspec.json.decode(msgspec.json.encode(steps))
        assert msgspec.convert(plain, tuple[Step, ...]) == steps
        assert not any("=" in str(step) for step in steps)


def test_the_seed_decides_the_scripts():
    assert generated(3) == generated(3) != generated(3, seed=6)


def test_the_target_that_we_play_conforms():
    """Or a host would be blamed for our fault."""
    unlawful = ("H-SURVIVE", "H-META-REJECT", "H-READ-UNKNOWN")
    scripts = [each for each in SCRIPTS.values() if each.aims[0] not in unlawful]
    lawful = host_run().capabilities.generated
    scripts += [Script("generated", (), lawful(steps, unlawful)) for steps in generated(10)]
    broken = set()
    for script in scripts:
        for connection in HostTrace(
            host_run(REFERENCE_HOST).attempt(script).transcript
        ).connections:
            assert connection.is_good
            broken |= judge(Transcript.of_capture(connection.target.data)).broken
    # These are done on purpose. The references are those of a stream that ends before their declarations.
    assert broken == {"T-TL-DIRECTORY-LENGTH", "T-META-STOP", "T-TL-REFERENCES"}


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
    transcript = host_run(HOST_VARIANTS[name]).attempt(SCRIPTS["plain-target"]).transcript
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
    run = host_run(ModifiedHost(WrongInOneCombination))
    assert not violated(completed(run))
    assert violated(searched(run, 12).report()) == {"H-BYTE-ORDER"}
    greet, *between, report = run.policy.standing["H-BYTE-ORDER"][-1].trial.script.steps
    assert (greet.byte_order, greet.copies) == ("big", 1)
    assert len(between) <= 2
    assert "8-byte thread ids" in " ".join(map(str, (greet, *between)))
    assert isinstance(report, SendMessages)
    assert (len(report.labels), len(report.events)) == (0, 1)


@pytest.mark.parametrize(
    "name", ["loses-partial-packets", "ignores-max-uid", "hangs-up-on-unknown"]
)
def test_the_search_does_not_trip_over_a_known_fault_again(name):
    fault = HOST_FAULTS[name]
    report = completed(host_run(fault), examples=4)
    assert set(having(report, "violated")) == fault.violates
    assert len({each.case for id_ in fault.violates for each in result(report, id_).findings}) == 1
    assert sum(each.failed_tries for each in report.requirements) <= 3


def test_the_search_blames_no_stimulus_that_the_fault_does_without():
    class LowersLabels(Rewriting):
        """No scripted case has a label with a capital letter and a digit."""

        def rewrite(self, packet):
            if not isinstance(packet, wire.TimelineMessages):
                return packet
            lowered = (
                replace(m, text=m.text.lower())
                if isinstance(m, wire.Label) and any(map(str.isdigit, m.text))
                else m
                for m in packet.messages
            )
            return wire.TimelineMessages(tuple(lowered))

    report = completed(host_run(ModifiedHost(LowersLabels)), examples=10)
    assert set(having(report, "violated")) == {"H-TIMELINE"}
    assert result(report, "H-TIMELINE").findings[0].case.startswith("search-")


def test_a_stalled_machine_excuses_a_late_ack():
    script = Script("late", ("H-ACK",), (SendMetadata(), SendDirectory(wire.CounterDirectory())))
    transcript = host_run(HOST_FAULTS["never-acks"]).attempt(script).transcript
    *events, end = transcript.events
    stalled = (*events, Stalled(end.time, 2 * SECOND), Ended(end.time + 1))
    assert judge(transcript).broken == {"H-ACK"}
    assert checked(replace(transcript, events=stalled)).verdicts["H-ACK"] == "inconclusive"


@pytest.mark.parametrize("case", ["big-endian", "beside-a-quiet-target", "slow-pieces"])
def test_a_transcript_that_is_cut_anywhere_blames_nobody(case):
    transcript = host_run(REFERENCE_HOST).attempt(SCRIPTS[case]).transcript
    for length in range(0, len(transcript.events), 5):
        assert not judge(replace(transcript, events=transcript.events[:length])).broken


def test_an_ack_that_we_did_not_read_is_not_late():
    script = Script("deaf", (), (STOP_READING, SendMetadata(), WAIT_OUT))
    assert not host_run().attempt(script).broken


def test_a_late_ack_is_not_held():
    judgement = host_run(HOST_FAULTS["acks-late"]).attempt(SCRIPTS["plain-target"])
    assert judgement.transcript.writes("host", 0)
    assert (judgement.broken, judgement.held["H-ACK"]) == ({"H-ACK"}, 0)


@pytest.mark.parametrize("order", ["little", "big"])
def test_a_scattered_directory_has_other_bytes_and_the_same_meaning(order):
    for directory in (WIDE, GROWN, wire.CounterDirectory()):
        body = scattered_body(directory, order)
        header = wire.Header(wire.PacketType.COUNTER_DIRECTORY.word, len(body))
        assert wire.decode(wire.Frame(header, body, order)) == directory
        assert body != wire.encode(directory, order)[wire.HEADER_SIZE :]


def test_a_host_that_keeps_the_names_of_an_earlier_target_is_seen():
    def build(clock, show):
        first = {}

        class KeepsOldNames(Rewriting):
            def rewrite(self, packet):
                if not isinstance(packet, wire.CounterDirectory):
                    return packet
                counters = tuple(first.setdefault(each.uid, each) for each in packet.counters)
                return wire.CounterDirectory((wire.Category("Runtime", counters),))

        return ModifiedHost(KeepsOldNames).build(clock, show)

    run = host_run(SimpleNamespace(build=build, can_be_driven=True), only={"H-SEPARATE"})
    assert violated(completed(run)) == {"H-SEPARATE"}


@pytest.mark.parametrize(
    ("name", "case", "only"),
    [
        ("little-endian-only", "same-uids-at-once", "H-BYTE-ORDER"),
        ("one-target-at-a-time", "same-uids-at-once", "H-CONCURRENT"),
        ("reverses-links", "further-messages", "H-TIMELINE"),
        ("leaves-a-lone-header", "unknown-packets", "H-DRAIN"),
    ],
)
def test_a_case_run_alone_blames_what_really_failed(name, case, only):
    run = host_run(HOST_FAULTS[name])
    run.perform(SCRIPTS[case])
    assert violated(run.report()) == {only}
