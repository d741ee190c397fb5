"""The counter directories that the cases declare.

Most uids are far from 0, so that a host that selects them must have read them.
"""

from dataclasses import replace

from pipeprof_ref.wire import Category, Counter, CounterDirectory, CounterSet, Device


def counter(uid: int, name: str, cores: int = 1) -> Counter:
    return Counter(uid, uid + cores - 1, name, f"What the counter {uid} counts")


def simple(first_uid: int, count: int = 3) -> CounterDirectory:
    uids = range(first_uid, first_uid + count)
    counters = tuple(replace(counter(uid, f"Counter {uid}"), units="things") for uid in uids)
    return CounterDirectory((Category("Runtime", counters),))


SIMPLE = simple(300)
NEXT = simple(400, 2)
"""That of the good target that follows each case."""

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
