"""The specification's version and its conformance classes, as `make spec` packaged them."""

from pathlib import Path

import msgspec

from .requirements import Effect, Requirement, Role


class ConformanceClass(msgspec.Struct, frozen=True):
    name: str
    role: Role
    summary: str
    requirements: tuple[str, ...]


class Option(msgspec.Struct, frozen=True):
    """Something that a target may lack, and the MUSTs that then have nothing to apply to."""

    name: str
    """The field of Capabilities that counts it."""
    lack: str
    """Its absence in words, which complete `the target ...`."""
    requirements: tuple[str, ...]


class Specification(msgspec.Struct, frozen=True):
    version: str
    classes: tuple[ConformanceClass, ...]
    options: tuple[Option, ...]
    losses: dict[str, str]
    """By a SHOULD about overload, a sentence on what its violation loses, and when."""
    effects: dict[Effect, str]
    """Each effect in words, which complete `at worst, ...`. The worst is the first."""
    limits: tuple[str, ...]
    """Sentences on what no run can show."""


SPECIFICATION = msgspec.json.decode(
    (Path(__file__).parent / "generated/conformance.json").read_bytes(), type=Specification
)


def effect_in_words(effect: Effect, requirement: Requirement) -> str:
    """Such as `At worst, data is missing from the profile. gatord can provoke it.`"""
    if effect == "none":
        return f"{SPECIFICATION.effects[effect].capitalize()}."
    provokes = "can provoke" if requirement.provoked_by_gatord else "isn't known to provoke"
    gatord = f" gatord {provokes} it." * (requirement.role == "target")
    return f"At worst, {SPECIFICATION.effects[effect]}.{gatord}"
