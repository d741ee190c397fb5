"""Saved failures: the concrete steps that broke a requirement, for `pipeprof replay`."""

import codecs
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from pipeprof_conformance.judging.inputs import read_file
from pipeprof_conformance.model.requirements import REQUIREMENTS, Role
from pipeprof_conformance.support.errors import UsageError

from .performer import Attempt, Script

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
        try:
            steps = msgspec.convert(self.steps, tuple[step_type, ...])
        except msgspec.ValidationError as error:
            raise UsageError(f"{path} has a step that can't be performed: {error}") from None
        return Script(self.case, (self.requirement,), steps)


def load_failure(path: Path) -> SavedFailure:
    hint = "`pipeprof test --save-failures DIR` writes those."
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
    return saved


@dataclass
class FailureStore:
    """Stores attempts as they are made, and tells each finding how to bring it about again."""

    subject_arguments: list[str]
    """The options and the command that name the subject."""
    failures: Path | None = None
    transcripts: Path | None = None
    _saved: set[str] = field(default_factory=set)
    _count: int = 0

    def __call__(self, attempt: Attempt[Any]) -> None:
        self._count += 1
        if self.transcripts:
            name = re.sub(r"[^\w-]", "_", attempt.script.name)[:80]
            attempt.transcript.save(self.transcripts / f"{self._count:03}-{name}.jsonl")
        steps = tuple(map(str, attempt.script.steps))
        for id_ in attempt.judgement.violated:
            tally = attempt.judgement.tallies[id_]
            replay = shlex.join(["pipeprof", *self._again(attempt, id_), *self.subject_arguments])
            tally.findings = [
                msgspec.structs.replace(finding, steps=steps, replay=replay)
                for finding in tally.findings
            ]

    def _again(self, attempt: Attempt[Any], requirement: str) -> list[str]:
        setting = attempt.transcript.setting
        if not self.failures:
            search = ["--only", requirement, "--examples", "0"]
            if found := re.fullmatch(r"search-seed-(-?\d+)-script-(\d+)", attempt.script.name):
                search = ["--seed", found[1], "--examples", found[2]]
            return ["test", setting.role, *["--driven"] * setting.driven, *search]
        path = self.failures / f"{requirement}.json"
        if requirement in self._saved:  # One way to break it is enough.
            return ["replay", str(path)]
        self._saved.add(requirement)
        saved = SavedFailure(
            format=FORMAT,
            version=VERSION,
            role=setting.role,
            requirement=requirement,
            case=attempt.script.name,
            driven=setting.driven,
            message=attempt.judgement.tallies[requirement].breaches[0].message,
            steps=msgspec.to_builtins(attempt.script.steps),
        )
        path.write_bytes(msgspec.json.format(msgspec.json.encode(saved)) + b"\n")
        return ["replay", str(path)]
