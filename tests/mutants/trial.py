"""Runs the suite on the unmutated reference once, and then on each mutant in a forked process.

Two things make a mutant cheap. A script is left out if it never reaches the mutated statement, and
a transcript that the unmutated reference gave too isn't judged again.
"""

import gc
import json
import logging
import os
import resource
import signal
import sys
import time
import traceback
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from importlib import import_module
from importlib.abc import MetaPathFinder
from importlib.machinery import SourceFileLoader
from importlib.util import spec_from_file_location
from typing import Literal
from unittest import mock

import coverage
import grimp
import psutil

from pipeprof_conformance.harness.link import StartError
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.judging.observations import Undecided
from pipeprof_conformance.model.requirements import requirement_ids

from .mutant import PACKAGE

_CONFIGURATIONS = f"{__package__}.configurations"
_ON_IMPORT = "import"
_SEARCH_SEED = 1
_MORE_MEMORY = 1 << 30
_HANG = 15
"""CPU seconds in one script, with its repeats, beyond ten times what it takes unmutated."""


@dataclass(frozen=True)
class Outcome:
    kind: Literal["caught", "crashed", "survived", "error"]
    """`crashed` includes hanging and never connecting. `error` is an exception in the judge."""
    detail: str
    """The requirements that it violated, how it crashed, or what its transcripts showed."""


class _JudgeFailed(Exception):
    pass


class Baseline:
    """What the suite did with one unmutated reference end, against which its mutants are tried."""

    def __init__(self, role, examples, names=None):
        """`examples` counts the generated scripts of each search. `names` picks configurations."""
        self._role = role
        self._judgements = {}
        self._generated = defaultdict(list)
        self._seconds = {}
        """By configuration and script, the CPU time that it took."""
        self._is_changed = False
        """Whether a transcript has come that the unmutated reference didn't give."""
        tracer = coverage.Coverage(None, config_file=False, include=[f"{PACKAGE / role}/*"])
        with _repeatable(), tracer.collect():
            tracer.switch_context(_ON_IMPORT)
            self._suite = import_module(f"pipeprof_conformance.{role}.suite").SUITE
            every = list(self._configurations())
            self._names = names or every
            for name in self._names:
                self._record(name, examples, tracer)
        self._reach = tracer.get_data()
        graph = grimp.build_graph("pipeprof_ref", "pipeprof_conformance", cache_dir=None)
        package = f"pipeprof_ref.{role}"
        self._importers = graph.find_downstream_modules(package, as_package=True)
        self._importers |= {package, *graph.find_descendants(package), _CONFIGURATIONS}

    @property
    def scripts(self):
        return len(self._seconds)

    def attempt(self, mutant):
        """Let the suite try to kill a mutant."""
        reached = self._scripts_that_reach(mutant)
        if not reached:
            return Outcome("survived", "no script reaches it")
        reading, writing = os.pipe()
        gc.freeze()  # Or a collection in the child would copy all our memory.
        if not (child := os.fork()):
            try:
                os.write(writing, json.dumps(asdict(self._in_child(mutant, reached))).encode())
            finally:
                os._exit(0)
        gc.unfreeze()
        os.close(writing)
        with os.fdopen(reading) as pipe:
            answer = pipe.read()
        os.waitpid(child, 0)
        return Outcome(**json.loads(answer)) if answer else Outcome("crashed", "it hangs")

    def _configurations(self):
        return import_module(_CONFIGURATIONS).CONFIGURATIONS[self._role]

    def _start(self, name):
        """A run of a configuration, and its scripts, each with whether it is a probe."""
        configuration = self._configurations()[name]
        suite = replace(self._suite, judge=self._judge)
        run = Run(suite, configuration.subject, set(requirement_ids(self._role)))
        run.capabilities.race_tries = 1  # In memory, every try goes the same way.
        cases = list(filter(configuration.includes, suite.cases))
        return run, ((script, case.is_probe) for case, script in run.scripts(cases))

    def _record(self, name, examples, tracer):
        def perform(script, is_probe=False):
            tracer.switch_context(f"{name}/{script.name}")
            started = time.process_time()
            run.perform(script, is_probe=is_probe)
            self._seconds[f"{name}/{script.name}"] = time.process_time() - started

        run, scripts = self._start(name)
        for each in scripts:
            perform(*each)
        if search_for := self._configurations()[name].search:
            for script in search_for(run).scripts(_SEARCH_SEED, examples):
                self._generated[name].append(script)
                perform(script)
        if violated := run.policy.violated:
            raise SystemExit(f"unmutated, the {self._role} ({name}) violates {sorted(violated)}")

    def _judge(self, transcript):
        if known := self._judgements.get(transcript):
            return known
        self._is_changed = True
        try:
            judgement = self._suite.judge(transcript)
        except Exception as error:
            raise _JudgeFailed from error
        # The policy counts failed tries by their judgements, so each needs one of its own.
        if not judgement.charges:
            self._judgements[transcript] = judgement
        return judgement

    def _scripts_that_reach(self, mutant):
        if (lines := mutant.statement_lines()) is None:
            return set(self._seconds)
        by_line = self._reach.contexts_by_lineno(str(PACKAGE / mutant.file))
        scripts = {script for line in lines for script in by_line.get(line, ())}
        return set(self._seconds) if _ON_IMPORT in scripts else scripts

    def _in_child(self, mutant, reached):
        limit = psutil.Process().memory_info().vms + _MORE_MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        self._is_changed = False
        try:
            _allow_cpu_seconds(_HANG)
            with _repeatable():
                self._import_mutated(mutant)
                return self._try_scripts(reached)
        except _JudgeFailed:
            return Outcome("error", traceback.format_exc())
        except StartError:
            return Outcome("crashed", "it never connects")
        except BaseException as error:
            return Outcome("crashed", f"{type(error).__name__}: {error}"[:200])

    def _import_mutated(self, mutant):
        """Forget each module that depends on the reference end, and import the mutant for it."""
        for name in self._importers & sys.modules.keys():
            del sys.modules[name]
            parent, _, own = name.rpartition(".")
            if parent in sys.modules and parent not in self._importers:
                vars(sys.modules[parent]).pop(own, None)
        sys.meta_path.insert(0, _MutantFinder(mutant))
        import_module(_CONFIGURATIONS)

    def _try_scripts(self, reached):
        changed_in, undecided = [], ""
        for name in self._names:
            if not any(each.startswith(f"{name}/") for each in reached):
                continue
            run, scripts = self._start(name)
            for some in (scripts, ((each, False) for each in self._generated[name])):
                for script, is_probe in some:
                    place = f"{name}/{script.name}"
                    # A changed probe can change the later scripts, so then none is left out.
                    if is_probe or place in reached or changed_in:
                        _allow_cpu_seconds(_HANG + 10 * self._seconds.get(place, 1))
                        self._is_changed = False
                        trial = run.perform(script, is_probe=is_probe)
                        if violated := run.policy.violated:
                            return Outcome("caught", " ".join(sorted(violated)))
                        if self._is_changed and (reason := _why_undecided(trial)):
                            if script.name == "handshake":
                                return Outcome("crashed", f"it never connects in full: {reason}")
                            undecided = undecided or f"{place} is inconclusive: {reason}"
                        changed_in += [place] * self._is_changed
        if undecided:
            return Outcome("survived", undecided)
        if changed_in:
            return Outcome(
                "survived", f"transcripts differ: {len(changed_in)}, first {changed_in[0]}"
            )
        return Outcome("survived", "no transcript differs")


def _why_undecided(trial):
    remarks = (each for aim in trial.script.aims for each in trial.tries[0].remarks.get(aim, ()))
    return next((each.reason for each in remarks if isinstance(each, Undecided)), "")


def _allow_cpu_seconds(seconds):
    """After that much more CPU time, the kernel ends this process."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


@contextmanager
def _repeatable():
    """Fix what else would make two runs' transcripts differ, and silence the reference's log."""
    logging.disable()
    try:
        with (
            mock.patch("os.getpid", lambda: 4242),
            mock.patch("threading.get_native_id", lambda: 4243),
            mock.patch("time.clock_gettime_ns", lambda _: 10**12),
        ):
            yield
    finally:
        logging.disable(logging.NOTSET)


class _MutantFinder(MetaPathFinder):
    """Has the import system read a mutant's source in place of its file."""

    def __init__(self, mutant):
        self._mutant = mutant
        module = f"pipeprof_ref/{mutant.file}".removesuffix(".py").removesuffix("/__init__")
        self._module = module.replace("/", ".")

    def find_spec(self, name, path, target=None):
        if name != self._module:
            return None
        file, source = str(PACKAGE / self._mutant.file), self._mutant.source
        loader = SourceFileLoader(name, file)
        loader.get_code = lambda _: compile(source, file, "exec")
        return spec_from_file_location(name, file, loader=loader)
