"""Watches targets and their host, and judges the transcript as `check` would."""

import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, cast

from pipeprof_conformance.judging.file_bytes import FileBytes
from pipeprof_conformance.judging.outputs import files_of_command
from pipeprof_conformance.judging.report import Report
from pipeprof_conformance.support.errors import OUT_OF_MEMORY, UsageError, is_lack_of_memory
from pipeprof_conformance.support.files import is_stream, write_file
from pipeprof_conformance.tools import watching

from .both_ends import judge_both
from .checking import report_on
from .options import ReportOptions
from .provenance import Origin
from .reporting import Reporter


def watch(command: Sequence[str], output: Path | None, options: dict[str, Any]) -> Report:
    """Run `pipeprof watch`, with the command's `options` by name. Raises UsageError."""
    duration, time_scale = options["duration"], options["time_scale"]
    if not 0.1 <= time_scale <= 1000:
        raise UsageError(f"--time-scale is from 0.1 to 1000, not {time_scale}")
    route = watching.Route.parse(options["address"], options["to"], command)
    origin = Origin("watch", options, command)
    inputs = files_of_command(command)
    reporter = Reporter(
        cast(ReportOptions, options), "both", *inputs, origin=origin, transcript=output
    )
    with _transcript_file(output) as path:
        transcript, problems = watching.watch(route, path, duration, time_scale)
        if output and transcript.connections():
            origin.add_files([output])
            if path != output:
                with reporter.writing():
                    write_file(output, FileBytes(path).lines())
        judgements = judge_both(transcript)
        judgements[-1].problems += problems
        targets = shlex.join(command) or f"the targets at {route.address}"
        subject = f"{targets}, and the host at {route.to}"
        return reporter.finish(report_on(judgements, "both", reporter.selected, subject))


@contextmanager
def _transcript_file(output: Path | None) -> Iterator[Path]:
    """The transcript is read back, so it needs a file. A temporary one stays if memory runs out."""
    folder = None if output and not is_stream(output) else mkdtemp(prefix="pipeprof-")
    path = Path(folder, "transcript.jsonl") if folder else cast(Path, output)
    try:
        yield path
    except Exception as error:
        if not (is_lack_of_memory(error) and path.exists()):
            raise
        folder = None
        raise UsageError(
            f"{OUT_OF_MEMORY}\nThe transcript is kept. To judge it: pipeprof check {shlex.quote(str(path))}"
        ) from None
    finally:
        if folder:
            shutil.rmtree(folder)
