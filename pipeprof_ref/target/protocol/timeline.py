"""Records the timeline, and tracks the loaded networks to report when it is activated."""

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pipeprof_ref.transport import Clock
from pipeprof_ref.wire import EncodingError, TimelineDirectory

from .guids import GuidGenerator
from .lifecycle import TIMELINE, Switch
from .log import Troubles
from .networks import Layer, Network
from .per_job_capture import Job, JobSelection
from .timeline_packets import TimelineWriter
from .transport_and_framing import Link


@dataclass(eq=False)
class Activation:
    """One stretch of time for which the timeline is on."""

    link: Link
    mark: object = field(default_factory=object)
    """What it leaves on the networks that it has described."""


class TimelineRecorder:
    """The application's interface to the timeline, which sends messages while it is on.

    Any thread, signal handler or finaliser may use it, and it takes no lock. Each report is queued
    in one step, behind the declarations that it needs. Two calls that overlap may both describe
    one network, which is legal, and so is a report that was under way at a deactivation.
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
        self.activation: Activation | None = None
        """A token that is new for each activation, or None while the timeline is off."""
        self.job_selection: JobSelection | None = None
        """The counters to sample before and after each inference, if a host has selected any."""
        self.on_sent: Callable[[], None] | None = None
        """Called on the application's thread, when it has queued a report."""
        self.dropped_inferences = 0
        """The number of inferences that were dropped because the buffer was full."""
        self.troubles = Troubles()
        self._switch = Switch.OFF
        self._on_switch = tell_backends
        self._networks: dict[Network, bool] = {}

    @property
    def is_on(self) -> bool:
        return self.activation is not None

    @property
    def networks(self) -> tuple[Network, ...]:
        """The loaded networks, oldest first."""
        return tuple(self._networks.copy())

    def load(self, layers: Sequence[Layer | str], backend: str = "Python") -> Network:
        """Load a network and return it. A layer given as a name is fed by the layer before it."""
        network = Network(self, layers, backend)
        # An activation begins first and lists the networks second. This does the reverse, so at
        # least one of the two describes the network.
        self._networks[network] = True
        if activation := self.activation:
            self._describe(network, activation)
            writer = self.writer()
            writer.start(network.guid, self.clock(), threading.get_native_id())
            writer.attach(network.guid, "processId", str(os.getpid()))
            self._send(writer, activation)
            self._tell_of_a_report()
        return network

    def unload(self, network: Network) -> None:
        """Unload a network, and send its end of life if the timeline is on. Repeats do nothing."""
        if self._networks.pop(network, False) and (activation := self.activation):
            self._describe(network, activation)
            writer = self.writer()
            writer.end(network.guid, self.clock(), threading.get_native_id())
            self._send(writer, activation)
            self._tell_of_a_report()

    def writer(self) -> TimelineWriter:
        return TimelineWriter(self.guids)

    def send(self, writer: TimelineWriter, *, essential: bool = True) -> bool:
        """Send all of `writer`'s messages or none, and return whether they were queued.

        Nothing is sent while the timeline is off, or if a value doesn't fit its field. If the
        buffer is full, only essential messages are.
        """
        is_queued = self._send(writer, self.activation, essential=essential)
        if is_queued:
            self._tell_of_a_report()
        return bool(is_queued)

    def send_inference(self, network: Network, writer: TimelineWriter, began_in: object) -> None:
        """Send an inference, if the activation that it began in has lasted, and there is room."""
        if (activation := self.activation) is None or activation is not began_in:
            return
        self._describe(network, activation)
        is_queued = self._send(writer, activation, essential=False)
        if is_queued:
            self._tell_of_a_report()
        elif is_queued is not None:
            self.dropped_inferences += 1
            # The warning is repeated at 10, 100, 1,000 and so on.
            count = self.dropped_inferences
            message = f"the buffer is full, and inferences are dropped: {count:,} so far"
            self.troubles.warn(("dropped", len(str(count))), message)

    def send_job(self, job: Job) -> None:
        """Send a job's captures, if the selection that it began under has lasted."""
        if job.selection is self.job_selection:
            try:
                job.send()
            except EncodingError as error:
                self.troubles.warn("encoding", f"a job's captures are left out: {error}")
            self._tell_of_a_report()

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
        for network in self.networks:
            self.describe(network)

    def describe(self, network: Network) -> None:
        """Send a network's structure, unless it has been sent since the timeline went on."""
        if activation := self.activation:
            self._describe(network, activation)

    def _describe(self, network: Network, activation: Activation) -> None:
        if network.described_in is not activation.mark:
            writer = self.writer()
            network.describe(writer)
            self._send(writer, activation)
            network.described_in = activation.mark

    def _send(
        self, writer: TimelineWriter, activation: Activation | None, *, essential: bool = True
    ) -> bool | None:
        """Whether there was room, or None if the messages were left out for another reason."""
        if activation is None:
            return None
        link = activation.link
        try:
            packets = link.encode_messages(writer.messages)
        except EncodingError as error:
            # Raising would break the application only while somebody profiles it.
            self.troubles.warn("encoding", f"timeline messages are left out: {error}")
            return None
        if activation is not self.activation:
            return None
        return link.send_bytes(packets, essential=essential)

    def _tell_of_a_report(self) -> None:
        if on_sent := self.on_sent:
            on_sent()

    # What the `TIMELINE` machine calls.

    def _is_offered(self, link: Link) -> bool:
        return link.options.offer_timeline

    def _send_directory(self, link: Link) -> None:
        link.send(TimelineDirectory(link.options.thread_id_size))

    def _declare_labels_and_record(self, link: Link) -> None:
        writer = self.writer()
        writer.declare_well_known()
        link.send_messages(writer.messages)
        self.activation = Activation(link)

    def _report_structure(self, link: Link) -> None:
        self.report_structure()

    def _stop_recording(self) -> None:
        self.activation = None

    def _tell_backends(self, link: Link | None = None) -> None:
        self._on_switch(self.is_on)
