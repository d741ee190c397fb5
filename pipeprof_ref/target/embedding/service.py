"""The target that an application embeds, whose every call is made in a turn."""

import os
import threading
from collections.abc import Callable
from functools import partial
from weakref import WeakValueDictionary

from pipeprof_ref.transport import Clock, Connector, monotonic_raw, socket_connector
from pipeprof_ref.transport.interface import System
from pipeprof_ref.wire import Frame

from ..protocol.backends import Backend, Backends
from ..protocol.buffers import BufferPool
from ..protocol.commands import STANDARD_HANDLERS, standard_handlers
from ..protocol.counter_directory import Counters
from ..protocol.handlers import HandlerRegistry
from ..protocol.lifecycle import State, Trigger
from ..protocol.target import Target
from ..protocol.timeline import TimelineRecorder
from ..protocol.timeline_packets import GuidGenerator
from ..protocol.transport_and_framing import Channel
from .capture_files import leave_to_the_parent, open_connection
from .counters import SharedRecords
from .hooks import Hooks
from .options import Options
from .timeline import SharedTimeline
from .turns import Turns, Waiters, Work

_PROCESS_GUIDS = GuidGenerator()
"""The one sequence that a process's services share by default."""
_services: "WeakValueDictionary[int, Service]" = WeakValueDictionary()
"""By `id`, since a subclass need not be hashable."""


class Service(Target):
    """A target that any thread, signal handler or finaliser may call, and that survives a fork.

    It has no thread of its own. Nothing happens until `update` or `configure` starts it, and then
    only within `poll`. Use `running` to have a thread do both.
    """

    options: Options

    def __init__(
        self,
        options: Options | None = None,
        *,
        initialiser: Callable[["Service"], object] | None = None,
        connect: Connector | None = None,
        clock: Clock = monotonic_raw,  # T-CAP-CLOCK
        handlers: HandlerRegistry | None = None,
        reporter: Callable[[TimelineRecorder], object] | None = None,
        guids: GuidGenerator = _PROCESS_GUIDS,
        buffers: Callable[[int], BufferPool] = BufferPool,
    ) -> None:
        options = options or Options()
        self.turns = Turns(at_end=self._note_whether_active, in_child=self._become_a_copy)
        self.hooks = Hooks()
        self.is_paused = False
        """Whether this is a forked child's copy of a running service, which `resume` would start."""
        self._reach_host = connect or socket_connector()
        self._hosts_served = 0
        self._is_active = self._is_an_unstarted_copy = False
        self._waiting_for_a_host = Waiters()
        system = System(clock, os.getpid, threading.get_native_id)
        counters = Counters(options.first_counter_uid, partial(SharedRecords, self.hooks))
        backends = _SharedBackends(counters, clock, self.turns)
        super().__init__(
            options,
            lambda: open_connection(self.options, self._reach_host, self._hosts_served),
            system,
            counters=counters,
            backends=backends,
            timeline=SharedTimeline(self.turns, self.hooks, guids, system, backends, reporter),
            handlers=handlers or standard_handlers(),
            initialiser=initialiser,
            buffers=buffers,
        )
        _services[id(self)] = self

    def configure(self, options: Options, *, reset: bool = False) -> State:
        """Take new options. If they enable profiling, initialise and connect; if not, stop."""

        def take_options() -> None:
            if reset:
                self.fire(Trigger.RESET)
            self.options, self.counters.first_uid = options, options.first_counter_uid
            steps = [Trigger.INITIALISE, Trigger.CONNECT] if options.enabled else [Trigger.STOP]
            for step in steps:
                self.fire_if_allowed(step)

        return self._call(take_options, Trigger.RECOVER if options.enabled else Trigger.STOP)

    def update(self) -> State:
        return self._call(super().update, Trigger.RECOVER)

    def stop(self) -> State:
        return self._call(super().stop, Trigger.STOP)

    def disconnect(self) -> State:
        return self._call(super().disconnect, Trigger.STOP)

    def reset(self) -> State:
        return self._call(super().reset, Trigger.RESET)

    def resume(self) -> None:
        """If the service is paused, have the next `poll` connect. This never waits."""

        def connect_soon() -> None:
            if self.is_paused and not self.is_started():
                self._connect_soon()

        self.turns.post(connect_soon)

    def send_counter_directory(self) -> None:
        self.turns.call(super().send_counter_directory)

    def poll(self) -> int | None:
        self.turns.take(partial(self._recovering, super().poll, Trigger.RECOVER))
        return self.deadline()

    def wait_until_active(self, timeout: float | None = None) -> bool:
        """Block until a host has acknowledged, for at most `timeout` seconds. Say whether one has.

        It doesn't block where no ack could be read: within another call, or in a forked child that
        hasn't started the service.
        """
        if self.turns.is_mine or self._is_an_unstarted_copy:
            return self.state is State.ACTIVE
        return self._waiting_for_a_host.wait(lambda: self._is_active, timeout)

    def become_active(self) -> None:
        super().become_active()
        self._hosts_served += 1

    def _call(self, work: Work, recovery: Trigger) -> State:
        if recovery is not Trigger.RECOVER and (before_stop := self.hooks.before_stop):
            before_stop()
        was_started = self.is_started()
        self.turns.call(partial(self._recovering, work, recovery))
        if self.is_started() and not was_started and (after_start := self.hooks.after_start):
            after_start()
        return self.state

    def _recovering(self, work: Work, recovery: Trigger) -> None:
        """Do `work`. If an exception cuts it short, the next turn begins by firing `recovery`."""
        try:
            work()
        except BaseException:
            self.turns.defer(partial(self.fire_if_allowed, recovery))
            raise

    def _stop_connecting(self) -> None:
        super()._stop_connecting()
        self.is_paused = False

    def _serve(self, link: Channel) -> None:
        if self.turns.is_mine:  # It isn't in a child that was forked while the parent connected.
            super()._serve(link)

    def _obey(self, link: Channel, frame: Frame) -> None:
        # What the application did before the command came is reported as of before the command.
        self.turns.serve_requests()
        if self.current_link is link:
            handler = self.handlers.find(frame.header.family, frame.header.packet_id)
            if handler in STANDARD_HANDLERS.values():
                super()._obey(link, frame)
            else:
                self.turns.lend(partial(super()._obey, link, frame))
            self.turns.serve_requests()

    def _note_whether_active(self) -> None:
        """Only at the end of a turn, when the commands that came with the ack are obeyed too."""
        if self.is_started():
            self._is_an_unstarted_copy = self.is_paused = False
        self._is_active = self.state is State.ACTIVE
        self._waiting_for_a_host.wake()

    def _become_a_copy(self) -> None:
        """In a forked child, be as if stopped, and run none of the application's code."""
        link, was_profiling = self.current_link, self.is_started() or self.is_paused
        leave_to_the_parent(self.options, link.connection if link else None)
        self._hosts_served, self._is_active, self._is_an_unstarted_copy = 0, False, True
        self.fire(Trigger.FORK)
        if after_fork := self.hooks.after_fork:
            after_fork(was_profiling)


class _SharedBackends(Backends):
    """Adding and removing may nest in a turn, because the initialiser does both."""

    def __init__(self, counters: Counters, clock: Clock, turns: Turns) -> None:
        super().__init__(counters, clock)
        self._turns = turns

    def add(self, backend: Backend) -> None:
        self._turns.call(partial(super().add, backend), may_nest=True)

    def remove(self, backend: Backend | str) -> None:
        self._turns.call(partial(super().remove, backend), may_nest=True)


def _after_fork() -> None:
    for service in list(_services.values()):
        service.turns.renew()
        service._become_a_copy()


os.register_at_fork(after_in_child=_after_fork)
