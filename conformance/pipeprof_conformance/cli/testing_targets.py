"""Puts the cases, the search or a replay to work on a real target."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeprof_conformance.harness.failures import SavedFailure
from pipeprof_conformance.harness.listening import AttachedTarget, StartedTarget, listen
from pipeprof_conformance.harness.performer import Bench
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.target.attached import run_attached
from pipeprof_conformance.target.performer import TargetPerformer
from pipeprof_conformance.target.running import run_cases
from pipeprof_conformance.target.steps import Step

from .sessions import Session


@contextmanager
def _bench(session: Session, *, reconnects: bool = False) -> Iterator[Bench[Step]]:
    address, setting = session.address, session.setting
    with listen(address) as listener:
        if session.attach:
            target = AttachedTarget(
                address, listener, setting, session.run.announce, reconnects=reconnects
            )
            yield Bench(target, TargetPerformer)
        else:
            yield Bench(StartedTarget(session.command, address, listener, setting), TargetPerformer)


def test_a_target(session: Session, *, reconnects: bool) -> None:
    if reconnects and not session.attach:
        raise UsageError("--reconnects goes with --attach")
    with _bench(session, reconnects=reconnects) as bench:
        if isinstance(bench.subject, AttachedTarget):
            target = run_attached(bench.subject, session.run)
        else:
            target = run_cases(bench, session.run)
        if target and session.testing.examples:
            from pipeprof_conformance.target.search import search_target

            testing = session.testing
            search_target(bench, target, session.run, testing.examples, testing.shrink_seconds)


def replay_on_a_target(session: Session, saved: SavedFailure, path: Path) -> None:
    script = saved.script(Step, path)
    with _bench(session) as bench:
        session.replay(bench, script, path)
