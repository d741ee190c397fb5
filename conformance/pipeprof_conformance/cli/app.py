"""The `pipeprof` command, to which the other modules here add their subcommands.

Those modules import the heavy parts of the suite inside their functions, so that one subcommand
doesn't pay at start-up for another.
"""

from typing import Annotated

import typer

app = typer.Typer(
    name="pipeprof",
    help="Judge, decode and speak Arm NN's profiling protocol.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from pipeprof_ref import __version__

        print(f"pipeprof {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass
