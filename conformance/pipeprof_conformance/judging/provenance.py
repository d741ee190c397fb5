"""How a report was made: its `run` field. Nothing here comes from the environment, or names a user."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import msgspec

Action: TypeAlias = Literal["check", "test", "replay", "watch"]


class FileDigest(msgspec.Struct, frozen=True, omit_defaults=True):
    """A file that the verdicts depend on."""

    path: str
    """The path as the user gave it, or a library's file name."""
    sha256: str
    """Empty if the file couldn't be read."""
    is_library: bool = False
    """Whether the command doesn't name it, and a local subject had mapped it as code."""


class Metadata(msgspec.Struct, frozen=True):
    """The texts and the version in a target's stream metadata."""

    info: str
    hardware_version: str
    software_version: str
    process_name: str
    stream_version: str


class Capabilities(msgspec.Struct, frozen=True):
    """A target's features, as the run saw them. Null means that the run didn't show."""

    byte_order: Literal["little", "big"]
    dialect: str
    max_body_length: int
    """The limit that its metadata announces."""
    timeline: bool | None = None
    """Whether it offers the timeline."""
    thread_id_size: int | None = None
    period_floor_us: int | None = None
    """The shortest period that it grants, seen when it raised a shorter period to this."""
    counters: int | None = None
    """How many uids its counter directory has."""
    delta_counters: int | None = None
    absolute_counters: int | None = None
    per_core_counters: int | None = None
    devices: int | None = None
    counter_sets: int | None = None


class Provenance(msgspec.Struct, frozen=True, kw_only=True):
    """When, where, on what and with which settings a report was made."""

    action: Action = "check"
    name: str = ""
    """What `--name` calls the subject."""
    started: str = ""
    """In ISO 8601, in UTC."""
    duration_s: float = 0
    suite_version: str = ""
    spec_version: str = ""
    system: str = ""
    """The operating system of the machine that ran the suite. `architecture` is that machine's too."""
    architecture: str = ""
    options: dict[str, Any] = {}
    """Every option that bears on a verdict or the exit status, under the library's name for it."""
    bridged: bool = False
    """Whether the subject was reached through a bridge or over TCP."""
    command: tuple[str, ...] = ()
    """The subject's command. Empty for a file, the reference, and a subject that was running already."""
    is_reference: bool = False
    """Whether no command was given, so that the subject is the suite's own reference."""
    lines_left_out: tuple[str, ...] = ()
    """The first words of the lines that an adapter refused, or that a driven host didn't print."""
    files: tuple[FileDigest, ...] = ()
    """The files that were judged, the program, its arguments that are files, the baseline, and libraries."""
    metadata: Metadata | None = None
    """The target's first stream metadata. A host sends none."""
    capabilities: Capabilities | None = None


def combined(seen: Sequence[Capabilities]) -> Capabilities | None:
    """The capabilities of several connections together: the greatest value of each field."""
    if not seen:
        return None
    columns = zip(*map(msgspec.structs.astuple, seen), strict=True)
    most: list[Any] = [max((e for e in each if e is not None), default=None) for each in columns]
    return Capabilities(*most)
