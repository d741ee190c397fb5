"""How a connection ended, and which end or link caused that."""

import signal
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .transcript import (
    Closed,
    Connected,
    Ended,
    Exited,
    InputEnded,
    Paused,
    Resumed,
    Said,
    Told,
    Transcript,
)

_CRASH_SIGNALS = {
    signal.SIGABRT,
    signal.SIGBUS,
    signal.SIGFPE,
    signal.SIGILL,
    signal.SIGPIPE,
    signal.SIGSEGV,
    signal.SIGTRAP,
}
_LAUNCHER_FAILED = 255

LIFECYCLE_VERBS = ("disconnect", "reset", "configure")
"""The adapter lines that make the reference end its connection, in the search in memory."""


@dataclass(frozen=True)
class UnexpectedEnd:
    """The subject died, or hung up unasked."""

    time: int
    text: str
    is_death: bool
    stderr: str = ""


class Pause(NamedTuple):
    start: int
    stop: int | None
    """None if we never read from the connection again."""


def _pauses(transcript: Transcript, opened: int, closed: int) -> Iterator[Pause]:
    stops, stop = [each.time for each in transcript.all_of(Resumed)], 0
    for start in (each.time for each in transcript.all_of(Paused) if each.time < closed):
        if start > stop:
            stop = next((time for time in stops if time > start), closed)
            if stop > opened:
                yield Pause(start, stop if stop < closed else None)


def describe_exit(status: int) -> str:
    """An exit status in words, such as `died of SIGABRT`. A shell adds 128 to a signal's number."""
    number = -status if status < 0 else status - 128
    if number in list(signal.Signals):
        return f"died of {signal.Signals(number).name}"
    return f"exited with status {status}"


def is_crash(status: int) -> bool:
    """Whether an exit status means a crash. A launcher passes on the signal, or 128 plus it."""
    return (-status if status < 0 else status - 128) in _CRASH_SIGNALS


class Ending:
    """The events that end one connection, or that keep us from seeing more of it."""

    def __init__(self, transcript: Transcript, connection: int) -> None:
        all_of, setting = transcript.all_of, transcript.setting
        self.closes = closes = [e for e in all_of(Closed) if e.connection == connection]
        opened = {e.connection: e.time for e in all_of(Connected)}
        closed = {e.connection: e.time for e in all_of(Closed)[::-1]}
        self.is_followed = bool(closes) and max(opened.values()) > closes[0].time
        """Whether a new connection was made after this connection had closed."""
        is_last = not self.is_followed if setting.role == "target" else connection == [*opened][-1]
        # One runtime of a program can end, and leave its others connected.
        self._is_outlived = (
            len(opened) > 1
            and bool(closes)
            and any(
                first.time < closes[0].time
                for other in opened.keys() - closed.keys()
                for first in transcript.writes("target", other)[:1]
                + transcript.writes("host", other)[:1]
            )
        )
        self.setting = setting
        self.end = transcript.events[-1].time
        self.our_close = next((each for each in closes if each.by != setting.role), None)
        self.their_close = next((each for each in closes if each.by == setting.role), None)
        self.exit = next((e for e in all_of(Exited) if is_last), None)
        self.input_ended = next((e.time for e in all_of(InputEnded)), None)
        gone = next((each.time for each in closes if not each.writing_only), self.end + 1)
        self.pauses = list(_pauses(transcript, opened.get(connection, 0), gone))
        """Each time that we stopped reading this connection."""
        self.resumed = max((each.stop or 0 for each in self.pauses), default=0)
        """When we last went on reading, or 0."""
        self.abandoned = next((e for e in all_of(Ended) if e.abandoned), None)
        self._asked_to_close = any(event.line.startswith(LIFECYCLE_VERBS) for event in all_of(Told))
        self._is_an_adapter = setting.role == "target" and any(e.line == "ok" for e in all_of(Said))
        stops = [each.time for each in (*closes, self.exit) if each]
        stops += [each.start for each in self.pauses if each.stop is None]
        self.is_open = not stops and self.input_ended is None
        """Whether the subject could still have sent more, if we had kept listening."""
        self.listened_until = min([*stops, self.input_ended or self.end])

    @property
    def is_left_unread(self) -> bool:
        """Whether we stopped reading for good, but left the connection open."""
        if self.our_close and not self.our_close.writing_only:
            return self.our_close.half
        return any(each.stop is None for each in self.pauses)

    def resumed_by(self, time: int) -> int:
        """When we had last gone on reading by this time, or 0."""
        return max((e.stop for e in self.pauses if e.stop and e.stop < time), default=0)

    def is_paused_within(self, start: int, stop: int) -> bool:
        return any(e.start <= stop and (e.stop is None or e.stop >= start) for e in self.pauses)

    @property
    def is_clean_exit(self) -> bool:
        """Whether the subject exited as it was told to, while we read all that it sent."""
        is_read = not (self.our_close or self.is_paused_within(self.input_ended or 0, self.end))
        is_clean = self.input_ended and self.exit and not self.exit.status and self.their_close
        return bool(is_read and is_clean and not (self.setting.bridged or self._hung_up))

    @property
    def link_dropped(self) -> bool:
        """Whether the connection ended in a way that the launcher or a bridge can have caused."""
        if self.exit and self.setting.remote:
            status = self.exit.status
            lost = status < 0 or status == _LAUNCHER_FAILED or status > 128
            return not is_crash(status) and lost
        return bool(self._hung_up and self.setting.bridged and not self.exit)

    @property
    def failure(self) -> UnexpectedEnd | None:
        if self.link_dropped:
            return None
        if self.exit:
            quit_unasked = self.setting.driven and self.input_ended is None
            if self.exit.status or (quit_unasked and (self.our_close or self._is_an_adapter)):
                return UnexpectedEnd(
                    self.exit.time, describe_exit(self.exit.status), True, self.exit.stderr
                )
        has_quit = self.exit and self.input_ended is None
        if self._hung_up and self.their_close and self.setting.watched and not has_quit:
            return UnexpectedEnd(self.their_close.time, "closed the connection", is_death=False)
        return None

    @property
    def _hung_up(self) -> bool:
        if not self.their_close or (self.input_ended and self.input_ended < self.their_close.time):
            return False
        return not (self._is_outlived or self.our_close or self._asked_to_close)
