"""The profiling service: its interface, and the loop that serves one host at a time."""

import threading
from collections.abc import Callable

from pipeprof_ref.transport import Clock, Connector, earliest, monotonic_raw, socket_connector
from pipeprof_ref.wire import Frame, PeriodicCounterSelection, ProtocolError, RawPacket, decode

from ._backends import Backends
from ._buffers import BufferPool
from ._capture import Capture
from ._counters import Counters
from ._errors import WrongState
from ._guids import PROCESS_GUIDS, GuidGenerator
from ._handlers import standard_handlers
from ._lifecycle import State, Trigger
from ._link import Link
from ._log import log
from ._options import Options
from ._registry import HandlerRegistry
from ._steps import ServiceLifecycle
from ._timeline import TimelineRecorder


class Service:
    """The target's side of the protocol, which an application embeds.

    It has no thread of its own, and uses `connect` to reach a host and `clock` to read the time.

    Nothing happens until `update` or `configure` starts it, and then only within `poll`. Use
    `running` to have a thread do both. Every method is safe to call from any thread.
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
        # Counting and recording have locks of their own, so they never wait for this one.
        self._lock = threading.Condition(threading.RLock())
        self.clock = clock
        self.lifecycle = ServiceLifecycle(
            self, self._lock, initialiser, connect or socket_connector(), buffers
        )
        self.handlers = handlers or standard_handlers()
        self.counters = Counters(self._options.first_counter_uid)
        self.backends = Backends(self.counters, self._lock)
        self.capture = Capture(self.counters, self.backends, clock)
        self.timeline = TimelineRecorder(guids, clock, reporter, self.backends.enable_timeline)
        self.on_work: Callable[[], None] | None = None
        """Called from any thread when `poll` is needed before the deadline that it gave."""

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
        with self._lock:
            if reset:
                self.reset()
            self._options = options
            self.counters.first_uid = options.first_counter_uid
            if not options.enabled:
                return self.stop()
            if self.state is State.UNINITIALISED:
                self.update()
            return self.update()

    def update(self) -> State:
        """Take the next step, if profiling is enabled: run the initialiser, or else connect.

        From then on, `poll` connects by itself whenever there is no connection.
        """
        with self._lock:
            self._fire_first_allowed(Trigger.INITIALISE, Trigger.CONNECT)
            self.lifecycle.wake_the_driver()
            return self.state

    def stop(self) -> State:
        """Send what is buffered, close the connection, and don't reconnect until `update`."""
        with self._lock:
            self._fire_first_allowed(Trigger.STOP)
            self.lifecycle.connect_at = None
            return self.state

    def disconnect(self) -> State:
        """The same as `stop` if the service is active. In any other state it does nothing."""
        with self._lock:
            self._fire_first_allowed(Trigger.DISCONNECT)
            return self.state

    def reset(self) -> State:
        """Stop, and forget counters and backends. Loaded networks are the application's, and stay."""
        with self._lock:
            self.lifecycle.fire(Trigger.RESET)
            return self.state

    def wait_until_active(self, timeout: float | None = None) -> bool:
        """Block until a host has acknowledged, for at most `timeout` seconds. Say whether one has."""
        with self._lock:
            return self._lock.wait_for(lambda: self.state is State.ACTIVE, timeout)

    def send_counter_directory(self) -> None:
        """Send the counter directory, if the service is active.

        A host learns of counters registered after the ack only from this, or by its own request.
        """
        with self._lock:
            if self.state is State.ACTIVE:
                self.link.send(self.counters.directory())

    # What a handler does.

    def become_active(self) -> None:
        """Enter the active state: stop the metadata, start the backends, wake `wait_until_active`."""
        self.lifecycle.fire(Trigger.ACKNOWLEDGE)

    # What a driver does.

    def poll(self) -> int | None:
        """Do all the work that is due. Return the time at which to poll again, or None.

        Poll again at that time, when the connection is ready, and after any other call.
        """
        with self._lock:
            self.lifecycle.connect_if_due()
            if link := self.lifecycle.link:
                try:
                    self._serve(link)
                except (OSError, ProtocolError) as error:
                    self._lose(link, error)
            return earliest(
                self.lifecycle.connect_at,
                self.lifecycle.metadata_at,
                self.capture.deadline,
                self.lifecycle.link.deadline(self.clock()) if self.lifecycle.link else None,
            )

    def _fire_first_allowed(self, *triggers: Trigger) -> None:
        if trigger := next(filter(self.lifecycle.allows, triggers), None):
            self.lifecycle.fire(trigger)

    def _serve(self, link: Link) -> None:
        link.flush()
        for frame in link.commands():
            self._obey(link, frame)
            if self.lifecycle.link is not link:  # The handler has hung up.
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
            handler(self, packet)

    def _lose(self, link: Link, reason: Exception) -> None:
        if self.lifecycle.link is link:
            log.warning("lost the host: %s", reason)
            self.lifecycle.fire(Trigger.LOSE)
