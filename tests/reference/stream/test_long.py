"""A long capture is read from its file in batches, into compact columns, with the same results."""

import os
import threading
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import pipeprof_conformance as suite
from pipeprof_conformance.cli.entry import app
from pipeprof_conformance.judging import file_bytes
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.target.rules import registry, times
from pipeprof_ref import wire
from pipeprof_ref.stream import _read, _scan, read_stream
from pipeprof_ref.timeline import _building, _search
from tests import strategies
from tests.fixtures import recorded
from tests.reference.stream.test_bulk import REALISTIC
from tests.suite import checked, result

REAL = recorded()


@contextmanager
def as_if_long(max_groups=32):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(file_bytes, "_LONG", 1)
        patch.setattr(_read, "BATCH_BYTES", 1500)
        patch.setattr(_building, "_MAX_GROUPS", max_groups)
        patch.setattr(_search, "_TABLE_FROM", 8)
        patch.setattr(_search, "_BLOCK", 16)
        patch.setattr(registry, "_MANY_EVENTS", 1)
        patch.setattr(times, "_SMALLEST_LOT", 4)
        yield


def values(timeline):
    tables = [each for each in vars(timeline).values() if each is not timeline.texts]
    columns = [getattr(each, name).tolist() for each in tables for name in each.__match_args__]
    return columns, timeline.texts


@settings(max_examples=30)
@given(strategies.target_streams() | strategies.damaged(REALISTIC), st.sampled_from([2, 32]))
def test_a_compact_timeline_has_the_same_values(data, max_groups):
    expected = values(read_stream(data).timeline)
    with as_if_long(max_groups):
        assert values(read_stream(data, compact=True).timeline) == expected


def test_a_long_timeline_has_narrow_columns_and_groups():
    with as_if_long():
        compact = read_stream(REAL).timeline
    assert (compact.events.guid.dtype, compact.events.offset.dtype) == (np.uint32, np.int32)
    assert (compact.events.timestamp.dtype, compact.labels.guid.dtype) == (np.uint64, np.uint64)
    assert len(compact.relationships.groups) == 10


def _wrong_graphs():
    """The real recording, with a few GUIDs or times replaced by others of it, or by stray ones."""
    timeline = read_stream(REAL).timeline
    fields = [timeline.relationships.offset + at for at in (8, 16, 24, 32)]
    fields += [
        timeline.events.offset + 4,
        timeline.events.offset + 16,
        timeline.entities.offset + 4,
    ]

    def change(places):
        own = places.map(lambda at: REAL[at : at + 8])
        stray = st.sampled_from([0, 9999, 2**40, 2**64 - 1]).map(lambda n: n.to_bytes(8, "little"))
        return st.tuples(places, own | stray)

    def changed(changes):
        data = bytearray(REAL)
        for at, value in changes:
            data[at : at + 8] = value
        return bytes(data)

    changes = st.one_of(change(st.sampled_from(each.tolist())) for each in fields)
    return st.lists(changes, min_size=1, max_size=3).map(changed)


@settings(max_examples=40)
@given(_wrong_graphs(), st.sampled_from([3, 32]))
def test_the_findings_are_the_same(data, max_groups):
    expected = checked(Transcript.of_capture(data))
    with as_if_long(max_groups):
        assert checked(Transcript.of_capture(data)) == expected


@pytest.mark.parametrize(
    "data", [REAL, REAL[:-9], REAL[:5000] + REAL[5003:]], ids=["whole", "cut", "garbled"]
)
def test_a_file_that_is_read_in_pieces_gives_the_same_report(data, tmp_path):
    (path := tmp_path / "run.bin").write_bytes(data)
    expected = suite.check(path).requirements
    with as_if_long():
        assert suite.check(path).requirements == expected


@pytest.mark.parametrize("command", ["summary", "export"])
def test_and_the_same_profile(command, tmp_path):
    (path := tmp_path / "run.bin").write_bytes(REAL)

    def output():
        option = "-o" if command == "export" else "--json"
        ran = CliRunner().invoke(app, [command, str(path), option, str(tmp_path / "out.json")])
        assert ran.exit_code == 0, ran.output
        return (tmp_path / "out.json").read_text()

    expected = output()
    with as_if_long():
        assert output() == expected


def test_a_file_that_shrinks_is_refused_and_one_that_grows_is_judged_as_it_was(tmp_path):
    (path := tmp_path / "run.bin").write_bytes(REAL)
    expected = suite.check(path).requirements
    with as_if_long(), path.open("ab", buffering=0) as file:
        assert suite.check(path, progress=lambda _: file.write(b"x")).requirements == expected
        with pytest.raises(UsageError, match=r"run\.bin had [\d,]+ bytes, and shrank"):
            suite.check(path, progress=lambda _: file.truncate(3000))


def test_a_pipe_is_read_whole(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    threading.Thread(target=path.write_bytes, args=[REAL], daemon=True).start()
    with as_if_long():
        assert suite.check(path).verdicts == checked(Transcript.of_capture(REAL)).verdicts


def test_per_job_captures_have_no_limit(monkeypatch):
    monkeypatch.setattr(_scan, "MAX_OTHER_PACKETS", 3)
    jobs = [wire.PerJobCounterCapture(n, n, (wire.Sample(0, 1),), n % 2) for n in range(400)]
    wrong = wire.RawPacket(3, 8, bytes(17))
    data = b"".join(map(wire.encode, [wire.StreamMetadata(), *jobs, wrong, *jobs]))
    assert [each.packet for each in read_stream(data).packets[1:]] == jobs * 2
    report = checked(Transcript.of_capture(data))
    layout = result(report, "T-CAP-LAYOUT")
    assert (layout.applied, layout.violations, report.problems) == (801, 1, ())
