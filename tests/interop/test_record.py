"""From a program on real Arm NN to a summary and a trace."""

import json
import re
import shlex
import shutil
import signal
import subprocess
from collections import defaultdict
from pathlib import Path
from subprocess import PIPE

import pytest

from pipeprof_ref import wire
from tests.conformance.tools.recording.rig import DEADLINE, ending, recording, said
from tests.fixtures import FIXTURES
from tests.support import PIPEPROF, ROOT, need, pipeprof

pytestmark = pytest.mark.interop

LAYERS = ["input", "layer0", "layer1", "layer2", "output"]


def durations_by_layer(capture):
    """Follows the messages one by one, sharing nothing with the graph that `summary` uses."""
    decoder = wire.Decoder()
    packets = [decoder.decode(frame) for frame in wire.Framer().feed(capture)]
    messages = [each for packet in packets for each in getattr(packet, "messages", ())]
    texts = {each.guid: each.text for each in messages if isinstance(each, wire.Label)}
    times = {each.guid: each.timestamp for each in messages if isinstance(each, wire.Event)}
    links = [each for each in messages if isinstance(each, wire.Relationship)]

    def linked(attribute):
        return [(each.head, each.tail) for each in links if texts.get(each.attribute) == attribute]

    names = {head: texts[tail] for head, tail in linked("name")}
    parents = {tail: head for head, tail in linked("child")}
    events, durations = defaultdict(list), defaultdict(list)
    for link in links:
        if link.link_type == wire.LinkType.EXECUTION:
            events[link.head].append(times[link.tail])
    for workload, execution in linked("execution_of"):
        if workload in parents:
            start, end = events[execution]
            durations[names[parents[workload]]].append(end - start)
    return durations


def test_counts_and_durations_are_the_events_own(private_network, armnn_adapter, tmp_path):
    command = ["record", "-o", "run.bin", "--", armnn_adapter, "--timeline", "--pace", 20_000]
    ran = pipeprof(*command, prefix=private_network, input="load 3\ninfer 12\n", cwd=tmp_path)
    assert (ran.returncode, ran.stdout) == (0, "ok\nok\n"), ran.stderr
    pipeprof("summary", "run.bin", "--json", "summary.json", cwd=tmp_path)
    pipeprof("export", "run.bin", "-o", "trace.json", cwd=tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    trace = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    durations = durations_by_layer((tmp_path / "run.bin").read_bytes())

    [network] = summary["networks"]
    assert summary["warnings"] == []
    assert [layer["name"] for layer in network["layers"]] == LAYERS
    for layer in network["layers"]:
        own = durations[layer["name"]]
        assert (layer["time_ns"]["count"], layer["time_ns"]["total"]) == (12, sum(own))
        slices = [each for each in trace if each["ph"] == "X" and each["name"] == layer["name"]]
        assert [round(each["dur"] * 1000) for each in slices] == own
    totals = {counter["name"]: counter["samples"]["total"] for counter in summary["counters"]}
    assert totals["Inferences run"] == 12


def test_arm_nn_outlives_a_recording_that_is_stopped(private_network, armnn_adapter, tmp_path):
    with recording("-o", tmp_path / "run.bin", prefix=private_network) as process:
        said(process, "waiting for a target")
        beside_it = ["nsenter", "--preserve-credentials", "-U", "-n", "-t", str(process.pid)]
        command = [*beside_it, armnn_adapter, "--timeline"]
        with subprocess.Popen(command, 1, None, PIPE, PIPE, text=True) as armnn:
            armnn.stdin.write("load 1\ninfer 3\n")
            assert [armnn.stdout.readline(), armnn.stdout.readline()] == ["ok\n", "ok\n"]
            process.send_signal(signal.SIGINT)
            assert ending(process)[0] == 0
            assert armnn.communicate("infer 30\n", DEADLINE)[0] == "ok\n"
    assert armnn.returncode == 0
    assert "3 inferences" in pipeprof("summary", tmp_path / "run.bin").stdout


@pytest.fixture
def record(private_network, tmp_path):
    def record(*arguments):
        return pipeprof("record", "-o", "run.bin", *arguments, prefix=private_network, cwd=tmp_path)

    return record


def summary_in(folder):
    pipeprof("summary", *sorted(folder.glob("run.bin*")), "--json", folder / "summary.json")
    return json.loads((folder / "summary.json").read_text())


def test_an_abort_for_want_of_buffers_is_explained(record, busy_app):
    # The shell hides the abort from the exit status.
    ran = record("--", "sh", "-c", f"{shlex.quote(str(busy_app))} 30 0; true")
    assert "No free buffers left" in ran.stderr
    assert "it ran out of profiling buffers" in ran.stderr
    assert "--no-timeline" in ran.stderr


def test_without_the_timeline_it_is_recorded_and_another_abort_is_not_blamed_on_buffers(
    record, busy_app, tmp_path
):
    script = f"{shlex.quote(str(busy_app))} 30 0 0.2 && echo assertion failed >&2 && kill -ABRT $$"
    ran = record("--no-timeline", "--", "sh", "-c", script)
    assert (ran.returncode, "assertion failed" in ran.stderr) == (1, True)
    assert "buffers" not in ran.stderr
    summary = summary_in(tmp_path)
    totals = {counter["name"]: counter["samples"]["total"] for counter in summary["counters"]}
    assert (summary["networks"], totals["Inferences run"] > 0) == ([], True)


def test_two_programs_that_one_shell_starts_are_both_recorded(record, busy_app, tmp_path):
    one = f"{shlex.quote(str(busy_app))} 2 100000 0.5"
    assert record("--", "sh", "-c", f"{one} & {one}; wait").returncode == 0
    summary = summary_in(tmp_path)
    assert len({process["pid"] for process in summary["processes"]}) == 2
    assert [network["processes"] for network in summary["networks"]] == [[1], [2]]
    # Its layers aren't looked at: on a busy machine, its load can race with the activation.
    assert all(network["inference_time_ns"]["count"] for network in summary["networks"])


def test_a_recording_through_the_bridge(armnn_adapter, private_network, tmp_path):
    need(shutil.which("socat") and shutil.which("ip"), "socat or iproute2 is absent")
    with_loopback = [*private_network, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    bridge = [ROOT / "conformance/adapters/bridge.sh", "TCP:127.0.0.1:7001,nodelay"]
    command = ["record", "-o", "run.bin", "--address", "tcp:127.0.0.1:7001", "--", *bridge]
    command += [armnn_adapter, "--timeline", "--pace", 20_000]
    ran = pipeprof(*command, prefix=with_loopback, input="load 1\ninfer 3\n", cwd=tmp_path)
    assert ran.returncode == 0, ran.stderr
    assert summary_in(tmp_path)["networks"][0]["inference_time_ns"]["count"] == 3


@pytest.fixture
def pyarmnn(tmp_path):
    """The command of the manual's program in Python. It needs `model.tflite` beside it."""
    package = Path("/usr/lib/python3/dist-packages/pyarmnn")
    need(package.exists(), "pyarmnn is absent: install python3-pyarmnn")
    manual = (ROOT / "docs/profiling.md").read_text()
    (tmp_path / "infer.py").write_text(re.search(r"```python skip\n(.*?)```", manual, re.DOTALL)[1])
    return re.search(r"pipeprof record -o run.bin (-- .*infer.py)", manual)[1].split()


def test_the_manuals_recording_through_pyarmnn(record, pyarmnn, tmp_path):
    (tmp_path / "model.tflite").symlink_to(FIXTURES / "model.tflite")
    ran = record(*pyarmnn)
    assert ran.returncode == 0, ran.stderr
    [network] = summary_in(tmp_path)["networks"]
    assert network["label"] == "image > Activation:RELU:0:0 > ... > scores, 5 layers"
    assert [layer["time_ns"]["count"] for layer in network["layers"]] == [20] * 5


def test_a_name_that_is_not_ascii_fails_the_load(private_network, pyarmnn, tmp_path):
    model = (FIXTURES / "model.tflite").read_bytes()
    (tmp_path / "model.tflite").write_bytes(model.replace(b"image", "imäg".encode()))
    command = [*private_network, *PIPEPROF, "record", "-o", "run.bin", *pyarmnn]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=DEADLINE)
    assert (ran.returncode, "in LoadNetwork" in ran.stderr) == (1, True)
    assert "a layer's name isn't ASCII" in ran.stderr
