"""A transcript: the events of one try of a script, which are all that the rules get to see.

On disk it is JSON Lines: the setting, then one event a line.
"""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

import msgspec

from pipeprof_conformance.model.requirements import Role
from pipeprof_conformance.model.thresholds import DEADLINE
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import write_file

if TYPE_CHECKING:
    from pipeprof_ref.stream import Bytes

FORMAT = "pipeprof-transcript"
VERSION = 1
RELAYED_VERSION = 2
"""The version that `watch` writes. A reader of version 1 would take its file for a target's test."""

MAX_CONNECTIONS = 256
"""The most connections that a saved transcript may have. A case has a few."""

SECOND = 1_000_000_000
MILLISECOND = 1_000_000


class Setting(msgspec.Struct, frozen=True, kw_only=True):
    """The circumstances of a try, which decide what can be judged."""

    format: str = FORMAT
    version: int = VERSION
    role: Role = "target"
    """The end that is under test."""
    case: str = ""
    aims: tuple[str, ...] = ()
    """The requirements that the case set out to exercise."""
    timed: bool = True
    """False for capture files, which keep only the order within each direction."""
    driven: bool = False
    watched: bool = True
    """Whether the end of the subject's process would have been seen."""
    remote: bool = False
    """Whether the subject may have other pids and clocks than ours."""
    bridged: bool = False
    """Whether a bridge between the ends may join writes, buffer them, or drop the link."""
    busy: bool = False
    """Whether a probe has shown that the application is busy by itself."""
    awaits_activation: bool = False
    """Whether the probes have shown that the ack alone doesn't turn the timeline on."""
    relayed: bool = False
    """Whether we played neither end, and only passed their bytes on. Both are then under test."""
    earlier_cases: int = 0
    """How many cases this instance of the subject had been through before."""
    time_scale: float = 1.0
    clocks: tuple[int, ...] = ()
    """The system's monotonic clocks at time 0, in nanoseconds."""


class _Timed(msgspec.Struct, frozen=True, tag_field="event", omit_defaults=True):
    time: int
    """Nanoseconds from the start. No two events have the same time."""


class Connected(_Timed, frozen=True, tag="connected"):
    connection: int = 0
    pids: tuple[int, ...] = ()
    """The subject's pid in each pid namespace that it is in, if that is known."""


class Wrote(_Timed, frozen=True, tag="wrote"):
    """Bytes passed: one write of ours, or one read of the subject's stream."""

    sender: Role
    data: bytes
    connection: int = 0


class Closed(_Timed, frozen=True, tag="closed"):
    by: Role
    connection: int = 0
    half: bool = False
    """Only the reading side was shut."""
    writing_only: bool = False
    """Only the writing side was shut."""
    unread: bool = False
    """It closed with bytes unread, which resets the connection. Only `watch` records this."""


class Paused(_Timed, frozen=True, tag="paused"):
    """We stopped reading the subject's connections."""


class Resumed(_Timed, frozen=True, tag="resumed"):
    """We went on reading."""


class Blocked(_Timed, frozen=True, tag="blocked"):
    """The subject has left what we wrote unread for this long, up to now."""

    duration: int
    connection: int = 0


class HeldUp(_Timed, frozen=True, tag="heldup"):
    """One end's bytes have been waiting for `watch` to relay them for this long, up to now."""

    duration: int
    sender: Role
    connection: int = 0
    by_receiver: bool = False
    """Whether the other end wasn't reading. Otherwise `watch` itself was too slow."""


class Gone(_Timed, frozen=True, tag="gone"):
    """The process at one end has ended, with a status that `watch` can't see."""

    role: Role
    connection: int = 0
    """The latest connection of that process."""


class Refused(_Timed, frozen=True, tag="refused"):
    """We tried to make one more connection for this long, up to now, and got none."""

    duration: int


class Told(_Timed, frozen=True, tag="told"):
    """An adapter line went to the subject."""

    line: str


class Said(_Timed, frozen=True, tag="said"):
    """A driven subject printed a line."""

    line: str


class InputEnded(_Timed, frozen=True, tag="inputended"):
    """A driven subject was told to exit."""


class Exited(_Timed, frozen=True, tag="exited"):
    """The subject's process ended, and not because we killed it."""

    status: int
    """Negative for a signal."""
    stderr: str = ""
    """The end of its standard error."""


class Stalled(_Timed, frozen=True, tag="stalled"):
    """The machine didn't run us for this long, up to now."""

    duration: int


class Ended(_Timed, frozen=True, tag="ended"):
    """We stopped watching."""

    abandoned: str = ""
    """Why the case couldn't go on to its last step, if it couldn't."""
    unsupported: bool = False
    """Whether it was abandoned only because the adapter doesn't offer something."""
    flooded: bool = False
    """Whether it was abandoned because the subject sent more than we record."""


Event: TypeAlias = (
    Connected
    | Wrote
    | Closed
    | Paused
    | Resumed
    | Blocked
    | HeldUp
    | Gone
    | Refused
    | Told
    | Said
    | InputEnded
    | Exited
    | Stalled
    | Ended
)
_Kind = TypeVar("_Kind", bound=_Timed)


@dataclass(frozen=True)
class Transcript:
    setting: Setting
    events: tuple[Event, ...]

    @classmethod
    def of_capture(
        cls, target: "Bytes", host: bytes | None = None, number: int = 0
    ) -> "Transcript":
        """A transcript made from a target's capture file, and from its host's if there is one."""
        sent = cast(bytes, target)  # It is only ever read through a Direction.
        events = (
            Connected(0, number),
            Wrote(1, "host", host or b"", number),
            Wrote(2, "target", sent, number),
        )
        return cls(Setting(timed=False, watched=False), events)

    @property
    def deadline(self) -> int:
        return self.scaled(DEADLINE)

    @property
    def abandonment(self) -> Ended | None:
        """The last event, if it says that the script was cut short."""
        return next((e for e in self.events[-1:] if isinstance(e, Ended) and e.abandoned), None)

    def scaled(self, duration: int) -> int:
        return int(duration * self.setting.time_scale)

    def connections(self) -> list[int]:
        return [event.connection for event in self.all_of(Connected)]

    def all_of(self, kind: type[_Kind]) -> list[_Kind]:
        return self._index.get(kind, [])

    def writes(self, sender: Role, connection: int) -> list[Wrote]:
        return self._index.get((sender, connection), [])

    @cached_property
    def _index(self) -> dict[object, list[Any]]:
        """The events by their kind, and the writes also by their sender and connection."""
        index = defaultdict[object, list[Any]](list)
        for event in self.events:
            index[type(event)].append(event)
            if isinstance(event, Wrote):
                index[event.sender, event.connection].append(event)
        return index

    def save(self, path: Path) -> None:
        write_file(path, [msgspec.json.Encoder().encode_lines([self.setting, *self.events])])

    @classmethod
    def parse(cls, data: bytes, name: str) -> "Transcript":
        """Read a saved transcript. If its last line is cut off, what comes before is kept."""
        return cls.from_lines(BytesIO(data), name)

    @classmethod
    def from_lines(
        cls,
        lines: Iterable[bytes],
        name: str,
        keep: Callable[[Event, int, int], Event | None] = lambda event, *_: event,
    ) -> "Transcript":
        """`keep` gets each event, with the place and the length of its line, and gives what to keep."""
        setting: Setting | None = None
        events: list[Event] = []
        opened: set[int] = set()
        decoder: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
        place, time = 0, -1
        try:
            for number, line in enumerate(lines, 1):
                if (
                    not (text := line.removeprefix(BOM_UTF8) if number == 1 else line)
                    or text.isspace()
                ):
                    pass
                elif setting is None:
                    setting = _checked(msgspec.json.decode(text, type=Setting), name, number)
                else:
                    event = decoder.decode(line)
                    if not time < (time := event.time) < 1 << 62:
                        raise UsageError(f"{name}, line {number}: the time is out of order")
                    if problem := _why_impossible(event, opened):
                        raise UsageError(f"{name}, line {number}: {problem}")
                    if isinstance(event, Connected):
                        opened.add(event.connection)
                    if kept := keep(event, place, len(line)):
                        events.append(kept)
                place += len(line)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            if setting is None and text.strip() == b"{":
                raise UsageError(
                    f"{name} spreads a JSON object over several lines, and a transcript has one "
                    "on each line. `jq -c .` joins them again."
                ) from None
            if not events or line.endswith(b"\n"):
                raise UsageError(
                    f"{name}, line {number}: not part of a transcript: {error}"
                ) from None
            events.append(Ended(time + 1, f"{name} is cut off in line {number}"))
        if setting is None:
            raise UsageError(f"{name} is empty")
        return cls(setting, tuple(events))


def _checked(setting: Setting, name: str, line: int) -> Setting:
    if setting.version > RELAYED_VERSION:
        raise UsageError(
            f"{name} is a transcript of version {setting.version}, and this release reads "
            f"up to version {RELAYED_VERSION}. Upgrade pipeprof-ref."
        )
    if not 0 < setting.time_scale <= 1000:
        raise UsageError(f"{name}, line {line}: the time scale isn't from 0 to 1000")
    if not all(0 <= clock < 1 << 64 for clock in setting.clocks):
        raise UsageError(f"{name}, line {line}: a clock isn't from 0 to 2^64 nanoseconds")
    return setting


def _why_impossible(event: Event, opened: set[int]) -> str:
    """Why no run can have recorded this event, given the `opened` connections. Empty if it can."""
    match event:
        case Wrote() if event.connection in opened:
            return ""
        case Connected() if event.connection in opened:
            return f"connection {event.connection} is made a second time"
        case Connected() if len(opened) == MAX_CONNECTIONS:
            return f"there are more than {MAX_CONNECTIONS} connections, which is the limit"
        case Wrote() | Closed() | Blocked() | HeldUp() | Gone() if event.connection not in opened:
            return f"no earlier `connected` event makes connection {event.connection}"
        case Stalled() | Blocked() | HeldUp() | Refused() if not 0 <= event.duration < 1 << 62:
            return "the duration isn't from 0 to 2^62 nanoseconds"
    return ""
