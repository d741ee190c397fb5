"""Records the timeline, and tracks the loaded networks to report when it is activated."""

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pipeprof_ref.transport import Clock
from pipeprof_ref.wire import TimelineDirectory

from ._guids import GuidGenerator
from ._lifecycle import TIMELINE, Switch
from ._link import Link
from ._log import Troubles
from ._network import Layer, Network
from ._writer import TimelineWriter


@dataclass(eq=False)
class _Activation:
    """One stretch of time for which the timeline is on."""

    link: Link
    described: set[Network] = field(default_factory=set)


class TimelineRecorder:
    """The application's interface to the timeline, which sends messages while it is on.

    It is safe to use from any thread. One lock orders every write against activation and
    deactivation, so nothing is sent before the declarations that it needs, or after deactivation.
    """

    def __init__(
        self,
        guids: GuidGenerator,
        clock: Clock,
        reporter: Callable[["TimelineRecorder"], object] | None = None,
        tell_backends: Callable[[bool], object] = lambda is_on: None,
    ) -> None:
        self.guids = guids
        self.clock = clock
        self.reporter = reporter or TimelineRecorder.describe_networks
        """Called on activation, to report the structure of what is loaded already."""
        self.activation: _Activation | None = None
        """A token that is new for each activation, or None while the timeline is off."""
        self.dropped_inferences = 0
        """The number of inferences that were dropped because the buffer was full."""
        self.troubles = Troubles()
        self._switch = Switch.OFF
        self._on_switch = tell_backends
        self._lock = threading.RLock()
        self._networks: dict[Network, None] = {}

    @property
    def is_on(self) -> bool:
        return self.activation is not None

    @property
    def networks(self) -> tuple[Network, ...]:
        """The loaded networks, oldest first."""
        with self._lock:
            return tuple(self._networks)

    def load(self, layers: Sequence[Layer | str], backend: str = "Python") -> Network:
        """Load a network and return it. A layer given as a name is fed by the layer before it."""
        network = Network(self, layers, backend)
        with self._lock:
            self._networks[network] = None
            if self.is_on:
                self.describe(network)
                writer = self.writer()
                writer.start(network.guid, self.clock(), threading.get_native_id())
                writer.attach(network.guid, "processId", str(os.getpid()))
                self.send(writer)
        return network

    def unload(self, network: Network) -> None:
        """Unload a network, and send its end of life if the timeline is on. Repeats do nothing."""
        with self._lock:
            if network not in self._networks:
                return
            del self._networks[network]
            if self.activation:
                self.describe(network)
                writer = self.writer()
                writer.end(network.guid, self.clock(), threading.get_native_id())
                self.send(writer)
                self.activation.described.discard(network)

    def writer(self) -> TimelineWriter:
        return TimelineWriter(self.guids)

    def send(self, writer: TimelineWriter, *, essential: bool = True) -> bool:
        """Send all of `writer`'s messages or none, and return whether they were queued.

        Nothing is sent while the timeline is off. If the buffer is full, only essential messages
        are.
        """
        with self._lock:
            if self.activation is None:
                return False
            return self.activation.link.send_messages(writer.messages, essential=essential)

    def send_inference(self, network: Network, writer: TimelineWriter, began_in: object) -> None:
        """Send an inference, if the activation that it began in has lasted, and there is room."""
        with self._lock:
            if began_in is not self.activation:
                return
            self.describe(network)
            if not self.send(writer, essential=False):
                self.dropped_inferences += 1
                # The warning is repeated at 10, 100, 1,000 and so on.
                count = self.dropped_inferences
                message = f"the buffer is full, and inferences are dropped: {count:,} so far"
                self.troubles.warn(("dropped", len(str(count))), message)

    def activate(self, link: Link) -> None:
        """Do all that `activate_timeline` asks for, if the timeline is offered and off."""
        TIMELINE.events["activate"].trigger(self, link)

    def turn_on(self, link: Link) -> None:
        """Declare the well-known labels, and start recording. Send the timeline directory first."""
        TIMELINE.events["turn_on"].trigger(self, link)

    def turn_off(self) -> None:
        """Stop recording, and tell the backends."""
        TIMELINE.events["deactivate"].trigger(self)

    def report_structure(self) -> None:
        """Call `reporter` to describe the loaded networks, and log any exception that it raises."""
        with self.troubles.surviving("the structure reporter"):
            self.reporter(self)

    def describe_networks(self) -> None:
        """Send the structure of every loaded network. This is the default `reporter`."""
        with self._lock:
            for network in self._networks:
                self.describe(network)

    def describe(self, network: Network) -> None:
        """Send a network's structure, unless it has been sent since the timeline went on."""
        with self._lock:
            if self.activation and network not in self.activation.described:
                writer = self.writer()
                network.describe(writer)
                self.send(writer)
                self.activation.described.add(network)

    # What the `TIMELINE` machine calls.

    def _is_offered(self, link: Link) -> bool:
        return link.options.offer_timeline

    def _send_directory(self, link: Link) -> None:
        link.send(TimelineDirectory(link.options.thread_id_size))

    def _declare_labels_and_record(self, link: Link) -> None:
        with self._lock:
            writer = self.writer()
            writer.declare_well_known()
            link.send_messages(writer.messages)
            self.activation = _Activation(link)

    def _report_structure(self, link: Link) -> None:
        self.report_structure()

    def _stop_recording(self) -> None:
        with self._lock:
            self.activation = None

    def _tell_backends(self, link: Link | None = None) -> None:
        self._on_switch(self.is_on)
