"""The command line: options in, one call, output out."""

import signal

__all__ = ["main"]


def main() -> None:
    """Run `pipeprof`. While its modules load, there is nothing to undo, and Ctrl-C just ends it."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from .entry import run_and_exit

    run_and_exit()
