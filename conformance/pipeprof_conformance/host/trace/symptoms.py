"""The ways in which a host can fail to serve a target. `attribution.py` picks the requirement."""

from collections.abc import Iterator
from dataclasses import dataclass

from pipeprof_conformance.host.lines import READ_UNDER
from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.judging.transcript import Blocked, Exited, Refused, Transcript
from pipeprof_conformance.support.text import numbers, plural, quoted, quoted_apart, seconds

from .connection import HostConnection
from .printout import Printout, must_be_selected


@dataclass(frozen=True)
class Symptom:
    """A sign that the host has failed."""

    kind: str
    """The kind of breach that it is, whichever requirement it is charged to."""
    connection: HostConnection
    time: int
    """When the failure showed."""
    text: str
    since: int | None = None
    """For silence or a missing line or selection: when we began to wait."""
    requirement: str = ""
    """The requirement that it breaks if no stressor is to blame. Empty if the host is gone."""
    offset: int | None = None
    """The offset in our stream of the part that the host failed on, if that is known."""

    @property
    def is_gone(self) -> bool:
        """Whether the host has left the connection, or can't be reached."""
        return self.kind in ("crash", "hang-up", "refusal")

    @property
    def is_misreading(self) -> bool:
        """Whether the host's lines or selections differ from what it was sent."""
        return self.kind in ("not-printed", "not-selected") or self.kind.startswith("misread-")


def symptoms(
    transcript: Transcript, connections: list[HostConnection], printout: Printout
) -> Iterator[Symptom]:
    good = {each.number: each for each in connections if each.is_good}
    for event in (e for e in transcript.events if isinstance(e, Exited | Refused | Blocked)):
        time, latest = event.time, _latest_before(event.time, connections)
        match event:
            case Exited():
                yield Symptom("crash", latest, time, describe_exit(event.status))
            case Refused():
                yield Symptom("refusal", latest, time, "accepted no further connection")
            case Blocked() if blocked := good.get(event.connection):
                text, since = f"read nothing for {seconds(event.duration)}", time - event.duration
                yield Symptom("stopped-reading", blocked, time, text, since, "H-DRAIN")
    for connection in connections:
        if connection.is_good:
            yield from _unserved(connection)
            yield from _unprinted(connection, printout)
            yield from _unselected(connection)
        elif connection.hung_up and not connection.stream.data and connection is not connections[0]:
            yield Symptom("hang-up", connection, connection.hung_up, "hung up before the metadata")
    yield from _misprinted(connections, printout)


def _latest_before(time: int, connections: list[HostConnection]) -> HostConnection:
    return next((each for each in connections[::-1] if each.opened < time), connections[0])


def _is_overdue(connection: HostConnection, since: int) -> bool:
    return connection.closed - since >= connection.transcript.deadline


def _unserved(connection: HostConnection) -> Iterator[Symptom]:
    if connection.hung_up:
        yield Symptom("hang-up", connection, connection.hung_up, "hung up")
    since, deadline = connection.metadata_sent, connection.transcript.deadline
    if since is not None and connection.is_answer_late:
        text = f"sent no ack within {seconds(deadline)}"
        yield Symptom("no-ack", connection, since + deadline, text, since, "H-ACK", 0)


def _unprinted(connection: HostConnection, printout: Printout) -> Iterator[Symptom]:
    if missing := printout.missing(connection):
        item = missing[0]
        # What a target sent before it closed in good order is owed afterwards too.
        until = (
            connection.hung_up or (connection.ending.exit or connection.transcript.events[-1]).time
        )
        since = max(item.sent, min(printout.last_progress, connection.closed))
        if until - since >= connection.transcript.deadline:
            more = f" and {plural(len(missing) - 1, 'more line')}" if missing[1:] else ""
            text = f"didn't print and flush {quoted(item.line)}{more}"
            time = connection.closed if _is_overdue(connection, since) else until
            requirement = READ_UNDER[item.kind]
            yield Symptom("not-printed", connection, time, text, since, requirement, item.offset)


def _unselected(connection: HostConnection) -> Iterator[Symptom]:
    """A driven host that selects some counters, and not all, has misread which there are."""
    selected = {uid for command in connection.commands for uid in command.uids}
    is_driven = connection.setting.driven
    if is_driven and selected and connection.directories and not connection.commands.flaw:
        first = connection.directories[0]
        since = connection.target.time_of(first.end - 1)
        left_out = sorted(must_be_selected(first.packet) - selected)
        if left_out and _is_overdue(connection, since):
            text = f"didn't select the uids {numbers(left_out)}, which no set's limit excludes"
            time = connection.closed
            yield Symptom(
                "not-selected", connection, time, text, since, "H-DIRECTORY", first.offset
            )


def _misprinted(connections: list[HostConnection], printout: Printout) -> Iterator[Symptom]:
    if stray := printout.stray:
        connection = _latest_before(stray.time, connections)
        kind, key = stray.line.split()[:2]
        items = printout.items[connection]
        sent = [item for item in items if item.sent < stray.time and not printout.shows(item)]
        meant = next((item for item in sent[::-1] if item.line.split()[:2] == [kind, key]), None)
        text = f"printed {quoted(stray.line)}, which it was never sent"
        if meant:
            text = "printed {} in place of {}".format(*quoted_apart(stray.line, meant.line))
        offset = meant.offset if meant else None
        yield Symptom(
            f"misread-{kind}", connection, stray.time, text, None, READ_UNDER[kind], offset
        )
