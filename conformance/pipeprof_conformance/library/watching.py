"""Watches targets and their host, and judges the transcript as `check` would."""

import math
import shlex
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from pipeprof_conformance.judging.inputs import load_transcript
from pipeprof_conformance.judging.report import Report
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import check_writable
from pipeprof_conformance.tools import watching

from .both_ends import judge_both
from .checking import report_on
from .options import ReportOptions
from .provenance import Origin
from .reporting import Reporter


def watch(command: Sequence[str], output: Path | None, options: dict[str, Any]) -> Report:
    """Do `pipeprof watch`, whose `options` are under their names. Raises UsageError."""
    duration, time_scale = options["duration"], options["time_scale"]
    if duration is not None and not duration > 0:
        raise UsageError(f"--duration is a number of seconds above 0, not {duration:g}")
    if not (math.isfinite(time_scale) and 0.1 <= time_scale <= 1000):
        raise UsageError(f"--time-scale is from 0.1 to 1000, not {time_scale}")
    route = watching.Route.parse(options["address"], options["to"], command)
    if output:
        if output.exists() and not output.is_file():
            raise UsageError(f"{output} is no regular file, and the transcript has to be read back")
        check_writable(output)
    origin = Origin("watch", options, command)
    reporter = Reporter(cast(ReportOptions, options), "both", output, origin=origin)
    with TemporaryDirectory() as folder:
        path = output or Path(folder, "transcript.jsonl")
        problem = watching.watch(route, path, duration, time_scale)
        if problem and not path.stat().st_size:
            raise UsageError(problem)
        judgements = judge_both(load_transcript(path))
    origin.add_files([output])
    judgements[-1].problems += filter(None, [problem])
    targets = shlex.join(command) or f"the targets at {route.address}"
    subject = f"{targets}, and the host at {route.to}"
    return reporter.finish(report_on(judgements, "both", reporter.selected, subject))
