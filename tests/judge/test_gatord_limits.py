"""What gatord refuses in a capture: version tables, large packets, and altered counters."""

import pytest

from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_ref import wire
from pipeprof_ref.stream import read_stream
from pipeprof_ref.target import Service, register_runtime_counters
from tests.suite import checked, violated
from tests.support import ROOT

FIXTURES = ROOT / "tests/fixtures"
MIB = 1 << 20


def violated_by(stream):
    return violated(checked(Transcript.of_capture(stream, None)))


@pytest.mark.parametrize("name", ["table-with-major-2.bin", "table-without-per-job.bin"])
def test_a_version_table_that_gatord_refuses(name):
    """Both are edits of a recording of Arm NN 20.08, which cuts its timeline directory short."""
    assert violated_by((FIXTURES / name).read_bytes()) == {
        "T-META-ENTRIES",
        "T-TL-DIRECTORY-LENGTH",
    }


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (MIB, set()),
        (MIB + 1, {"T-FRAME-LARGE"}),
        (4 * MIB, {"T-FRAME-LARGE"}),
        (4 * MIB + 1, {"T-FRAME-LARGE", "T-FRAME-LIMIT"}),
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
