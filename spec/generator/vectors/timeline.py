"""The timeline's directory and messages."""

from collections.abc import Iterator

from .graphs import graphs
from .values import (
    DECLARATIONS,
    HIGH,
    U32_MAX,
    U64_MAX,
    Value,
    declaration,
    entity,
    event,
    event_class,
    label,
    relationship,
)
from .vector import Scene, Vector
from .writer import Writer

_RETENTION, _EXECUTION, _DATA, _LABEL = range(4)
_WORDS = ("type", "child", "layer", "workload", "start_of_life", "end_of_life")
_TYPE, _CHILD, _LAYER, _WORKLOAD, _START_NAME, _END_NAME, _START, _END = range(HIGH + 1, HIGH + 9)
_TEXT = HIGH + 0x100


def directories(write: Writer) -> Iterator[Vector]:
    scene = Scene().after(write.metadata(), write.directory())
    whole, build = write.timeline_directory(), write.timeline_directory

    def changed(number: int, **changes: str | int) -> list[Value]:
        return [
            each | changes if each["declaration_id"] == number else each for each in DECLARATIONS
        ]

    for name, description, packet in (
        ("whole", "The specified 447 bytes.", whole),
        ("long-thread-ids", "Thread ids have 8 bytes.", build(thread_id_size=8)),
        ("own-display-name", "Display names are free.", build(changed(0, display_name="Text"))),
        ("reversed", "The ids count, and not the order.", build(DECLARATIONS[::-1])),
    ):
        yield scene.valid(name, description, packet)
    yield scene.after(whole).valid("repeated", "It may be sent again.", whole)

    extra = build([*DECLARATIONS, declaration(9, "declareNote", "note", "pI", "guid,level")])
    yield scene.tolerated(None, "extra-declaration", "A sixth kind of message.", extra)
    short = write.with_body(whole, whole.body[:-4]).meaning(whole, missing_bytes=4)
    yield scene.tolerated("T-TL-DIRECTORY-LENGTH", "short", "4 bytes short, like Arm NN's.", short)

    for name, description, packet in (
        ("stream-version-3", "The stream version is not 4.", build(stream_version=3)),
        ("guid-size-4", "GUIDs are not 8 bytes.", build(guid_size=4)),
        ("thread-id-size-2", "Thread ids are neither 4 nor 8 bytes.", build(thread_id_size=2)),
        ("no-event", "declareEvent is missing.", build(DECLARATIONS[:4])),
        ("wrong-id", "declareEntity has the id 7.", build(changed(1, declaration_id=7))),
        ("wrong-name", "Id 1 is named declareThing.", build(changed(1, name="declareThing"))),
        ("wrong-types", "An event's types are @Ip.", build(changed(4, argument_types="@Ip"))),
        ("wrong-argument-names", "An entity has an id.", build(changed(1, argument_names="id"))),
        ("count-too-high", "Six declarations are announced.", write.with_word(whole, 3, 6)),
        ("sizes-only", "The body has 3 bytes.", write.with_body(whole, whole.body[:3])),
    ):
        yield scene.invalid("T-TL-DECLARATIONS", name, description, packet)

    old = changed(2, argument_types="p", argument_names="guid")
    old[3] = old[3] | {
        "argument_types": "Ippp",
        "argument_names": "relationshipType,relationshipGuid,headGuid,tailGuid",
    }
    yield scene.invalid("T-DIALECT", "old-types", "The types from before 20.08.", build(old))


def messages(write: Writer) -> Iterator[Vector]:
    active = Scene().after(write.metadata(), write.directory())
    declared = active.after(write.timeline_directory())
    vocabulary = write.messages(
        *(label(guid, text) for guid, text in enumerate(_WORDS, _TYPE)),
        event_class(_START, _START_NAME),
        event_class(_END, _END_NAME),
    )
    yield declared.valid("vocabulary", "Six labels and two event classes.", vocabulary)
    yield active.after(write.timeline_directory(thread_id_size=8)).valid(
        "long-thread-id",
        "An event with an 8-byte thread id, and a message after it.",
        write.messages(event(5, 0x7F00_1122_3344_5566, 1), entity(2), thread_id_size=8),
    )
    yield from _further_messages(write, active)
    scene = declared.after(vocabulary)
    for name, description, values in _valid():
        yield scene.valid(name, description, write.messages(*values))
    for requirement, name, description, values in _wrong_graphs():
        yield scene.invalid(requirement, name, description, write.messages(*values))
    yield from graphs(write, declared)
    for name, description, value in (
        ("low-label", "A label's GUID has bit 63 clear.", label(5, "x")),
        ("high-entity", "An entity's GUID has bit 63 set.", entity(_TEXT)),
    ):
        yield scene.tolerated("T-TL-GUID-RANGE", name, description, write.messages(value))

    thing, text = write.messages(entity(1)), write.messages(label(_TEXT, "abcd"))
    yield active.invalid("T-TL-DIRECTORY-FIRST", "no-directory", "No directory has come.", thing)
    for name, description, packet in (
        ("undeclared-id", "No message has the id 5.", write.with_word(thing, 0, 5)),
        ("cut-message", "The GUID has 4 bytes.", write.with_body(thing, thing.body[:8])),
        ("stray-bytes", "Two bytes follow.", write.with_body(thing, thing.body + bytes(2))),
        ("string-length-0", "The length leaves no room for the NUL.", write.with_word(text, 12, 0)),
        ("string-too-long", "A string runs out of the body.", write.with_word(text, 12, 99)),
        ("string-unpadded", "The padding is missing.", write.with_body(text, text.body[:-3])),
        ("dirty-padding", "The padding is not zero.", write.with_body(text, text.body[:-1] + b"x")),
    ):
        yield scene.invalid("T-TL-LAYOUT", name, description, packet)


def _further_messages(write: Writer, active: Scene) -> Iterator[Vector]:
    for name, id_, description in (
        ("further-message", 5, "A sixth kind of message, between two entities."),
        ("further-message-high-id", 0x8000_0001, "Without its top bit, its id is an entity's."),
    ):
        note = declaration(id_, "declareNote", "note", "psI", "guid,text,level")
        first, last = write.messages(entity(1)), write.messages(entity(2))
        body = write.pack("IQ", id_, 1) + write.string("hello") + write.pack("I", 3)
        value = {"kind": "other_message", "declaration_id": id_, "arguments": ["1", "hello", "3"]}
        packet = write.with_body(first, first.body + body + last.body)
        yield active.after(write.timeline_directory([*DECLARATIONS, note])).valid(
            name, description, packet.meaning(first, messages=[entity(1), value, entity(2)])
        )


def _typed(guid: int, type_label: int) -> list[Value]:
    return [entity(guid), relationship(_LABEL, 100 + guid, guid, type_label, _TYPE)]


def _life(start: int, end: int) -> list[Value]:
    return [
        entity(1),
        event(start, 7, 2),
        relationship(_EXECUTION, 3, 1, 2, _START),
        event(end, 7, 4),
        relationship(_EXECUTION, 5, 1, 4, _END),
    ]


_WORK = [*_typed(0, _LAYER), *_typed(1, _WORKLOAD), relationship(_RETENTION, 2, 0, 1, _CHILD)]


def _valid() -> Iterator[tuple[str, str, list[Value]]]:
    yield "entity-0", "0 is a real GUID.", [entity(0)]
    yield (
        "paddings",
        "Texts of 1 to 5 characters.",
        [label(_TEXT + n, "abcde"[:n]) for n in range(1, 6)],
    )
    yield "highest-guids", "The top of both ranges.", [entity(HIGH - 1), label(U64_MAX, "x")]
    yield (
        "close-guids",
        "A double can't tell these apart.",
        [label(_TEXT, "a"), label(_TEXT + 1, "b")],
    )
    yield "highest-event", "The highest time and thread id.", [event(U64_MAX, U32_MAX, 1)]
    yield "declared-again", "Identical repeats.", [label(_TYPE, "type"), entity(1), entity(1)]
    yield "data-link", "Type 2, with no attribute.", [entity(1), relationship(_DATA, 2, 1, 1)]
    yield "declared-later", "A use comes first.", [relationship(_DATA, 2, 1, 1), entity(1)]
    yield "workload", "A workload under the layer 0.", _WORK
    yield "lifetime", "An entity starts and ends.", _life(1_000, 2_000)
    yield "instant", "It ends as it starts.", _life(1_000, 1_000)


def _wrong_graphs() -> Iterator[tuple[str, str, str, list[Value]]]:
    one = entity(1)
    yield "T-TL-LAYOUT", "link-type-4", "There is no type 4.", [one, relationship(4, 2, 1, 1)]
    yield "T-TL-LAYOUT", "not-ascii", "A label has the byte 0xe9.", [label(_TEXT, "caf\xe9")]
    yield "T-TL-LAYOUT", "inner-nul", "A label has a NUL inside it.", [label(_TEXT, "a\0b")]
    for name, description, message in (
        ("undeclared-head", "As a head, 0 needs declaring.", relationship(_DATA, 2, 0, 1)),
        ("undeclared-tail", "Nothing has the GUID 9.", relationship(_DATA, 2, 1, 9)),
        ("undeclared-attribute", "No label has that GUID.", relationship(_DATA, 2, 1, 1, _TEXT)),
        ("undeclared-class-name", "No label names the class.", event_class(_TEXT, _TEXT + 1)),
    ):
        yield "T-TL-REFERENCES", name, description, [one, message]
    second_type = relationship(_LABEL, 2, 1, _CHILD, _TYPE)
    for name, description, values in (
        ("two-texts", "A label's GUID gets another text.", [label(_TYPE, "kind")]),
        ("entity-and-event", "One GUID is both.", [one, event(5, 7, 1)]),
        ("label-and-class", "A class has its name's GUID.", [event_class(_CHILD, _CHILD)]),
        ("two-types", "An entity has two types.", [*_typed(1, _LAYER), second_type]),
    ):
        yield "T-TL-GUID-UNIQUE", name, description, values
    yield "T-TL-LIFETIME", "ends-first", "It ends 1 ns before it starts.", _life(1_000, 999)
    second_layer = [*_typed(3, _LAYER), relationship(_RETENTION, 4, 3, 1, _CHILD)]
    yield "T-TL-ONE-PARENT", "two-parents", "A workload is under two layers.", _WORK + second_layer
