"""Runs `pipeprof record` beside a test."""

import subprocess
import threading
from contextlib import contextmanager
from subprocess import PIPE

from tests.support import PIPEPROF

DEADLINE = 60


@contextmanager
def recording(*arguments, prefix=()):
    """The running command, with pipes for all three streams. A watchdog ends it if a test hangs."""
    command = [*prefix, *PIPEPROF, "record", *map(str, arguments)]
    with subprocess.Popen(command, 1, None, PIPE, PIPE, PIPE, text=True) as process:
        watchdog = threading.Timer(DEADLINE, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            process.terminate()
            process.wait()
            watchdog.cancel()


def said(process, words):
    """The next line of its standard error that has these words."""
    lines = []
    while words not in (line := process.stderr.readline()):
        assert line, f"it ended without saying {words!r}: {lines}"
        lines.append(line)
    return line


def ending(process):
    """Its exit status, and the rest of its standard error."""
    log = process.stderr.read()
    assert "Traceback" not in log, log
    return process.wait(), log
