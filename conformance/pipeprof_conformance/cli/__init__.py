"""The command line: options in, one call, output out."""

__all__ = ["main"]


def main() -> None:
    """Run `pipeprof`. While its modules load, there is nothing to undo, and Ctrl-C just ends it."""
    try:
        import signal

        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    from .entry import run_and_exit

    run_and_exit()
