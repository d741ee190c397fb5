"""A packet as lines of text: what it means, or each of its bytes."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import IntEnum

from pipeprof_conformance.judging.describe import describe_frame, field_value
from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_conformance.support.text import plural, quoted
from pipeprof_ref import wire

from .entries import DecodedItem
from .meanings import Meanings

_BYTES_A_LINE = 16
_PACKETS_AHEAD = 64
"""A GUID can be used before it is declared, so this many packets are read ahead of those shown."""
_INDENT = " " * 13

_ReadAhead = tuple[DecodedItem, list[wire.Message], Meanings]


def as_words(
    entries: Iterable[DecodedItem], is_wanted: Callable[[DecodedItem], bool], with_senders: bool
) -> Iterator[str]:
    """The wanted packets, with names in place of uids and GUIDs. All packets supply those names."""
    counters: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for entry, messages, meanings in _reading_ahead(entries):
        if entry.is_join:
            counters.clear()
        details = [*_details(entry, counters[entry.connection])]
        if is_wanted(entry):
            details += ("{:12} {}".format(*meanings.words(each)) for each in messages)
            yield "\n".join([_heading(entry, with_senders), *(_INDENT + e for e in details)])
        meanings.forget_what_ends(messages)


def _reading_ahead(entries: Iterable[DecodedItem]) -> Iterator[_ReadAhead]:
    meanings: defaultdict[int, Meanings] = defaultdict(Meanings)
    ahead: deque[_ReadAhead] = deque()
    for entry in entries:
        if entry.is_join:
            meanings.clear()
        meanings[entry.connection].learn(messages := entry.messages())
        ahead.append((entry, messages, meanings[entry.connection]))
        if len(ahead) > _PACKETS_AHEAD:
            yield ahead.popleft()
    yield from ahead


def _heading(entry: DecodedItem, with_senders: bool) -> str:
    place = f"{entry.offset:>9}"
    if entry.time is not None or with_senders:
        place = f"{entry.sender:6} {place}"
    if entry.time is not None:
        place = f"{entry.time / MILLISECOND:9.1f} ms {place}"
    if entry.frame is None:
        text = f"{len(entry.data):,} bytes that don't form a packet: {entry.data[:16].hex(' ')}"
    else:
        text = describe_frame(entry.frame, entry.directory)
    join = f"--- Another recording begins at byte {entry.offset} ---\n" * entry.is_join
    return f"{join}{place}  {text}" + f" (connection {entry.connection + 1})" * bool(
        entry.connection
    )


def _details(entry: DecodedItem, counters: dict[int, str]) -> Iterator[str]:
    """The contents of any packet but timeline messages. A directory adds its names to `counters`."""

    def name(uid: int) -> str:
        return counters.get(uid, f"uid {uid}")

    if entry.frame is None or entry.packet_type is wire.PacketType.TIMELINE_MESSAGES:
        return
    with suppress(wire.ProtocolError):
        match wire.decode(entry.frame):
            case wire.CounterDirectory() as directory:
                for each in directory.counters:
                    for core, uid in enumerate(each.uids):
                        counters[uid] = quoted(each.name) + f" of core {core}" * (
                            len(each.uids) > 1
                        )
                yield from _directory(directory)
            case wire.TimelineDirectory(declarations=declarations):
                for e in declarations:
                    arguments = (
                        f"{quoted(e.argument_names, 200)} of the types {quoted(e.argument_types)}"
                    )
                    yield f"message {e.declaration_id} is {quoted(e.name)}, with {arguments}"
            case (
                wire.PeriodicCounterSelection(uids=uids) | wire.PerJobCounterSelection(uids=uids)
            ) if uids:
                yield ", ".join(map(name, uids))
            case (
                wire.PeriodicCounterCapture(samples=samples)
                | wire.PerJobCounterCapture(samples=samples)
            ) if samples:
                yield ", ".join(f"{name(uid)} = {value}" for uid, value in samples)


def _directory(directory: wire.CounterDirectory) -> Iterator[str]:
    for device in directory.devices:
        yield f"device {device.uid} {quoted(device.name, 200)}, with {plural(device.cores, 'core')}"
    for each in directory.counter_sets:
        yield f"counter set {each.uid} {quoted(each.name, 200)}, of which {each.count} can run at once"
    for category in directory.categories:
        yield f"category {quoted(category.name, 200)}"
        yield from (f"  {_counter(each)}" for each in category.counters)


def _counter(counter: wire.Counter) -> str:
    def named(kind: type[IntEnum], value: int) -> str:
        return next((e.name.lower() for e in kind if e == value), f"{kind.__name__} {value}")

    traits = [
        named(wire.CounterClass, counter.counter_class),
        named(wire.Interpolation, counter.interpolation),
    ]
    traits += [f"in {quoted(counter.units)}"] if counter.units else []
    traits += [f"times {counter.multiplier}"] * (counter.multiplier != 1)
    traits += [f"on device {counter.device_uid}"] * bool(counter.device_uid)
    traits += [f"in set {counter.counter_set_uid}"] * bool(counter.counter_set_uid)
    uids = f"{counter.uid}" + f" to {counter.max_uid}" * (counter.max_uid != counter.uid)
    name, description = quoted(counter.name, 200), quoted(counter.description, 200)
    return f"counter {uids} {name} ({', '.join(traits)}): {description}"


def as_hex(entry: DecodedItem, with_senders: bool) -> str:
    fields = _fields(entry, entry.frame) if entry.frame else ()
    return "\n".join([_heading(entry, with_senders), *fields])


def _fields(entry: DecodedItem, frame: wire.Frame) -> Iterator[str]:
    for field in wire.annotate(frame, entry.directory):
        value = field_value(field)
        words = f"{field.name} = {value}" if value else field.name
        for start in range(field.start, field.end, _BYTES_A_LINE):
            raw = entry.data[start : min(start + _BYTES_A_LINE, field.end)]
            yield f"{entry.offset + start:>9}    {raw.hex(' '):47}  {words}".rstrip()
            words = ""
