"""Hashes the files that a running program has mapped as code, to show which build it is."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from io import BufferedReader
from pathlib import Path

from pipeprof_conformance.judging.provenance import FileDigest
from pipeprof_conformance.support.text import printable

_CODE = re.compile(r"^\S+ ..x. \S+ (\S+ [1-9]\d*) +(/(?!memfd:|dev/).*)$", re.MULTILINE)
"""A line of /proc/PID/maps for code from a file: its device and inode, and its path."""


class Libraries:
    """Opens the files while a case runs, and hashes them afterwards, when no timing depends on it."""

    def __init__(self) -> None:
        self._digests: dict[tuple[str, str], FileDigest] = {}
        self._open: dict[tuple[str, str], BufferedReader] = {}

    def note(self, pids: Iterable[int]) -> None:
        for pid in pids:
            with suppress(OSError):  # It has exited, or is another user's.
                for key in _CODE.findall(os.fsdecode(Path(f"/proc/{pid}/maps").read_bytes())):
                    if key not in self._digests:
                        self._open_file(pid, key)

    def _open_file(self, pid: int, key: tuple[str, str]) -> None:
        """The path is the process's own, which may have another root than ours."""
        try:
            self._open[key] = Path(f"/proc/{pid}/root{key[1]}").open("rb")  # noqa: SIM115
        except OSError:
            if not key[1].endswith(" (deleted)"):
                return
        self._digests[key] = FileDigest(printable(Path(key[1]).name), "", is_library=True)

    def digests(self) -> set[FileDigest]:
        """The hash of each file that was noted so far. It is empty for a file that was replaced."""
        while self._open:
            key, file = self._open.popitem()
            with file:
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            self._digests[key] = FileDigest(self._digests[key].path, sha256, is_library=True)
        return set(self._digests.values())
