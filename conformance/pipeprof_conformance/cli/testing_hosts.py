"""Puts the cases, the search or a replay to work on a real host."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeprof_conformance.harness.connecting import AttachedHost, StartedHost
from pipeprof_conformance.harness.failures import SavedFailure
from pipeprof_conformance.harness.performer import Bench
from pipeprof_conformance.host.performer import HostPerformer
from pipeprof_conformance.host.restarting import RestartingBench
from pipeprof_conformance.host.running import run_host_cases
from pipeprof_conformance.host.steps import Step

from .sessions import Session


@contextmanager
def _bench(session: Session) -> Iterator[Bench[Step]]:
    if session.attach:
        yield Bench(AttachedHost(session.address, session.setting), HostPerformer)
        return
    host = StartedHost(session.command, session.address, session.setting)
    try:
        yield RestartingBench(host, HostPerformer)
    finally:
        host.stop()


def test_a_host(session: Session) -> None:
    with _bench(session) as bench:
        footing = run_host_cases(bench, session.run)
        if session.testing.examples:
            from pipeprof_conformance.host.search import search_host

            testing = session.testing
            search_host(bench, footing, session.run, testing.examples, testing.shrink_seconds)


def replay_on_a_host(session: Session, saved: SavedFailure, path: Path) -> None:
    script = saved.script(Step, path)
    with _bench(session) as bench:
        session.replay(bench, script, path)
