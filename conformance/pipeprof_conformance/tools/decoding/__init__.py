"""`pipeprof decode`: a file's packets as text, as JSON or as a tree."""

import json
import re
from collections.abc import Collection, Iterable, Iterator

from pipeprof_conformance.model.vocabulary import PACKETS, packets_named
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import quoted

from .entries import DecodedItem, entries_of
from .records import record_of
from .text import as_hex, as_words
from .tree import as_tree

__all__ = ["as_tree", "decoded", "entries_of"]


def decoded(
    entries: Iterable[DecodedItem],
    types: Collection[str] = (),
    *,
    in_json: bool = False,
    in_hex: bool = False,
    with_senders: bool = False,
) -> Iterator[str]:
    """The text of each packet, or of those of the `types`. Raises UsageError for an unknown type."""
    numbers = {each for each in types if re.fullmatch("[0-9]+/[0-9]+", each)}
    if unknown := [each for each in types if not (each in numbers or packets_named(each))]:
        choices = ", ".join(each.name for each in PACKETS)
        raise UsageError(f"--type {quoted(unknown[0])} is no packet. The choices are {choices}.")
    wanted = numbers | {packet.number for each in types for packet in packets_named(each)}

    def is_wanted(entry: DecodedItem) -> bool:
        header = entry.frame and entry.frame.header
        return not wanted or bool(header and f"{header.family}/{header.packet_id}" in wanted)

    if in_json:
        for entry in filter(is_wanted, entries):
            yield json.dumps(record_of(entry) | ({"hex": entry.data.hex()} if in_hex else {}))
    elif in_hex:
        yield from (as_hex(each, with_senders) for each in filter(is_wanted, entries))
    else:
        yield from as_words(entries, is_wanted, with_senders)
