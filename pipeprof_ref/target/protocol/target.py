"""The work that the `CONNECTION` machine has a service do at each step."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from pipeprof_ref.transport import Connector

from ..embedding.capture_files import leave_to_the_parent, open_connection
from ..embedding.turns import ServiceLock
from .buffers import BufferPool
from .lifecycle import Lifecycle, State, Trigger
from .log import Troubles
from .stream_metadata import metadata_for
from .transport_and_framing import Link

if TYPE_CHECKING:
    from ..embedding.service import Service

METADATA_INTERVAL = 1_000_000_000
RETRY_INTERVAL = 100_000_000


class ServiceLifecycle(Lifecycle):
    """A service's lifecycle, with the connection and the timers that its steps start and stop."""

    def __init__(
        self,
        service: "Service",
        lock: ServiceLock,
        initialiser: Callable[["Service"], object] | None,
        connect: Connector,
        buffers: Callable[[int], BufferPool],
    ) -> None:
        super().__init__()
        self.link: Link | None = None
        self.connect_at: int | None = None
        """When to try to connect. None while connected, and after the application has stopped."""
        self.metadata_at: int | None = None
        """When to repeat the metadata."""
        self.lock = lock
        """Held for the lifecycle and for `poll`. Counting and recording never wait for it."""
        self._service = service
        self._initialiser = initialiser
        self._connect = connect
        self._new_buffers = buffers
        self._hosts_served = 0
        self._troubles = Troubles()

    def fire(self, trigger: Trigger) -> None:
        self.lock.run(lambda: self._fire_or_recover(trigger), nests=True)

    def recover(self, trigger: Trigger | None = None) -> None:
        """Hang up, after a step or a poll was cut short, as by KeyboardInterrupt.

        The host may have been sent half an answer, so only a new connection is sure to be right.
        """
        was_started = self.link is not None or self.connect_at is not None
        self._send_last_round()
        self._switch_everything_off()
        self._flush_and_close()
        if trigger is Trigger.RESET:
            super().fire(trigger)
        elif was_started and trigger not in (Trigger.STOP, Trigger.DISCONNECT):
            self._connect_later()

    def become_inert(self) -> None:
        """In a forked child, be as if stopped, and run none of the application's code to get there."""
        link, self.link, self.connect_at = self.link, None, None
        self._hosts_served = 0
        self._service.backends.forget_the_host()
        self._switch_everything_off()
        leave_to_the_parent(self._service.options, None)
        if link:
            leave_to_the_parent(link.options, link.connection)

    def connect_if_due(self) -> None:
        if self.connect_at is not None and self._service.clock() >= self.connect_at:
            self.fire(Trigger.CONNECT)

    def repeat_metadata_if_due(self) -> None:
        if self.metadata_at is not None and self._service.clock() >= self.metadata_at:
            self._send_metadata_each_second()

    def wake_the_driver(self) -> None:
        if on_work := self._service.on_work:
            on_work()

    def _fire_or_recover(self, trigger: Trigger) -> None:
        is_legal = self.allows(trigger)
        try:
            super().fire(trigger)
        except BaseException:
            if is_legal:
                self.lock.put_off(lambda: self.recover(trigger))
            raise

    def _switch_everything_off(self) -> None:
        self._stop_sending_metadata()
        self._turn_timeline_off()
        self._turn_capture_off()
        self._stop_backends()
        if self.state is not State.UNINITIALISED:
            self.state = State.NOT_CONNECTED

    def _is_enabled(self) -> bool:
        return self._service.options.enabled

    def _reaches_a_host(self) -> bool:
        """Try to connect. If that fails, another try is due a little later."""
        options = self._service.options
        try:
            connection = open_connection(options, self._connect, self._hosts_served)
        except OSError as error:
            self._troubles.warn("no host", f"waiting for a host ({error})")
            self._connect_later()
            return False
        self._troubles.over("no host")
        buffers = self._new_buffers(options.buffer_limit)
        self.link = Link(connection, options, buffers, self.wake_the_driver)
        self.connect_at = None
        return True

    def _run_initialiser(self) -> None:
        if self._initialiser:
            self._initialiser(self._service)

    def _forget_counters_and_backends(self) -> None:
        self._service.backends.clear()
        self._service.counters.clear()

    def _connect_soon(self) -> None:
        self.connect_at = self._service.clock()

    def _connect_later(self) -> None:
        self.connect_at = self._service.clock() + RETRY_INTERVAL

    def _close_at_once(self) -> None:
        self._close(linger=False)

    def _flush_and_close(self) -> None:
        self._close(linger=True)

    def _close(self, *, linger: bool) -> None:
        self.connect_at = None
        if link := self.link:
            link.close(linger=linger)
            self.link = None
            self.wake_the_driver()

    def _send_metadata_each_second(self) -> None:
        link = self._service.link
        link.send(metadata_for(link.options))
        self.metadata_at = self._service.clock() + METADATA_INTERVAL

    def _stop_sending_metadata(self) -> None:
        self.metadata_at = None

    def _count_the_host(self) -> None:
        """For the names of capture files."""
        self._hosts_served += 1

    def _send_last_round(self) -> None:
        if self.link:
            self._service.capture.send_last_round(self.link)

    def _start_backends(self) -> None:
        self._service.backends.enable_profiling(True)

    def _stop_backends(self) -> None:
        self._service.backends.enable_profiling(False)

    def _turn_timeline_off(self) -> None:
        self._service.timeline.turn_off()

    def _turn_capture_off(self) -> None:
        self._service.timeline.job_selection = None
        self._service.capture.turn_off()
