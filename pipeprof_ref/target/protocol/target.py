"""The target: its parts, the loop that serves one host at a time, and the work of each step."""

from collections.abc import Callable
from typing import Any, Self

from pipeprof_ref.transport.interface import Connector, System, earliest
from pipeprof_ref.wire import (
    Frame,
    Packet,
    PeriodicCounterSelection,
    ProtocolError,
    RawPacket,
    decode,
)

from .backends import Backends
from .buffers import BufferPool
from .counter_directory import Counters
from .errors import WrongState
from .handlers import HandlerRegistry
from .lifecycle import CONNECTION, LIFECYCLE, State, Trigger
from .log import ProblemLog, log
from .options import ProtocolOptions
from .selection_and_capture import NO_SELECTION, Capture
from .stream_metadata import metadata_for
from .timeline import TimelineRecorder
from .transport_and_framing import Channel

METADATA_INTERVAL = 1_000_000_000
"""Nanoseconds between copies of the metadata, until the ack comes (T-META-REPEAT)."""
RETRY_INTERVAL = 100_000_000
"""Nanoseconds between attempts to connect."""


class Target:
    """The target's side of the protocol. Call `update` to start it, and then keep calling `poll`."""

    def __init__(
        self,
        options: ProtocolOptions,
        connect: Connector,
        system: System,
        *,
        counters: Counters,
        backends: Backends,
        timeline: TimelineRecorder,
        handlers: HandlerRegistry,
        initialiser: Callable[[Self], object] | None = None,
        buffers: Callable[[int], BufferPool] = BufferPool,
    ) -> None:
        self.options = options
        self.state = State.UNINITIALISED
        self.clock = system.clock
        self.counters = counters
        self.backends = backends
        self.capture = Capture(counters, backends, system.clock)
        self.timeline = timeline
        self.handlers = handlers
        self.connect_at: int | None = None
        """When to try to connect. None while connected, and after the application has stopped."""
        self.metadata_at: int | None = None
        """When to repeat the metadata."""
        self.current_link: Channel | None = None
        self._connect = connect
        self._pid = system.pid
        self._initialiser: Callable[[Any], object] | None = initialiser
        self._new_buffers = buffers
        self._uids_at_ack = 0
        self._problems = ProblemLog()

    @property
    def link(self) -> Channel:
        """The connection to the host. Raises WrongState if there is none."""
        if (link := self.current_link) is None:
            raise WrongState(f"there is no connection in state {self.state.value}")
        return link

    @property
    def selection(self) -> PeriodicCounterSelection:
        """The period and the uids of the latest echo."""
        return self.capture.selection

    def is_started(self) -> bool:
        """Whether the target has a host, or is looking for one."""
        return self.current_link is not None or self.connect_at is not None

    # The application's calls. Each returns the state that it leads to.

    def update(self) -> State:
        """Take the next step, if profiling is enabled: run the initialiser, or else connect.

        From then on, `poll` connects by itself whenever there is no connection.
        """
        is_new = self.state is State.UNINITIALISED
        return self.fire_if_allowed(Trigger.INITIALISE if is_new else Trigger.CONNECT)

    def stop(self) -> State:
        """Send a last round and what is buffered, hang up, and don't reconnect until `update`."""
        return self.fire_if_allowed(Trigger.STOP)

    def disconnect(self) -> State:
        """The same as `stop` if the target is active. In any other state it does nothing."""
        return self.fire_if_allowed(Trigger.DISCONNECT)

    def reset(self) -> State:
        """Stop, and forget counters and backends. Loaded networks are the application's, and stay."""
        return self.fire_if_allowed(Trigger.RESET)

    def send_counter_directory(self) -> None:
        """If active, declare the counters unasked, so that the host learns of any new ones."""
        if self.state is State.ACTIVE:
            self.link.send(self.counters.directory())

    # The state machine.

    def fire(self, trigger: Trigger) -> None:
        """Take a step, if its conditions hold. Raises WrongState if this state has none."""
        if trigger not in LIFECYCLE[self.state].steps:
            raise WrongState(f"can't {trigger.value} in state {self.state.value}")
        CONNECTION.events[trigger.value].trigger(self)

    def fire_if_allowed(self, trigger: Trigger) -> State:
        if trigger in LIFECYCLE[self.state].steps:
            self.fire(trigger)
        return self.state

    def become_active(self) -> None:
        self.fire(Trigger.ACKNOWLEDGE)
        self._uids_at_ack = len(self.counters)

    def admit(self, command: Packet) -> None:
        """Raise WrongState unless the current state accepts `command`."""
        if not isinstance(command, LIFECYCLE[self.state].commands):
            raise WrongState(f"state {self.state.value} doesn't accept {type(command).__name__}")

    # Serving a host.

    def poll(self) -> int | None:
        """Do all the work that is due, and return `deadline()`."""
        if self._has_come(self.connect_at):
            self.fire(Trigger.CONNECT)
        if link := self.current_link:
            try:
                self._serve(link)
            except (OSError, ProtocolError) as error:
                # The host has closed (T-HANGUP), stopped taking bytes (T-HANGUP-HALF) or announced
                # too long a body (T-READ-OVERSIZE). The application runs on (T-SURVIVE).
                if self.current_link is link:
                    log.warning("lost the host: %s", error)
                    self.fire(Trigger.LOSE)
        return self.deadline()

    def deadline(self) -> int | None:
        """When to poll again. Also poll when the connection is ready, and after any other call."""
        if link := self.current_link:
            return earliest(self.metadata_at, self.capture.deadline, link.deadline(self.clock()))
        return self.connect_at

    def _serve(self, link: Channel) -> None:
        link.flush()
        # T-READ-BATCH, T-READ-BURST: each command is obeyed and answered before the next one.
        # T-SEL-PROMPT: commands are read in every poll, and not only once a period.
        for frame in link.commands():
            self._obey(link, frame)
            if self.current_link is not link:  # A handler has hung up.
                return
        if self._has_come(self.metadata_at):
            self._send_metadata()
        self._declare_late_counters(link)
        self.capture.poll(link)
        link.flush()

    def _declare_late_counters(self, link: Channel) -> None:
        """A host can select only what it has been told of. A directory only grows (T-DIR-STABLE)."""
        has_grown = len(self.counters) > max(self._uids_at_ack, len(link.declared_uids))
        if has_grown and self.state is State.ACTIVE and not link.buffers.is_full:
            link.send(self.counters.directory())

    def _obey(self, link: Channel, frame: Frame) -> None:
        header = frame.header
        handler = self.handlers.find(header.family, header.packet_id)
        if handler is None:  # T-READ-UNKNOWN
            link.problems.warn("unknown", f"skipping {header.label}, which is no known command")
            return
        # T-READ-MALFORMED: a body of the wrong size is logged and ignored, and so is a command
        # that the state doesn't accept. Reserved bits in a header are not looked at.
        with link.problems.log_exceptions(f"obeying {header.label}"):
            if isinstance(command := decode(frame), RawPacket):  # `commands` admits the others.
                self.admit(command)
            handler(self, command)

    def _has_come(self, time: int | None) -> bool:
        return time is not None and self.clock() >= time

    # The conditions and actions of the `CONNECTION` machine.

    def _is_enabled(self) -> bool:
        return self.options.enabled

    def _run_initialiser(self) -> None:
        if self._initialiser:
            self._initialiser(self)

    def _try_to_connect(self) -> bool:
        """Try to connect. If that fails, another try is due a little later."""
        try:
            connection = self._connect()
        except OSError as error:
            self._problems.warn(str(error), f"waiting for a host ({error})")
            self._connect_later()
            return False
        buffers = self._new_buffers(self.options.buffer_limit)
        self.current_link = Channel(connection, self.options, buffers)
        self.connect_at, self._problems = None, ProblemLog()
        return True

    def _connect_soon(self) -> None:
        self.connect_at = self.clock()

    def _connect_later(self) -> None:
        self.connect_at = self.clock() + RETRY_INTERVAL

    def _stop_connecting(self) -> None:
        self.connect_at = None

    def _send_metadata(self) -> None:
        self.link.send(metadata_for(self.link.options, self._pid()))
        self.metadata_at = self.clock() + METADATA_INTERVAL

    def _stop_sending_metadata(self) -> None:
        self.metadata_at = None

    def _start_backends(self) -> None:
        self.backends.enable("profiling", True)

    def _turn_all_off(self) -> None:
        """Outside Active, nothing is selected or recorded. So each connection starts afresh."""
        self.timeline.turn_off()
        self.metadata_at = self.timeline.job_selection = None
        self.capture.select(NO_SELECTION)
        self.backends.enable("profiling", False)

    def _send_last_round(self) -> None:
        if self.current_link:
            self._declare_late_counters(self.current_link)
            self.capture.send_last_round(self.current_link)

    def _flush_and_close(self, *, linger: bool = True) -> None:
        if self.current_link:
            self.current_link.close(linger=linger)
            self.current_link = None

    def _close_at_once(self) -> None:
        self._flush_and_close(linger=False)

    def _forget_counters_and_backends(self) -> None:
        self.backends.clear()
        self.counters.clear()

    def _detach_after_fork(self) -> None:
        """Send nothing, close nothing and tell no backend, since the parent still uses them."""
        self.current_link = None
        self.backends.forget_the_host()
        self.counters.clear_deltas()
