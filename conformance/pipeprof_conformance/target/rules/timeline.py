"""The rules for the timeline directory, and for the form of timeline messages."""

from functools import lru_cache

import numpy as np

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    Observations,
    Undecided,
    check_all,
    check_packet,
    kind_name,
)
from pipeprof_conformance.support.text import quoted
from pipeprof_conformance.target.trace import TargetTrace, once_per_trace
from pipeprof_ref import wire
from pipeprof_ref.timeline import (
    STATIC_GUID_BIT,
    Entities,
    EventClasses,
    Events,
    Labels,
    Relationships,
    Timeline,
)
from pipeprof_ref.wire import LinkType, PacketType

from .registry import rule

Table = Labels | Entities | EventClasses | Relationships | Events


def tables(timeline: Timeline) -> dict[str, Table]:
    """The timeline's tables, each under the words for one of its rows."""
    return {
        "a label": timeline.labels,
        "an event class": timeline.event_classes,
        "an entity": timeline.entities,
        "a relationship": timeline.relationships,
        "an event": timeline.events,
    }


@once_per_trace
def unread_messages(trace: TargetTrace) -> str:
    """Why some of the timeline may be missing from the columns, or an empty text."""
    if why_unread := trace.why_unread(PacketType.TIMELINE_DIRECTORY, PacketType.TIMELINE_MESSAGES):
        return why_unread
    if not trace.timeline_directories:
        return "no timeline directory came" if len(trace.message_packets) else ""
    is_misdeclared = any(_misdeclared(each.packet) for each in trace.timeline_directories)
    return "the timeline directory isn't the specified one" if is_misdeclared else ""


@lru_cache(maxsize=8)  # Each activation brings the same directory.
def _misdeclared(directory: wire.TimelineDirectory) -> dict[str, str]:
    """The directory's faults that change how messages are read: a message for each kind of breach."""
    problems = {}
    if directory.guid_size != 8:
        problems["guid-size"] = f"expected 8-byte GUIDs, and got {directory.guid_size}"
    if directory.thread_id_size not in (4, 8):
        problems["thread-id-size"] = (
            f"expected 4-byte or 8-byte thread ids, and got {directory.thread_id_size}"
        )
    for wanted in wire.SPECIFIED_DECLARATIONS:
        found = [
            f"{each.name}({each.argument_types})"
            for each in directory.declarations
            if each.declaration_id == wanted.declaration_id
        ]
        if found != [signature := f"{wanted.name}({wanted.argument_types})"]:
            got = " and ".join(map(quoted, found[:2])) or "nothing"
            problems[kind_name("signature-of-message", wanted.declaration_id)] = (
                f"expected {signature} as message {wanted.declaration_id}, and got {got}"
            )
    return problems


@rule("T-TL-DIRECTORY-FIRST")
def directory_first(trace: TargetTrace) -> Observations:
    if not len(messages := trace.message_packets):
        return
    if (trace.stream.frames.offsets_of(PacketType.TIMELINE_DIRECTORY)[:1] < messages[0]).any():
        yield Held()
    elif reason := trace.why_unread():
        yield Undecided(reason)
    else:
        message = "expected timeline_directory first, and got timeline_messages"
        yield Breach(message, int(messages[0]), is_missing=True, kind="messages-first")


@rule("T-TL-DIRECTORY-LENGTH")
def whole_directory(trace: TargetTrace) -> Observations:
    for each in trace.timeline_directories:
        if missing := each.packet.missing_bytes:
            got = each.end - each.offset - wire.HEADER_SIZE
            message = f"expected a body of {got + missing} bytes, and got {got}: its last string is cut off"
            yield Breach(message, each.offset, position=each.end - 1, kind="last-string-cut")
        else:
            yield Held()


@rule("T-TL-DECLARATIONS")
def declarations(trace: TargetTrace) -> Observations:
    for flaw in trace.flaws(PacketType.TIMELINE_DIRECTORY):
        message = f"in a timeline_directory, {flaw.reason}"
        yield Breach(message, flaw.offset, position=flaw.position, kind=flaw.kind)
    specified = {each.declaration_id: each.argument_names for each in wire.SPECIFIED_DECLARATIONS}
    for each in trace.timeline_directories:
        directory = each.packet
        problems = dict(_misdeclared(directory))
        if directory.stream_version != 4:
            problems["stream-version"] = (
                f"expected stream version 4, and got {directory.stream_version}"
            )
        for declaration in directory.declarations:
            got = declaration.argument_names
            if got != (names := specified.get(declaration.declaration_id, got)):
                problems["argument-names"] = (
                    f"expected the argument names {names}, and got {quoted(got)}"
                )
        yield from check_packet(problems, each.offset)


@rule("T-TL-LAYOUT")
def layout(trace: TargetTrace) -> Observations:
    timeline = trace.stream.timeline
    directories = [each.packet for each in trace.timeline_directories]
    if not directories or any(map(_misdeclared, directories)):
        if len(trace.message_packets):
            yield Undecided(unread_messages(trace))
        return
    for flaw in trace.flaws(PacketType.TIMELINE_MESSAGES):
        yield Breach(flaw.reason, flaw.position, kind=flaw.kind)
    links = timeline.relationships.select(lambda each: each.link_type > max(LinkType).value)
    labels = timeline.labels
    yield from check_all(
        sum(timeline.counts().values()),
        range(links.size),
        lambda row: Breach(
            f"expected a link type from 0 to 3, and got {links.link_type[row]}",
            int(links.offset[row]),
            kind="bad-link-type",
        ),
    )
    is_bad = np.array([not text.isascii() or "\0" in text for text in timeline.texts], np.bool_)
    yield from check_all(
        0,
        np.flatnonzero(is_bad[labels.text]),
        lambda row: Breach(
            f"expected ASCII without NUL in a label, and got {quoted(timeline.texts[labels.text[row]])}",
            int(labels.offset[row]),
            kind="bad-label-text",
        ),
    )


@rule("T-TL-GUID-RANGE")
def guid_ranges(trace: TargetTrace) -> Observations:
    timeline = trace.stream.timeline
    if reason := unread_messages(trace):
        yield Undecided(reason)
        return

    def check_table(kind: str, table: Table, is_static: bool) -> Observations:
        expected = f"expected bit 63 {'set' if is_static else 'clear'} in the GUID of {kind}"
        wrong = table.select(lambda each: (each.guid >= STATIC_GUID_BIT) != is_static)
        yield from check_all(
            table.size,
            range(wrong.size),
            lambda row: Breach(
                f"{expected}, and got {int(wrong.guid[row]):#x}",
                int(wrong.offset[row]),
                kind=kind_name(kind.partition(" ")[2], "guid"),
            ),
        )

    for kind, table in tables(timeline).items():
        yield from check_table(kind, table, is_static=isinstance(table, Labels | EventClasses))
