"""Keeps a fault that one case leaves behind in a host from being blamed on a later case."""

from dataclasses import dataclass

from pipeprof_conformance.harness.connecting import StartedHost
from pipeprof_conformance.harness.performer import Attempt, Bench, Script
from pipeprof_conformance.support.text import plural

from .judge import HostTrace
from .steps import Step


@dataclass(frozen=True)
class RestartingBench(Bench[Step]):
    subject: StartedHost

    def attempt(self, script: Script[Step]) -> Attempt[Step]:
        """A lapse counts only on a fresh instance, where a replay can bring it about again."""
        attempt = super().attempt(script)
        earlier = self.subject.cases_served - 1
        if (failure := HostTrace(attempt.transcript).failure) is None:
            return attempt
        self.subject.stop()
        if failure.doubt or not earlier:
            return attempt
        fresh = self.attempt(script)
        if not (failure.breach.window or HostTrace(fresh.transcript).failure):
            fresh.judgement.tallies["H-SURVIVE"].unsure(
                f"in case {script.name}, {failure.breach.message}, when it had served "
                f"{plural(earlier, 'case')} before, and not when it was started afresh",
                firmly=True,
            )
        return fresh
