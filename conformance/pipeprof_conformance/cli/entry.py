"""The entry point of `pipeprof`, which turns every error into a message and the exit status 2."""

import atexit
import gc
import signal
import sys
import traceback
from importlib import import_module
from typing import NoReturn

from pipeprof_conformance.support.console import abandon_stdout, complain, prepare_streams
from pipeprof_conformance.support.errors import UsageError

from .app import app

__all__ = ["app", "main"]

# In the order in which --help lists their subcommands.
for _module in ("judging", "watch", "reading", "target", "host", "record", "profile", "compare"):
    import_module(f"{__package__}.{_module}")


def main() -> None:
    prepare_streams()
    # A last garbage collection of all that was imported would take a tenth of a short run.
    atexit.register(gc.freeze)
    gc.set_threshold(20_000)  # Imports and rules make many objects, and little garbage.
    # Being told to end unwinds as Ctrl-C does, so that started programs are stopped.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is signal.SIG_DFL:
            signal.signal(ending, signal.default_int_handler)
    try:
        _run()
    except UsageError as error:
        complain(str(error))
    except MemoryError:
        complain("out of memory. A capture takes 1 to 3 times its size.")
    except OSError as error:  # Such as a full disk under standard output.
        abandon_stdout()
        complain(str(error))
    except Exception:  # Python would exit with 1, which says that a requirement is violated.
        traceback.print_exc()
    sys.exit(2)


def _run() -> NoReturn:
    if "--" in sys.argv and sys.argv.index("--") == len(sys.argv) - 1:
        raise UsageError("nothing follows `--`. Give the command there: is a shell variable unset?")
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
