"""`check`, `test` and `replay`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from pipeprof_conformance.support.text import printable

from .app import AddressOption, app
from .reporting import Reporter, ReportOptions, option_groups

test = typer.Typer(no_args_is_help=True)

_Command = Annotated[
    list[str] | None,
    typer.Argument(metavar="[-- COMMAND...]", help="The program. By default, the reference."),
]


@dataclass
class SubjectOptions:
    address: AddressOption = None
    remote: Annotated[
        bool,
        typer.Option("--remote", help="COMMAND only launches the subject, as ssh or adb does."),
    ] = False
    attach: Annotated[bool, typer.Option("--attach", help="The subject is running already.")] = (
        False
    )
    time_scale: Annotated[
        float,
        typer.Option(
            metavar="FACTOR", help="Multiply all time-outs, for slow boards and emulators."
        ),
    ] = 1.0
    save_transcripts: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep each case's transcript, for `check`.")
    ] = None


@dataclass
class TestOptions:
    driven: Annotated[bool, typer.Option("--driven", help="COMMAND is an adapter.")] = False
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The search's seed. Random by default.")
    ] = None
    examples: Annotated[
        int,
        typer.Option(metavar="N", min=0, help="Scripts for the search to generate. 0 for none."),
    ] = 20
    shrink_seconds: Annotated[
        float,
        typer.Option(metavar="N", min=0, help="The time for shrinking what the search finds."),
    ] = 30
    save_failures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep each violation's steps, for `replay`.")
    ] = None


@app.command()
@option_groups
def check(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A target's capture, or a transcript.")
    ],
    options: ReportOptions,
    host_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="What the host sent in the same session.")
    ] = None,
) -> None:
    """Judge a capture file or a transcript."""
    import msgspec

    from pipeprof_conformance.judging.inputs import load_transcript
    from pipeprof_conformance.judging.verdicts import report_of
    from pipeprof_conformance.library.judge import judge
    from pipeprof_conformance.support.progress import reading_progress

    transcript = load_transcript(file, host_file)
    reporter = Reporter(options, transcript.setting.role, file, host_file)
    with reading_progress(file) as progress:
        judgement = judge(transcript, progress)
    report = report_of([judgement], transcript.setting.role, reporter.selected)
    reporter.deliver(
        msgspec.structs.replace(report, subject=printable(str(file)), stream=judgement.stream)
    )


@test.command("target")
@option_groups
def test_target(
    subject: SubjectOptions,
    testing: TestOptions,
    options: ReportOptions,
    command: _Command = None,
    reconnects: Annotated[
        bool,
        typer.Option(
            "--reconnects", help="With --attach: the target connects again after a hang-up."
        ),
    ] = False,
) -> None:
    """Play host to COMMAND, started afresh for each case."""
    from .sessions import Session
    from .testing_targets import test_a_target

    session = Session("target", command, subject, testing, options)
    session.carry_out(lambda: test_a_target(session, reconnects=reconnects))


@test.command("host")
@option_groups
def test_host(
    subject: SubjectOptions, testing: TestOptions, options: ReportOptions, command: _Command = None
) -> None:
    """Play target to COMMAND, which is restarted if it dies."""
    from .sessions import Session
    from .testing_hosts import test_a_host

    session = Session("host", command, subject, testing, options)
    session.carry_out(lambda: test_a_host(session))


app.add_typer(test, name="test", help="Test a target or a host, live.")


@app.command()
@option_groups
def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A failure from --save-failures.")],
    subject: SubjectOptions,
    options: ReportOptions,
    command: _Command = None,
) -> None:
    """Perform a saved failure's steps again, and judge the result."""
    from pipeprof_conformance.harness.failures import load_failure

    from .sessions import Session
    from .testing_hosts import replay_on_a_host
    from .testing_targets import replay_on_a_target

    saved = load_failure(file)
    testing = TestOptions(saved.driven, examples=0)
    session = Session(saved.role, command, subject, testing, options, file)
    again = replay_on_a_target if saved.role == "target" else replay_on_a_host
    session.carry_out(lambda: again(session, saved, file))
