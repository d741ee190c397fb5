"""Whole programs that fork, take signals and end in various ways, under `pipeprof record`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from pipeprof_ref.stream import read_stream
from pipeprof_ref.wire import StreamMetadata
from tests.reference.target.rig import DEADLINE, graph_of, violations
from tests.support import ROOT, pipeprof

APPLICATION = [sys.executable, str(Path(__file__).with_name("applications.py"))]


def pid_of(capture):
    return read_stream(capture).all_of(StreamMetadata)[0].packet.pid


@pytest.fixture
def record(tmp_path, address):
    """Run an application. Return its output, and its captures, each of which conforms."""

    def run(name, application=APPLICATION):
        options = ["-o", tmp_path / "run.bin", "--address", address]
        result = pipeprof("record", *options, "--", *application, name)
        assert result.returncode == 0, result.stderr
        captures = [each.read_bytes() for each in sorted(tmp_path.glob("run.bin*"))]
        assert not any(map(violations, captures))
        return result.stdout, captures

    return run


def totals(captures):
    """The number of inferences, and the total of the one counter."""
    inferences = sum(len(graph_of(each).inferences.guid) for each in captures)
    return inferences, sum(int(read_stream(each).captures.value.sum()) for each in captures)


@pytest.mark.parametrize(
    ("name", "inferences", "counted"),
    [
        ("last_counts", 0, 100),
        ("late_counter", 0, 100),
        ("child_that_does_no_work", 0, 0),
        ("fork_within_each_call", 5, 5),
        ("record_in_finalisers", 100, 100),
        ("block_that_is_never_left", 100, 100),
    ],
)
def test_one_capture_has_everything(record, name, inferences, counted):
    _, captures = record(name)
    assert (len(captures), totals(captures)) == (1, (inferences, counted))


@pytest.mark.parametrize(
    ("name", "each_capture"),
    [
        ("fork_and_exit", [(5, 5), (20, 20)]),
        ("child_with_threads_and_a_grandchild", [(0, 0), (0, 7), (20, 20)]),
        ("child_that_works_around_a_block_of_its_own", [(0, 0), (1, 1), (2, 2), (4, 4)]),
        ("child_that_exits_at_once", [(0, 0), (5, 5)]),
        ("child_whose_thread_outlives_its_work", [(0, 0), (5, 5)]),
        ("child_that_is_terminated_while_blocked", [(0, 0), (0, 5)]),
        ("child_with_a_sigterm_handler", [(0, 0), (5, 5)]),
        ("child_that_reports_afterwards", [(0, 0), (1, 0)]),
        ("child_that_restarts", [(0, 0), (5, 5)]),
        ("child_that_counts_and_restarts", [(0, 0), (0, 3), (5, 5)]),
        ("child_that_disconnects", [(0, 0), (5, 5)]),
        ("child_that_only_sends", [(0, 0), (0, 0)]),
    ],
)
def test_a_childs_first_work_starts_it_as_a_target_of_its_own(record, name, each_capture):
    _, captures = record(name)
    assert sorted(totals([each]) for each in captures) == each_capture


@pytest.mark.parametrize(
    ("name", "inferences", "frames"),
    [
        ("starts_at_once", 100, 100),
        ("forks_a_pool", 100, 100),
        ("counts_past_32_bits", 0, 5_000_000_000),
        ("takes_a_count_back", 0, 2),
    ],
)
def test_the_defaults_lose_nothing(record, name, inferences, frames):
    _, captures = record(name, [sys.executable, ROOT / "tests/fixtures/embedded.py"])
    assert totals(captures) == (inferences, frames)


def test_a_terminated_pool_that_only_counts_loses_nothing(record):
    assert totals(record("pool_that_only_counts")[1]) == (0, 100)


def test_a_childs_first_count_does_not_wait_for_the_host():
    subprocess.run([*APPLICATION, "count_with_a_stalled_host"], check=True, timeout=2 * DEADLINE)


def test_every_thread_of_a_file_only_child_is_recorded(tmp_path):
    command = [*APPLICATION, "file_only_child_with_threads"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=DEADLINE)
    assert totals([each.read_bytes() for each in tmp_path.iterdir()]) == (4, 0)


def test_no_child_hangs_or_connects(record):
    _, captures = record("fork_and_count")
    assert len(captures) == 1


def test_a_signal_handlers_counts_are_all_there(record):
    output, captures = record("count_in_a_signal_handler")
    assert totals(captures) == (0, int(output))


@pytest.mark.parametrize(
    ("name", "counted"),
    [
        ("pool_with_a_block_for_each_task", 100),
        ("pool_that_is_joined", 1100),
        ("pool_that_is_terminated", 100),
    ],
)
def test_the_summary_of_a_pool_has_all_100_inferences(record, tmp_path, name, counted):
    _, captures = record(name)
    files, summary = sorted(tmp_path.glob("run.bin*")), tmp_path / "summary.json"
    assert pipeprof("summary", *files, "--json", summary).returncode == 0
    networks = json.loads(summary.read_text())["networks"]
    assert sum(each["inference_time_ns"]["count"] for each in networks) == 100
    assert len(captures) == 5
    assert totals(captures)[1] == counted
    if name != "pool_with_a_block_for_each_task":  # There, one worker can take two tasks.
        assert len(set(map(pid_of, captures))) == 5


def test_each_child_has_a_capture_file_of_its_own(tmp_path):
    command = [*APPLICATION, "children_with_capture_files"]
    output = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=DEADLINE)
    first, second = map(int, output.split())
    captures = {each.name: each.read_bytes() for each in tmp_path.iterdir()}
    inferences = {name: totals([data])[0] for name, data in captures.items()}
    assert inferences == {"own.bin": 5, f"own.bin.pid{first}": 2, f"own.bin.pid{second}": 3}
    assert pid_of(captures[f"own.bin.pid{first}"]) == first
    assert not any(map(violations, captures.values()))
