"""Reads a file as one profile for each run that it holds, and judges it as `check` does."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

from pipeprof_conformance.judging.apc import Apc, read_apc
from pipeprof_conformance.judging.direction import Direction
from pipeprof_conformance.judging.folders import folder_of
from pipeprof_conformance.judging.inputs import load_transcript
from pipeprof_conformance.judging.joins import find_joins
from pipeprof_conformance.judging.pieces import Pieces
from pipeprof_conformance.judging.transcript import Ended, Transcript
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import numbers, printable
from pipeprof_conformance.target.judge import judge
from pipeprof_ref.stream import Bytes, Stream, read_stream
from pipeprof_ref.wire import ActivateTimeline, DeactivateTimeline

from .counters import series_in_folder
from .losses import Switch, missing_in_folder
from .profile import Profile, Source, read_profile
from .violations import warnings_about
from .windows import read_in_windows

MAX_RECORDINGS = 1000


class _Joined(Exception):
    """A capture holds several recordings. The arguments are the offsets of the later ones."""


def read_profiles(path: Path, progress: Callable[[int], None] | None = None) -> list[Profile]:
    """A profile for each recording in a capture file, or for each connection in any other.

    `progress` is told how many bytes are done. Raises UsageError if the file can't be used.
    """
    if folder := folder_of(path):
        return _read_folder(read_apc(folder), Source(printable(str(folder))))
    transcript, source = load_transcript(path), Source(printable(str(path)))
    try:
        profiles = _read(transcript, source, progress, may_be_joined=not transcript.setting.timed)
    except _Joined as joined:
        joins = list(joined.args)
    else:
        if reason := _why_incomplete(transcript):
            profiles[0].losses.insert(
                0, f"The transcript ends early, and the rest is missing: {reason}."
            )
        return profiles
    return _read_joined(source, Direction(transcript, "target", 0).data, joins)


def _read_folder(apc: Apc, source: Source) -> list[Profile]:
    """A profile for each connection, and a last one for the counters, which gatord keeps together."""
    profiles = []
    for number, data in enumerate(apc.streams):
        own = replace(source, connection=number) if len(apc.streams) > 1 else source
        profiles += _read(Transcript.of_capture(data), own)
    if apc.samples:
        warnings: list[str] = []
        series = series_in_folder(apc, warnings)
        losses = list(filter(None, [missing_in_folder(series, [e.inferences for e in profiles])]))
        empty = read_profile(read_stream(b""), source)
        profiles.append(
            replace(empty, series=series, losses=losses, warnings=warnings, is_process=False)
        )
    profiles[0].losses[:0] = map(printable, apc.warnings)
    return profiles


def _read(
    transcript: Transcript,
    source: Source,
    progress: Callable[[int], None] | None = None,
    *,
    may_be_joined: bool = False,
) -> list[Profile]:
    streams: list[Stream] = []

    def keep(stream: Stream) -> None:
        if may_be_joined and (joins := list(islice(find_joins(stream), MAX_RECORDINGS))):
            raise _Joined(*joins)
        streams.append(stream)

    connections = transcript.connections()
    long = {n: read for n in connections if (read := read_in_windows(transcript, n, progress))}
    charges = judge(transcript, progress, keep, {n: each[0] for n, each in long.items()}).charges
    violations = {
        n: list(warnings_about(e for e in charges if e.trace.number == n)) for n in connections
    }
    del charges  # They hold on to all that the rules derived, which may be large.
    profiles = []
    for number, stream in zip(connections, streams, strict=True):
        own = replace(source, connection=number) if len(connections) > 1 else source
        finished = long[number][1] if number in long else None
        profiles.append(read_profile(stream, own, _switches(transcript, number, stream), finished))
        profiles[-1].warnings.extend(violations[number])
    return profiles or [read_profile(read_stream(b""), source)]


def _switches(transcript: Transcript, connection: int, stream: Stream) -> list[Switch] | None:
    """The host's activations and deactivations of the timeline, if the file has its commands."""
    if not transcript.setting.timed:
        return None
    host = Direction(transcript, "host", connection)
    target = Direction(transcript, "target", connection)
    return [
        Switch(
            target.length_at(host.time_of(each.offset)), isinstance(each.packet, ActivateTimeline)
        )
        for each in read_stream(host.data, stream.byte_order).packets
        if isinstance(each.packet, ActivateTimeline | DeactivateTimeline)
    ]


def _why_incomplete(transcript: Transcript) -> str:
    if not transcript.setting.timed:
        return ""
    if not (ends := transcript.all_of(Ended)):
        return "it has no `ended` event"
    return "" if ends[-1].unsupported else printable(ends[-1].abandoned).rstrip(".")


def _read_joined(source: Source, data: Bytes, joins: list[int]) -> list[Profile]:
    if len(joins) == MAX_RECORDINGS:
        raise UsageError(
            f"{source} holds more than {MAX_RECORDINGS:,} recordings, which is the limit. "
            f"The second begins at byte {joins[0]:,}."
        )
    profiles = []
    for start, end in pairwise([0, *joins, len(data)]):
        (recording := Pieces(data)).append(start, end - start)
        profiles += _read(Transcript.of_capture(recording), replace(source, offset=start))
    where = f"byte {joins[0]:,}" if len(joins) == 1 else f"the bytes {numbers(joins)}"
    profiles[0].warnings.append(
        f"This file holds {len(profiles):,} recordings, joined at {where}. Each is read by itself."
    )
    return profiles
