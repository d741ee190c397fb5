"""Applies `--jobs`: has a run's tries made side by side, where the subject allows that."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from pipeprof_conformance.harness.instances import (
    CannotSeparate,
    Separation,
    own_address,
    separation,
)
from pipeprof_conformance.harness.listening import StartedTarget
from pipeprof_conformance.harness.preloaded import Preloaded
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.harness.side_by_side import SideBySide

from .options import REFERENCE_JOBS
from .subjects import SubjectPlan

_SLOW_SECONDS = 20


@contextmanager
def side_by_side(run: Run[Any], plan: SubjectPlan, jobs: int | None) -> Iterator[None]:
    """In this block, workers make the run's tries. `jobs` is None if the user didn't give it."""
    started, is_ours = time.monotonic(), plan.setting.watched and not plan.setting.remote
    wanted = jobs or (REFERENCE_JOBS if is_ours and isinstance(plan.command, Preloaded) else 1)
    if wanted > 1 and (separate := _separation(run, plan)):
        with SideBySide(run, wanted, lambda: plan.subject(separate())) as run.attempts:
            yield
        return
    yield
    if is_ours and jobs is None and (took := time.monotonic() - started) > _SLOW_SECONDS:
        run.announce(
            f"that took {took:.0f} s. If several instances of the program can run at once, "
            "--jobs 8 is faster."
        )


def _separation(run: Run[Any], plan: SubjectPlan) -> Separation | None:
    if not plan.setting.watched:
        reason = "--attach has only the one instance"
    elif plan.setting.remote:
        reason = "all instances of a --remote subject would share its bridge"
    elif isinstance(plan.command, Preloaded):
        return partial(own_address, plan.address)
    else:
        listener = run.subject.listener if isinstance(run.subject, StartedTarget) else None
        try:
            return separation(plan.command, plan.address, plan.setting, listener)
        except CannotSeparate as error:
            reason = str(error)
    run.announce(f"running one case at a time, because {reason}")
    return None
