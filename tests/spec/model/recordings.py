"""Reduces real transcripts to the model's events, and has Spin find a run that matches each.

The model has two counters, so a connection is followed for two of its uids at a time.
"""

import math
from array import array
from bisect import bisect_left
from itertools import groupby
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from pipeprof_conformance.host.trace import HostTrace
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.actions import INFERS, LOADS
from pipeprof_ref import wire
from pipeprof_ref.wire import LinkType, PacketType
from spec.verifier.checks import Bounds
from spec.verifier.spin import Verifier, numbers
from tests.spec.model.transcripts import A, B

HERE = Path(__file__).parent
_ALL = Bounds(moves=("commands", "select_more", "hold_ack"), liveness=False)
_LINES = dict.fromkeys(LOADS, "LOAD") | dict.fromkeys(INFERS, "INFER") | {"unload": "UNLOAD"}
_BODILESS = {
    wire.ConnectionAck: "ACK",
    wire.RequestCounterDirectory: "REQUEST",
    wire.PerJobCounterSelection: "PER_JOB",
    wire.ActivateTimeline: "ACTIVATE",
    wire.DeactivateTimeline: "DEACTIVATE",
}


class Item(NamedTuple):
    time: int
    name: str
    value: int | str = 0


class Recording(NamedTuple):
    """One connection, from the side of the end that is tested."""

    role: str
    inputs: list[Item]
    outputs: list[Item]
    lines: list[Item] = []  # noqa: RUF012 (nothing changes it)
    answers: list[int] = []  # noqa: RUF012
    """When each line was answered."""


def refusal(transcript, uids=(0, 4)):
    """The first output that no run of the model can make, or None if the model accepts them all."""
    if transcript.setting.role == "target":
        traces = [TargetTrace(transcript, number) for number in transcript.connections()]
        recordings = [_of_target(each, uids) for each in traces]
    else:
        connections = HostTrace(transcript).connections
        recordings = [_of_host(each, uids) for each in connections if not _is_rubbish(each)]
    for each in recordings:
        if not _has_run(each, len(each.outputs)):
            lengths = range(1, len(each.outputs) + 1)
            return each.outputs[bisect_left(lengths, True, key=lambda n: not _has_run(each, n))]
    return None


def _has_run(recording, length):
    """Whether some run of the model makes the first `length` outputs."""
    source = HERE / f"replay_{recording.role}.pml"
    number, outputs = numbers(source), recording.outputs[:length]
    times = [each.time for each in outputs]
    with NamedTemporaryFile() as file:
        for items in (recording.inputs, recording.lines, outputs):
            fields = []
            for time, name, value in items:
                before = bisect_left(times, time), bisect_left(recording.answers, time)
                fields += [number[name], number.get(value, value), *before]
            assert len(fields) < 65536, "the recording is too long for recording.pml"
            file.write(array("i", [len(fields), *fields]).tobytes())
        file.flush()
        verifier = Verifier(source, optimised=False)
        return verifier.fails(_ALL, environment={"RECORDING": file.name})


def _bits(uids, followed):
    return sum(bit for bit, uid in zip((A, B), followed, strict=True) if uid in uids)


def _selected(selection, followed):
    return _bits(selection.uids, followed) if selection.period else 0


def _of_target(trace, uids):
    inputs = [
        Item(each.sent, "MALFORMED", "SELECT" if each.meant == "stop" else each.meant.upper())
        if each.kind == "malformed"
        else Item(
            each.sent, each.kind.upper(), (each.selection and _selected(each.selection, uids)) or 0
        )
        for each in trace.commands
    ]
    lines, answers = [], []
    for action in trace.actions:
        if (name := _LINES.get(action.verb)) and (action.done or not action.answer):
            count = action.inferences if name == "INFER" else 1
            lines += [Item(action.told, name)] * count
            answers += [action.done] * (count if action.done else 0)
    found = sorted([*_packets(trace, uids), *_timeline_messages(trace)], key=lambda each: each[0])
    outputs = [Item(trace.target.time_of(offset), name, value) for offset, name, value in found]
    # A directory that comes unasked for a third counter is beyond the model.
    end = min((each.told for each in trace.actions if each.verb == "register"), default=math.inf)
    outputs = [each for each in outputs if each.time < end]
    return Recording("target", inputs, outputs, lines, answers)


def _packets(trace, uids):
    yield from ((each.offset, "STREAM_METADATA", 0) for each in trace.metadata)
    for reply in trace.replies:
        match reply.packet:
            case wire.CounterDirectory() as directory:
                yield reply.offset, "COUNTER_DIRECTORY", _bits(directory.by_uid(), uids)
            case wire.PeriodicCounterSelection() as echo:
                yield reply.offset, "PERIODIC_COUNTER_SELECTION", _selected(echo, uids)
            case _:
                yield reply.offset, reply.label.upper(), 0
    captures = trace.stream.captures
    for row, offset in enumerate(captures.offset.tolist()):
        sampled = captures.uid[captures.first[row] : captures.first[row + 1]].tolist()
        for bit, uid in zip((A, B), uids, strict=True):
            yield from [(offset, "CAPTURE", bit)] * sampled.count(uid)


def _timeline_messages(trace):
    """One message stands for each report, however many it has."""
    graph, classes = trace.graph, trace.stream.timeline.event_classes
    last_label = set(graph.label_guids("end_of_life").tolist())
    for offset, name in zip(classes.offset.tolist(), classes.name_guid.tolist(), strict=True):
        if name in last_label:
            yield offset, "LABELS", 0
    networks, inferences = (set(graph.of_type(each).tolist()) for each in ("network", "inference"))
    started, types = set(graph.starts.entity.tolist()), graph.links(LinkType.LABEL, "type")
    for offset, entity in zip(types.offset.tolist(), types.head.tolist(), strict=True):
        if entity in networks:
            yield offset, "LOADED" if entity in started else "STRUCTURE", 0
            started.discard(entity)
    for offset, entity in zip(graph.ends.offset.tolist(), graph.ends.entity.tolist(), strict=True):
        if entity in networks or entity in inferences:
            yield offset, "UNLOADED" if entity in networks else "INFERENCE", 0


def _is_rubbish(connection):
    return connection.misbehaviour and not connection.wrong_metadata


def _of_host(connection, uids):
    stream, directories = connection.stream, {e.offset: e.packet for e in connection.directories}
    inputs = []
    for row, offset in enumerate(stream.frames.offset.tolist()):
        frame = stream.frame(row)
        time, packet_type = connection.target.time_of(frame.end - 1), frame.header.packet_type
        if packet_type is PacketType.STREAM_METADATA:
            inputs.append(
                Item(time, "WRONG_METADATA" if connection.wrong_metadata else "STREAM_METADATA")
            )
        elif offset in directories:
            inputs.append(
                Item(time, "COUNTER_DIRECTORY", _bits(directories[offset].by_uid(), uids))
            )
        else:  # The model's host takes in all other packets alike.
            inputs.append(Item(time, "CAPTURE" if packet_type else "UNKNOWN"))
    inputs = [
        each
        for name, row in groupby(inputs, key=lambda each: each.name)
        for each in list(row)[: 1 if name == "CAPTURE" else None]
    ]
    outputs = []
    for each in connection.commands:
        name = _BODILESS.get(type(each.packet))
        bits = 0 if name else _selected(each.packet, uids)
        outputs.append(Item(each.arrived, name or ("SELECT" if bits else "STOP"), bits))
    outputs += [Item(connection.hung_up, "HANG_UP")] if connection.hung_up else []
    return Recording("host", inputs, outputs)
