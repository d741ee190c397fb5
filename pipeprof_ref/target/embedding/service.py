"""The profiling service: its interface, and the loop that serves one host at a time."""

import os
from collections.abc import Callable
from weakref import WeakValueDictionary

from pipeprof_ref.transport import Clock, Connector, earliest, monotonic_raw, socket_connector
from pipeprof_ref.wire import Frame, PeriodicCounterSelection, ProtocolError, RawPacket, decode

from ..protocol.backends import Backends
from ..protocol.buffers import BufferPool
from ..protocol.commands import standard_handlers
from ..protocol.counter_directory import Counters
from ..protocol.errors import WrongState
from ..protocol.guids import PROCESS_GUIDS, GuidGenerator
from ..protocol.handlers import HandlerRegistry
from ..protocol.lifecycle import State, Trigger
from ..protocol.log import log
from ..protocol.options import Options
from ..protocol.selection_and_capture import Capture
from ..protocol.target import ServiceLifecycle
from ..protocol.timeline import TimelineRecorder
from ..protocol.transport_and_framing import Link
from .turns import ServiceLock, Sleepers

_services: "WeakValueDictionary[int, Service]" = WeakValueDictionary()
"""By `id`, since a subclass need not be hashable."""


class Service:
    """The target's side of the protocol, which an application embeds.

    It has no thread of its own, and uses `connect` to reach a host and `clock` to read the time.

    Nothing happens until `update` or `configure` starts it, and then only within `poll`. Use
    `running` to have a thread do both. Any thread, signal handler or finaliser may call any method.
    A call that changes the state, and interrupts another on its own thread, takes effect when that
    one is done. In a forked child, the service is stopped until it is started again.
    """

    def __init__(
        self,
        options: Options | None = None,
        *,
        initialiser: Callable[["Service"], object] | None = None,
        connect: Connector | None = None,
        clock: Clock = monotonic_raw,
        handlers: HandlerRegistry | None = None,
        reporter: Callable[[TimelineRecorder], object] | None = None,
        guids: GuidGenerator = PROCESS_GUIDS,
        buffers: Callable[[int], BufferPool] = BufferPool,
    ) -> None:
        self._options = options or Options()
        self._is_active: bool | None = False
        """Whether it was active at the end of the last call. None in a child, until started."""
        self._is_sending_a_directory = False
        self._awaiting_a_host = Sleepers()
        self._lock = ServiceLock(after=self._tell_if_active, undo=self._become_inert)
        self.clock = clock
        self.lifecycle = ServiceLifecycle(
            self, self._lock, initialiser, connect or socket_connector(), buffers
        )
        self.handlers = handlers or standard_handlers()
        self.counters = Counters(self._options.first_counter_uid)
        self.backends = Backends(self.counters, self._lock, clock)
        self.capture = Capture(self.counters, self.backends, clock)
        self.timeline = TimelineRecorder(guids, clock, reporter, self.backends.enable_timeline)
        self.on_work: Callable[[], None] | None = None
        """Called from any thread when `poll` is needed before the deadline that it gave."""
        _services[id(self)] = self

    @property
    def options(self) -> Options:
        return self._options

    @property
    def state(self) -> State:
        return self.lifecycle.state

    @property
    def selection(self) -> PeriodicCounterSelection:
        return self.capture.selection

    @property
    def link(self) -> Link:
        """The current connection. Raises WrongState if there is none."""
        if (link := self.lifecycle.link) is None:
            raise WrongState(f"there is no connection in state {self.state.value}")
        return link

    # What the application does.

    def configure(self, options: Options, *, reset: bool = False) -> State:
        """Take new options. If they enable profiling, initialise and connect; if not, stop."""

        def take_options() -> None:
            if reset:
                self.lifecycle.fire(Trigger.RESET)
            self._options = options
            self.counters.first_uid = options.first_counter_uid
            if not options.enabled:
                return self._stop()
            if self.state is State.UNINITIALISED:
                self._update()
            return self._update()

        return self._state_after(take_options)

    def update(self) -> State:
        """Take the next step, if profiling is enabled: run the initialiser, or else connect.

        From then on, `poll` connects by itself whenever there is no connection.
        """
        return self._state_after(self._update)

    def stop(self) -> State:
        """Send a last round and what is buffered, hang up, and don't reconnect until `update`."""
        return self._state_after(self._stop)

    def disconnect(self) -> State:
        """The same as `stop` if the service is active. In any other state it does nothing."""
        return self._state_after(lambda: self._fire_first_allowed(Trigger.DISCONNECT))

    def reset(self) -> State:
        """Stop, and forget counters and backends. Loaded networks are the application's, and stay."""
        return self._state_after(lambda: self.lifecycle.fire(Trigger.RESET))

    def wait_until_active(self, timeout: float | None = None) -> bool:
        """Block until a host has acknowledged, for at most `timeout` seconds. Say whether one has.

        It doesn't block where no ack could be read: within another call, or in a forked child that
        hasn't started the service.
        """
        if self._lock.is_held_here or self._is_active is None:
            return self.state is State.ACTIVE
        return self._awaiting_a_host.wait(lambda: self._is_active, timeout)

    def send_counter_directory(self) -> None:
        """Send the counter directory, if the service is active.

        A host learns of counters registered after the ack only from this, or by its own request.
        """
        # One that is half sent may lack a counter, and mustn't come after a newer one.
        self._lock.run(self._send_counter_directory, nests=not self._is_sending_a_directory)

    # What a handler does.

    def become_active(self) -> None:
        """Enter the active state: stop the metadata, and start the backends."""
        self.lifecycle.fire(Trigger.ACKNOWLEDGE)

    # What a driver does.

    def poll(self) -> int | None:
        """Do all the work that is due. Return the time at which to poll again, or None.

        Poll again at that time, when the connection is ready, and after any other call.
        """
        if not self._lock.is_held_here:
            self._lock.run(self._poll)
        link = self.lifecycle.link
        return earliest(
            self.lifecycle.connect_at,
            self.lifecycle.metadata_at,
            self.capture.deadline,
            link.deadline(self.clock()) if link else None,
        )

    def _state_after(self, work: Callable[[], None]) -> State:
        def work_and_look() -> State:
            work()
            return self.state

        return self._lock.run(work_and_look) or self.state

    def _update(self) -> None:
        self._is_active = bool(self._is_active)
        self._fire_first_allowed(Trigger.INITIALISE, Trigger.CONNECT)
        self.lifecycle.wake_the_driver()

    def _stop(self) -> None:
        self._fire_first_allowed(Trigger.STOP)
        self.lifecycle.connect_at = None

    def _send_counter_directory(self) -> None:
        if self.state is State.ACTIVE:
            try:
                self._is_sending_a_directory = True
                self.link.send(self.counters.directory())
            finally:
                self._is_sending_a_directory = False

    def _poll(self) -> None:
        self.lifecycle.connect_if_due()
        # The lock isn't held in a child that was forked meanwhile, whose link is the parent's.
        if self._lock.is_held_here and (link := self.lifecycle.link):
            try:
                self._serve(link)
            except (OSError, ProtocolError) as error:
                self._lose(link, error)
            except BaseException:
                self._lock.put_off(self.lifecycle.recover)
                raise

    def _fire_first_allowed(self, *triggers: Trigger) -> None:
        if trigger := next(filter(self.lifecycle.allows, triggers), None):
            self.lifecycle.fire(trigger)

    def _serve(self, link: Link) -> None:
        link.flush()
        for frame in link.commands():
            self._obey(link, frame)
            self._lock.catch_up()
            if self.lifecycle.link is not link:
                # It was told to hang up, perhaps halfway through a handler that then went on.
                self.timeline.turn_off()
                self.timeline.job_selection = None
                self.capture.turn_off()
                return
        self.lifecycle.repeat_metadata_if_due()
        self.capture.poll(link)
        link.flush()

    def _obey(self, link: Link, frame: Frame) -> None:
        """Hand a command to its handler. If it is malformed or refused, that is only logged."""
        header = frame.header
        handler = self.handlers.find(header.family, header.packet_id)
        if handler is None:
            link.troubles.warn("unknown", f"skipping {header.label}, which is no known command")
            return
        with link.troubles.surviving(f"obeying {header.label}"):
            packet = decode(frame)
            if isinstance(packet, RawPacket):
                self.lifecycle.admit(packet)
            self._lock.admitting_calls(lambda: handler(self, packet))

    def _lose(self, link: Link, reason: Exception) -> None:
        if self.lifecycle.link is link:
            log.warning("lost the host: %s", reason)
            self.lifecycle.fire(Trigger.LOSE)

    def _tell_if_active(self) -> None:
        """Only at the end of a call, when the commands that came with the ack are obeyed too."""
        if self._is_active is not None:
            self._is_active = self.state is State.ACTIVE
        if self._is_active:
            self._awaiting_a_host.wake()

    def _after_fork(self) -> None:
        self._lock.renew()
        for _, value in list(self.counters.records.by_uid.values()):
            if value.is_delta:  # What was counted so far is the parent's to report.
                value.set(0)
        self._become_inert()

    def _become_inert(self) -> None:
        self._is_active, self._is_sending_a_directory = None, False
        self.lifecycle.become_inert()


def _after_fork() -> None:
    for service in list(_services.values()):
        service._after_fork()


os.register_at_fork(after_in_child=_after_fork)
