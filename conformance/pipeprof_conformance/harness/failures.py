"""Saved failures: the concrete steps that broke a requirement, for `pipeprof replay`."""

from pathlib import Path
from typing import Any

import msgspec

from pipeprof_conformance.judging.policy import Ruling
from pipeprof_conformance.model.requirements import REQUIREMENTS, Role
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import write_text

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


def parse_failure(text: str, path: Path) -> SavedFailure:
    hint = "`pipeprof test` writes those with --json or --save-failures, and a COMMAND goes after `--`."
    try:
        saved = msgspec.json.decode(text, type=SavedFailure)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UsageError(f"{path} is no saved failure or report: {error}. {hint}") from None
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
