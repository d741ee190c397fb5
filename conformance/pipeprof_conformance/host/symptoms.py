"""The ways in which a host can fail to serve a target. Whose requirement that is comes later."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pipeprof_conformance.judging.describe import numbers, seconds
from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.judging.transcript import Blocked, Exited, Refused, Transcript
from pipeprof_conformance.support.text import plural, quoted

from .trace.connection import Visit
from .trace.printout import READ_UNDER, Printout, must_be_selected


@dataclass(frozen=True)
class Symptom:
    kind: Literal["exit", "hang-up", "refusal", "silence", "misreading"]
    visit: Visit
    time: int
    """When it showed."""
    text: str
    since: int | None = None
    """When we began to wait, if it is something that failed to happen."""
    requirement: str = ""
    """What it breaks on a plain target, if the symptom itself tells."""
    offset: int | None = None
    """What it is about in our stream, if the symptom itself tells."""


def symptoms(transcript: Transcript, visits: list[Visit], printout: Printout) -> Iterator[Symptom]:
    by_number = {visit.number: visit for visit in visits}
    for event in transcript.events:
        latest = next((each for each in visits[::-1] if each.opened < event.time), visits[0])
        match event:
            case Exited():
                yield Symptom("exit", latest, event.time, describe_exit(event.status))
            case Refused():
                yield Symptom("refusal", latest, event.time, "accepted no further connection")
            case Blocked() if (visit := by_number.get(event.connection)) and visit.is_good:
                text = f"read nothing for {seconds(event.duration)}"
                since = event.time - event.duration
                yield Symptom("silence", visit, event.time, text, since, "H-DRAIN")
    for visit in visits:
        if visit.is_good:
            yield from _unserved(visit)
            yield from _unprinted(visit, printout)
            yield from _unselected(visit)
        elif visit.hung_up and not visit.stream.data and visit is not visits[0]:
            yield Symptom("hang-up", visit, visit.hung_up, "hung up before the metadata")
    yield from _misprinted(visits, printout)


def _is_overdue(visit: Visit, since: int) -> bool:
    return visit.closed - since >= visit.transcript.patience


def _unserved(visit: Visit) -> Iterator[Symptom]:
    if visit.hung_up:
        yield Symptom("hang-up", visit, visit.hung_up, "hung up")
    since, patience = visit.introduced, visit.transcript.patience
    if since is not None:
        answered = visit.host.time_of(0) if visit.is_answered else visit.closed
        if answered - since >= patience:
            text = f"sent no ack within {seconds(patience)}"
            yield Symptom("silence", visit, since + patience, text, since, "H-ACK", 0)


def _unprinted(visit: Visit, printout: Printout) -> Iterator[Symptom]:
    if missing := printout.missing(visit):
        item = missing[0]
        since = max(item.sent, min(printout.last_progress, visit.closed))
        if _is_overdue(visit, since):
            more = f" and {plural(len(missing) - 1, 'more line')}" if missing[1:] else ""
            text = f"didn't print and flush {quoted(item.line)}{more}"
            under = READ_UNDER[item.kind]
            yield Symptom("misreading", visit, visit.closed, text, since, under, item.offset)


def _unselected(visit: Visit) -> Iterator[Symptom]:
    """A driven host that selects some counters, and not all, has misread which there are."""
    selected = {uid for command in visit.commands for uid in command.uids}
    if (
        visit.transcript.setting.driven
        and selected
        and visit.directories
        and not visit.commands.flaw
    ):
        first = visit.directories[0]
        since = visit.target.time_of(first.end - 1)
        left_out = sorted(must_be_selected(first.packet) - selected)
        if left_out and _is_overdue(visit, since):
            text = f"didn't select the uids {numbers(left_out)}, which no set's limit excludes"
            yield Symptom(
                "misreading", visit, visit.closed, text, since, "H-DIRECTORY", first.offset
            )


def _misprinted(visits: list[Visit], printout: Printout) -> Iterator[Symptom]:
    if stray := printout.stray:
        visit = next((each for each in visits[::-1] if each.opened < stray.time), visits[0])
        kind, key = stray.line.split()[:2]
        sent = [item for item in printout.items[visit] if item.sent < stray.time]
        meant = next((item for item in sent[::-1] if item.line.split()[:2] == [kind, key]), None)
        instead = f"in place of {quoted(meant.line)}" if meant else "which it was never sent"
        text = f"printed {quoted(stray.line)}{'' if meant else ','} {instead}"
        offset = meant.offset if meant else None
        yield Symptom("misreading", visit, stray.time, text, None, READ_UNDER[kind], offset)
