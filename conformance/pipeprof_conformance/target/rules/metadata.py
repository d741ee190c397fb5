"""The rules for stream metadata, and for the wait for the ack."""

from itertools import pairwise

import numpy as np

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    NotApplicable,
    Observations,
    Undecided,
    check,
    check_all,
    check_packet,
    kind_name,
)
from pipeprof_conformance.model.thresholds import (
    AT_ONCE,
    COPIES_FOR_AN_INTERVAL,
    LONGEST_REPEAT,
    MAX_PROCESS_NAME,
    QUIET_REPEATS,
    SHORTEST_REPEAT,
    USUAL_REPEAT,
)
from pipeprof_conformance.support.text import quoted, seconds
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.activations import activation_by_the_ack
from pipeprof_ref import wire
from pipeprof_ref.wire import PacketType

from .registry import rule

_GATORD_COMMANDS = (
    PacketType.CONNECTION_ACK,
    PacketType.REQUEST_COUNTER_DIRECTORY,
    PacketType.PERIODIC_COUNTER_SELECTION,
    PacketType.PER_JOB_COUNTER_SELECTION,
)
"""The commands that gatord looks for in a version table."""


def _undecided_if_malformed(trace: TargetTrace) -> Observations:
    if trace.flaws(PacketType.STREAM_METADATA):
        yield Undecided(trace.why_unread(PacketType.STREAM_METADATA))


@rule("T-META-FIRST")
def metadata_first(trace: TargetTrace) -> Observations:
    # A bridge can connect long before the target behind it does.
    can_be_late = trace.target.data and trace.setting.timed and not trace.setting.bridged
    if can_be_late and (late := trace.lateness(trace.connected.time, trace.target.time_of(0))):
        message = f"expected stream_metadata, and nothing came for {seconds(late[1] - late[0])}"
        yield Breach(message, 0, window=late, kind="no-metadata")
    elif len(trace.stream.frames) and not trace.stream.frames.offset[0]:
        first = trace.stream.frames.header(0)
        is_right = first.packet_type is PacketType.STREAM_METADATA
        message = f"expected stream_metadata first, and got {first.label}"
        yield check(is_right, message, 0, kind="other-packet-first")
    elif not trace.target.data and (window := trace.waited_since(trace.connected.time)):
        message = f"expected stream_metadata, and nothing came in {seconds(window[1] - window[0])}"
        if trace.setting.bridged:  # It was only the bridge that connected.
            yield Undecided(f"{message}: is the link down?")
        else:
            yield Breach(message, window=window, kind="no-metadata")


@rule("T-META-MAGIC")
def magic_number(trace: TargetTrace) -> Observations:
    offsets = trace.stream.frames.offsets_of(PacketType.STREAM_METADATA)
    for start in (offsets + wire.HEADER_SIZE).tolist():
        magic = int.from_bytes(trace.stream.data[start : start + 4], trace.stream.byte_order)
        message = f"expected {wire.MAGIC:#x}, and got {magic:#x}"
        yield check(magic == wire.MAGIC, message, start, kind="wrong-magic")


@rule("T-META-VERSION")
def major_version(trace: TargetTrace) -> Observations:
    yield from _undecided_if_malformed(trace)
    for each in trace.metadata:
        version = each.packet.version
        message = f"expected major version 1, and got {version}"
        yield check(version.major == 1, message, each.offset + 12, kind="wrong-major-version")


@rule("T-META-LAYOUT")
def layout(trace: TargetTrace) -> Observations:
    for flaw in trace.flaws(PacketType.STREAM_METADATA):
        yield Breach(flaw.reason, flaw.offset, position=flaw.position, kind=flaw.kind)
    for each in trace.metadata:
        packet, problems = each.packet, {}
        for name in ("info", "hardware_version", "software_version", "process_name"):
            text, what = getattr(packet, name), name.replace("_", " ")
            if text is None:
                problems[kind_name("no", name)] = (
                    f"expected the {what} at offset 40 or later, and got 0"
                )
            elif not text.isascii():
                problems[kind_name("bad", name)] = (
                    f"expected ASCII in the {what}, and got {quoted(text)}"
                )
        if (length := len(packet.process_name or "")) > MAX_PROCESS_NAME:
            problems["long-process-name"] = (
                f"expected a process name of at most 60 characters, and got {length}"
            )
        if any(reserved := trace.stream.data[each.offset + 44 : each.offset + 48]):
            problems["reserved-word"] = (
                f"expected zero in the tenth word, and got {reserved.hex(' ')}"
            )
        yield from check_packet(problems, each.offset)


@rule("T-META-TABLE")
def version_table(trace: TargetTrace) -> Observations:
    yield from _undecided_if_malformed(trace)
    for metadata in trace.metadata[:1]:
        listed = {word >> 16: version for word, version in metadata.packet.packet_versions}
        for packet_type in sorted(wire.TARGET_PACKET_TYPES):
            if len(offsets := trace.stream.frames.offsets_of(packet_type)):
                version = listed.get(packet_type)
                yield check(
                    version and version.major == 1,
                    f"expected {packet_type.label} in the version table at major version 1, "
                    f"and it is {f'at {version}' if version else 'not there'}",
                    int(offsets[0]),
                    kind="wrong-major-version" if version else "type-not-listed",
                )


@rule("T-META-ENTRIES")
def entries_that_gatord_needs(trace: TargetTrace) -> Observations:
    yield from _undecided_if_malformed(trace)
    for metadata in trace.metadata[:1]:
        entries = [(wire.Header(word, 0), its) for word, its in metadata.packet.packet_versions]
        listed = {header.packet_type: version for header, version in entries}
        frames, problems = trace.stream.frames, {}
        sent = {each for each in wire.TARGET_PACKET_TYPES if len(frames.offsets_of(each))}
        if listed.keys().isdisjoint(_GATORD_COMMANDS):
            problems["type-not-listed"] = (
                "expected at least one of 0/1, 0/3, 0/4 and 0/5 in the version table, and got none"
            )
        if wrong := [
            f"{header.label} is at {version}"
            for header, version in entries
            if header.packet_type in (*_GATORD_COMMANDS, *wire.TARGET_PACKET_TYPES)
            and version.major != 1
            # T-META-TABLE judges the last entry for each type that is sent.
            and not (header.packet_type in sent and listed[header.packet_type] == version)
        ]:
            problems["wrong-major-version"] = (
                f"expected major version 1 in the version table, and {'; '.join(wrong[:4])}"
            )
        yield from check_packet(problems, metadata.offset)


@rule("T-META-PID")
def own_pid(trace: TargetTrace) -> Observations:
    if trace.setting.remote or not (pids := trace.connected.pids):
        if trace.setting.timed:
            yield NotApplicable("the target's pid can't be seen from here")
        return
    yield from _undecided_if_malformed(trace)
    for each in trace.metadata[:1]:
        message = f"expected its own pid {pids[-1]}, and got {each.packet.pid}"
        yield check(each.packet.pid in pids, message, each.offset + 20, kind="wrong-pid")


def _arrivals(trace: TargetTrace) -> list[tuple[int, int]]:
    """The time and the offset of each metadata packet."""
    offsets = trace.stream.frames.offsets_of(PacketType.STREAM_METADATA).tolist()
    return [(trace.target.time_of(offset), offset) for offset in offsets]


@rule("T-META-REPEAT")
def repeats_until_acknowledged(trace: TargetTrace) -> Observations:
    until = min(trace.acknowledged or trace.ending.end, trace.ending.listened_until)
    arrivals = [each for each in _arrivals(trace) if each[0] < until]
    is_timed = trace.setting.timed and not trace.ending.is_paused_within(0, until)
    if not (is_timed and arrivals) or trace.why_unread():
        return
    expected = "expected the metadata again every 0.5 to 3 s"
    for (start, offset), (stop, _) in pairwise([*arrivals, (until, 0)]):
        if stop - max(start, trace.excused_until(stop)) > trace.transcript.scaled(LONGEST_REPEAT):
            message = f"{expected}, and none came for {seconds(stop - start)}"
            yield Breach(message, offset, window=(start, stop), kind="too-seldom")
    # Copies that were waiting when we took the connection don't show when they were sent.
    arrivals = arrivals[max(sum(t < trace.connected.time + AT_ONCE for t, _ in arrivals) - 1, 0) :]
    if len(arrivals) >= COPIES_FOR_AN_INTERVAL:
        (first, _), (last, offset) = arrivals[0], arrivals[-1]
        if (mean := (last - first) / (len(arrivals) - 1)) < SHORTEST_REPEAT:
            message = f"{expected}, and it came every {seconds(mean)}"
            yield Breach(message, offset, window=(trace.connected.time, last), kind="too-often")
        else:
            yield Held(len(arrivals) - 1)


@rule("T-META-STOP")
def stops_once_acknowledged(trace: TargetTrace) -> Observations:
    directories = trace.stream.frames.offsets_of(PacketType.COUNTER_DIRECTORY)
    if not len(directories) or not (arrivals := _arrivals(trace)):
        return
    active = int(directories[0])
    if trace.setting.timed:  # The directory answers the ack, unless it was sent too early.
        active = max(active, trace.target.length_at(trace.acknowledged or trace.ending.end + 1))
    late = [offset for _, offset in arrivals if offset >= active]
    for number, offset in enumerate(late[1:], 2):
        message = f"expected at most one stream_metadata after the ack, and this is number {number}"
        yield Breach(message, offset, kind="metadata-after-ack")
    early = [time for time, offset in arrivals if offset < active]
    interval = (early[-1] - early[0]) // (len(early) - 1) if len(early) > 1 else USUAL_REPEAT
    listened = trace.ending.listened_until - trace.target.time_of(active)
    yield Held(not trace.setting.timed or listened > QUIET_REPEATS * interval)


@rule("T-ACK-WAIT")
def nothing_before_the_ack(trace: TargetTrace) -> Observations:
    frames = trace.stream.frames
    if not trace.setting.timed or not len(frames):
        return
    early = frames.offset < trace.target.length_at(trace.acknowledged or trace.ending.end + 1)

    def breach(row: int) -> Breach:
        message = f"expected only metadata before the ack, and got {frames.header(row).label}"
        return Breach(message, int(frames.offset[row]), kind="packet-before-ack")

    yield from check_all(0, np.flatnonzero(early & (frames.type_word >> 16 != 0)), breach)
    ignored = (each for each in trace.exchanges if each.row.requirement == "T-ACK-WAIT")
    yield Held(sum(bool(each.confirmed) for each in ignored))


@rule("T-ACK-WAIT")
def early_activation_is_forgotten(trace: TargetTrace) -> Observations:
    """A timeline may come on with the ack, but an activation before the ack mustn't be the cause."""
    # A program that we didn't just start may keep its timeline on from an earlier host.
    is_fresh = trace.setting.watched and trace.number == trace.transcript.connections()[0]
    if not (trace.setting.awaits_activation and is_fresh and (on := activation_by_the_ack(trace))):
        return
    ack, directory = on.exchange.command, on.exchange.replies.get("counter_directory")
    was_asked = any(each.meant == "activate" and each.sent < ack.sent for each in trace.commands)
    # The probes wouldn't have seen a timeline that comes on long after the ack.
    if was_asked and directory and trace.target.time_of(on.start) - directory.arrived < AT_ONCE:
        expected = "expected activate_timeline to be ignored before the ack"
        got = "the timeline came on with the ack, as it otherwise doesn't"
        yield Breach(f"{expected}, and {got}", on.start, kind="not-ignored")
