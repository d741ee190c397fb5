"""The conditions that a script brings about in a target, and the stimuli that it gives it."""

from collections.abc import Iterator
from itertools import product
from typing import Literal

from pipeprof_conformance.harness.situation import LONG_SILENCE, LONG_SILENCE_MS, Situation
from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_conformance.model.thresholds import (
    INFERENCES_IN_PAUSE,
    LONG_PERIOD,
    LONGEST_SPEND,
    LONGEST_WAITED_OUT,
    MAX_BATCH,
    MAX_ORDINARY_LAYERS,
)

from .steps import (
    EXIT,
    HALF_A_SELECTION,
    Ack,
    Activate,
    Await,
    Barrier,
    Command,
    Deactivate,
    Do,
    KeepSilent,
    PerJob,
    Raw,
    Repeat,
    Request,
    Select,
    Send,
    SendPart,
    Step,
    Tell,
)
from .trace.actions import INFERS, LOADS, Action

LATER = "a later connection"
BEFORE_ACK = "no ack yet"
SHORT_CAPTURE = "capture at a short period"
LONG_CAPTURE = "capture at a long period"
TIMELINE_ON = "the timeline on"
TIMELINE_OFF = "the timeline off again"
BACKLOG = "more waiting than the socket holds"
NOT_READING = "the host not reading"
UNDER_WAY = "an inference under way"
HALF_SENT = "half a command sent"

ACK, REQUEST, PER_JOB = "an ack", "a request", "a per-job selection"
SELECT, SELECT_LONG, STOP = "a selection", "a selection of a long period", "a stop"
ACTIVATE, DEACTIVATE = "an activation", "a deactivation"
UNKNOWN, MALFORMED = "an unknown packet", "a malformed command"
TOGETHER, PIECES = "commands in one write", "a command in pieces"
COMMANDS = (
    ACK,
    REQUEST,
    SELECT,
    SELECT_LONG,
    STOP,
    PER_JOB,
    ACTIVATE,
    DEACTIVATE,
    UNKNOWN,
    MALFORMED,
    TOGETHER,
    PIECES,
)
LINES = tuple(f"`{verb}`" for verb in (*LOADS, *INFERS, "unload", "add", "set", "register"))
HANG_UP, OVERSIZE = "a hang-up", "an oversize header"
SHUT_READING, SHUT_WRITING = "a shut reading side", "a shut writing side"
ENDINGS = (HANG_UP, SHUT_READING, SHUT_WRITING, OVERSIZE)
TOLD_TO_EXIT = "an exit"

FILL_THE_SOCKET, _FILLS_THE_SOCKET = (Tell("infer 10", "go_on"),) * 15, 150 * 10
"""On a network of ten layers, this makes more timeline than a socket holds. The lines are short,
so that the answers show what the application has finished even if it then has to wait."""
OVERFILL = (Tell("rush 100", "go_on"), Tell("infer 100", "go_on"))
"""Lines that may go past what a target has to keep for a host that isn't reading. After that, the
connection can only end."""

_STIMULUS_OF: dict[object, str] = {
    Ack: ACK,
    Request: REQUEST,
    PerJob: PER_JOB,
    Activate: ACTIVATE,
    Deactivate: DEACTIVATE,
    "hang up": HANG_UP,
    "shut the reading side": SHUT_READING,
    "shut the writing side": SHUT_WRITING,
}


class TargetSituation(Situation[Step]):
    CONDITIONS = (
        LATER,
        BEFORE_ACK,
        SHORT_CAPTURE,
        LONG_CAPTURE,
        TIMELINE_ON,
        TIMELINE_OFF,
        BACKLOG,
        NOT_READING,
        UNDER_WAY,
        HALF_SENT,
    )
    STIMULI = (*COMMANDS, *LINES, *ENDINGS, TOLD_TO_EXIT, LONG_SILENCE)
    IMPOSSIBLE = frozenset(
        {
            *product([BEFORE_ACK], CONDITIONS[2:7]),
            (SHORT_CAPTURE, LONG_CAPTURE),
            (TIMELINE_ON, TIMELINE_OFF),
        }
    )

    def __init__(self) -> None:
        super().__init__()
        self.connections = 0
        self.networks: list[int] = []
        """The layers of each network that is loaded."""
        self.unanswered: list[Action] = []
        """The adapter lines whose answers haven't been waited for."""
        self._connect()

    def _connect(self) -> None:
        self.connections += 1
        self.state: Literal["open", "ending", "closed", "exited"] = "open"
        self.is_acknowledged = False
        self.selection = Select(0)
        self.timeline: bool | None = None
        """None until the timeline has been turned on."""
        self.half_sent: Command | None = None
        self._has_paused = self._has_shut_reading = False
        self._read_again()

    def _read_again(self) -> None:
        self.is_reading = True
        self._commands_unread = self._inferences_unread = self._executions_unread = 0

    @property
    def period(self) -> int:
        """The period of the running capture in nanoseconds, or 0."""
        return 1000 * (self.selection.period or 0) if self.selection.uids else 0

    @property
    def conditions(self) -> list[str]:
        holds = (
            self.connections > 1,
            not self.is_acknowledged,
            0 < self.period < LONG_PERIOD,
            self.period >= LONG_PERIOD,
            self.timeline is True,
            self.timeline is False,
            self._executions_unread >= _FILLS_THE_SOCKET,
            not self.is_reading,
            any(each.inferences for each in self.unanswered),
            self.half_sent is not None,
        )
        is_open = self.state == "open"
        return [name for name, it in zip(self.CONDITIONS, holds, strict=True) if it and is_open]

    @property
    def owes_answers(self) -> bool:
        """Whether an adapter has to answer now. It may be waiting for the ack, or for us to read."""
        has_had_ack = self.is_acknowledged or self.connections > 1
        return self.state == "closed" or (has_had_ack and self.is_reading)

    def allows(self, step: Step) -> bool:
        is_open = self.state == "open"
        is_heard = is_open and self.is_reading
        match step:
            case _ if self.state == "exited":
                return False
            case Repeat():
                return self.is_reading
            case Do(what) if self._inferences_unread > INFERENCES_IN_PAUSE:
                return what in ("hang up", "shut the reading side")
            case Tell() if step in OVERFILL:
                return is_open and bool(self.networks)
            case Do("read slowly"):  # Only after a pause, which is then charged with any loss.
                return is_open and self._has_paused
            case Send(commands):
                return is_open and self._has_room_for(len(commands))
            case SendPart() | Do("send half a command"):
                return is_open and not self.half_sent and self._has_room_for(1)
            case Barrier():
                return is_open and self.is_acknowledged and self._has_room_for(1)
            case Await("samples"):
                return is_heard and 0 < self.period <= LONGEST_WAITED_OUT
            case Await("metadata"):
                return is_heard and not self.is_acknowledged
            case Await("answers"):
                return self.owes_answers and bool(self.unanswered)
            case Await():
                return is_heard and self.is_acknowledged
            case Tell(line, then):
                return (then == "go_on" or self.owes_answers) and self._can_obey(Action(line, 0))
            case Do("stop reading"):
                return is_heard
            case Do("read again"):
                return not self.is_reading and self.state != "closed"
            case Do("send the rest"):
                return is_open and self.half_sent is not None
            case Do("hang up"):
                return self.state != "closed"
            case Do(what) if what.startswith("accept"):
                return self.state == "closed"
            case Do() if step == EXIT:
                can_exit = self.is_acknowledged and (is_open or self._has_shut_reading)
                return self.state == "closed" or can_exit
            case Do() | KeepSilent():
                return is_open
        return True

    def _has_room_for(self, commands: int) -> bool:
        """Commands pile up while the target waits for us to read, and mustn't make a burst."""
        return self.is_reading or self._commands_unread + commands <= MAX_BATCH

    def _can_obey(self, action: Action) -> bool:
        if action.verb not in (*INFERS, "unload", "reload"):
            return True
        if not self.networks:
            return False
        if (
            action.verb == "spend"
            and action.number() * MILLISECOND * (self.networks[-1] - 2) > LONGEST_SPEND
        ):
            return False
        is_ordinary = self.networks[-1] - 2 <= MAX_ORDINARY_LAYERS
        has_room = self._inferences_unread + action.inferences <= INFERENCES_IN_PAUSE
        return self.is_reading or (is_ordinary and has_room)

    def take(self, step: Step) -> None:
        """A target needn't exit while it waits for the ack or for us to read, whatever else holds."""
        excuses = {BEFORE_ACK, NOT_READING, BACKLOG}.intersection(self.conditions)
        if step == EXIT and excuses:
            self.pairs_met.update(product(excuses, self.apply(step)))
        else:
            super().take(step)

    def apply(self, step: Step) -> list[str]:
        match step:
            case Send(commands, cuts):
                ways = [TOGETHER] * (len(commands) > 1) + [PIECES] * bool(cuts)
                return [*self._send(*commands), *ways]
            case Barrier(by):
                return [
                    *self._send(),
                    *self._send(self.selection if by == "selection" else Request()),
                ]
            case SendPart(command):
                self.half_sent = command
                self._commands_unread += 1
            case Tell(line, then):
                self._obey(action := Action(line, 0))
                self.unanswered = [*self.unanswered, action] if then == "go_on" else []
                return [f"`{action.verb}`"]
            case Await("answers"):
                self.unanswered = []
            case KeepSilent(ms) if ms >= LONG_SILENCE_MS:
                return [LONG_SILENCE]
            case Do(what):
                return self._do(what)
        return []

    def _send(self, *commands: Command) -> Iterator[str]:
        self._commands_unread += len(commands)
        half, self.half_sent = self.half_sent, None
        for command in filter(None, (half, *commands)):
            if self.is_acknowledged and isinstance(command, Select):
                self.selection = command
            elif self.is_acknowledged and isinstance(command, Activate):
                self.timeline = True
            elif self.timeline and isinstance(command, Deactivate):
                self.timeline = False
            self.is_acknowledged |= isinstance(command, Ack)
        return map(_stimulus_of, commands)

    def _obey(self, action: Action) -> None:
        if action.verb in LOADS:
            self.networks.append(action.layers or sum(self.networks[-1:]))
        elif action.verb == "unload":
            del self.networks[-1:]
        elif not self.is_reading:
            self._inferences_unread += action.inferences
            self._executions_unread += (
                action.inferences * sum(self.networks[-1:]) * bool(self.timeline)
            )

    def _do(self, what: str) -> list[str]:
        if what == "stop reading":
            self._read_again()
            self.is_reading, self._has_paused = False, True
        elif what in ("read again", "read slowly"):
            self._read_again()
        elif what == "refuse connections":
            pass
        elif what == "send half a command":
            self.apply(HALF_A_SELECTION)
        elif what == "send the rest":
            self._send()
        elif what.startswith("accept"):
            self._connect()
        elif what == EXIT.what:
            self.state = "exited"
            return [TOLD_TO_EXIT]
        else:
            self.state = "closed" if what == "hang up" else "ending"
            self._has_shut_reading = what == "shut the reading side"
            if what == "hang up":
                self._read_again()
            return [_STIMULUS_OF.get(what, OVERSIZE)]
        return []


def _stimulus_of(command: Command) -> str:
    match command:
        case Select(period, uids) if period and uids:
            return SELECT_LONG if 1000 * period >= LONG_PERIOD else SELECT
        case Select():
            return STOP
        case Raw():
            return MALFORMED if command.is_known else UNKNOWN
    return _STIMULUS_OF[type(command)]
