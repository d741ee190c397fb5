"""Headers, whatever the body."""

from collections.abc import Iterator

from .values import category, counter, entity
from .vector import Scene, Vector
from .writer import Built, Writer


def vectors(write: Writer) -> Iterator[Vector]:
    directory = write.directory(category("Main", counter(0)))
    active = Scene().after(write.metadata(), directory)
    echo = write.selection(10_000, 0)

    for name, description, packet in (
        ("unknown-id", "Family 0 has no id 8.", write.unknown(0, 8, b"\1\2\3")),
        ("unknown-family", "There is no family 2.", write.unknown(2, 0)),
        ("highest-type", "Bit 31 of the type word is set.", write.unknown(63, 1023, b"\xff" * 4)),
        ("unknown-capture-type", "Family 3 has no id 1.", write.unknown(3, 1, bytes(8))),
        ("ack-from-target", "Only a host sends the ack.", write.command(1)),
        ("activate-from-target", "Only a host activates the timeline.", write.command(6)),
    ):
        yield active.invalid("T-FRAME-KNOWN", name, description, packet)

    for name, description, data in (
        ("cut-in-header", "The stream ends 5 bytes into a header.", echo.data[:5]),
        ("cut-after-header", "The stream ends where the body should start.", echo.data[:8]),
        ("cut-in-body", "The stream ends one byte early.", echo.data[:-1]),
    ):
        yield active.invalid("T-FRAME-WHOLE", name, description, Built(data, None))

    timeline, messages = active.after(write.timeline_directory()), write.messages(entity(1))
    for name, description, words, packet in (
        ("reserved-bit-0", "Bit 0 of the type word is set.", (0x0004_0001, 6), echo),
        ("reserved-bit-15", "Bit 15 of the type word is set.", (0x0004_8000, 6), echo),
        ("stream-id", "A timeline header has the stream id 3.", (0x0401_0003, 12), messages),
        (
            "length-bit-31",
            "In family 1 this bit is not length.",
            (0x0401_0000, 1 << 31 | 12),
            messages,
        ),
        (
            "sequence-number",
            "Bit 24 puts a word before the body.",
            (0x0401_0000, 1 << 24 | 12, 7),
            messages,
        ),
    ):
        flagged = Built(write.pack(f"{len(words)}I", *words) + packet.body, packet.decoded)
        yield timeline.invalid("T-FRAME-RESERVED", name, description, flagged)

    small = Scene().after(
        write.metadata(max_body_length=480), directory, write.timeline_directory()
    )
    yield small.valid(
        "at-maximum",
        "The body has the 480 bytes announced.",
        write.messages(*map(entity, range(40))),
    )
    yield small.tolerated(
        "T-FRAME-MAX-LENGTH",
        "above-maximum",
        "The body has 492 bytes, and 480 were announced.",
        write.messages(*map(entity, range(41))),
    )
