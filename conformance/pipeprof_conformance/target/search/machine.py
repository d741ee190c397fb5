"""The moves of the search on a target: the conditions that it brings about, and its stimuli.

A move prepares what it needs, such as a network to run. Steps that the situation doesn't allow are
left out, so every move can be made at any time.
"""

import string
from typing import Literal

from pipeprof_conformance.harness.machine import ScriptMachine, move
from pipeprof_conformance.harness.situation import LONG_SILENCE
from pipeprof_conformance.model.networks import LayerPlan
from pipeprof_conformance.model.thresholds import (
    BURST,
    LONG_PERIOD,
    MAX_BATCH,
    MAX_ORDINARY_BODY,
    MAX_ORDINARY_LAYERS,
)
from pipeprof_conformance.target import situation as the
from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.situation import TargetSituation
from pipeprof_conformance.target.steps import (
    EXIT,
    SETTLE,
    Ack,
    Activate,
    Await,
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
    Wait,
    encoded,
)
from pipeprof_ref.wire import CounterClass

ACCEPT = Do("accept a new connection if one comes")

_QUICK_PERIOD = 10_000
_FEW_ROUNDS = Wait(35)
_TRICKLE = Wait(70)
_LONGEST_BODY = 131_080
_LONG_PERIODS = (LONG_PERIOD // 1000, 4_500_000)
"""In microseconds. The longer one needs more than 32 bits of nanoseconds."""
_MALFORMED = ((3, 1), (4, 3), (4, 7), (5, 4), (5, 9), (6, 4), (7, 2), (1, 4))
"""The ids of commands, each with a wrong length."""
_OVERSIZE: tuple[Literal["announce 64 MiB", "announce 2 GiB", "announce 4 GiB"], ...] = (
    "announce 64 MiB", "announce 2 GiB", "announce 4 GiB",
)  # fmt: skip
_KEPT_LOADED = 2
_STEPS_BEFORE_AN_EXIT = 60


class TargetMachine(ScriptMachine[Step]):
    REPEAT = Repeat
    situation: TargetSituation

    def __init__(self, target: TargetCapabilities, seed: str, scale: int = 1) -> None:
        super().__init__(TargetSituation(), seed, scale)
        self.target = target
        self.period = max(target.floor, _QUICK_PERIOD)
        has = {
            "timeline": target.has_timeline,
            "counters": target.counters,
            "adapter": target.setting.driven,
        }
        self.features = {name for name, is_there in has.items() if is_there}
        self.accepts_again = True
        """Whether the script goes on with the target's next connection, when one has ended."""
        self._is_settled = True
        """Whether a reply has shown that every command so far has had its effect."""
        self._has_registered = False
        """If so, a directory can come unasked, and no longer shows that a request was answered."""
        self._has_overlapped = False
        """Whether the timeline may have been switched during an inference of the newest network."""

    # The start, the checks and the end.

    def begin(self) -> None:
        if self.chance(0.8):
            self.acknowledge_once()
            # Features can disturb each other only while they are in use.
            self.make(*(each for each in (the.SHORT_CAPTURE, the.TIMELINE_ON) if self.chance()))

    def must_check(self) -> bool:
        return self.situation.state != "open"

    def check(self) -> None:
        """Nothing here selects or activates, which would revive what a fault has stopped."""
        if self.situation.state != "open":
            self._outlive_the_connection()
            return
        if not self.situation.is_reading:  # Let the target act on the stimulus while it is unread.
            with self.relying_on("T-SLOW-HOST"):
                self.add(_FEW_ROUNDS)
        self.add(Do("read again"), Do("send the rest"), Await("answers"))
        if not self.situation.is_acknowledged:
            return
        self.add(self.target.passive_barrier)
        self._is_settled = True
        if self.chance(2 * _QUICK_PERIOD * 1000 / (self.situation.period or 1)):
            self.make(*["`add`"] * bool(self.situation.period))
            self.add(Await("samples", 2))
        self.add(*[self.target.barrier] * self._has_registered)
        if "adapter" in self.features:
            self._keep_few_networks()
            self.tell_infer("infer", 1)

    def check_everything(self) -> None:
        """Check what runs now, and then that capture and the timeline can be started anew."""
        self.check()
        if self.situation.state == "open":
            self.acknowledge_once()
            self.make("`add`")
            if not self.situation.period:
                self.add(Wait(2 * _QUICK_PERIOD // 1000))  # Time for a stray round.
            self.check()
            self.make(the.TIMELINE_ON)
            self.send(Select(self.period, self.target.uids))
            self.add(Await("samples", 3))
            self.make("`infer`")

    def close(self) -> None:
        self.accepts_again = False
        self.check_everything()
        if "adapter" in self.features and self.situation.state == "closed":
            self.add(EXIT)

    def _outlive_the_connection(self) -> None:
        self.add(Do("read again"), _FEW_ROUNDS, Do("hang up"))
        self.add(Await("answers"))
        self.make("`infer`", "`add`")
        if self.accepts_again or not self.target.setting.watched:
            self.add(ACCEPT)
        else:
            self.add(Wait(100 if "adapter" in self.features else 300))

    def _keep_few_networks(self) -> None:
        """An inference that needn't be reported could hide a lost one, so its network isn't run again."""
        while len(self.situation.networks) > _KEPT_LOADED - self._has_overlapped:
            self.add(Tell("unload", "try"))
        if self._has_overlapped:
            self._has_overlapped = False
            self.load()

    # Commands.

    def send(self, *commands: Command, cuts: tuple[int, ...] = ()) -> None:
        # An activation brings several packets that nothing waits for, so they mustn't pile up.
        if Activate() in commands:
            self.settle()
        self.add(
            Send(commands, cuts, self.magnitude(1, 20 * self.scale)) if cuts else Send(commands)
        )
        is_answered = commands[-1] == Request() and not self._has_registered
        self._is_settled = is_answered or isinstance(commands[-1], Select)

    def settle(self) -> None:
        """Have every command take effect, unless that would end a condition."""
        if not (self._is_settled or self.situation.half_sent) and self.situation.is_reading:
            self.add(self.target.barrier)
            self._is_settled = True

    def acknowledge_once(self) -> None:
        if not self.situation.is_acknowledged:
            self.acknowledge()

    def _uids(self) -> tuple[int, ...]:
        """All counters or some, at times with uids that the target lacks or has registered late."""
        uids = self.target.uids
        if self.chance(0.6):
            uids = tuple(self.random.sample(uids, min(self.magnitude(1, 64), len(uids))))
        last = max(self.target.counters, default=0)
        others = (self.target.unknown_uid, *range(last + 1, min(last + 4, 1 << 16)), *uids[:1])
        return uids + others * self.chance(0.2)

    def _selection(self) -> Select:
        return Select(self.magnitude(self.period, 2 * self.period, self.target.floor), self._uids())

    def _long_selection(self) -> Select:
        shortest, usual = _LONG_PERIODS
        return Select(
            self.magnitude(shortest, 2**32 - 1 if self.chance(0.1) else usual), self._uids()
        )

    def _stop(self) -> Select:
        return self.random.choice(
            [Select(), Select(0), Select(0, self._uids()), Select(self.period)]
        )

    def _per_job(self) -> PerJob:
        return PerJob(self.magnitude(0, 2**64 - 1), self._uids()[:4]) if self.chance() else PerJob()

    def _unknown(self, longest: int = MAX_ORDINARY_BODY // MAX_BATCH) -> Raw:
        family, packet_id = self.random.choice((0, 1, 2, 3, 63)), self.magnitude(10, 1023)
        return Raw(family, packet_id, self.magnitude(0, longest), self.random.choice((0, 0xFF)))

    def _malformed(self) -> Raw:
        """One that may be obeyed or ignored, and so leaves no doubt about the ack or the timeline."""
        doubtful = {7 if self.situation.timeline else 6, 0 if self.situation.is_acknowledged else 1}
        if self.situation.timeline is None or self.situation.half_sent:
            doubtful |= {6, 7}  # The timeline may have come on with the ack.
        return Raw(0, *self.random.choice([each for each in _MALFORMED if each[0] not in doubtful]))

    def _commands(self, count: int) -> list[Command]:
        """Any commands but a first ack, with one activation at most."""
        choices: list[Command] = [
            Request(),
            self._selection(),
            self._selection(),
            self._stop(),
            self._per_job(),
        ]
        choices += [self._unknown(), *[Ack()] * self.situation.is_acknowledged]
        choices += [Activate(), Deactivate()] * self.target.has_timeline
        return self.random.sample(choices, count)

    @move(the.ACK, "ACK ASK_FOR_TIMELINE")
    def acknowledge(self) -> None:
        self.send(Ack())

    @move(the.REQUEST, "REQUEST")
    def request(self) -> None:
        self.send(Request())

    @move(the.SELECT, "SELECT SELECT_MORE", "counters")
    def select(self) -> None:
        self.send(self._selection())

    @move(the.SELECT_LONG, "SELECT_LONG", "counters")
    def select_a_long_period(self) -> None:
        self.send(self._long_selection())

    @move(the.STOP, "STOP")
    def stop(self) -> None:
        self.send(self._stop())

    @move(the.PER_JOB, "PER_JOB")
    def select_per_job(self) -> None:
        self.send(self._per_job())

    @move(the.ACTIVATE, "ACTIVATE", "timeline")
    def activate(self) -> None:
        self.send(Activate())

    @move(the.DEACTIVATE, "DEACTIVATE", "timeline")
    def deactivate(self) -> None:
        self.send(Deactivate())

    @move("the timeline off and on again", "", "timeline")
    def restart_the_timeline(self) -> None:
        self.deactivate()
        self.activate()

    @move("capture off and on again", "", "counters")
    def restart_capture(self) -> None:
        self.stop()
        self.select()

    @move(the.UNKNOWN, "UNKNOWN")
    def send_an_unknown_packet(self) -> None:
        self.send(self._unknown())

    @move(the.MALFORMED, "MALFORMED")
    def send_a_malformed_command(self) -> None:
        self.send(self._malformed())

    @move(the.TOGETHER, "TOGETHER")
    def send_together(self) -> None:
        self.send(*self._commands(self.random.randint(2, MAX_BATCH - 1)))

    @move(the.PIECES, "PIECE")
    def send_in_pieces(self) -> None:
        (command,) = self._commands(1)
        length = len(encoded(command, "little"))
        self.send(command, cuts=tuple(sorted({self.magnitude(1, length - 1, 8) for _ in range(3)})))

    @move("a burst of commands")
    def send_a_burst(self) -> None:
        count = self.magnitude(MAX_BATCH + 1, BURST)
        with self.relying_on("T-READ-BURST"):
            self.send(*(Select(self.period + n, self.target.uids[:1]) for n in range(count)))

    @move("a long body")
    def send_a_long_body(self) -> None:
        if (
            self.situation.is_reading
            and self.situation.owes_answers
            and not self.situation.unanswered
        ):
            self.send(self._unknown(_LONGEST_BODY))

    # Adapter lines.

    def tell(self, line: str) -> None:
        """Give the adapter a line. Wait for its answer, if one is owed and no line is under way."""
        self.settle()
        waits = self.situation.owes_answers and not self.situation.unanswered
        self.add(Tell(line, "try" if waits else "go_on"))
        self._has_overlapped |= not (waits and self._is_settled)

    def tell_infer(self, verb: str, number: int) -> None:
        if not self.situation.networks:
            self.load()
        self.tell(f"{verb} {number}")

    @move("`load`", "LOAD", "adapter")
    def load(self) -> None:
        self.tell(f"load {self.random.randint(1, 5)}")

    @move("a large network", "", "adapter")
    def load_a_large_network(self) -> None:
        self.tell(f"load {self.magnitude(MAX_ORDINARY_LAYERS + 1, 130 * self.scale)}")
        self.add(Tell("infer 1", "try"))
        self._has_overlapped = True
        self.check()

    @move("`build`", "", "adapter")
    def build(self, layers: int = 0) -> None:
        plans = []
        for position in range(layers or self.random.randint(3, 7)):
            name = "".join(self.random.choices(string.ascii_lowercase, k=self.magnitude(1, 60)))
            inputs = [position - 1, self.random.randrange(position or 1)][
                : self.random.randint(1, 2)
            ]
            plans.append(LayerPlan(name, tuple(inputs) if position else ()))
        plans[-1] = plans[-1]._replace(inputs=plans[-1].inputs[:1])  # An output has one input.
        self.tell(" ".join(["build", *map(str, plans)]))

    @move("`reload`", "", "adapter")
    def reload(self) -> None:
        if not self.situation.networks:
            self.load()
        self.tell("reload")

    @move("`infer`", "INFER", "adapter")
    def infer(self) -> None:
        self.tell_infer("infer", self.random.randint(1, 3))

    @move("`spend`", "", "adapter")
    def spend(self) -> None:
        if self.chance(0.2):  # A duration that needs more than 16 bits of microseconds.
            self.tell("load 1")
            self.tell(f"spend {self.magnitude(66, 140 * self.scale)}")
        else:
            self.tell_infer("spend", self.magnitude(1, 8))

    @move("`rush`", "", "adapter")
    def rush(self) -> None:
        self.tell_infer("rush", self.magnitude(2, 40))

    @move("a steady trickle of inferences", "", "adapter")
    def trickle(self, ms: int = 0) -> None:
        """The application is never idle for long, and never fills a buffer."""
        self.acknowledge_once()
        self.tell("load 1")
        ms = ms or self.magnitude(_TRICKLE.ms, 200 * self.scale**2)
        with self.repeated(ms // _TRICKLE.ms, ms):
            self.tell("infer 1")
            self.add(_TRICKLE)

    @move("`unload`", "UNLOAD", "adapter")
    def unload(self) -> None:
        if not self.situation.networks:
            self.load()
        self.tell("unload")

    @move("one network in place of another", "", "adapter")
    def swap_networks(self) -> None:
        self.unload()
        self.load()

    @move("`add`", "ADD", "adapter", "counters")
    def add_to_counters(self) -> None:
        classes = (self.target.of_class(each) for each in CounterClass)
        for uid in (self.random.choice(self._changeable(uids)) for uids in classes if uids):
            self.tell(f"add {uid} {self.magnitude(1, 2**24)}")

    @move("`set`", "", "adapter", "counters")
    def set_a_counter(self) -> None:
        """Setting a delta counter discards an unknown count, so an absolute one is preferred."""
        uids = self.target.of_class(CounterClass.ABSOLUTE) or self.target.uids
        self.tell(
            f"set {self.random.choice(self._changeable(uids))} {self.magnitude(0, 2**32 - 1)}"
        )

    def _changeable(self, uids: tuple[int, ...]) -> tuple[int, ...]:
        """Those that an adapter is likeliest to change: no device's, and none of Arm NN's five."""
        counters = self.target.counters
        others = tuple(
            e for e in uids if not (counters[e].device_uid or self.target.counts_by_itself(e))
        )
        return others or uids

    @move("`register`", "REGISTER", "adapter")
    def register(self) -> None:
        self.tell("register")
        self._has_registered = True

    # Conditions.

    @move(the.LATER, "HANG_UP")
    def go_on_to_a_later_connection(self) -> None:
        if self.situation.connections == 1:
            self.add(Do("hang up"), ACCEPT)

    @move(the.BEFORE_ACK, "HOLD_ACK")
    def hold_the_ack_back(self) -> None:
        if self.situation.is_acknowledged:
            self.add(Do("hang up"), ACCEPT)
        self.add(Await("metadata"))

    @move(the.SHORT_CAPTURE, "", "counters")
    def start_capture(self) -> None:
        self.acknowledge_once()
        if the.SHORT_CAPTURE not in self.situation.conditions:
            self.select()

    @move(the.LONG_CAPTURE, "", "counters")
    def start_slow_capture(self) -> None:
        self.acknowledge_once()
        with self.relying_on("T-SEL-PROMPT"):
            self.select_a_long_period()

    @move(the.TIMELINE_ON, "", "timeline")
    def turn_the_timeline_on(self) -> None:
        self.acknowledge_once()
        if not self.situation.timeline:
            self.activate()
            self.settle()

    @move(the.TIMELINE_OFF, "", "timeline")
    def turn_the_timeline_off(self) -> None:
        self.turn_the_timeline_on()
        self.make("`infer`")
        self.deactivate()
        self.settle()

    @move(the.BACKLOG, "", "timeline", "adapter")
    def fill_the_socket(self) -> None:
        self.turn_the_timeline_on()
        if not self.situation.period:
            self.make(the.SHORT_CAPTURE)
        with self.relying_on("T-SLOW-HOST"):
            self.tell("load 8")
            self.add(Do("stop reading"), *the.FILL_THE_SOCKET, Wait(120))
        self._has_overlapped = True

    @move(the.NOT_READING, "PAUSE")
    def stop_reading(self) -> None:
        self.settle()
        with self.relying_on("T-SLOW-HOST"):
            self.add(Do("stop reading"), _FEW_ROUNDS)

    @move(the.UNDER_WAY, "", "adapter")
    def begin_inferences(self) -> None:
        """`spend` is optional, so an adapter that rests between inferences is kept at work too."""
        self.tell("load 2")
        self.add(
            Tell("spend 15", "go_on"), Tell("infer 4", "go_on"), Wait(self.random.randint(1, 20))
        )
        self._has_overlapped = True

    @move(the.HALF_SENT, "PIECE")
    def send_half_a_command(self) -> None:
        self.settle()
        commands: list[Command] = [Request(), self._unknown(), self._per_job()]
        command = self.random.choice([*commands, self.situation.selection])
        length = self.magnitude(1, len(encoded(command, "little")) - 1, 8)
        with self.relying_on("T-READ-SPLIT"):
            self.add(SendPart(command, length), Wait(5))

    # Endings, and time.

    @move(the.HANG_UP, "HANG_UP")
    def hang_up(self) -> None:
        self.add(Do("hang up"))

    @move("a time with no host")
    def go_away(self, ms: int = 0) -> None:
        """Hang up and refuse the target for a while, in which its application works on."""
        with self.relying_on("T-HANGUP"):
            self.add(Do("refuse connections"), Do("hang up"), Await("answers"))
            self.make("`infer`", "`add`")
            self.add(Wait(ms or self.magnitude(5, 100 * self.scale**2)))

    @move(the.SHUT_READING, "SHUT_READING")
    def shut_the_reading_side(self) -> None:
        self.add(Do("shut the reading side"))

    @move(the.SHUT_WRITING)
    def shut_the_writing_side(self) -> None:
        self.add(Do("shut the writing side"))

    @move(the.OVERSIZE, "OVERSIZE")
    def announce_too_much(self) -> None:
        self.add(Do(self.random.choice(_OVERSIZE)))

    @move(the.TOLD_TO_EXIT, "EXIT", "adapter")
    def tell_it_to_exit(self) -> None:
        """Not at the start of a script, which would be wasted."""
        if len(self.steps) > _STEPS_BEFORE_AN_EXIT:
            self.add(EXIT)

    @move("an exit while the host reads slowly", "", "timeline", "adapter")
    def exit_behind_a_backlog(self) -> None:
        if len(self.steps) > _STEPS_BEFORE_AN_EXIT:
            with self.relying_on("T-SLOW-HOST"):
                self.fill_the_socket()
                self.add(Wait(200), Do("read slowly"), Await("answers"), EXIT)

    @move(LONG_SILENCE, "TICK")
    def keep_silent(self) -> None:
        self.add(KeepSilent(self.magnitude(5, 100 * self.scale**2)))

    @move("a wait for all that is due", "PATIENCE")
    def be_patient(self) -> None:
        waits: tuple[Step, ...] = (SETTLE, Await("silence", 0), *[self.target.barrier] * 8)
        self.add(Await("answers"), self.random.choice(waits))

    @move("the same again and again")
    def repeat_a_move(self) -> None:
        self.check()
        self.acknowledge_once()
        with self.repeated(self.magnitude(2, 20 * self.scale), 300 * self.scale):
            self.meet(
                self.random.choice(
                    (*the.COMMANDS, "`infer`", "`add`", the.HALF_SENT, the.NOT_READING)
                )
            )
