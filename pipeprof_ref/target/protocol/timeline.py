"""Turning the timeline on and off, and reporting loads, inferences and unloads while it is on.

Only the application's own calls are reported (T-TL-ACCURATE). Networks stay loaded while the
timeline is off and between hosts, so each activation describes them again.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from pipeprof_ref.machines import machine
from pipeprof_ref.transport.interface import System
from pipeprof_ref.wire import TimelineDirectory

from .backends import Backends
from .inferences import UNRECORDED, Inference, RecordedInference, Report
from .log import ProblemLog
from .networks import Interval, Layer, LoadedLayer, Structure
from .per_job_capture import JobCaptures, JobSelection
from .timeline_packets import GuidGenerator, TimelineWriter
from .transport_and_framing import Channel

TIMELINE = machine(
    "_switch",
    states=[
        {"name": "Off", "on_enter": ["_stop_recording", "_tell_backends"]},
        {"name": "On", "on_enter": ["_start_recording"]},
    ],
    transitions=[
        {
            "trigger": "activate",
            "source": "Off",
            "conditions": ["_is_offered"],
            # T-TL-ACTIVATE, T-TL-DIRECTORY-FIRST
            "before": ["_send_directory", "_declare_well_known_labels"],
            "dest": "On",
            # T-TL-STRUCTURE
            "after": ["_describe_loaded_networks", "_tell_backends"],
        },
        {"trigger": "activate", "source": "On", "dest": None},  # T-TL-ACTIVATE-REPEAT
        {"trigger": "deactivate", "source": "*", "dest": "Off"},
    ],
)
"""Runs a `TimelineRecorder`."""


@dataclass(eq=False)
class TimelineActivation:
    """One stretch of time for which the timeline is on."""

    link: Channel
    start: int
    """An inference that began earlier isn't reported, even if the application tells of it now."""
    described: set[int] = field(default_factory=set)
    """The GUIDs of the loaded networks whose structure has been sent in this time."""


class Network(Structure):
    """A loaded network, as `TimelineRecorder.load` gives it."""

    def __init__(
        self, layers: Sequence[Layer | str], backend: str, timeline: "TimelineRecorder"
    ) -> None:
        super().__init__(layers, backend, timeline.guids)
        self.loaded_at = timeline.system.clock()
        self._timeline = timeline

    def inference(self, times: tuple[float, float] | None = None) -> Inference:
        """A `with` block that times one run of the network, if a host has asked for that.

        For a run that is over, `times` gives its start and its end by the target's clock.
        """
        return self._timeline.inference(self, times)

    def unload(self) -> None:
        self._timeline.unload(self)


class TimelineRecorder:
    """The application's interface to the timeline."""

    def __init__(
        self,
        guids: GuidGenerator,
        system: System,
        backends: Backends,
        reporter: Callable[["TimelineRecorder"], object] | None = None,
    ) -> None:
        self.guids = guids
        self.system = system
        self.reporter = reporter or TimelineRecorder.describe_networks
        """Called on activation, to report the structure of what is loaded already."""
        self.activation: TimelineActivation | None = None
        """None while the timeline is off. Nothing is reported then (T-TL-DEACTIVATE)."""
        self.job_selection: JobSelection | None = None
        """The counters to sample before and after each inference, if a host has selected any."""
        self.dropped_inferences = 0
        """The number of inferences that were dropped because the buffer was full."""
        self._switch = "Off"
        self._backends = backends
        self._networks: dict[int, Network] = {}
        self._problems = ProblemLog()

    @property
    def is_on(self) -> bool:
        return self.activation is not None

    @property
    def networks(self) -> tuple[Network, ...]:
        """The loaded networks, oldest first."""
        return tuple(self._networks.copy().values())

    def activate(self, link: Channel) -> None:
        TIMELINE.events["activate"].trigger(self, link)

    def turn_off(self) -> None:
        TIMELINE.events["deactivate"].trigger(self)

    def _submit(self, report: Callable[[], object], droppable_bytes: int = 0) -> bool:
        """Every report comes through here, so a subclass can postpone it, or drop it and say False."""
        report()
        return True

    # Networks.

    def load(self, layers: Sequence[Layer | str], backend: str = "Python") -> Network:
        """Load a network and return it. A layer given as a name is fed by the layer before it."""
        network = Network(layers, backend, self)
        self._networks[network.guid] = network
        self._submit(partial(self._report_load, network, self.system.thread_id()))
        return network

    def unload(self, network: Network) -> None:
        """Unload a network. A second call does nothing."""
        time, thread_id = self.system.clock(), self.system.thread_id()
        if self._networks.pop(network.guid, None):
            self._submit(partial(self._report_unload, network, time, thread_id))

    def describe_networks(self) -> None:
        """Send the structure of every loaded network. This is the default `reporter`."""
        for network in self.networks:
            self.describe(network)

    def describe(self, network: Network) -> None:
        """Send a loaded network's structure, unless it has been sent since the timeline went on."""
        self._submit(partial(self._report_structure, network))

    def _report_structure(self, network: Network) -> None:
        if self.activation and network.guid in self._networks:
            self._describe(network, self.activation)

    def _describe(self, network: Network, activation: TimelineActivation) -> None:
        if network.guid not in activation.described:
            writer = self.writer()
            network.describe(writer)
            activation.link.send_messages(writer.messages)
            activation.described.add(network.guid)

    def _report_load(self, network: Network, thread_id: int) -> None:
        if activation := self.activation:  # T-TL-LOAD
            self._describe(network, activation)
            writer = self.writer()
            writer.start(network.guid, network.loaded_at, thread_id)
            writer.attach(network.guid, "processId", str(self.system.pid()))  # T-TL-PROCESS
            activation.link.send_messages(writer.messages)

    def _report_unload(self, network: Network, time: int, thread_id: int) -> None:
        if activation := self.activation:
            self._describe(network, activation)
            writer = self.writer()
            writer.end(network.guid, time, thread_id)  # T-TL-UNLOAD
            activation.link.send_messages(writer.messages)
            activation.described.remove(network.guid)

    # Inferences.

    def inference(self, network: Network, times: tuple[float, float] | None) -> Inference:
        if self.activation is None and self.job_selection is None:
            return UNRECORDED
        begin = partial(self._begin, network, is_over=times is not None)
        return RecordedInference(network, self.system, self._problems, begin, times)

    def _begin(self, network: Network, *, is_over: bool) -> Report:
        """Note the activation and the per-job selection under which an inference begins."""
        activation, selection = self.activation, self.job_selection
        job = JobCaptures(selection, self.system.clock) if selection and not is_over else None

        def report(whole: Interval, spans: list[tuple[LoadedLayer, Interval]]) -> None:
            if job:
                packets = job.finish()
                self._submit(partial(self._report_packets, packets, job.selection), len(packets))
            if is_over and not network.loaded_at <= whole.start <= whole.end <= self.system.clock():
                raise ValueError("its times aren't between the network's load and now, by `clock`")
            if activation and whole.start >= activation.start:
                writer = self.writer()
                network.describe_inference(writer, whole, spans)
                packets = activation.link.encode_messages(writer.messages)
                send = partial(self._report_inference, network, packets, activation)
                if not self._submit(send, len(packets)):
                    self._count_dropped_inference()

        return report

    def _report_inference(
        self, network: Network, packets: bytes, began_in: TimelineActivation
    ) -> None:
        """Queue an inference if the timeline has been on throughout (T-TL-COMPLETE).

        Inferences and jobs are all that a full buffer drops, because nothing refers to them later.
        """
        if began_in is self.activation:
            self._describe(network, began_in)
            if not began_in.link.send_bytes(packets, essential=False):
                self._count_dropped_inference()

    def _count_dropped_inference(self) -> None:
        self.dropped_inferences += 1
        count = self.dropped_inferences
        message = f"the buffer is full, and inferences are dropped: {count:,} so far"
        self._problems.warn(("dropped", len(str(count))), message)  # Again at 10, 100 and so on.

    # A graph of the application's own.

    def writer(self) -> TimelineWriter:
        return TimelineWriter(self.guids)

    def send(self, writer: TimelineWriter) -> bool:
        """Send all of `writer`'s messages, or none if the timeline is off or a value doesn't fit."""
        if activation := self.activation:
            with self._problems.log_exceptions("encoding timeline messages"):
                packets = activation.link.encode_messages(writer.messages)
                return self._submit(partial(self._report_packets, packets, activation))
        return False

    def _report_packets(
        self, packets: bytes, made_under: TimelineActivation | JobSelection
    ) -> None:
        """Queue the application's own messages, or a job's captures, if the host still wants them."""
        if made_under is self.activation or made_under is self.job_selection:
            made_under.link.send_bytes(packets, essential=made_under is self.activation)

    # The conditions and actions of the `TIMELINE` machine.

    def _is_offered(self, link: Channel) -> bool:
        return link.options.offer_timeline

    def _send_directory(self, link: Channel) -> None:
        """By default, it declares the five messages of `timeline_packets` (T-TL-DECLARATIONS)."""
        link.send(TimelineDirectory(link.options.thread_id_size))

    def _declare_well_known_labels(self, link: Channel) -> None:
        writer = self.writer()
        writer.declare_well_known()
        link.send_messages(writer.messages)

    def _start_recording(self, link: Channel) -> None:
        """T-TL-DEACTIVATE hides only what began after a deactivation, so the first reaches back."""
        start = self.system.clock() if link.has_had_the_timeline else 0
        self.activation, link.has_had_the_timeline = TimelineActivation(link, start), True

    def _describe_loaded_networks(self, link: Channel) -> None:
        with self._problems.log_exceptions("the structure reporter"):
            self.reporter(self)

    def _stop_recording(self) -> None:
        self.activation = None

    def _tell_backends(self, link: Channel | None = None) -> None:
        self._backends.enable("timeline", self.is_on)
