"""GatordMock's command files: reading one, and running it against a target."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import quoted
from pipeprof_ref.host import Observer, Session
from pipeprof_ref.wire import Packet

_MAX_FILE_SIZE = 16 * 1024 * 1024
_PATIENCE = 5_000_000_000
"""Nanoseconds to wait for a reply that a step needs, before going on without it."""

_USAGE = {
    "LIST": "LIST",
    "SET": "SET PERIOD UID...",
    "ENABLE": "ENABLE",
    "DISABLE": "DISABLE",
    "WAIT": "WAIT MICROSECONDS",
}


@dataclass(frozen=True)
class CommandLine:
    """One line of a command file."""

    verb: str
    microseconds: int = 0
    """The period of SET, or the length of WAIT."""
    uids: tuple[int, ...] = ()


def read_command_file(path: Path) -> list[CommandLine]:
    """All the steps. Raises UsageError, with the line's number, if any line is bad."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MAX_FILE_SIZE + 1)
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} isn't UTF-8 text: save it as UTF-8") from None
    if len(text) > _MAX_FILE_SIZE:
        raise UsageError(f"{path} has more than {_MAX_FILE_SIZE:,} characters, which is the limit")
    steps = []
    for number, line in enumerate(text.split("\n"), 1):
        if words := line.partition("#")[0].split():
            try:
                steps.append(_step(*words))
            except ValueError as error:
                raise UsageError(f"{path}, line {number}: {error}") from None
    if not steps:
        raise UsageError(f"{path} has no commands: expected lines of {', '.join(_USAGE.values())}")
    return steps


def _step(word: str, *arguments: str) -> CommandLine:
    verb = word.upper()
    match verb, arguments:
        case (("LIST" | "ENABLE" | "DISABLE"), ()):
            return CommandLine(verb)
        case "WAIT", (length,):
            return CommandLine(verb, _number("a wait in microseconds", length, 2**32 - 1))
        case "SET", (period, *uids):
            return CommandLine(
                verb,
                _number("a period in microseconds", period, 2**32 - 1),
                tuple(_number("a uid", uid, 2**16 - 1) for uid in uids),
            )
    if verb in _USAGE:
        raise ValueError(f"expected {_USAGE[verb]}, and got {quoted(' '.join([word, *arguments]))}")
    raise ValueError(f"{quoted(word)} is no command: expected one of {', '.join(_USAGE)}")


def _number(what: str, word: str, most: int) -> int:
    if not (word.isascii() and word.isdecimal() and len(word) <= 20 and int(word) <= most):
        raise ValueError(f"{what} is a whole number from 0 to {most}, not {quoted(word)}")
    return int(word)


class CommandFileRunner(Observer):
    """Runs the steps against one target, and hangs up when their replies have come."""

    def __init__(
        self, steps: Sequence[CommandLine], consume: Callable[[Session, Packet], object]
    ) -> None:
        self._steps = deque(steps)
        self._consume = consume
        self._resume_at = 0
        self._give_up_at: int | None = None

    def on_packet(self, session: Session, packet: Packet) -> None:
        self._consume(session, packet)

    def poll(self, session: Session, now: int) -> int | None:
        while session.metadata and not self.is_finished:
            if now < self._resume_at:
                return self._resume_at
            if self._needs_a_reply(session):
                self._give_up_at = self._give_up_at or now + _PATIENCE
                if now < self._give_up_at:
                    return self._give_up_at
            else:
                self._give_up_at = None
            if self._steps:
                self._run(self._steps.popleft(), session, now)
            else:
                self.is_finished = True
        return None

    def _needs_a_reply(self, session: Session) -> bool:
        if not self._steps:
            return bool(session.directories_due or session.echoes_due)
        # Only the directory says which uids may be selected.
        return self._steps[0].verb == "SET" and session.directories_due > 0

    def _run(self, step: CommandLine, session: Session, now: int) -> None:
        match step.verb:
            case "LIST":
                session.request_directory()
            case "SET":
                session.select(step.microseconds, step.uids)
            case "ENABLE":
                session.activate_timeline()
            case "DISABLE":
                session.deactivate_timeline()
            case "WAIT":
                self._resume_at = now + step.microseconds * 1000
