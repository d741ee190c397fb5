"""The terms, the packet types and the causes of Arm NN's departures, as `make spec` packaged them."""

import re
from pathlib import Path

import msgspec

_GENERATED = Path(__file__).parent / "generated"


class Term(msgspec.Struct, frozen=True):
    term: str
    meaning: str
    names: tuple[str, ...]
    """The term in lower case, and the further terms that its meaning defines."""


class PacketKind(msgspec.Struct, frozen=True):
    number: str
    """Such as `0/4`."""
    type_word: str
    name: str
    sender: str
    meaning: str
    fields: tuple[tuple[str, str, str, str], ...]
    """The place, the name, the type and the meaning of each."""
    page: str


class Place(msgspec.Struct, frozen=True):
    file: str
    function: str


class Cause(msgspec.Struct, frozen=True):
    """Something in Arm NN 20.08's source that makes it violate some requirements."""

    title: str
    requirements: tuple[str, ...]
    places: tuple[Place, ...]
    fix: str


class _Vocabulary(msgspec.Struct):
    terms: list[Term]
    packets: list[PacketKind]


_VOCABULARY = msgspec.json.decode((_GENERATED / "vocabulary.json").read_bytes(), type=_Vocabulary)
TERMS, PACKETS = _VOCABULARY.terms, _VOCABULARY.packets
ARM_NN_CAUSES = msgspec.json.decode((_GENERATED / "arm-nn.json").read_bytes(), type=list[Cause])


def packets_named(word: str) -> list[PacketKind]:
    """The packet types with this number, type word or name. Per-job captures share a name."""
    name = re.sub(r"[\s-]+", "_", re.sub(r"\s*/\s*", "/", word.strip().lower()))
    return [
        each
        for each in PACKETS
        if name
        in (each.number, each.type_word, each.name, re.sub("_(before|after)$", "", each.name))
    ]
