"""Packets that Arm NN 20.08 really sent.

What is the same in every run is stated here. Pids, times, samples and messages are unpacked from
the recording by hand. Either way, the value must write back to exactly the recorded bytes.
"""

import struct
from collections import Counter
from collections.abc import Callable, Iterator

from .. import ROOT
from .values import Value, category, counter, entity, event, event_class, label, relationship
from .vector import Scene, Vector
from .writer import Built, Writer

_WRITE = Writer("little")
_MOST_OF_A_TYPE = 6
_MAKERS: dict[int, Callable[..., Value]] = {1: entity, 2: event_class, 3: relationship, 4: event}

_COUNTERS = (
    ("Network loads", "The number of networks loaded at runtime", "networks"),
    ("Network unloads", "The number of networks unloaded at runtime", "networks"),
    ("Backends registered", "The number of registered backends", "backends"),
    ("Backends unregistered", "The number of unregistered backends", "backends"),
    ("Inferences run", "The number of inferences run", "inferences"),
)


def vectors() -> Iterator[Vector]:
    scene, seen = Scene(), Counter[str]()
    for offset, packet in _packets("armnn-20.08"):
        seen[packet.kind] += 1
        name = f"{packet.kind.replace('_', '-')}-{seen[packet.kind]}"
        description = f"The packet at byte {offset} of the recording armnn-20.08."
        if packet.kind == "timeline_directory":
            yield scene.tolerated("T-TL-DIRECTORY-LENGTH", name, description, packet)
        elif seen[packet.kind] <= _MOST_OF_A_TYPE:
            yield scene.valid(name, description, packet)
        else:
            continue
        scene = scene.after(_mended(packet))

    *before, structure = [packet for _, packet in _packets("armnn-20.08-late-activation")][:5]
    description = "The structure of a network with three inner layers, sent on activation."
    late = Scene().after(*map(_mended, before))
    yield late.invalid("T-TL-ONE-PARENT", "structure-on-activation", description, structure)


def _mended(packet: Built) -> Built:
    """A context breaks no requirement, so its timeline directory is the whole one."""
    return _WRITE.timeline_directory() if packet.kind == "timeline_directory" else packet


def _packets(recording: str) -> Iterator[tuple[int, Built]]:
    data = (ROOT / f"tests/fixtures/{recording}.target.bin").read_bytes()
    offset = 0
    while offset < len(data):
        type_word, length = struct.unpack_from("<II", data, offset)
        end = offset + 8 + length
        packet = _expected(type_word, data[offset + 8 : end])
        if packet.data != data[offset:end]:
            raise ValueError(f"the packet at byte {offset} of {recording} is not the one expected")
        yield offset, packet
        offset = end


def _expected(type_word: int, body: bytes) -> Built:
    match type_word:
        case 0x0000_0000:
            return _WRITE.metadata(
                pid=struct.unpack_from("<I", body, 12)[0],
                info="ArmNN",
                software_version="Armnn 22.0",
                process_name="armnn-adapter",
            )
        case 0x0002_0000:
            counters = (
                counter(uid, name, description=description, units=units)
                for uid, (name, description, units) in enumerate(_COUNTERS)
            )
            return _WRITE.directory(category("ArmNN_Runtime", *counters))
        case 0x0004_0000:
            return _WRITE.selection(20_000, 0, 1, 2, 3, 4) if any(body) else _WRITE.selection(0)
        case 0x0400_0000:
            whole = _WRITE.timeline_directory()
            return _WRITE.with_body(whole, whole.body[:-4]).meaning(whole, missing_bytes=4)
        case 0x0401_0000:
            return _WRITE.messages(*_messages(body))
        case _:
            (timestamp,) = struct.unpack_from("<Q", body)
            return _WRITE.capture(timestamp, *struct.iter_unpack("<HI", body[8:]))


def _messages(body: bytes) -> Iterator[Value]:
    while body:
        layout = struct.Struct(("<IQI", "<IQ", "<IQQ", "<IIQQQQ", "<IQIQ")[body[0]])
        declaration_id, *numbers = layout.unpack_from(body)
        body = body[layout.size :]
        if declaration_id == 0:
            guid, length = numbers
            yield label(guid, body[: length - 1].decode("ascii"))
            body = body[length + -length % 4 :]
        else:
            yield _MAKERS[declaration_id](*numbers)
