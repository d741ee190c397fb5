"""Tries scripts side by side, and hands out the results as if they had run one after another.

A run stays serial: it asks for one try at a time, and builds each script from all the results before
it. That is why its report doesn't depend on the number of jobs. The workers merely run ahead, on the
scripts that the run is expected to ask for. A wrong guess costs time, and its result is not used,
unless it kills a host later.
"""

import signal
from collections import Counter, defaultdict
from multiprocessing.connection import wait
from typing import Self

from pipeprof_conformance.judging.judgement import Judgement, Script, Step, Trial
from pipeprof_conformance.judging.transcript import Setting
from pipeprof_conformance.support.signals import STOP_SIGNALS

from .attempts import Attempts, Priority
from .forecast import Forecast
from .link import StartError
from .run import Run
from .worker import Job, Outcome, OwnSubject, Worker


class SideBySide(Attempts[Step]):
    """Gives tries to workers. If one can't start its instance, the remaining tries run serially."""

    def __init__(self, run: Run[Step], jobs: int, own_subject: OwnSubject) -> None:
        super().__init__(run.suite, run.subject, run.announce)
        self._run, self._jobs, self._own_subject = run, jobs, own_subject
        self._workers: list[Worker[Step]] = []
        self._ready: defaultdict[tuple[Script[Step], Setting], list[Outcome]] = defaultdict(list)
        """The tries that are done, and haven't been asked for."""
        self._late_failures: list[Trial] = []
        self._forecast = Forecast(run, self._judged)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_workers()

    def attempt(self, script: Script[Step], *, alone: bool = False) -> Judgement:
        if not self._jobs:
            return super().attempt(script)
        outcome = self._alone(script) if alone else self._among_others(script)
        if isinstance(outcome.error, StartError):
            self.finish()  # The instances that did start may still have a late failure.
            self._stop_workers()
            self._jobs = 0
            self.announce(f"running one case at a time, because {outcome.error}")
            return super().attempt(script)
        if outcome.error:
            raise outcome.error
        assert outcome.judgement
        return outcome.judgement

    def finish(self) -> None:
        if not self._jobs:
            super().finish()
        elif self.has_late_failures:
            self._wait_until_idle()
            for worker in (each for each in self._workers if each.has_tried):
                worker.begin(Job(None, self.subject.setting, "shared"))
            self._wait_until_idle()

    def take_late_failures(self) -> list[Trial]:
        found, self._late_failures = self._late_failures, []
        return found + super().take_late_failures()

    def _among_others(self, script: Script[Step]) -> Outcome:
        ready = self._ready[script, self.subject.setting]
        self._collect_outcomes(timeout=0)
        while not ready:
            self._keep_workers_busy(script)
            self._forecast.generated()  # Generate now, while the workers are on slow cases.
            self._collect_outcomes()
        return ready.pop(0)

    def _alone(self, script: Script[Step]) -> Outcome:
        self._wait_until_idle()
        self._begin(script, "alone")
        self._wait_until_idle()
        return self._ready[script, self.subject.setting].pop()

    def _keep_workers_busy(self, needed: Script[Step]) -> None:
        running = [each.job for each in self._workers if each.job]
        idle, setting = self._jobs - len(running), self.subject.setting
        begun = Counter(each.script for each in running if each.setting == setting)
        wanted: Counter[Script[Step]] = Counter()
        for script in self._forecast.scripts(needed) if idle else ():
            wanted[script] += 1
            if wanted[script] > begun[script] + len(self._ready[script, setting]):
                is_overload = self._run.capabilities.is_overload(script.steps)
                self._begin(script, "low" if is_overload else "shared")
                if not (idle := idle - 1):
                    return

    def _begin(self, script: Script[Step], priority: Priority) -> None:
        if not (worker := next((each for each in self._workers if not each.job), None)):
            self._workers.append(worker := Worker(self.suite, self._own_subject))
        worker.begin(Job(script, self.subject.setting, priority))

    def _collect_outcomes(self, timeout: float | None = None) -> None:
        """Wait until a job is done, and store the outcomes of all finished jobs."""
        busy = {each.fileno(): each for each in self._workers if each.job}
        for ready in wait(list(busy), timeout) if busy else ():
            worker = busy[ready]  # type: ignore[index]
            job, outcome = worker.job, worker.outcome()
            self._late_failures += outcome.late_failures
            for text in outcome.announcements:
                self.announce(text)
            if job and job.script:
                self._ready[job.script, job.setting].append(outcome)
            elif outcome.error:
                raise outcome.error

    def _wait_until_idle(self) -> None:
        while any(each.job for each in self._workers):
            self._collect_outcomes()

    def _judged(self, script: Script[Step]) -> list[Judgement]:
        return [e.judgement for e in self._ready[script, self.subject.setting] if e.judgement]

    def _stop_workers(self) -> None:
        """Stop the workers and their instances. A second Ctrl-C is held back until they are gone."""
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            for worker in self._workers:
                worker.interrupt()
            while self._workers:
                self._workers.pop().join()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
