"""The conditions that a script brings about in a host, and the stimuli that it gives it."""

from dataclasses import dataclass
from typing import Literal

from pipeprof_conformance.harness.situation import LONG_SILENCE, LONG_SILENCE_MS, Situation

from . import steps
from .steps import (
    AnswerSelections,
    CloseDuringNext,
    Do,
    Flood,
    HoldBack,
    KeepSilent,
    Repeat,
    SendBulk,
    SendBytes,
    SendDirectory,
    SendJob,
    SendLoneHeader,
    SendMany,
    SendMessages,
    SendMetadata,
    SendSamples,
    SendTimelineDirectory,
    SendUnknown,
    SetClock,
    SplitWrites,
    Step,
    Wait,
)

AFTER_BAD_TARGETS = "earlier targets that misbehaved"
OTHERS_CONNECTED = "other targets connected"
SECOND_DIRECTORY = "a second directory"
COARSE_CLOCK = "a coarse clock"
EARLY_LINKS = "links that await their declarations"
JUST_REPEATED = "the metadata just repeated"
HALF_SENT = "half a packet sent"

METADATA, DIRECTORY, ECHO = "repeated metadata", "a counter directory", "an unusual echo"
CAPTURE, JOB, UNKNOWN = "a capture", "a per-job capture", "an unknown packet"
TIMELINE_DIRECTORY, MESSAGES = "a timeline directory", "timeline messages"
LONE_HEADER, TOGETHER, PIECES = "an empty packet", "packets in one write", "a packet in pieces"
PACKETS = (
    METADATA,
    DIRECTORY,
    ECHO,
    CAPTURE,
    JOB,
    TIMELINE_DIRECTORY,
    MESSAGES,
    LONE_HEADER,
    UNKNOWN,
    TOGETHER,
    PIECES,
)
ARRIVAL = "the arrival of another target"
CLOSE, END_OF_STREAM, CLOSE_AT_ONCE = (
    "a close",
    "the end of the stream",
    "a close right behind data",
)
CUT, BROKEN_PIPE, RUBBISH = "a close inside a packet", "a broken pipe", "rubbish"
ENDINGS = (CLOSE, END_OF_STREAM, CLOSE_AT_ONCE, CUT, BROKEN_PIPE, RUBBISH)

_PACKET_OF: dict[object, str] = {
    steps.REPEAT: METADATA,
    steps.DECLARE: MESSAGES,
    SendDirectory: DIRECTORY,
    SendSamples: CAPTURE,
    SendJob: JOB,
    SendTimelineDirectory: TIMELINE_DIRECTORY,
    SendMessages: MESSAGES,
    SendMany: MESSAGES,
    SendBulk: MESSAGES,
    SendLoneHeader: LONE_HEADER,
    SendUnknown: UNKNOWN,
    SendBytes: RUBBISH,
}
_CLOSES = {
    steps.CLOSE: CLOSE,
    steps.STOP_WRITING: END_OF_STREAM,
    steps.CLOSE_AT_ONCE: CLOSE_AT_ONCE,
}


@dataclass(eq=False)
class PlayedTarget:
    """What a script has done so far on one connection."""

    number: int
    metadata: SendMetadata | None = None
    directories: int = 0
    has_coarse_clock: bool = False
    has_early_links: bool = False
    has_just_repeated: bool = False
    next_packet: HoldBack | CloseDuringNext | None = None
    unsent: Literal["", "whole packets", "half a packet"] = ""
    misbehaves: bool = False


class HostSituation(Situation[Step]):
    CONDITIONS = (
        AFTER_BAD_TARGETS,
        OTHERS_CONNECTED,
        SECOND_DIRECTORY,
        COARSE_CLOCK,
        EARLY_LINKS,
        JUST_REPEATED,
        HALF_SENT,
    )
    STIMULI = (*PACKETS, ARRIVAL, *ENDINGS, LONG_SILENCE)

    def __init__(self) -> None:
        super().__init__()
        self.open = [PlayedTarget(0)]
        """The steps act on the last of these."""
        self.connections = 1
        self.is_reading = True
        self.has_had_a_bad_target = False

    @property
    def conditions(self) -> list[str]:
        if not self.open:
            return []
        target = self.open[-1]
        holds = (
            self.has_had_a_bad_target,
            len(self.open) > 1,
            target.directories > 1,
            target.has_coarse_clock,
            target.has_early_links,
            target.has_just_repeated,
            target.unsent == "half a packet",
        )
        return [name for name, it in zip(self.CONDITIONS, holds, strict=True) if it]

    def allows(self, step: Step) -> bool:
        if step == steps.WAIT_OUT or isinstance(step, Repeat):
            return True
        if not self.open:
            return step == steps.CONNECT
        target = self.open[-1]
        if step in _CLOSES or isinstance(step, Wait):
            return self.is_reading or step == steps.CLOSE or isinstance(step, Wait)
        if target.misbehaves:
            return False
        if not target.metadata:
            may_stop_reading = step == steps.STOP_READING and len(self.open) == 1
            return may_stop_reading or isinstance(
                step, SendMetadata | SendBytes | SplitWrites | CloseDuringNext
            )
        return self.is_reading and self._allows_after_metadata(step, target, target.metadata)

    def _allows_after_metadata(
        self, step: Step, target: PlayedTarget, metadata: SendMetadata
    ) -> bool:
        match step:
            case SendMetadata() | Do("stop reading"):
                return False
            case SendSamples() | SendJob() | SendMany("captures"):
                return target.directories > 0
            case Flood():
                others = [each for each in self.open[:-1] if each.directories and not each.unsent]
                return bool(metadata.thread_id_size and self.open[-2:-1] == others[-1:] != [])
            case (
                SendTimelineDirectory()
                | SendMessages()
                | SendMany()
                | SendBulk()
                | SendLoneHeader()
            ):
                return bool(metadata.thread_id_size and target.directories)
            case Do("declare the GUIDs"):
                return target.has_early_links
            case Do("send the rest"):
                return bool(target.unsent)
            case Do("switch"):
                return len(self.open) > 1
        return True

    def apply(self, step: Step) -> list[str]:
        if step == steps.CONNECT:
            self.open.append(PlayedTarget(self.connections))
            self.connections += 1
            return [ARRIVAL]
        if not self.open:
            return []
        target = self.open[-1]
        match step:
            case HoldBack(length):
                target.next_packet = step
                return [TOGETHER] * (not length)
            case CloseDuringNext():
                target.next_packet = step
                return [BROKEN_PIPE if step.shuts_reading_first else CUT]
            case SplitWrites(cuts):
                return [PIECES] * bool(cuts)
            case AnswerSelections():
                return [ECHO] * (step != AnswerSelections())
            case KeepSilent(ms):
                return [LONG_SILENCE] * (ms >= LONG_SILENCE_MS)
            case SetClock(tick_ms):
                target.has_coarse_clock = tick_ms > 0
            case Do("switch"):
                self.open.append(self.open.pop(0))
            case Do("stop reading"):
                self.is_reading = False
            case Do("send the rest") | Flood():
                target.unsent = ""
            case Do() if step in _CLOSES:
                is_orderly = (
                    self.is_reading and target.metadata and target.unsent != "half a packet"
                )
                self._close(misbehaves=target.misbehaves or not is_orderly)
                return [_CLOSES[step]]
            case _ if isinstance(step, SendMetadata) or _packet_of(step):
                self._send(target, step)
                return [
                    CAPTURE
                    if isinstance(step, SendMany) and step.what == "captures"
                    else _packet_of(step)
                ]
        return []

    def _send(self, target: PlayedTarget, step: Step) -> None:
        how, target.next_packet = target.next_packet, None
        if isinstance(how, CloseDuringNext):
            self._close(misbehaves=True)
            return
        target.unsent = "" if how is None else "half a packet" if how.length else "whole packets"
        target.has_just_repeated = step == steps.REPEAT or (target.has_just_repeated and bool(how))
        match step:
            case SendMetadata():
                target.metadata, target.misbehaves = step, not step.is_valid
            case SendBytes():
                target.misbehaves = True
            case SendDirectory():
                target.directories += 1
            case SendMany("early links") | Do("declare the GUIDs"):
                target.has_early_links = step != steps.DECLARE

    def _close(self, *, misbehaves: bool) -> None:
        self.open.pop().misbehaves = misbehaves
        self.is_reading = True
        self.has_had_a_bad_target |= misbehaves


def _packet_of(step: Step) -> str:
    return _PACKET_OF.get(step if isinstance(step, Do) else type(step), "")
