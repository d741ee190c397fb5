"""What a capture shows of a program's run. The summary and the trace are both made from this."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import plural
from pipeprof_ref.stream import SPECIFIED_DIALECT, Stream
from pipeprof_ref.timeline import Graph, GraphNetwork, Spans, look_up
from pipeprof_ref.wire import PacketType, StreamMetadata

from .attribution import Owner, owners_of
from .backend_spans import BackendSpans, read_backend_spans
from .counters import Series, read_series
from .finished import Finished, ends_of
from .inferences import whole_inferences
from .labels import LayerLabel, label_layers
from .losses import Switch, missing_inferences, unreadable_parts


@dataclass(frozen=True)
class Source:
    """Where a run was read from."""

    file: str = "the capture"
    offset: int = 0
    """Above 0 for a recording that was joined to an earlier one."""
    connection: int | None = None
    """Its number, in a transcript that has several."""

    def __str__(self) -> str:
        if self.connection is not None:
            return f"{self.file}, connection {self.connection + 1}"
        return f"{self.file} from byte {self.offset}" if self.offset else self.file


@dataclass(frozen=True)
class Part:
    """The executions in one network that have one owner and one backend."""

    network: int
    owner: Owner
    backend: str | None
    rows: NDArray[np.int32]
    """Its rows in `Profile.executions`."""


@dataclass(frozen=True)
class Profile:
    source: Source
    metadata: StreamMetadata | None
    networks: tuple[GraphNetwork, ...]
    """The networks that were reported, and those that only an inference names."""
    labels: dict[int, LayerLabel]
    """The labels of all the networks' layers, by GUID."""
    inferences: Spans
    executions: Spans
    """The workload executions of `inferences`."""
    parts: list[Part]
    """The executions in groups, in the order in which the groups first ran."""
    series: list[Series]
    losses: list[str]
    """Warnings of data that the figures lack."""
    warnings: list[str]
    """All other warnings."""
    backend_spans: BackendSpans
    is_process: bool = True
    """False for the counters of gatord's folder, which belong to all of its processes together."""

    @property
    def label(self) -> str:
        """Such as `my-app, pid 412, in run.bin.2`."""
        if not self.is_process:
            return f"the counters in {self.source}"
        if self.metadata is None:
            return str(self.source)
        name = self.metadata.process_name or "target"
        return f"{name}, pid {self.metadata.pid}, in {self.source}"


def read_profile(
    stream: Stream,
    source: Source | None = None,
    switches: Sequence[Switch] | None = None,
    finished: Finished | None = None,
) -> Profile:
    """`switches` is as for `missing_inferences`. Raises UsageError for an old dialect.

    `finished` has the inferences that were taken out of the stream.
    """
    source = source or Source()
    if stream.dialect != SPECIFIED_DIALECT:
        raise UsageError(
            f"{source} is in the old dialect {stream.dialect}, whose timeline and counters "
            "mean other things.\nRecord with Arm NN 20.08 or later. `pipeprof decode` prints this one."
        )
    graph, warnings = Graph(stream.timeline), list[str]()
    series, whole = read_series(stream, warnings), whole_inferences(stream, graph)
    rest = whole.inferences, whole.executions, ends_of(graph, graph.of_type("inference"))
    inferences, executions, ends = finished.together_with(*rest) if finished else rest
    shown = len(inferences.guid) + whole.left_out
    losses = list(unreadable_parts(stream, source.offset))
    if whole.left_out:
        losses.append(
            f"Left out: {plural(whole.left_out, 'inference')} that the capture doesn't show whole. "
            "A start, an end or a declaration is missing, or an end comes before its start."
        )
    if (backend_spans := read_backend_spans(graph)).left_out:
        spans = plural(backend_spans.left_out, "span")
        losses.append(f"Left out: {spans} of a backend's own, with an end before the start.")
    if missing := missing_inferences(stream, graph, ends, series, shown, switches):
        losses.append(missing)
    elif not shown:
        warnings.insert(0, f"There is no time per layer, because {_why_no_inference(stream)}")
    if len(inferences.guid) and (inferences.start == inferences.end).all():
        warnings.append(
            "Every time is 0, because the target's clock doesn't advance within an inference."
        )

    labels = {guid: each for net in graph.networks for guid, each in label_layers(net).items()}
    parts = _parts(graph, labels, inferences, executions)
    warnings += _doubts(parts)
    if any(part.backend == "GpuAcc" for part in parts):
        warnings.append(
            "On GpuAcc, a layer's time is only that of submitting it to the GPU. The GPU's own "
            "time shows in whichever later workload waits for the result, usually the output."
        )
    networks = {network.guid: network for network in graph.networks}
    for guid in np.unique(inferences.subject).tolist():
        networks.setdefault(guid, GraphNetwork(guid, ()))
    metadata = next((each.packet for each in stream.all_of(StreamMetadata)), None)
    return Profile(
        source,
        metadata,
        (*networks.values(),),
        labels,
        inferences,
        executions,
        parts,
        series,
        losses,
        warnings,
        backend_spans,
    )


def warnings_of(profiles: Sequence[Profile], *, name_files: bool = False) -> list[str]:
    """The profiles' warnings. Each names its file if there are several profiles, or `name_files`."""
    are_several = len({each.source for each in profiles}) > 1
    return [
        f"{profile.source}: {warning}" if name_files or are_several else warning
        for profile in profiles
        for warning in profile.losses + profile.warnings
    ]


def _parts(
    graph: Graph, labels: dict[int, LayerLabel], inferences: Spans, executions: Spans
) -> list[Part]:
    if not len(executions.guid):
        return []
    networks, _ = look_up(executions.parent, inferences.guid, inferences.subject)
    owners, owner_numbers = owners_of(executions.subject, graph, labels)
    backends = graph.text_numbers(executions.subject, "backendId")
    order = np.lexsort((executions.start, backends, owner_numbers, networks)).astype(np.int32)
    changes = [np.diff(column[order]) != 0 for column in (networks, owner_numbers, backends)]
    groups = np.split(order, np.flatnonzero(np.logical_or.reduce(changes)) + 1)
    texts = (*graph.timeline.texts, None)
    return [
        Part(int(networks[rows[0]]), owners[owner_numbers[rows[0]]], texts[backends[rows[0]]], rows)
        for rows in sorted(groups, key=lambda rows: (executions.start[rows[0]], rows[0]))
    ]


def _doubts(parts: list[Part]) -> list[str]:
    doubts = []
    if ambiguous := {part.owner.guid for part in parts if part.owner.attribution == "ambiguous"}:
        doubts.append(
            f"The attribution is ambiguous: the target put {plural(len(ambiguous), 'workload')} "
            "under more than one layer (T-TL-ONE-PARENT), so that time is shown by workload. Arm NN "
            "does this for a network that was loaded before the timeline was turned on."
        )
    if unknown := sum(len(part.rows) for part in parts if part.owner.attribution == "unknown"):
        doubts.append(f"The target reported no layer for {plural(unknown, 'workload execution')}.")
    return doubts


def _why_no_inference(stream: Stream) -> str:
    if stream.timeline.counts():
        return "no inference ran while the timeline was on."
    if stream.frames.are(PacketType.TIMELINE_MESSAGES).any():
        return "the timeline's messages can't be read. `pipeprof check` says why."
    metadata = stream.all_of(StreamMetadata)
    if metadata and not metadata[0].packet.offers_timeline:
        return "this target doesn't offer a timeline."
    return (
        "the timeline was never on. Record with `pipeprof record`, which turns it on, "
        "or set m_TimelineEnabled in Arm NN's profiling options, which works under gatord too."
    )
