"""The search on the reference service in memory, which can also configure, reset and disconnect it."""

from dataclasses import replace

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from pipeprof_conformance.harness.memory_target import Build
from pipeprof_conformance.model.behaviour import ModelState
from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.reference import Application
from pipeprof_conformance.target.steps import Ack, Do, Select, Tell
from pipeprof_ref.target import Service
from pipeprof_ref.testing import FakeBackend
from pipeprof_ref.transport import Clock, Connector

from .machine import TargetMachine


class _Controls:
    """Adds the service's own interface to an application's adapter lines."""

    def __init__(self, service: Service, application: Application) -> None:
        self._service, self._application = service, application
        self._registered = 0

    def obey(self, line: str) -> str:
        service = self._service
        match line.split():
            case ["configure", *words]:
                options = replace(
                    service.options,
                    enabled="off" not in words,
                    timeline_enabled="timeline" in words,
                )
                service.configure(options, reset="reset" in words)
            case ["update" | "disconnect" | "reset" as method]:
                getattr(service, method)()
            case ["register", what, how]:
                self._registered += 1
                if what == "counter":
                    service.counters.publish(f"Late {self._registered}", "Registered while running")
                else:
                    service.backends.add(FakeBackend(f"Late{self._registered}"))
                if how == "announced":
                    service.send_counter_directory()
            case ["expect", state]:
                return (
                    "ok" if service.state.value == state else f"error it is {service.state.value}"
                )
            case _:
                return self._application.obey(line)
        return "ok"


def with_controls(build: Build) -> Build:
    def controlled(connect: Connector, clock: Clock) -> tuple[Service, Application]:
        service, application = build(connect, clock)
        return service, _Controls(service, application)

    return controlled


class LifecycleMachine(TargetMachine):
    """The Hypothesis rules for any target, and those that need a target built `with_controls`."""

    def __init__(self, target: TargetCapabilities) -> None:
        super().__init__(target, driven=True)
        self.is_enabled = self.is_initialised = True

    def can_act(self) -> bool:
        return self.is_initialised

    def _lose_connection(self, line: str, state: str) -> None:
        self.steps += [Tell(line), Tell(f"expect {state}")]
        self.is_connected, self.is_settled, self.state = False, True, ModelState()

    def _accept(self, *, acknowledge: bool) -> None:
        self.steps += [Do("accept a new connection"), Tell("expect WaitingForAck")]
        self.is_connected = self.is_initialised = self.is_settled = True
        self.state = ModelState()
        if acknowledge:
            self.acknowledge()

    @precondition(lambda self: self.is_connected and self.state.connection != "active")
    @rule()
    def acknowledge(self) -> None:
        self.send(Ack())
        self.steps.append(Tell("expect Active"))

    @rule(
        words=st.sampled_from(["on", "timeline", "reset", "reset timeline"]), hold_ack=st.booleans()
    )
    def configure(self, words: str, hold_ack: bool) -> None:
        self.steps.append(Tell(f"configure {words}"))
        self.is_enabled = True
        if "reset" in words or not self.is_connected:
            self._accept(acknowledge=not hold_ack)

    @precondition(lambda self: self.is_connected)
    @rule(line=st.sampled_from(["disconnect", "configure off", "reset"]))
    def end_the_connection(self, line: str) -> None:
        if line == "disconnect" and self.state.connection != "active":
            self.steps += [Tell(line), Tell("expect WaitingForAck")]
            return
        self._lose_connection(line, "Uninitialised" if line == "reset" else "NotConnected")
        self.is_enabled = line != "configure off"
        self.is_initialised = line != "reset"

    @rule(hold_ack=st.booleans())
    def update(self, hold_ack: bool) -> None:
        self.steps.append(Tell("update"))
        if self.is_enabled and not self.is_connected:
            self._accept(acknowledge=not hold_ack)

    @precondition(lambda self: self.is_connected)
    @rule(hold_ack=st.booleans())
    def hang_up(self, hold_ack: bool) -> None:
        self.steps.append(Do("hang up"))
        self._accept(acknowledge=not hold_ack)

    @precondition(lambda self: self.is_initialised)
    @rule(
        what=st.sampled_from(["counter", "backend"]), how=st.sampled_from(["announced", "quietly"])
    )
    def register(self, what: str, how: str) -> None:
        self.steps.append(Tell(f"register {what} {how}"))

    @precondition(lambda self: self.is_connected)
    @rule()
    def select_late_counters(self) -> None:
        last = self.target.uids[-1]
        self.send(Select(self.target.period, tuple(range(last, last + 4))))

    @rule(delays=st.tuples(*[st.sampled_from([0, 1, 15, 70])] * 2))
    def delay_delivery(self, delays: tuple[int, int]) -> None:
        self.steps.append(Tell(f"delay {delays[0]} {delays[1]}"))

    @precondition(lambda self: self.networks and self.is_initialised)
    @rule()
    def infer_while_commands_are_in_flight(self) -> None:
        self.steps.append(Tell("infer 1"))
