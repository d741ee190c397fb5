"""The moves of the search on a host: what its targets send, and how they come and go.

Steps that the situation doesn't allow are left out, so every move can be made at any time.
"""

from collections import defaultdict

from msgspec.structs import replace

from pipeprof_conformance.harness.machine import ScriptMachine, move
from pipeprof_conformance.harness.situation import LONG_SILENCE
from pipeprof_conformance.host import situation as the
from pipeprof_conformance.host.capabilities import PLAIN_TARGET
from pipeprof_conformance.host.situation import HostSituation, PlayedTarget
from pipeprof_conformance.host.steps import (
    CLOSE,
    CLOSE_AT_ONCE,
    CONNECT,
    DECLARE,
    REPEAT,
    SEND_THE_REST,
    STOP_READING,
    STOP_WRITING,
    SWITCH,
    WAIT_OUT,
    AnswerSelections,
    CloseDuringNext,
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
    SendMetadata,
    SendSamples,
    SendTimelineDirectory,
    SendUnknown,
    SetClock,
    SplitWrites,
    Step,
    Wait,
)
from pipeprof_ref import wire

from .contents import Contents

_LONGEST_BODY = 1_000_000
_MOST_OPEN = 4
_RUBBISH = (
    "00000200 f0ffffff 00000000",  # A body of almost 4 GiB.
    "00000200 18000000" + " 0000ffff f0ffff7f" * 3,  # A directory that points far outside itself.
    "0000000c 09000000 000000000000000000",  # A capture of a wrong length.
)


class HostMachine(ScriptMachine[Step]):
    REPEAT = Repeat
    situation: HostSituation

    def __init__(self, seed: str, scale: int = 1) -> None:
        super().__init__(HostSituation(), seed, scale)
        self._contents: defaultdict[int, Contents] = defaultdict(lambda: Contents(self.random))

    @property
    def _target(self) -> PlayedTarget:
        return self.situation.open[-1] if self.situation.open else PlayedTarget(-1)

    @property
    def contents(self) -> Contents:
        """What the target at whose turn it is has declared."""
        return self._contents[self._target.number]

    # The start, the checks and the end.

    def begin(self) -> None:
        self.arrive(may_lack_a_timeline=True)

    def must_check(self) -> bool:
        return not self.situation.open

    def check(self) -> None:
        """Have each target that is connected send a capture and a message."""
        if not self.situation.open:
            self.arrive()
        for _ in self.situation.open.copy():
            self.add(SWITCH, SEND_THE_REST, SendSamples(self._values()))
            self.add(self.contents.messages(1, 1))

    def close(self) -> None:
        self.check()
        while self.situation.open:
            self.add(DECLARE, STOP_WRITING if len(self.situation.open) > 1 else CLOSE)
        self.add(CONNECT, *PLAIN_TARGET)

    def arrive(self, *, may_lack_a_timeline: bool = False) -> None:
        """Have a target connect, unless one has yet to speak, and declare its counters."""
        if not self.situation.open or self.situation.open[-1].metadata:
            self.add(CONNECT)
        metadata = SendMetadata(
            "big" if self.chance(0.25) else "little",
            0 if may_lack_a_timeline and self.chance(0.2) else self.random.choice((4, 8)),
            is_short=self.chance(0.3),
            copies=1 + self.chance(0.1),
            max_body_length=self.random.choice((1 << 16, _LONGEST_BODY)),
        )
        self.add(metadata)
        self.declare_counters()

    def _values(self) -> tuple[int, ...]:
        return tuple(self.magnitude(0, 2**32 - 1) for _ in range(self.random.randint(1, 4)))

    # Packets.

    @move(the.METADATA, "HOLD_ACK")
    def repeat_the_metadata(self) -> None:
        self.add(REPEAT)

    @move(the.DIRECTORY, "REGISTER")
    def declare_counters(self) -> None:
        self.add(SendDirectory(self.contents.grown_directory(), is_scattered=self.chance(0.3)))

    @move(the.ECHO)
    def answer_differently(self) -> None:
        ways = (self.chance() for _ in range(4))
        self.add(AnswerSelections(self.random.choice((30_000, 100_000)), *ways))
        self.declare_counters()  # A new directory makes a host select again.
        self.add(AnswerSelections())

    @move(the.CAPTURE)
    def sample(self) -> None:
        values = self._values()
        for _ in range(self.random.randint(1, 3)):  # A counter can have the same value again.
            self.add(SendSamples(values, one_by_one=self.chance(0.3)))

    @move(the.JOB)
    def sample_around_a_job(self) -> None:
        self.add(SendJob(self.magnitude(0, 2**64 - 1), self._values()))

    @move(the.TIMELINE_DIRECTORY)
    def activate_anew(self) -> None:
        self.add(SendTimelineDirectory(self.random.choice((4, 8)), is_short=self.chance()))
        self.add(self.contents.messages(0, 1))
        self.add(SendTimelineDirectory(8), self.contents.messages(0, 1), SendTimelineDirectory(4))

    @move(the.MESSAGES, "LOAD INFER")
    def report(self) -> None:
        messages = self.contents.messages(self.random.randint(0, 4), self.random.randint(1, 4))
        self.add(replace(messages, links_first=self.chance(0.2), has_further=self.chance(0.2)))

    @move(the.LONE_HEADER)
    def send_an_empty_packet(self) -> None:
        self.add(SendLoneHeader())

    @move(the.UNKNOWN, "UNKNOWN")
    def send_an_unknown_packet(self) -> None:
        family, packet_id = self.random.choice((0, 1, 2, 3, 63)), self.magnitude(16, 1023)
        self.add(SendUnknown(family, packet_id, self.magnitude(1, 20_000)))

    @move(the.TOGETHER, "TOGETHER")
    def send_together(self) -> None:
        for _ in range(self.magnitude(1, 20)):
            self.add(HoldBack(), self._ordinary_packet())
        self.add(SEND_THE_REST)

    @move(the.PIECES, "PIECE")
    def send_in_pieces(self) -> None:
        cuts = {self.magnitude(1, 48, 8) * self.random.choice((1, 1, -1)) for _ in range(3)}
        self.add(SplitWrites(tuple(sorted(cuts)), self.magnitude(1, 10 * self.scale)))
        self.add(self._ordinary_packet(), SplitWrites(()))

    def _ordinary_packet(self) -> Step:
        """One that needs no answer, and that the host must show."""
        metadata = self._target.metadata
        if metadata and metadata.thread_id_size and self.chance(0.7):
            return self.contents.messages(1, 1)
        return SendSamples(self._values())

    @move("a large packet")
    def send_a_large_packet(self) -> None:
        if metadata := self._target.metadata:
            length = self.magnitude(4096, metadata.max_body_length, metadata.max_body_length)
            self.add(SendDirectory(self.contents.directory, length=length))

    @move("many things at once")
    def send_many(self) -> None:
        what = self.random.choice(("captures", "entities", "events", "labels"))
        many = SendMany(what, self.magnitude(10, 300 * self.scale), self.magnitude(1, 300))  # type: ignore[arg-type]
        self.add(many if self.chance(0.8) else SendBulk(self.magnitude(1, 70)))

    @move("the declarations that links await")
    def declare_the_guids(self) -> None:
        self.add(DECLARE)

    # Conditions.

    @move(the.AFTER_BAD_TARGETS, "WRONG_METADATA RUBBISH SILENCE")
    def let_a_bad_target_come_and_go(self) -> None:
        self.misbehave(self.random.randrange(WAYS_TO_MISBEHAVE))
        if not self.situation.open:
            self.arrive()

    def misbehave(self, way: int) -> None:
        self.add(CONNECT)
        still_open = len(self.situation.open)
        self.add(*_BAD_TARGETS[way])
        if len(self.situation.open) == still_open:
            self.add(CLOSE_AT_ONCE if self.situation.is_reading else CLOSE)

    @move(the.OTHERS_CONNECTED)
    def connect_beside_another(self) -> None:
        if len(self.situation.open) == 1:
            self.arrive()

    @move(the.SECOND_DIRECTORY)
    def declare_more_counters(self) -> None:
        self.declare_counters()

    @move(the.COARSE_CLOCK, "TICK")
    def coarsen_the_clock(self) -> None:
        self.contents.is_clock_coarse = True
        self.add(SetClock(20), SendSamples(self._values()), self.contents.messages(0, 2))

    @move(the.EARLY_LINKS)
    def link_ahead_of_the_declarations(self) -> None:
        self.add(SendMany("early links", self.magnitude(1, 130 * self.scale)))

    @move(the.JUST_REPEATED)
    def have_the_metadata_just_repeated(self) -> None:
        self.add(REPEAT)

    @move(the.HALF_SENT, "PIECE")
    def send_half_a_packet(self) -> None:
        self.add(HoldBack(self.magnitude(1, 40, 8)), self._ordinary_packet())

    # Coming and going, and time.

    @move(the.ARRIVAL)
    def connect_another(self) -> None:
        self.arrive(may_lack_a_timeline=len(self.situation.open) >= _MOST_OPEN)
        if len(self.situation.open) > _MOST_OPEN:
            self.add(SWITCH, SEND_THE_REST, STOP_WRITING)

    @move("another target's turn")
    def switch(self) -> None:
        self.add(SWITCH)

    @move(the.CLOSE, "HANG_UP")
    def close_the_connection(self) -> None:
        self.add(CLOSE)

    @move(the.END_OF_STREAM)
    def end_the_stream(self) -> None:
        self.add(STOP_WRITING)

    @move(the.CLOSE_AT_ONCE)
    def close_right_behind_data(self) -> None:
        """A host may wake between a write and the close, so often there is more than one read takes."""
        is_half_sent = the.HALF_SENT in self.situation.conditions
        if self.chance() and not is_half_sent:
            self.add(HoldBack(), SendMany("labels", self.magnitude(20, 400), 400))
        if self.chance() and not is_half_sent:  # The host's selection may then find us gone.
            self.add(HoldBack(), SendDirectory(self.contents.grown_directory()))
            self.add(HoldBack(), SendMany("labels", self.magnitude(1, 200), 400))
        self.add(*[HoldBack(), self._ordinary_packet()] * (not is_half_sent), CLOSE_AT_ONCE)

    @move(the.CUT)
    def close_inside_a_packet(self) -> None:
        self.add(CloseDuringNext(self.magnitude(1, 20, 8)), SendDirectory(self.contents.directory))

    @move(the.BROKEN_PIPE)
    def break_the_pipe(self) -> None:
        self.add(CloseDuringNext(shuts_reading_first=True))
        self.declare_counters()

    @move(the.RUBBISH, "RUBBISH")
    def send_rubbish(self) -> None:
        """A header of all ones is too long in either byte order."""
        self.add(SendBytes(self.random.choice((_RUBBISH[0], "ff" * 24))), CLOSE_AT_ONCE)

    @move("a flood beside another target")
    def flood(self) -> None:
        self.connect_beside_another()
        self.add(SWITCH, Flood())

    @move(LONG_SILENCE)
    def keep_silent(self) -> None:
        self.add(KeepSilent(self.magnitude(5, 100 * self.scale**2)))

    @move("a wait for a late failure", "PATIENCE")
    def be_patient(self) -> None:
        self.add(WAIT_OUT if self.scale > 1 and self.chance(0.1) else Wait(self.magnitude(1, 20)))

    @move("the same again and again")
    def repeat_a_move(self) -> None:
        self.check()
        with self.repeated(self.magnitude(2, 20 * self.scale), 300 * self.scale):
            self.make(
                self.random.choice(
                    (the.METADATA, the.CAPTURE, the.JOB, the.UNKNOWN, the.LONE_HEADER)
                )
            )


_BAD_TARGETS: tuple[tuple[Step, ...], ...] = (
    (),
    (CloseDuringNext(), SendMetadata(magic=wire.MAGIC + 1)),
    (CloseDuringNext(), SendMetadata(major=2)),
    (CloseDuringNext(20), SendMetadata()),
    (CloseDuringNext(), SendMetadata()),
    (CloseDuringNext(), SendBytes(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".hex())),
    (SendMetadata(), CloseDuringNext(), SendBytes("00000200 64000000 0000")),
    *((SendMetadata(), CloseDuringNext(), SendBytes(each)) for each in _RUBBISH),
    (STOP_READING, SendMetadata(), Wait(5)),
)
"""The ways in which a target misbehaves. It says nothing, is refused, sends rubbish or leaves abruptly."""

WAYS_TO_MISBEHAVE = len(_BAD_TARGETS)
