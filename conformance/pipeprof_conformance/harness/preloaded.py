"""Starts a program of our own by forking, which saves it the time that its imports take."""

import gc
import logging
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterable
from typing import NoReturn, Self

from pipeprof_conformance.support.signals import STOP_SIGNALS

from . import guardian


class Preloaded(tuple[str, ...]):
    """A command, and the function that it would call with its address."""

    main: Callable[[str], object]

    def __new__(cls, words: Iterable[str], main: Callable[[str], object]) -> Self:
        command = super().__new__(cls, words)
        command.main = main
        return command

    def run_under_guardian(self, address: str, suite: int) -> NoReturn:
        """In a forked child: let go of all that was inherited, and become the program's guardian."""
        try:
            gc.freeze()
            guardian.let_go_of_files(suite)
            signal.set_wakeup_fd(-1)
            for each in (*STOP_SIGNALS, signal.SIGCHLD):
                signal.signal(each, signal.SIG_DFL)
            guardian.guard(suite, lambda: self._run(address))
        finally:
            os._exit(0)

    def _run(self, address: str) -> int:
        gc.enable()
        logging.getLogger().handlers.clear()
        sys.stdin, sys.stdout, sys.stderr = (
            open(number, mode, 1, "utf-8", closefd=False)  # noqa: SIM115
            for number, mode in enumerate("rww")
        )
        try:
            self.main(address)
        except Exception:
            traceback.print_exc()
            return 2
        return 0
