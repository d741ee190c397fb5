"""Tells gatord's capture folders from other inputs."""

import os
from pathlib import Path

DATA_FILE = "0000000000"


def folder_of(path: Path) -> Path | None:
    """The capture folder that a path names, as itself or by its data file."""
    if os.path.isdir(path):  # noqa: PTH112 (never raises)
        return path
    return path.parent if path.name == DATA_FILE and os.path.isfile(path) else None  # noqa: PTH113


def files_of(path: Path) -> list[Path]:
    """The files that are read for an input: those of a capture folder, or else only itself."""
    folder = folder_of(path)
    return (
        [folder / each for each in (DATA_FILE, "captured.xml", "events.xml")] if folder else [path]
    )
