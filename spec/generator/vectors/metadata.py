"""Stream metadata, and its place in the stream."""

from collections.abc import Iterator
from typing import Any

from .values import ALL_TYPES, U32_MAX, listed
from .vector import Scene, Vector
from .writer import Built, Writer


def vectors(write: Writer) -> Iterator[Vector]:
    first, plain, directory = Scene(), write.metadata(), write.directory()
    size = len(plain.body)
    counters_only = [*(listed(0, each) for each in range(6)), listed(3, 0)]
    newer = [listed(*each, (1, 1, 0)) for each in ALL_TYPES]
    no_texts = write.metadata(info="", software_version="", process_name="")

    for name, description, packet in (
        ("plain", "All 13 types are listed, and the table is unaligned.", plain),
        (
            "one-command",
            "Of the commands, only 0/4 is listed.",
            write.metadata(
                packet_versions=[listed(0, 0), listed(0, 2), listed(0, 4), listed(3, 0)]
            ),
        ),
        (
            "unknown-type-at-major-2",
            "An unknown type is listed at 2.0.0.",
            write.metadata(packet_versions=[*counters_only, listed(0, 99, (2, 0, 0))]),
        ),
        ("empty-texts", "Each text is a lone NUL.", no_texts),
        ("table-first", "The parts lie in reverse order.", write.metadata(table_first=True)),
        (
            "longest-name",
            "The process name has 60 characters.",
            write.metadata(process_name="n" * 60),
        ),
        (
            "no-timeline",
            "The timeline is not offered.",
            write.metadata(packet_versions=counters_only),
        ),
        (
            "highest-minor",
            "The stream version is 1.1023.4095.",
            write.metadata(version=[1, 1023, 4095]),
        ),
        ("newer-packets", "Each type is at version 1.1.0.", write.metadata(packet_versions=newer)),
        (
            "high-words",
            "Bit 31 is not a sign.",
            write.metadata(pid=1 << 31, max_body_length=U32_MAX),
        ),
        (
            "reconnects",
            "The target says that it connects again.",
            write.metadata(info="demo reconnects"),
        ),
    ):
        yield first.valid(name, description, packet)
    yield first.after(plain, plain).valid("repeated", "No ack has come yet.", plain)

    yield first.after(plain, directory).tolerated(
        None, "crosses-ack", "One copy may follow the first reply.", plain
    )
    yield first.after(plain, directory, plain).tolerated(
        "T-META-STOP", "keeps-repeating", "A second copy follows the first reply.", plain
    )
    yield first.invalid("T-META-FIRST", "missing", "The stream starts with a directory.", directory)
    yield first.invalid(
        "T-META-MAGIC",
        "wrong-magic",
        "The magic number is off by one.",
        write.metadata(magic=0x45495435),
    )
    for major in (0, 2, 1023):
        packet = write.metadata(version=[major, 0, 0])
        yield first.invalid(
            "T-META-VERSION", f"major-{major}", "The major version is not 1.", packet
        )

    reversed_parts = write.metadata(table_first=True)
    for name, description, packet in (
        ("short-fixed-part", "The body has nine words.", write.with_body(plain, plain.body[:36])),
        ("text-in-fixed-part", "The info is at offset 36.", write.with_word(plain, 16, 36)),
        (
            "text-past-end",
            "The process name starts at the body's end.",
            write.with_word(plain, 28, size),
        ),
        (
            "text-unterminated",
            "The last text has no NUL.",
            write.with_body(plain, reversed_parts.body[:-1]),
        ),
        (
            "table-past-end",
            "The table starts outside the body.",
            write.with_word(plain, 32, size + 4),
        ),
        ("table-cut", "The last entry has no version.", write.with_body(plain, plain.body[:-4])),
        ("tenth-word", "The reserved word is 1.", write.with_word(plain, 36, 1).meaning(plain)),
        ("long-name", "The process name has 61 characters.", write.metadata(process_name="n" * 61)),
        ("not-ascii", "The info has the byte 0xe9.", write.metadata(info="caf\xe9")),
    ):
        yield first.invalid("T-META-LAYOUT", name, description, packet)

    def table(without: tuple[int, int], *entries: Any) -> Built:
        others = (listed(*each) for each in ALL_TYPES if each != without)
        return write.metadata(packet_versions=[*others, *entries])

    yield first.after(table((0, 2))).invalid(
        "T-META-TABLE", "type-unlisted", "0/2 is sent and not listed.", directory
    )
    yield first.invalid(
        "T-META-TABLE",
        "type-at-major-2",
        "0/0 is listed at 2.0.0.",
        table((0, 0), listed(0, 0, (2, 0, 0))),
    )
    yield first.invalid(
        "T-META-ENTRIES",
        "no-command",
        "None of 0/1, 0/3, 0/4 and 0/5 is listed.",
        write.metadata(packet_versions=[listed(0, 0), listed(0, 2), listed(3, 0)]),
    )
    yield first.invalid(
        "T-META-ENTRIES",
        "command-at-major-2",
        "0/3 is listed at 2.0.0.",
        table((0, 3), listed(0, 3, (2, 0, 0))),
    )
    yield first.invalid(
        "T-META-ENTRIES",
        "unsent-type-at-major-2",
        "3/9 is never sent, and is listed at 2.0.0.",
        table((3, 9), listed(3, 9, (2, 0, 0))),
    )
