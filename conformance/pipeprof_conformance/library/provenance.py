"""Records when, where, on what and with which options a report is made."""

import hashlib
import os
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

import pipeprof_ref
from pipeprof_conformance.judging.direction import Direction
from pipeprof_conformance.judging.provenance import Action, FileDigest, Provenance
from pipeprof_conformance.judging.report import Report
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.model.conformance import SPECIFICATION
from pipeprof_conformance.model.requirements import Role
from pipeprof_conformance.support.text import printable

from .options import SHRINK_SECONDS, Case, listed

_REPORTING = {"only": (), "skip": (), "require": (), "strict": False, "baseline": None}
_CONNECTING = {
    "address": None,
    "remote": False,
    "same_pid": False,
    "attach": False,
    "reconnects": False,
}
_LIVE = _REPORTING | _CONNECTING | {"driven": False, "time_scale": 1.0, "tries": 1}
_SEARCH = {
    "cases": (),
    "examples": 0,
    "duration": None,
    "seed": None,
    "shrink_seconds": float(SHRINK_SECONDS),
}
_RECORDED_OPTIONS: dict[Action, Mapping[str, object]] = {
    "check": _REPORTING,
    "watch": _REPORTING | {"address": None, "to": None, "duration": None, "time_scale": 1.0},
    "replay": _LIVE,
    "test": _LIVE | _SEARCH,
}
"""The options that bear on a verdict or on the exit status, with their defaults."""


class Origin:
    """Notes the start of a run, and the files as they are before the subject can change them."""

    def __init__(
        self, action: Action, options: Mapping[str, Any], command: Sequence[str] = ()
    ) -> None:
        self._started, self._clock = datetime.now(UTC), time.monotonic()
        self._action, self._options, self._command = action, options, command
        self._files = list(_files_in(command))
        self.is_reference = False
        self._judged: list[FileDigest] = []

    def add_files(self, paths: Iterable[Path | None]) -> None:
        """Record these files' hashes. A pipe is left out, since it can be read only once."""
        self._files += _digests(paths)

    def add_judged(self, transcript: Transcript, path: Path, host_path: Path | None) -> None:
        """Record the hashes of `transcript`'s files. For a pipe, hash the bytes that were read."""
        if transcript.setting.timed or all(map(_is_file, filter(None, (path, host_path)))):
            self._judged += _digests([path, host_path])
            return
        senders: dict[Role, Path | None] = {"target": path, "host": host_path}
        for sender, source in senders.items():
            if source:
                data = Direction(transcript, sender, 0).data[:]
                self._files.append(
                    FileDigest(printable(str(source)), hashlib.sha256(data).hexdigest())
                )

    def recorded_in(self, report: Report) -> Report:
        system, name = os.uname(), printable(self._options.get("name") or "").strip()
        named = dict.fromkeys(self._judged + self._files)
        mapped = report.run.files if report.run else ()
        hashes = {each.sha256 for each in named}
        run = msgspec.structs.replace(
            report.run or Provenance(),
            action=self._action,
            name=name,
            started=self._started.strftime("%Y-%m-%dT%H:%M:%SZ"),
            duration_s=round(time.monotonic() - self._clock, 3),
            suite_version=pipeprof_ref.__version__,
            spec_version=SPECIFICATION.version,
            system=f"{system.sysname} {system.release}",
            architecture=system.machine,
            options={
                option: _as_json(self._options.get(option), default)
                for option, default in _RECORDED_OPTIONS[self._action].items()
            },
            command=tuple(map(printable, self._command)),
            is_reference=self.is_reference,
            files=(*named, *(each for each in mapped if each.sha256 not in hashes)),
        )
        subject = f"{report.subject}, here called {name}" if name and self.is_reference else name
        return msgspec.structs.replace(report, run=run, subject=subject or report.subject)


def _as_json(value: Any, default: object) -> object:
    """An option's value as JSON has it, the same from the library as from the command."""
    if isinstance(default, tuple):
        return [printable(each.name if isinstance(each, Case) else each) for each in listed(value)]
    if isinstance(value, str | os.PathLike):
        return printable(os.fspath(value))
    if value is None or default is None:
        return default if value is None else value
    return type(default)(value)  # type: ignore[call-arg]


def _files_in(command: Sequence[str]) -> Iterator[FileDigest]:
    """The program, and each argument that is a file, also as the value of `--option=FILE`."""
    if command and (program := shutil.which(command[0])):
        yield _digest(command[0], Path(program))  # The full path could name a user.
    for word in command[1:]:
        if file := next(filter(_is_file, (word, word.partition("=")[2])), None):
            yield _digest(file, Path(file))


def _is_file(path: str | Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (never raises)


def _digests(paths: Iterable[Path | None]) -> Iterator[FileDigest]:
    return (_digest(str(each), each) for each in paths if each and _is_file(each))


def _digest(name: str, path: Path) -> FileDigest:
    try:
        with path.open("rb") as file:
            # A file of /proc has the size 0, and reading one can take for ever.
            hashed = (
                hashlib.file_digest(file, "sha256") if path.stat().st_size else hashlib.sha256()
            )
    except OSError:
        return FileDigest(printable(name), "")
    return FileDigest(printable(name), hashed.hexdigest())
