"""The counter directories that the cases declare.

Most uids are far from 0, so that a host that selects them must have read them.
"""

from dataclasses import replace

from pipeprof_ref.wire import Category, Counter, CounterDirectory, CounterSet, Device


def counter(uid: int, name: str, cores: int = 1) -> Counter:
    return Counter(uid, uid + cores - 1, name, f"What the counter {uid} counts")


def simple(first_uid: int, count: int = 3, name: str = "Counter") -> CounterDirectory:
    """One category of counters with consecutive uids, and no device or counter set."""
    uids = range(first_uid, first_uid + count)
    counters = tuple(replace(counter(uid, f"{name} {uid}"), units="things") for uid in uids)
    return CounterDirectory((Category("Runtime", counters),))


SIMPLE = simple(300)
NEXT = simple(400, 2)
"""The directory of the good target that follows each case."""

_NPU = Category(
    "Npu",
    (
        # Read with device and set swapped, these three would be in the set that admits only one.
        replace(counter(0, "Cycles"), device_uid=1, counter_set_uid=2, counter_class=1),
        replace(counter(1, "Stalls"), device_uid=1, counter_set_uid=2, interpolation=1),
        replace(counter(2, "Bytes read (DRAM)"), device_uid=1, counter_set_uid=2, multiplier=0.5),
        replace(counter(3, "Misses"), device_uid=2, counter_set_uid=1, units="lines"),
    ),
)
WITH_SETS = CounterDirectory(
    (_NPU,),
    (Device(1, "NPU 0", 1), Device(2, "Cache", 1)),
    (CounterSet(1, "narrow", 1), CounterSet(2, "wide", 8)),
)

PER_CORE = CounterDirectory(
    (
        Category("Empty"),
        Category(
            "Gpu",
            (
                replace(counter(65_532, "Warps", cores=4), device_uid=7),
                replace(counter(600, "Fragments", cores=4), device_uid=7, counter_set_uid=9),
                replace(counter(610, "Tiles"), counter_set_uid=9),
            ),
        ),
    ),
    (Device(7, "Shader cores", 4),),
    (CounterSet(9, "hardware", 16),),
)

GROWN = CounterDirectory(
    (*SIMPLE.categories, *WITH_SETS.categories, *PER_CORE.categories),
    (*WITH_SETS.devices, *PER_CORE.devices),
    (*WITH_SETS.counter_sets, *PER_CORE.counter_sets),
)
"""SIMPLE, after the target has registered all the others."""

MORE = simple(300, 5)
"""SIMPLE with two more counters. A host that selects those shows that it has read this far."""

CROWDED = CounterDirectory(
    (
        Category(
            "Shared",
            tuple(
                replace(counter(uid, f"Event {uid}"), counter_set_uid=3) for uid in range(800, 804)
            ),
        ),
        *SIMPLE.categories,
    ),
    counter_sets=(CounterSet(3, "pair", 2),),
)
"""SIMPLE, and four counters of which only two can run at once."""


def _wide(uid: int, name: str, part_uid: int, multiplier: float) -> Counter:
    plain = counter(uid, name)
    return replace(plain, device_uid=part_uid, counter_set_uid=part_uid, multiplier=multiplier)


WIDE = CounterDirectory(
    (
        Category(
            "W",
            (
                _wide(0x8033, "a", 0x8001, 1e-9),
                _wide(0x0133, "ab", 0x0101, -2.5),
                _wide(0x0033, "abc", 0x0001, 1e100),
                replace(_wide(0x7FFF, "abcd", 0xFFFF, 1 / 3), counter_class=1, interpolation=1),
            ),
        ),
        Category(
            "w" * 260,
            (
                replace(counter(0x4033, "abc"), units="u" * 260),
                counter(0x4034, '100%s of "it", ' + "long " * 60 + "name"),
                replace(counter(0x20F0, "Lanes", cores=258), device_uid=2),
            ),
        ),
    ),
    (
        *(Device(uid, f"Device {uid}", 1) for uid in (0xFFFF, 0x8001, 0x0101, 1)),
        Device(2, "Many cores", 258),
        Device(3, "Unused", 0xFFFF),
    ),
    tuple(
        CounterSet(uid, f"set_{uid}", count)
        for uid, count in ((0x8001, 0x8000), (1, 1), (0x0101, 0x0100), (0xFFFF, 0xFFFF))
    ),
)
"""Uses the whole width of each field. Many values would equal another without their high bits."""

HUGE = CounterDirectory(
    (
        Category(
            "Verbose",
            tuple(Counter(uid, uid, f"Verbose {uid}", "d" * 3920) for uid in range(2000, 2260)),
        ),
    )
)
"""Just under 1,040,000 bytes, with more than 256 counters in a category and offsets far above 2^16."""
