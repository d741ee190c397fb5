"""Writes the command that reproduces a finding, and saves its steps if that is wanted."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from pipeprof_conformance.harness.failures import save_failure
from pipeprof_conformance.judging.policy import Ruling
from pipeprof_conformance.model.requirements import REQUIREMENTS
from pipeprof_conformance.reports.next_step import as_argument, command_line
from pipeprof_conformance.target.attached import SHARED_CONNECTION

from .options import SHRINK_SECONDS, Case, RunOptions, listed
from .reporting import path_of


class FailureStore:
    """Saves each violation's steps if that is wanted, and gives the command that repeats them."""

    def __init__(
        self,
        command: list[str],
        options: RunOptions,
        replayed: Sequence[Path],
        writing: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        """Each file is saved inside `writing()`, which may catch the error if saving fails."""
        self._command, self._options, self._replayed = command, options, replayed
        self._writing = writing
        self._saved: set[str] = set()

    def again(self, ruling: Ruling, tries: int) -> str:
        """A command for a POSIX shell. It is empty for a user's own case that isn't saved."""
        if not (words := self._what_to_run(ruling)):
            return ""
        tries = max(self._options.get("tries", 1), tries)
        words += ["--tries", str(tries)] * (tries > 1)
        words += ["--strict"] * (REQUIREMENTS[ruling.requirement].level == "SHOULD")
        return command_line(words, self._options, self._command)

    def _what_to_run(self, ruling: Ruling) -> list[str]:
        requirement, trial = ruling.requirement, ruling.trial
        if folder := path_of(self._options.get("save_failures")):
            path = folder / f"{requirement}.json"
            if requirement not in self._saved:  # One way to break it is enough.
                with self._writing():
                    save_failure(ruling, path)
                    self._saved.add(requirement)
            if requirement in self._saved:
                return ["replay", as_argument(path)]
        if self._replayed:
            return ["replay", *map(as_argument, self._replayed)]
        while trial.origin:
            trial = trial.origin
        name, setting = trial.script.name, ruling.judgement.transcript.setting
        if any(isinstance(e, Case) and e.name == name for e in listed(self._options.get("cases"))):
            return []
        words = ["test", setting.role, *["--driven"] * setting.driven]
        if trial.script.is_generated:
            return [*words, *self._search_options(name), *self._selection()]
        if name == SHARED_CONNECTION:
            return [*words, *self._selection()]
        return [*words, "--only", requirement, "--cases", name]

    def _search_options(self, script: str) -> Iterator[str]:
        """The options with which the search gets as far as this script."""
        found = re.fullmatch(r"search-seed-(-?\d+)(-scale-\d+)?(?:-script-(\d+)|.*)", script)
        assert found
        if found[2]:
            yield from (
                "--seed",
                str(self._options["seed"]),
                "--duration",
                f"{self._options['duration']:g}",
            )
        else:
            yield from ("--seed", found[1], *(("--examples", found[3]) if found[3] else ()))

    def _selection(self) -> Iterator[str]:
        """The options that decide which cases come first, and so what a later script is."""
        for name in ("only", "skip", "cases"):
            for glob in listed(self._options.get(name)):
                yield from (f"--{name}", glob) if isinstance(glob, str) else ()
        if (seconds := self._options.get("shrink_seconds", SHRINK_SECONDS)) != SHRINK_SECONDS:
            yield from ("--shrink-seconds", str(seconds))
