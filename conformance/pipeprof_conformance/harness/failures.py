"""Saved failures: the concrete steps that broke a requirement, for `pipeprof replay`."""

import codecs
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from pipeprof_conformance.judging.judgement import Script
from pipeprof_conformance.judging.policy import Ruling
from pipeprof_conformance.model.requirements import REQUIREMENTS, Role
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import read_file, write_text

FORMAT = "pipeprof-failure"
VERSION = 1


class SavedFailure(msgspec.Struct, frozen=True, kw_only=True):
    format: str
    version: int
    role: Role = "target"
    requirement: str = ""
    case: str = ""
    driven: bool = False
    message: str = ""
    """The finding, for the reader. Replaying doesn't use it."""
    steps: tuple[dict[str, Any], ...] = ()

    def script(self, step_type: Any, path: Path) -> Script[Any]:
        """Its steps, as the classes in the union `step_type`. Raises UsageError."""
        try:
            steps = msgspec.convert(self.steps, tuple[step_type, ...])
        except msgspec.ValidationError as error:
            raise UsageError(f"{path} has a step that can't be performed: {error}") from None
        return Script(self.case, (self.requirement,), steps)


def load_failures(paths: Iterable[Path]) -> dict[Path, SavedFailure]:
    """At least one saved failure, all of one role. A folder stands for the JSON files in it."""
    failures: dict[Path, SavedFailure] = {}
    for path in paths:
        if not (files := sorted(path.glob("*.json")) if os.path.isdir(path) else [path]):  # noqa: PTH112
            raise UsageError(f"the folder {path} has no saved failure")
        failures |= {each: load_failure(each) for each in files}
    by_role = {each.role: path for path, each in failures.items()}
    if not by_role:
        raise UsageError("there is nothing to replay: name a saved failure, before any `--`")
    if len(by_role) > 1:
        raise UsageError(
            f"{by_role['target']} is a target's failure and {by_role['host']} a host's, "
            "so they can't be replayed on one program"
        )
    return failures


def load_failure(path: Path) -> SavedFailure:
    hint = "`pipeprof test --save-failures DIR` writes those, and a COMMAND goes after `--`."
    try:
        saved = msgspec.json.decode(
            read_file(path).removeprefix(codecs.BOM_UTF8), type=SavedFailure
        )
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is no saved failure: {error}. {hint}") from None
    if saved.format == FORMAT and saved.version > VERSION:
        raise UsageError(
            f"{path} is a saved failure of version {saved.version}, and this release reads up to "
            f"version {VERSION}. Upgrade pipeprof-ref."
        )
    if saved.format != FORMAT or saved.requirement not in REQUIREMENTS:
        raise UsageError(f"{path} is no saved failure of a known requirement. {hint}")
    if not saved.steps:
        raise UsageError(f'{path} has nothing to replay: expected a list of steps under "steps"')
    return saved


def save_failure(ruling: Ruling, path: Path) -> None:
    """Save the steps that caused a breach."""
    script, setting = ruling.trial.script, ruling.judgement.transcript.setting
    saved = SavedFailure(
        format=FORMAT,
        version=VERSION,
        role=setting.role,
        requirement=ruling.requirement,
        case=script.name,
        driven=setting.driven,
        message=ruling.breach.message,
        steps=msgspec.to_builtins(script.steps),
    )
    write_text(path, msgspec.json.format(msgspec.json.encode(saved)).decode() + "\n")
