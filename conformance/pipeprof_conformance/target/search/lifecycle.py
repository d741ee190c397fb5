"""The search on the reference service in memory, which can also configure, reset and disconnect it."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pipeprof_conformance.harness.machine import move
from pipeprof_conformance.harness.memory_target import Build
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.harness.search import Search
from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.reference import Application
from pipeprof_conformance.target.steps import Do, Step, Tell
from pipeprof_ref.target import Service
from pipeprof_ref.testing import FakeBackend
from pipeprof_ref.transport import Clock, Connector

from . import SIMPLIFICATIONS
from .machine import TargetMachine


class _Controls:
    """Adds the service's own interface to an application's adapter lines."""

    def __init__(self, service: Service, application: Application) -> None:
        self._service, self._application = service, application
        self._registered = 0
        self.sleep: Callable[[float], object] = time.sleep
        application.sleep = lambda seconds: self.sleep(seconds)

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
    """The moves for any target, and those that need a target built `with_controls`."""

    def _in_good_order(self) -> None:
        """End the conditions under which the service's state wouldn't be certain."""
        self.check()
        self.acknowledge_once()
        self.check()
        self.add(Tell("expect Active"))

    def _connect_again(self, line: str, state: str, how: str) -> None:
        self.add(Tell(line), Tell(f"expect {state}"), Do("hang up"))
        if state == "NotConnected":
            self.make(*self.random.sample(("`load`", "`infer`", "`add`", "`unload`"), 2))
        self.add(Tell(how), Do("accept a new connection"), Tell("expect WaitingForAck"))

    @move("an end that the application asks for")
    def end_the_connection(self) -> None:
        self._in_good_order()
        ways = (
            ("disconnect", "NotConnected", "update"),
            ("configure off", "NotConnected", "configure on"),
            ("configure off", "NotConnected", "configure timeline"),
            ("reset", "Uninitialised", "update"),
            ("reset", "Uninitialised", "configure reset timeline"),
        )
        self._connect_again(*self.random.choice(ways))

    @move("a call that keeps the connection")
    def configure(self) -> None:
        self._in_good_order()
        self.add(Tell(self.random.choice(("update", "configure on", "configure timeline"))))

    @move("a late counter or backend")
    def register_in_other_ways(self) -> None:
        what, how = (
            self.random.choice(("counter", "backend")),
            self.random.choice(("announced", "quietly")),
        )
        self.tell(f"register {what} {how}")

    @move("a slow link")
    def delay_delivery(self) -> None:
        self._in_good_order()
        to_target, to_host = self.random.choices((0, 1, 15, 70), k=2)
        self.add(Tell(f"delay {to_target} {to_host}"))


def lifecycle_search(run: Run[Step]) -> Search[Step]:
    """Only random scripts, for a run whose target is built `with_controls`."""
    target = run.probed
    assert isinstance(target, TargetCapabilities)
    return Search(partial(LifecycleMachine, target), lambda _: (), SIMPLIFICATIONS, {})
