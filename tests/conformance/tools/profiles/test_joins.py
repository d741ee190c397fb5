"""Recordings that were joined end to end, and targets that only look like that."""

import json
import subprocess

import pytest

import pipeprof_conformance as suite
from pipeprof_conformance.judging.joins import find_joins, split_at_joins
from pipeprof_conformance.judging.transcript import Connected, Setting, Transcript, Wrote
from pipeprof_conformance.tools import profiles
from pipeprof_ref import wire
from pipeprof_ref.stream import read_stream
from tests.fixtures import FIXTURES, recorded
from tests.support import pipeprof

JOINED = FIXTURES / "two-recordings-joined.bin"
WHOLE, COUNTERS = recorded(), recorded("armnn-20.08-counters")
BIG_ENDIAN = wire.encode(wire.StreamMetadata(pid=1), "big")


def packets(data):
    return [data[frame.offset : frame.end] for frame in wire.Framer().feed(data)]


def joins_in(data):
    """The same, whether the capture is read whole, or in blocks as `decode` reads it."""
    joins = list(find_joins(read_stream(data)))
    pieces = list(split_at_joins(data[at : at + 2531] for at in range(0, len(data), 2531)))
    assert sorted({start for start, _ in pieces}) == [0, *joins]
    assert b"".join(piece for _, piece in pieces) == data
    return joins


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param([WHOLE, COUNTERS], id="a new pid"),
        pytest.param([WHOLE, WHOLE, WHOLE], id="the same pid, as in containers"),
        pytest.param([COUNTERS, COUNTERS], id="the same pid, and no timeline"),
        pytest.param([WHOLE[:-7], WHOLE], id="the first is cut off"),
        pytest.param([WHOLE[:5060], COUNTERS], id="a header lies across two blocks"),
        pytest.param([WHOLE, BIG_ENDIAN, WHOLE], id="another byte order"),
        pytest.param([WHOLE, packets(WHOLE)[0] * 3 + WHOLE], id="the second waits for its ack"),
    ],
)
def test_each_join_is_found(parts):
    assert joins_in(b"".join(parts)) == [len(b"".join(parts[:n])) for n in range(1, len(parts))]


@pytest.mark.parametrize("data", [WHOLE, COUNTERS], ids=["timeline", "counters"])
@pytest.mark.parametrize("repeated", [1, 2], ids=["metadata", "with a reply to a request"])
def test_repeated_metadata_is_no_join_wherever_it_comes(data, repeated):
    whole = packets(data)
    first_sample = next(n for n, each in enumerate(whole) if each[3] == 3 << 2)
    for at in range(1, len(whole) + 1) if repeated == 1 else [2, *range(first_sample, len(whole))]:
        assert joins_in(b"".join([*whole[:at], *whole[:repeated], *whole[at:]])) == [], at


def test_summary_and_export_take_each_run_by_itself(tmp_path):
    result = pipeprof("summary", JOINED, "--json", tmp_path / "summary.json")
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (result.returncode, "joined at byte 7,775" in result.stderr) == (0, True)
    assert [(e["pid"], e["offset"]) for e in summary["processes"]] == [(12437, 0), (12449, 7775)]
    assert [each["inference_time_ns"]["count"] for each in summary["networks"]] == [3, 3]
    assert pipeprof("export", JOINED, "-o", tmp_path / "trace.json").returncode == 0
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [e["pid"] for e in events if e["name"] == "inference"] == [12437] * 3 + [12449] * 3


def test_damage_in_a_later_recording_has_its_offset_in_the_file(tmp_path):
    (path := tmp_path / "run.bin").write_bytes(WHOLE + COUNTERS + bytes(3))
    _, second = profiles.read_profiles(path)
    assert f"cut off at byte {len(WHOLE + COUNTERS):,}" in second.losses[0]


def test_check_refuses_a_join_and_its_advice_works(tmp_path):
    result = pipeprof("check", JOINED)
    assert (result.returncode, "T-TL-GUID-UNIQUE" in result.stdout) == (2, False)
    assert "the second begins at byte 7,775" in result.stderr
    subprocess.run(["sh", "-ec", result.stderr.partition("\n")[2]], cwd=tmp_path, check=True)
    for name in ("first.bin", "rest.bin"):
        assert suite.check(tmp_path / name).verdicts["T-TL-GUID-UNIQUE"] == "held"


def test_check_excuses_neither_a_live_target_nor_repeated_metadata(tmp_path):
    live = Transcript(Setting(), (Connected(0), Wrote(1, "target", JOINED.read_bytes())))
    live.save(tmp_path / "live.jsonl")
    assert suite.check(tmp_path / "live.jsonl").verdicts["T-TL-GUID-UNIQUE"] == "violated"
    first, second = JOINED.read_bytes()[:7775], JOINED.read_bytes()[7775:]
    metadata, messages = packets(first)[0], packets(second)[3:]
    (tmp_path / "run.bin").write_bytes(first + metadata * 2 + b"".join(messages))
    verdicts = suite.check(tmp_path / "run.bin").verdicts
    assert (verdicts["T-META-STOP"], verdicts["T-TL-GUID-UNIQUE"]) == ("violated", "violated")


def test_decode_marks_the_join():
    assert "--- Another recording begins at byte 7775 ---" in pipeprof("decode", JOINED).stdout
    records = map(json.loads, pipeprof("decode", "--json", JOINED).stdout.splitlines())
    assert [each["offset"] for each in records if each.get("begins_recording")] == [7775]


def test_each_connection_of_a_transcript_is_a_run(tmp_path):
    events = (Connected(0), Wrote(1, "target", COUNTERS))
    events += (Connected(2, connection=1), Wrote(3, "target", WHOLE, connection=1))
    Transcript(Setting(), events).save(tmp_path / "live.jsonl")
    runs = profiles.read_profiles(tmp_path / "live.jsonl")
    assert [(each.source.connection, len(each.inferences.guid)) for each in runs] == [
        (0, 0),
        (1, 5),
    ]
