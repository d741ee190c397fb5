"""The library's keyword arguments. Each is named after an option of the command, and does the same."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeAlias, TypedDict

from pipeprof_conformance.model.requirements import Scope, matching

File: TypeAlias = str | PathLike[str]
Globs: TypeAlias = str | Sequence[str]

SHRINK_SECONDS = 120
MAX_JOBS = 64
REFERENCE_JOBS = 12
"""The reference's cases do little but wait, so this doesn't depend on the cores."""


@dataclass(frozen=True)
class Case:
    """A case of your own: steps from `target.steps` or `host.steps`, judged by all the rules."""

    name: str
    steps: Sequence[Any]
    aims: Sequence[str] = ()
    """The requirements that it is meant to exercise. If it is cut short, they are inconclusive."""


class ReportOptions(TypedDict, total=False):
    """Which verdicts count, and which files are written."""

    name: str | None
    only: Globs | None
    skip: Globs | None
    require: Globs | None
    strict: bool
    baseline: File | None
    write_baseline: File | None
    json: File | None
    junit: File | None
    html: File | None
    force: bool


class SubjectOptions(ReportOptions, total=False):
    """How a live subject is reached."""

    address: str | None
    remote: bool
    same_pid: bool
    attach: bool
    reconnects: bool
    time_scale: float
    tries: int
    save_transcripts: File | None
    progress: Callable[[str], object] | None
    """Called with each stage of the run, such as `case 3: late-ack`."""


class RunOptions(SubjectOptions, total=False):
    """Which cases and generated scripts are run on a live subject, and how."""

    driven: bool
    cases: str | Sequence[str | Case] | None
    """Globs of the suite's cases, and cases of your own. Only these are run, with no search."""
    jobs: int | None
    """How many cases run at once. By default 1 for a command, and many for the reference."""
    seed: int | None
    examples: int | None
    duration: float | None
    """Seconds for which the search goes on afterwards, to greater magnitudes."""
    shrink_seconds: float
    save_failures: File | None


def refuse_unknown(options: Mapping[str, object], known: type) -> None:
    """Raise TypeError for a keyword that isn't in a TypedDict, as Python does for a parameter."""
    if unknown := options.keys() - known.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def listed(value: Any) -> list[Any]:
    """The items of an argument, for which one text or path counts as a list of one."""
    return [value] if isinstance(value, str | PathLike | Case) else list(value or ())


def globs(value: Any) -> list[str]:
    """The globs in an argument, each of whose texts can have several, with commas between them."""
    texts = [each for each in listed(value) if isinstance(each, str)]
    return [glob for text in texts for glob in text.strip(" ,").split(",")]


def selected_by(options: Mapping[str, Any], role: Scope) -> set[str]:
    """The ids that `only` and `skip` leave. Raises UsageError if a glob matches nothing."""
    only = matching("--only", globs(options.get("only")) or ["*"], role)
    return only - matching("--skip", globs(options.get("skip")), role)
