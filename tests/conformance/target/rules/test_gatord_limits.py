"""What gatord refuses in a capture: version tables, large packets, and altered counters."""

import pytest

from pipeprof_conformance.judging.trace import ConnectionTrace
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_ref import wire
from pipeprof_ref.stream import read_stream
from pipeprof_ref.target import Service, register_runtime_counters
from tests.suite import checked, completed, host_run, violated
from tests.support import ROOT

FIXTURES = ROOT / "tests/fixtures"
MIB = 1 << 20


def violated_by(stream):
    return violated(checked(Transcript.of_capture(stream, None)))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("table-with-major-2.bin", {"T-META-ENTRIES"}),
        ("table-without-per-job.bin", set()),
        ("table-with-an-unknown-type-at-2.bin", set()),
    ],
)
def test_only_a_version_table_that_gatord_refuses_is_blamed(name, expected):
    """They are edits of a recording of Arm NN 20.08, which cuts its timeline directory short."""
    assert violated_by((FIXTURES / name).read_bytes()) - {"T-TL-DIRECTORY-LENGTH"} == expected


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (1_040_000, set()),
        (1_040_001, {"T-FRAME-LARGE"}),
        (4_190_000, {"T-FRAME-LARGE"}),
        (4_190_001, {"T-FRAME-LARGE", "T-FRAME-LIMIT"}),
        (17 * MIB, {"T-FRAME-LARGE", "T-FRAME-LIMIT"}),
    ],
)
def test_a_packet_is_measured_with_its_header(size, expected):
    body = wire.encode(wire.CounterDirectory())[wire.HEADER_SIZE :]
    directory = wire.RawPacket(0, 2, body.ljust(size - wire.HEADER_SIZE, b"\0"))
    metadata = wire.StreamMetadata(max_body_length=size)
    assert violated_by(wire.encode(metadata) + wire.encode(directory)) == expected


def test_the_reference_declares_the_five_counters_as_arm_nn_does():
    recording = read_stream(min(FIXTURES.glob("armnn-20.08-*.target.bin")).read_bytes())
    theirs = recording.all_of(wire.CounterDirectory)[0].packet.counters
    assert register_runtime_counters(Service()) == theirs


def test_no_case_sends_a_host_a_packet_that_kills_gatord():
    run = host_run(only={"H-READ-LARGE"})
    completed(run)
    transcripts = [each.transcript for trial in run.trials for each in trial.tries]
    streams = (ConnectionTrace(each, n).stream for each in transcripts for n in each.connections())
    assert (
        max(int(each.frames.length_word.max()) for each in streams) + wire.HEADER_SIZE == 1_040_000
    )
