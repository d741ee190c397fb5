"""The Hypothesis rules that build scripts for a target: commands, adapter lines and waits.

They stay within ordinary load, since overloading a target is the business of particular cases.
"""

from functools import cache

from hypothesis import strategies as st
from hypothesis.stateful import initialize, precondition, rule

from pipeprof_conformance.harness.search import ScriptMachine
from pipeprof_conformance.model.behaviour import MODEL, ModelState
from pipeprof_conformance.model.commands import classify
from pipeprof_conformance.model.thresholds import MAX_BATCH, MAX_ORDINARY_UNLOADS
from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import (
    Ack,
    Activate,
    Await,
    Command,
    Deactivate,
    PerJob,
    Raw,
    Request,
    Select,
    Send,
    Step,
    Tell,
    Wait,
    packet_of,
)
from pipeprof_ref.wire import CounterClass

_MOST_NETWORKS = 3
_UNKNOWN = (Raw(0, 8), Raw(0, 500, 7), Raw(2, 0, 64), Raw(63, 1023, 4))
_MALFORMED = (Raw(0, 3, 1), Raw(0, 4, 3), Raw(0, 4, 7), Raw(0, 5, 4), Raw(0, 6, 4), Raw(0, 7, 2))


@cache
def _choices(
    period: int, uids: tuple[int, ...], unknown_uid: int, has_timeline: bool
) -> tuple[st.SearchStrategy[Command], st.SearchStrategy[Command]]:
    """The selections to choose from, and all the commands."""
    periods = st.sampled_from([period, 0, 1000, period + 5000])
    some = st.builds(
        Select, periods, st.lists(st.sampled_from([*uids, unknown_uid]), max_size=4).map(tuple)
    )
    usual = [Select(period, uids), Select(period, uids[:1]), Select(0, uids), Select()]
    selections = st.sampled_from(usual) | some
    plain: list[Command] = [Request(), PerJob(), PerJob(1, uids[:2]), Ack()]
    plain += [Activate(), Deactivate()] * has_timeline
    return selections, st.sampled_from([*plain * 4, *usual * 2, *_UNKNOWN, *_MALFORMED])


class TargetMachine(ScriptMachine[Step]):
    def __init__(self, target: TargetCapabilities, *, driven: bool) -> None:
        super().__init__()
        self.target = target
        self.driven = driven
        self.state = ModelState()
        self.is_connected = True
        self.is_settled = True
        """Whether a reply has shown that every command so far has had its effect."""
        self.networks = 0
        self.unloads = 0
        self.has_counted = False
        self.selections, self.commands = _choices(
            target.period, target.uids[:64], target.unknown_uid, target.has_timeline
        )

    def close(self) -> None:
        if not self.is_connected or self.state.connection != "active":
            return
        # Samples first, because a barrier can bring a capture that has died back to life.
        if self.state.capture:
            self.steps.append(Await("samples", 3))
        if self.driven and self.target.has_timeline:
            self.infer(1)
        if self.has_counted:
            self.send(self.target.everything)
            self.steps.append(Await("samples", 3))
        self.settle()

    def send(self, *commands: Command, cuts: tuple[int, ...] = ()) -> None:
        # An activation brings several packets that nothing waits for, so they mustn't pile up.
        if any(map(_may_activate, commands)):
            self.settle()
        self.steps.append(Send(commands, cuts, 5) if cuts else Send(commands))
        for command in commands:
            row = MODEL[self.state, self.target.kind_of(command)]
            self.state = row.next
            is_answered = row.required and not isinstance(command, Activate | Ack)
            self.is_settled = bool(is_answered) or row.next.connection != "active"

    def settle(self) -> None:
        if self.is_connected and not self.is_settled:
            self.steps.append(self.target.barrier)
            self.is_settled = True

    def act(self, line: str, *, is_optional: bool = False) -> None:
        self.settle()
        self.steps.append(Tell(line, "try") if is_optional else Tell(line))

    # The host.

    @initialize(data=st.data())
    def greet(self, data: st.DataObject) -> None:
        if data.draw(st.integers(0, 3)) == 3:
            self.send(data.draw(self.commands))
        self.send(Ack())
        # Features can disturb each other only while they are in use.
        if data.draw(st.booleans()) and self.target.has_timeline:
            self.send(Activate())
        if data.draw(st.booleans()):
            self.select(data)

    @precondition(lambda self: self.is_connected)
    @rule(data=st.data())
    def select(self, data: st.DataObject) -> None:
        self.send(data.draw(self.selections))

    @precondition(lambda self: self.is_connected and self.target.has_timeline)
    @rule()
    def switch_the_timeline(self) -> None:
        self.send(Deactivate() if self.state.timeline else Activate())

    @precondition(lambda self: self.is_connected)
    @rule(data=st.data())
    def any_command(self, data: st.DataObject) -> None:
        self.send(data.draw(self.commands))

    @precondition(lambda self: self.is_connected)
    @rule(data=st.data())
    def batch(self, data: st.DataObject) -> None:
        commands = data.draw(st.lists(self.commands, min_size=2, max_size=MAX_BATCH))
        activations = [index for index, each in enumerate(commands) if _may_activate(each)]
        self.send(*commands[: (activations[1:] or [MAX_BATCH])[0]])

    @precondition(lambda self: self.is_connected)
    @rule(data=st.data(), cuts=st.sets(st.integers(1, 14), min_size=1, max_size=3))
    def split(self, data: st.DataObject, cuts: set[int]) -> None:
        self.send(data.draw(self.commands), cuts=tuple(sorted(cuts)))

    # Time.

    @precondition(lambda self: self.is_connected and self.state.connection == "active")
    @rule(periods=st.integers(1, 3))
    def let_time_pass(self, periods: int) -> None:
        waiting = Wait(2 * periods * self.target.period // 1000)
        self.steps.append(Await("samples", periods) if self.state.capture else waiting)

    # The application, which need not answer before it is acknowledged.

    def can_act(self) -> bool:
        return self.driven and self.state.connection == "active"

    @precondition(lambda self: self.can_act() and self.networks < _MOST_NETWORKS)
    @rule(layers=st.integers(1, 4))
    def load(self, layers: int) -> None:
        self.act(f"load {layers}")
        self.networks += 1

    @precondition(lambda self: self.can_act())
    @rule(count=st.integers(1, 3))
    def infer(self, count: int) -> None:
        if not self.networks:
            self.load(1)
        self.act(f"infer {count}")

    @precondition(
        lambda self: self.can_act() and self.networks and self.unloads < MAX_ORDINARY_UNLOADS
    )
    @rule()
    def unload(self) -> None:
        self.act("unload")
        self.networks -= 1
        self.unloads += 1

    @precondition(lambda self: self.can_act() and self.target.counters)
    @rule(data=st.data(), amount=st.integers(1, 100_000))
    def count(self, data: st.DataObject, amount: int) -> None:
        uid = data.draw(st.sampled_from(self.target.uids[:64]))
        is_absolute = self.target.counters[uid].counter_class == CounterClass.ABSOLUTE
        verb = data.draw(st.sampled_from(["set", "add"])) if is_absolute else "add"
        self.act(f"{verb} {uid} {amount}", is_optional=True)
        self.has_counted = True


def _may_activate(command: Command) -> bool:
    return classify(packet_of(command), (), has_timeline=True)[1] == "activate"
