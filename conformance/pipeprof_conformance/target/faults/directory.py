"""Faults in the counter directory."""

from dataclasses import replace

from pipeprof_ref.wire import Counter, CounterDirectory, Frame, PacketType

from .edits import change_counters, with_counters
from .parts import Parts, bytes_of
from .registry import fault


@fault("T-DIR-LAYOUT")
def name_offsets_in_words(parts: Parts) -> None:
    """Gives the offsets of its categories' names in words, and not in bytes."""

    def in_words(frame: Frame) -> bytes:
        body = bytearray(frame.body)

        def word(offset: int) -> int:
            return int.from_bytes(body[offset : offset + 4], frame.byte_order)

        categories, table = word(16) >> 16, word(20)
        for index in range(categories):
            field = table + word(table + 4 * index) + 8
            body[field : field + 4] = (word(field) // 4).to_bytes(4, frame.byte_order)
        return bytes_of(frame, bytes(body))

    parts.filters[PacketType.COUNTER_DIRECTORY] = in_words


@fault("T-DIR-STRINGS")
def units_with_slash(parts: Parts) -> None:
    """Gives units such as `bytes/s`, which are no names."""
    change_counters(parts, lambda counter: replace(counter, units=f"{counter.units}/s"))


@fault("T-DIR-STRINGS")
def empty_descriptions(parts: Parts) -> None:
    """Leaves its counters' descriptions empty."""
    change_counters(parts, lambda counter: replace(counter, description=""))


@fault("T-DIR-UID-UNIQUE T-DIR-NAME-UNIQUE")
def counter_listed_per_core(parts: Parts) -> None:
    """Repeats the record of a per-core counter for each of its cores."""
    parts.rewrite(CounterDirectory, lambda old: with_counters(old, lambda c: [c] * len(c.uids)))


@fault("T-DIR-UID-UNIQUE")
def max_uid_past_the_end(parts: Parts) -> None:
    """Gives a per-core counter a max uid that is the next counter's uid."""
    change_counters(parts, lambda c: replace(c, max_uid=c.max_uid + 1) if len(c.uids) > 1 else c)


@fault("T-DIR-UID-UNIQUE")
def devices_numbered_from_0(parts: Parts) -> None:
    """Gives its first device the uid 0, so its counters seem to have no device."""

    def renumbered(old: CounterDirectory) -> CounterDirectory:
        old = with_counters(old, lambda each: [replace(each, device_uid=0)])
        return replace(old, devices=tuple(replace(each, uid=0) for each in old.devices))

    parts.rewrite(CounterDirectory, renumbered)


@fault("T-DIR-NAME-UNIQUE")
def record_per_core(parts: Parts) -> None:
    """Gives each core of a counter a record of its own, all under one name."""

    def split(counter: Counter) -> list[Counter]:
        return [replace(counter, uid=uid, max_uid=uid) for uid in counter.uids]

    parts.rewrite(CounterDirectory, lambda old: with_counters(old, split))


@fault("T-DIR-REFERENCES")
def undeclared_device(parts: Parts) -> None:
    """Leaves out the device that its counters name."""
    parts.rewrite(CounterDirectory, lambda directory: replace(directory, devices=()))


@fault("T-DIR-CORES")
def max_uid_0(parts: Parts) -> None:
    """Leaves the max uid at 0 in a counter that has one core."""
    change_counters(parts, lambda c: c if len(c.uids) > 1 else replace(c, max_uid=0))


@fault("T-DIR-VALUES")
def multiplier_0(parts: Parts) -> None:
    """Leaves its counters' multipliers at 0."""
    change_counters(parts, lambda counter: replace(counter, multiplier=0.0))


@fault("T-DIR-VALUES")
def interpolations_from_1(parts: Parts) -> None:
    """Numbers the two interpolations 1 and 2."""
    change_counters(parts, lambda c: replace(c, interpolation=c.interpolation + 1))


@fault("T-DIR-STABLE")
def changing_descriptions(parts: Parts) -> None:
    """Describes its counters differently in each directory."""
    sent = parts.per_connection(list[CounterDirectory]())

    def revise(directory: CounterDirectory) -> CounterDirectory:
        sent.append(directory)
        return with_counters(directory, lambda c: [replace(c, description=f"Take {len(sent)}")])

    parts.rewrite(CounterDirectory, revise)


@fault("T-DIR-REQUEST")
def ignores_requests(parts: Parts) -> None:
    """Doesn't answer a request for the directory, which gatord never sends."""
    parts.handlers[PacketType.REQUEST_COUNTER_DIRECTORY] = lambda service, packet: None


@fault("T-DIR-RUNTIME")
def runtime_counters_reworded(parts: Parts) -> None:
    """Declares Arm NN's five counters with descriptions of its own."""

    def reworded(directory: CounterDirectory) -> CounterDirectory:
        runtime, *others = directory.categories
        counters = tuple(replace(each, description=each.name) for each in runtime.counters)
        return replace(directory, categories=(replace(runtime, counters=counters), *others))

    parts.rewrite(CounterDirectory, reworded)
