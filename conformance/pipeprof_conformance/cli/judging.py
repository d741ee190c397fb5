"""`check`, `test` and `replay`."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import pipeprof_conformance as suite
from pipeprof_conformance.library.options import REFERENCE_JOBS, SHRINK_SECONDS
from pipeprof_conformance.model.thresholds import EXAMPLES
from pipeprof_conformance.support.progress import announcing, reading_progress

from .app import app
from .options import (
    AddressOption,
    StartsAProgram,
    TimeScaleOption,
    command_in,
    output_option,
    seconds_option,
    split_at_dashes,
)
from .reporting import ReportFlags, option_groups, print_and_exit

_LOG_LINE_SECONDS = 15

test = typer.Typer(no_args_is_help=True)

_Command = Annotated[
    list[str] | None,
    typer.Argument(metavar="[-- COMMAND...]", help="The program. By default, the reference."),
]
_Reconnects = Annotated[
    bool,
    typer.Option("--reconnects", help="With --attach: the target connects again after a hang-up."),
]


@dataclass
class SubjectFlags:
    address: AddressOption = None
    remote: Annotated[
        bool,
        typer.Option("--remote", help="COMMAND only launches the subject, as ssh or adb does."),
    ] = False
    same_pid: Annotated[
        bool,
        typer.Option("--same-pid", help="With --remote: each fresh target announces the same pid."),
    ] = False
    attach: Annotated[bool, typer.Option("--attach", help="The subject is running already.")] = (
        False
    )
    time_scale: TimeScaleOption = 1.0
    tries: Annotated[
        int, typer.Option(metavar="N", min=1, help="Try each case N times, to find a rare fault.")
    ] = 1
    save_transcripts: Annotated[
        Path | None, output_option(metavar="DIR", help="Keep each try's transcript, for `check`.")
    ] = None


@dataclass
class TestFlags:
    driven: Annotated[
        bool,
        typer.Option("--driven", help="COMMAND is an adapter: it obeys lines like `infer 3`."),
    ] = False
    cases: Annotated[
        list[str] | None,
        typer.Option(
            "--cases",
            metavar="GLOB",
            help="Run only these scripted cases. Repeatable. `list` lists them.",
        ),
    ] = None
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs",
            "-j",
            metavar="N",
            help="Run N cases at once, each on an instance of its own. "
            f"By default 1, or {REFERENCE_JOBS} for the reference.",
        ),
    ] = None
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The search's seed. Random by default.")
    ] = None
    examples: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            help=f"Random scripts to generate. By default {EXAMPLES}, or 0 with --cases. "
            "With fewer, the search also leaves out its long scripts, and can't give `conforms`.",
        ),
    ] = None
    duration: Annotated[
        float | None, seconds_option("Search on for this long, to greater magnitudes.")
    ] = None
    shrink_seconds: Annotated[
        float,
        seconds_option("The time for shrinking what the search finds.", allows_zero=True),
    ] = SHRINK_SECONDS
    save_failures: Annotated[
        Path | None, output_option(metavar="DIR", help="Keep each violation's steps, for `replay`.")
    ] = None


@app.command()
@option_groups
def check(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A target's capture, a transcript, or gatord's .apc folder."
        ),
    ],
    options: ReportFlags,
    host_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="What the host sent in the same session.")
    ] = None,
) -> None:
    """Judge a capture file, a transcript or an .apc folder."""
    # NumPy reads these as it is imported. We have no use for its threads for linear algebra, and in
    # a virtual machine, huge pages can cost twice as much as small ones.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")

    def judge() -> "suite.Report":
        with reading_progress(file) as progress:
            hashes = bool(options.json or options.junit or options.html)  # Only these show them.
            return suite.check(
                file, host_file, progress=progress, hashes=hashes, **options.for_the_library()
            )

    print_and_exit(judge, options)


@test.command("target", cls=StartsAProgram)
@option_groups
def test_target(
    subject: SubjectFlags,
    testing: TestFlags,
    options: ReportFlags,
    command: _Command = None,
    reconnects: _Reconnects = False,
) -> None:
    """Play host to COMMAND, started afresh for each case."""
    _list_cases_if_asked("target", testing)
    call = partial(suite.run_target, command_in(command) or None, reconnects=reconnects)
    _live(call, options, subject, testing)


@test.command("host", cls=StartsAProgram)
@option_groups
def test_host(
    subject: SubjectFlags, testing: TestFlags, options: ReportFlags, command: _Command = None
) -> None:
    """Play target to COMMAND, which is restarted if it dies."""
    _list_cases_if_asked("host", testing)
    _live(partial(suite.run_host, command_in(command) or None), options, subject, testing)


app.add_typer(test, name="test", help="Test a target or a host, live.")


@app.command(cls=StartsAProgram)
@option_groups
def replay(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE... [-- COMMAND...]",
            help="JSON reports, failures from --save-failures, or their folder. Then the program, "
            "which is the reference by default.",
        ),
    ],
    subject: SubjectFlags,
    options: ReportFlags,
    reconnects: _Reconnects = False,
) -> None:
    """See whether the violations in a report, or saved failures, are fixed."""
    files, command = split_at_dashes(arguments)
    _live(partial(suite.replay, files, command or None, reconnects=reconnects), options, subject)


def _list_cases_if_asked(role: Literal["target", "host"], testing: TestFlags) -> None:
    if "list" in (testing.cases or ()):
        from pipeprof_conformance.tools.explaining import list_of_cases

        print(*list_of_cases(role), sep="\n")
        raise typer.Exit


def _live(call: Callable[..., "suite.Report"], flags: ReportFlags, *groups: Any) -> None:
    options = flags.for_the_library()
    options |= {name: value for group in groups for name, value in asdict(group).items()}

    def judge() -> "suite.Report":
        with announcing(every=_LOG_LINE_SECONDS, at_once=True) as progress:
            return call(progress=progress, **options)

    print_and_exit(judge, flags)
