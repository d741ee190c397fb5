"""Reads Arm NN's data from gatord's capture folder. `spec/formats/apc_data.ksy` describes its frames."""

import os
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pipeprof_conformance.support.errors import UsageError
from pipeprof_ref.stream import Bytes

from .apc_counters import ApcCounter, declared_counters
from .file_bytes import open_bytes
from .folders import DATA_FILE
from .pieces import Pieces
from .transcript import MAX_CONNECTIONS

MAX_FRAME = 64 << 20
"""gatord's buffers have a few megabytes."""

_SUMMARY, _COUNTERS, _EXTERNAL = 1, 5, 10
_TIME, _CORE = 0, 2
_GREETING = b"ARMNN_V1\n"
_LONGEST_NUMBER, _BLOCK = 10, 1 << 20
_MAX_CORE = 0xFFFF


@dataclass
class ApcSamples:
    """The samples of one counter on one core."""

    times: "array[int]" = field(default_factory=lambda: array("q"))
    """From the capture's start."""
    values: "array[int]" = field(default_factory=lambda: array("I"))


@dataclass
class Apc:
    """What a folder keeps: each target's metadata and timeline, and the samples of all together."""

    folder: Path
    counters: dict[int, ApcCounter]
    """Arm NN's, by key."""
    warnings: list[str]
    streams: list[Pieces] = field(default_factory=list)
    samples: defaultdict[tuple[int, int], ApcSamples] = field(
        default_factory=lambda: defaultdict(ApcSamples)
    )
    """By key and core."""
    start: int | None = None
    """The capture's start by the targets' clock."""

    def name_of(self, key: int, core: int) -> str:
        return self.counters[key].name + f" (core {core})" * (key in self._keys_with_cores)

    @cached_property
    def _keys_with_cores(self) -> set[int]:
        return {key for key, core in self.samples if core}


def read_apc(folder: Path) -> Apc:
    """Raises UsageError if the folder is no capture, is past a limit, or has nothing of Arm NN's."""
    if not os.path.isfile(path := folder / DATA_FILE):  # noqa: PTH113 (never raises)
        raise UsageError(
            f"{folder} is a folder, and no capture of gatord's: it has no file {DATA_FILE}"
        )
    data, warnings = open_bytes(path), list[str]()
    apc = Apc(folder, declared_counters(folder, warnings), warnings)
    channels: dict[int, Pieces] = {}
    for place, frame in _frames(data, path, warnings):
        try:
            _take(apc, channels, data, place, frame)
        except ValueError as error:
            raise UsageError(f"{path}, in the frame at byte {place - 4:,}: {error}") from None
    apc.streams = [each for each in channels.values() if len(each)]
    if not (apc.streams or apc.samples):
        problem = (
            f"{folder} has no data from Arm NN. Was profiling enabled in the program, and did it "
            "start while gatord was running?"
        )
        raise UsageError("\n".join([problem, *warnings]))
    if apc.samples and apc.start is None:
        warnings.append("It has no summary frame, so samples and the timeline aren't on one clock.")
    return apc


def _frames(data: Bytes, path: Path, warnings: list[str]) -> Iterator[tuple[int, memoryview]]:
    """The place and the bytes of each whole frame, without its length."""
    block, block_start, place, size = memoryview(b""), 0, 0, len(data)

    def at(start: int, length: int) -> memoryview:
        nonlocal block, block_start
        if start + length > block_start + len(block):
            block, block_start = memoryview(data[start : start + max(length, _BLOCK)]), start
        return block[start - block_start : start - block_start + length]

    while place < size:
        length = int.from_bytes(at(place, 4), "little")
        if length > MAX_FRAME:
            raise UsageError(
                f"{path} has a frame of {length:,} bytes at byte {place:,}, and the limit is {MAX_FRAME:,}"
            )
        if place + 4 + length > size:
            warnings.append(f"{DATA_FILE} is cut off at byte {place:,}, and is read up to there.")
            return
        if not length:  # No frame is empty, and a full disk can leave zeros.
            warnings.append(
                f"{DATA_FILE} has an empty frame at byte {place:,}, and is read up to there."
            )
            return
        yield place + 4, at(place + 4, length)
        place += 4 + length


def _take(
    apc: Apc, channels: dict[int, Pieces], data: Bytes, place: int, frame: memoryview
) -> None:
    frame_type, at = _number(frame, 0)
    if frame_type == _EXTERNAL:
        channel, at = _number(frame, at)
        if channel in channels:
            channels[channel].append(place + at, len(frame) - at)
        elif channel <= -2 and bytes(frame[at : at + 16]) == _GREETING:
            if len(channels) == MAX_CONNECTIONS:
                raise ValueError(
                    f"there are more than {MAX_CONNECTIONS} connections, which is the limit"
                )
            channels[channel] = Pieces(data)
    elif frame_type == _COUNTERS and apc.counters:
        _take_samples(apc, frame, at)
    elif frame_type == _SUMMARY and bytes(frame[at : at + 1]) == b"\1":
        length, at = _number(frame, at + 1)
        at += max(length, 0)
        for _ in range(3):  # The texts behind these clocks have the host's name, and aren't read.
            apc.start, at = _number(frame, at)


def _take_samples(apc: Apc, frame: memoryview, at: int) -> None:
    (core, at), time = _number(frame, at), 0
    while at < len(frame):
        key, at = _number(frame, at)
        value, at = _number(frame, at)
        if key == _TIME:
            if (time := value).bit_length() > 63:
                raise ValueError("a time has more than 64 bits")
        elif key == _CORE:
            core = value
        elif key in apc.counters:
            if not 0 <= core <= _MAX_CORE:
                raise ValueError(f"a sample is of core {core}, and the limit is {_MAX_CORE:,}")
            samples = apc.samples[key, core]
            samples.times.append(time)
            samples.values.append(value & 0xFFFF_FFFF)


def _number(frame: memoryview, start: int) -> tuple[int, int]:
    """The signed LEB128 number at `start`, and where it ends. Raises ValueError."""
    value = shift = 0
    for byte in frame[start : start + _LONGEST_NUMBER]:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            return value - ((byte & 0x40) << shift - 6), start + shift // 7
    raise ValueError(f"a number runs past the end of the frame, or past {_LONGEST_NUMBER} bytes")
