"""From a program on real Arm NN to a summary and a trace."""

import json
import signal
import subprocess
from collections import defaultdict
from subprocess import PIPE

import pytest

from pipeprof_ref import wire
from tests.record.rig import DEADLINE, ending, recording, said
from tests.support import pipeprof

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
