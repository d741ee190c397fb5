"""The commands that a report suggests, for a POSIX shell."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pipeprof_conformance.judging.report import Report
from pipeprof_conformance.support.files import is_stream
from pipeprof_conformance.support.text import printable_lines

from .statement import overall


def next_steps(report: Report, json_file: Path | None) -> Iterator[tuple[str, str]]:
    """What to do next, each as a purpose and a command. `json_file` is where the report was saved."""
    if not (run := report.run) or report.problems:
        return
    test = ["test", report.role, *["--driven"] * bool(run.options.get("driven"))]
    if new := [each for each in report.violated if each.baseline != "known"]:
        yield "To understand the worst", f"pipeprof explain {new[0].id}"
        if run.action == "test" and json_file and not is_stream(json_file):
            again = command_line(["replay", as_argument(json_file)], run.options, run.command)
            yield "To see what a fix has changed", again
        elif new[0].findings and new[0].findings[0].replay:
            yield "To try it again", new[0].findings[0].replay
    elif run.action == "replay" and not report.exit_status:
        yield "To test all the rest", command_line(test, run.options, run.command)
    elif run.action == "test" and overall(report) == "conforms" and not run.is_reference:
        page = command_line([*test, "--html", "report.html"], run.options, run.command)
        yield "For a page to hand over", page


def command_line(words: Sequence[str], options: Mapping[str, Any], command: Sequence[str]) -> str:
    """`pipeprof` with these words, and with the options and the command that reach the subject."""
    flags = ("remote", "same_pid", "attach", "reconnects")
    reaching = [f"--{name.replace('_', '-')}" for name in flags if options.get(name)]
    if (address := options.get("address")) is not None:
        reaching += ["--address", address]
    if (scale := options.get("time_scale", 1)) != 1:
        reaching += ["--time-scale", str(scale).removesuffix(".0")]
    return printable_lines(
        shlex.join(["pipeprof", *words, *reaching, *["--"] * bool(command), *command])
    )


def as_argument(path: Path) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)
