"""The command line."""

import atexit
import gc
import signal
import sys
from importlib import import_module

from pipeprof_conformance.errors import UsageError
from pipeprof_conformance.text import printable

from .app import app

# In the order in which --help lists their subcommands.
for _module in ("judging", "reading", "target", "host", "record", "profile", "compare"):
    import_module(f"{__name__}.{_module}")


def main() -> None:
    # A last garbage collection of all that was imported would take a tenth of a short run.
    atexit.register(gc.freeze)
    # Being told to end unwinds as Ctrl-C does, so that started programs are stopped.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is signal.SIG_DFL:
            signal.signal(ending, signal.default_int_handler)
    try:
        app(prog_name="pipeprof")
    except UsageError as error:
        lines = map(printable, str(error).split("\n"))
        print("pipeprof: " + "\n".join(lines), file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("pipeprof: out of memory. A capture takes about 3 times its size.", file=sys.stderr)
        sys.exit(2)
