"""Counter directories."""

from collections.abc import Iterator
from typing import Any

from .values import category, counter, counter_set, device
from .vector import Scene, Vector
from .writer import Built, Writer

# Where the parts of a directory with the one category "Main" and one counter are.
_TABLE_ENTRY, _CATEGORY, _CATEGORY_NAME, _COUNTER = 24, 28, 44, 56


def vectors(write: Writer) -> Iterator[Vector]:
    scene = Scene().after(write.metadata())
    yield from _valid(write, scene)
    for name, description, packet in _misplaced(write):
        yield scene.invalid("T-DIR-LAYOUT", name, description, packet)
    yield from _wrong_contents(write, scene)

    runs = counter(
        0, "Inferences run", description="The number of inferences run", units="inferences"
    )
    reworded = runs | {"description": "Inferences"}
    yield scene.valid(
        "runtime-counter",
        "One of Arm NN's five counters, under another uid.",
        write.directory(category("ArmNN_Runtime", runs)),
    )
    yield scene.valid(
        "runtime-name-elsewhere",
        "In another category, the name is free.",
        write.directory(category("Main", reworded)),
    )
    for name, changed in (("description", reworded), ("class", runs | {"counter_class": 1})):
        yield scene.invalid(
            "T-DIR-RUNTIME",
            f"runtime-{name}",
            f"One of Arm NN's five counters has another {name}.",
            write.directory(category("ArmNN_Runtime", changed)),
        )

    later = scene.after(_one(write))
    grown = write.directory(category("Main", counter(0), counter(1)))
    yield later.valid("grown", "A later directory adds a counter.", grown)
    yield later.invalid(
        "T-DIR-STABLE",
        "changed",
        "A later directory changes a class.",
        _one(write, counter_class=1),
    )


def _one(write: Writer, **changes: Any) -> Built:
    return write.directory(category("Main", counter(0) | changes))


def _valid(write: Writer, scene: Scene) -> Iterator[Vector]:
    owned = counter(3, max_uid=6, device_uid=1, counter_set_uid=2, units="cycles")
    full = write.directory(
        category("NPU", owned, counter(7, device_uid=300)),
        category("CPU_0", counter(0)),
        devices=[device(1, "Big NPU", 4), device(300, "DMA")],
        sets=[counter_set(2, "PMU", 6)],
    )
    highest = write.directory(
        category(
            "Main", counter(0xFFFE, max_uid=0xFFFF, device_uid=0xFFFF, counter_set_uid=0xFFFF)
        ),
        devices=[device(0xFFFF, "d", 2)],
        sets=[counter_set(0xFFFF, "s", 0xFFFF)],
    )
    paddings = category("Main", *(counter(uid, "abcde"[: uid + 1]) for uid in range(5)))
    twins = category("A", counter(0, "Busy")), category("B", counter(1, "Busy"))
    unsorted = category("Main", counter(9), counter(2), counter(500))
    plain = _one(write)
    shared = write.with_word(plain, _COUNTER + 24, 32).meaning(_one(write, description="Counter 0"))
    for name, description, packet in (
        ("empty", "No records at all.", write.directory()),
        ("empty-category", "A category with no counters.", write.directory(category("Main"))),
        ("one-counter", "One counter, with no units.", plain),
        ("full", "Devices, a set, two categories and a per-core counter.", full),
        ("highest-uids", "Bit 31 of each divided word is set.", highest),
        (
            "absolute",
            "Class 1 and linear, which shows swapped halves.",
            _one(write, counter_class=1),
        ),
        ("step", "Class 0 and step.", _one(write, interpolation=1)),
        ("negative-multiplier", "The multiplier is -0.001.", _one(write, multiplier=-0.001)),
        ("paddings", "Names of 1 to 5 characters.", write.directory(paddings)),
        ("punctuation", "A counter's name is any string.", _one(write, name='L2 "hits" (%), r/w')),
        (
            "name-in-two-categories",
            "Names are unique only within a category.",
            write.directory(*twins),
        ),
        ("unsorted", "Uids have gaps and no order.", write.directory(unsorted)),
        ("shared-string", "The name and the description are the same bytes.", shared),
        (
            "device-and-set-share-uid",
            "Devices and sets are separate spaces.",
            write.directory(devices=[device(1, "d")], sets=[counter_set(1, "s")]),
        ),
    ):
        yield scene.valid(name, description, packet)


def _misplaced(write: Writer) -> Iterator[tuple[str, str, Built]]:
    plain = _one(write)
    yield "short-fixed-part", "The body has five words.", write.with_body(plain, plain.body[:20])
    yield "cut-string", "The last string is cut short.", write.with_body(plain, plain.body[:-4])
    for name, description, offset, word in (
        ("count-too-high", "65,535 categories are announced.", 16, 0xFFFF_0000),
        ("table-past-end", "The category table is outside the body.", 20, 4000),
        ("record-past-end", "A category is outside the body.", _TABLE_ENTRY, 4000),
        ("negative-offset", "An offset of -4 must not wrap round.", _CATEGORY + 8, 0xFFFF_FFFC),
        ("units-past-end", "The units are outside the body.", _COUNTER + 28, 4000),
        ("string-length-0", "The length leaves no room for the NUL.", _CATEGORY_NAME, 0),
        ("string-too-long", "A string runs out of the body.", _CATEGORY_NAME, 4000),
        ("string-unterminated", "The length doesn't count the NUL.", _CATEGORY_NAME, 4),
    ):
        yield name, description, write.with_word(plain, offset, word)
    dirty = plain.body.replace(b"Main\0\0\0\0", b"Main\0\0\0x")
    yield "dirty-padding", "A string's padding is not zero.", write.with_body(plain, dirty)


def _wrong_contents(write: Writer, scene: Scene) -> Iterator[Vector]:
    changes: dict[str, Any]
    for requirement, name, description, changes in (
        ("T-DIR-STRINGS", "empty-name", "A counter's name is empty.", {"name": ""}),
        ("T-DIR-STRINGS", "empty-description", "A description is empty.", {"description": ""}),
        ("T-DIR-STRINGS", "not-ascii", "A name has the byte 0xb5.", {"name": "\xb5ops"}),
        ("T-DIR-STRINGS", "units-not-a-name", "The units have a slash.", {"units": "B/s"}),
        ("T-DIR-REFERENCES", "undeclared-device", "There is no device 1.", {"device_uid": 1}),
        ("T-DIR-REFERENCES", "undeclared-set", "There is no set 1.", {"counter_set_uid": 1}),
        ("T-DIR-CORES", "max-uid-below", "The range is from 5 to 4.", {"uid": 5, "max_uid": 4}),
        ("T-DIR-VALUES", "class-2", "There is no class 2.", {"counter_class": 2}),
        ("T-DIR-VALUES", "interpolation-2", "There is no interpolation 2.", {"interpolation": 2}),
        ("T-DIR-VALUES", "multiplier-0", "The multiplier is zero.", {"multiplier": 0.0}),
        (
            "T-DIR-VALUES",
            "multiplier-nan",
            "The multiplier is not a number.",
            {"multiplier": "NaN"},
        ),
        ("T-DIR-VALUES", "multiplier-infinite", "It is not finite.", {"multiplier": "Infinity"}),
    ):
        yield scene.invalid(requirement, name, description, _one(write, **changes))

    overlap = category("Main", counter(0, max_uid=3), counter(3))
    same_uid = category("A", counter(0)), category("B", counter(0))
    same_name = category("Main", counter(0, "Busy"), counter(1, "Busy"))
    for requirement, name, description, categories in (
        ("T-DIR-STRINGS", "category-not-a-name", "A category has a space.", [category("My GPU")]),
        ("T-DIR-UID-UNIQUE", "ranges-overlap", "Uid 3 is in two counters.", [overlap]),
        ("T-DIR-UID-UNIQUE", "uid-in-two-categories", "Uid 0 is in both.", [*same_uid]),
        (
            "T-DIR-NAME-UNIQUE",
            "category-twice",
            "Both are named A.",
            [category("A"), category("A")],
        ),
        ("T-DIR-NAME-UNIQUE", "counter-name-twice", "Both are named Busy.", [same_name]),
    ):
        yield scene.invalid(requirement, name, description, write.directory(*categories))

    devices = write.directory(devices=[device(1, "a"), device(1, "b")])
    yield scene.invalid("T-DIR-UID-UNIQUE", "device-uid-twice", "Two devices have uid 1.", devices)
    sets = write.directory(sets=[counter_set(1, "a"), counter_set(1, "b")])
    yield scene.invalid("T-DIR-UID-UNIQUE", "set-uid-twice", "Two sets have uid 1.", sets)
