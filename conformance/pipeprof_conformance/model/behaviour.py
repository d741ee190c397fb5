"""The behaviour model of the specification, as `make spec` packaged it."""

from pathlib import Path
from typing import Literal, TypeAlias

import msgspec

CommandKind: TypeAlias = Literal[
    "ack", "request", "select", "stop", "per_job", "activate", "deactivate", "unknown", "malformed"
]


class ModelState(msgspec.Struct, frozen=True):
    connection: Literal["waiting_for_ack", "active"] = "waiting_for_ack"
    timeline: bool = False
    capture: bool = False

    def __str__(self) -> str:
        if self.connection == "waiting_for_ack":
            return "waiting for ack"
        words = {True: "on", False: "off"}
        return f"timeline {words[self.timeline]}, capture {words[self.capture]}"


class Row(msgspec.Struct, frozen=True):
    """What one command does in one state. Replies go by their packet type's name."""

    state: ModelState
    command: CommandKind
    requirement: str
    next: ModelState
    required: tuple[str, ...]
    allowed: dict[str, ModelState]
    """Each optional reply, and the state that follows if it comes."""
    forbidden: tuple[str, ...]
    races: tuple[str, ...]


MODEL = {
    (row.state, row.command): row
    for row in msgspec.json.decode(
        (Path(__file__).parent / "generated/model.json").read_bytes(), type=list[Row]
    )
}
