"""Runs a subcommand, and turns every error into a message and the exit status 2."""

import sys
import traceback
from importlib import import_module
from typing import NoReturn

from pipeprof_conformance.support.console import abandon_stdout, complain, prepare_streams
from pipeprof_conformance.support.errors import OUT_OF_MEMORY, UsageError, is_lack_of_memory
from pipeprof_conformance.support.signals import interrupting

from .app import app

__all__ = ["app", "run_and_exit"]

_INTERRUPTED = 130
"""The exit status by which a shell, and Typer, report Ctrl-C."""

# In the order in which --help lists their subcommands.
for _module in ("judging", "watch", "reading", "target", "host", "record", "profile", "compare"):
    import_module(f"{__package__}.{_module}")


def run_and_exit() -> NoReturn:
    prepare_streams()
    try:
        with interrupting():
            _run()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except UsageError as error:
        complain(str(error))
    except Exception as error:  # Python would exit with 1, which stands for a violation.
        if is_lack_of_memory(error):
            complain(OUT_OF_MEMORY)
        elif isinstance(error, OSError):  # Such as a full disk under standard output.
            abandon_stdout()
            complain(str(error))
        else:
            traceback.print_exc()
    sys.exit(2)


def _run() -> NoReturn:
    try:
        app(prog_name="pipeprof")
    except SystemExit as ending:
        # Typer and rich answer a closed pipe with status 1, which here means a violation.
        if not isinstance(ending.__context__, BrokenPipeError):
            raise
    finally:
        try:
            sys.stdout.flush()
        except BrokenPipeError:
            abandon_stdout()
    sys.exit(0)
