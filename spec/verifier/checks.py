"""The searches and the planted faults that `spec/model/checks.yaml` lists."""

from pathlib import Path

import msgspec
import yaml

MODEL = Path(__file__).resolve().parent.parent / "model"

_TABLE = yaml.safe_load((MODEL.parent / "model.yaml").read_text())
COMMANDS: tuple[str, ...] = tuple(_TABLE["commands"])
RACES: tuple[str, ...] = tuple(_TABLE["races"])


class Bounds(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What the other end may do, and how much can be under way at once."""

    moves: tuple[str, ...]
    in_flight: int = 1
    queue: int = 1
    networks: int = 1
    liveness: bool = True
    """Whether liveness is checked too, and not only safety and freedom from deadlock."""

    @property
    def single_moves(self) -> set[str]:
        """The moves, with `commands` spelt out."""
        return {one for move in self.moves for one in (COMMANDS if move == "commands" else [move])}


class Search(Bounds, frozen=True, kw_only=True):
    name: str


class Fault(Bounds, frozen=True, kw_only=True):
    what: str


class Checks(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    searches: tuple[Search, ...]
    faults: dict[str, Fault]
    """By the property that each one breaks."""
    races: dict[str, Bounds] = {}


CHECKS = msgspec.convert(yaml.safe_load((MODEL / "checks.yaml").read_text()), dict[str, Checks])
"""By role."""


def symbol(name: str) -> str:
    """How Promela spells a requirement id, a command or a move."""
    return name.upper().replace("-", "_")
