"""The suite as a host that reads slowly or stays away, and what it mustn't blame on a subject."""

import shlex
import socket
import sys
from threading import Event

import pytest
from msgspec.structs import replace

import pipeprof_conformance as suite
from pipeprof_conformance.harness.attempts import Attempts
from pipeprof_conformance.harness.connecting import StartedHost
from pipeprof_conformance.harness.socket_link import SocketLink
from pipeprof_conformance.host.directories import NEXT
from pipeprof_conformance.host.steps import (
    CLOSE,
    AnswerSelections,
    SendDirectory,
    SendMetadata,
    SendSamples,
)
from pipeprof_conformance.host.suite import SUITE
from pipeprof_conformance.judging.inputs import load_transcript
from pipeprof_conformance.judging.judgement import Charge, Judgement, Script, Trial
from pipeprof_conformance.judging.observations import Breach
from pipeprof_conformance.judging.policy import Policy
from pipeprof_conformance.judging.transcript import SECOND, Said, Setting, Transcript, Wrote
from pipeprof_conformance.target.steps import (
    Ack,
    Activate,
    Await,
    Barrier,
    Do,
    Select,
    Tell,
    Wait,
    send,
)
from pipeprof_ref.transport import Address
from tests.fixtures import FIXTURES
from tests.suite import checked, host_run, target_run, violated
from tests.support import PIPEPROF


def performed(steps, folder, address):
    case = suite.Case("mine", steps)
    received = suite.run_case(case, driven=True, save_transcripts=folder, address=address, jobs=1)
    assert (received.report.exit_status, violated(received.report)) == (0, set())
    return load_transcript(min(folder.glob("*.jsonl")))


@pytest.mark.parametrize("kind", ["name", "path"])
def test_a_refused_target_connects_only_once_we_listen_again(kind, tmp_path, address):
    away = [Do("refuse connections"), Do("hang up"), Wait(400), Tell("load 1")]
    steps = [send(Ack()), *away, Do("accept a new connection"), send(Ack())]
    transcript = performed(steps, tmp_path, address if kind == "name" else str(tmp_path / "socket"))
    assert len(transcript.connections()) == 2


def test_a_slow_host_reads_a_backlog_in_small_pieces(tmp_path, address):
    steps = [send(Ack()), send(Activate()), Barrier(), Tell("load 8"), Do("stop reading")]
    steps += [Tell("infer 20"), Do("read slowly"), Await("everything")]
    transcript = performed(steps, tmp_path, address)
    assert 4096 in [len(each.data) for each in transcript.writes("target", 0)]


def test_bytes_are_read_while_much_is_judged():
    ours, theirs = socket.socketpair()
    was_read = Event()

    class Watched(SocketLink):
        def record(self, kind, *fields):
            super().record(kind, *fields)
            if kind is Wrote and b"meanwhile" in fields[1]:
                was_read.set()

    with theirs, Watched(Setting(), None, lambda: ours) as link:
        link.connect(SECOND)
        for _ in range(20):
            theirs.sendall(bytes(1 << 16))
            link.pump(link.now())
        assert link.while_reading(lambda: theirs.sendall(b"meanwhile") or was_read.wait(60))


@pytest.mark.parametrize(
    ("name", "violations"),
    [("unloads-as-it-exits", set()), ("inference-that-began-while-off", {"T-TL-DEACTIVATE"})],
)
def test_what_is_reported_at_an_exit_and_across_an_activation(name, violations):
    assert violated(checked(load_transcript(FIXTURES / f"{name}.jsonl"))) == violations


@pytest.mark.parametrize(("earlier_cases", "violations"), [(0, {"H-ECHO"}), (3, set())])
def test_a_line_that_is_left_over_from_an_earlier_case(earlier_cases, violations):
    made = host_run().attempt(Script("plain", (), (SendMetadata(),))).transcript
    setting = replace(made.setting, earlier_cases=earlier_cases)
    left_over = Transcript(setting, (Said(0, "period 12345"), *made.events))
    assert violated(checked(left_over)) == violations


HOLDS_PERIODS_BACK = """
import sys
held = ""
for line in sys.stdin:
    if line.startswith("period"):
        held += line
    elif line.startswith("counter "):
        held = print(held + line, end="", flush=True) or ""
    else:
        print(line, end="", flush=True)
"""


def test_a_line_that_comes_in_the_next_case_is_not_blamed_on_it(address):
    host = shlex.join([*PIPEPROF, "host", "--driven"])
    command = ["sh", "-c", f"{host} | {shlex.join([sys.executable, '-c', HOLDS_PERIODS_BACK])}"]
    setting = Setting(role="host", timed=True, driven=True, watched=True)
    subject = StartedHost(command, Address.parse(address), setting)
    attempts = Attempts(SUITE, subject, print)
    try:
        for floor in (77_777, 0):
            steps = (SendMetadata(), AnswerSelections(floor=floor), SendDirectory(NEXT))
            judgement = attempts.attempt(Script("one", (), (*steps, SendSamples((1, 2)), CLOSE)))
            assert not judgement.charges
        assert judgement.transcript.setting.earlier_cases == 1
    finally:
        subject.stop()


def test_a_generated_script_blames_no_overload_for_a_loss_that_comes_without_one():
    def trial(name, requirement, **more):
        breach = Breach("it is missing", is_missing=True, kind="missing", **more)
        judgement = Judgement(Transcript(Setting(), ()), [Charge(requirement, breach, None)])
        return Trial(Script(name, (), ()), [judgement], {requirement: None})

    overload = trial(
        "search-seed-1-script-1", "T-SLOW-HOST", is_provoked=True, symptom="T-CAP-DELTA"
    )
    assert Policy([overload], is_live=True).violated == {"T-SLOW-HOST"}
    assert Policy([trial("deltas", "T-CAP-DELTA"), overload], is_live=True).violated == {
        "T-CAP-DELTA"
    }


def test_counts_are_judged_across_a_connection_on_which_nothing_came():
    counting = [send(Ack()), send(Select(10_000, (5,))), Tell("add 5 1"), Await("samples", 2)]
    again = (Do("hang up"), Do("accept a new connection"))
    steps = (*counting, *again, *again, *counting)
    whole = target_run().attempt(Script("cut", (), steps)).transcript
    silent = [e for e in whole.events if not (isinstance(e, Wrote) and e.connection == 1)]
    assert not violated(checked(Transcript(whole.setting, tuple(silent))))
