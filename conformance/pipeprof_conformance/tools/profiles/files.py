"""Reads a file as one profile for each run that it holds."""

from collections.abc import Callable
from itertools import islice, pairwise
from pathlib import Path

from pipeprof_conformance.judging.direction import Direction
from pipeprof_conformance.judging.inputs import load_transcript
from pipeprof_conformance.judging.joins import find_joins
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import numbers, printable
from pipeprof_ref.stream import Bytes, read_stream

from .profile import Profile, Source, read_profile

MAX_RECORDINGS = 1000


def read_profiles(path: Path, progress: Callable[[int], None] | None = None) -> list[Profile]:
    """One for each recording in a capture file, or for each connection in a transcript.

    `progress` is told how many bytes are done. Raises UsageError if the file can't be used.
    """
    transcript = load_transcript(path)
    connections = transcript.connections() or [0]
    profiles, name = [], printable(str(path))
    for number in connections:
        data = Direction(transcript, "target", number).data
        stream = read_stream(data, compact=True, progress=progress)
        joins = [] if transcript.setting.timed else list(islice(find_joins(stream), MAX_RECORDINGS))
        if joins:
            del stream  # It has the recordings mixed up, and may be large.
            profiles += _read_joined(name, data, joins)
        else:
            source = Source(name, connection=number if len(connections) > 1 else None)
            profiles.append(read_profile(stream, source))
    return profiles


def _read_joined(name: str, data: Bytes, joins: list[int]) -> list[Profile]:
    if len(joins) == MAX_RECORDINGS:
        raise UsageError(
            f"{name} holds more than {MAX_RECORDINGS:,} recordings, which is the limit. "
            f"The second begins at byte {joins[0]:,}."
        )
    profiles = [
        read_profile(read_stream(data[start:end], compact=True), Source(name, start))
        for start, end in pairwise([0, *joins, len(data)])
    ]
    where = f"byte {joins[0]:,}" if len(joins) == 1 else f"the bytes {numbers(joins)}"
    profiles[0].warnings.append(
        f"This file holds {len(profiles):,} recordings, joined at {where}. Each is read by itself."
    )
    return profiles
