"""Logging that reports a recurring problem only once."""

import logging
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

log = logging.getLogger("pipeprof_ref.target")


class ProblemLog:
    """Warns once of each problem, and logs its repeats at debug level until it is resolved."""

    def __init__(self) -> None:
        self._unresolved: set[Hashable] = set()

    def warn(self, problem: Hashable, message: str) -> None:
        log.log(logging.DEBUG if problem in self._unresolved else logging.WARNING, "%s", message)
        self._unresolved.add(problem)

    def resolve(self, problem: Hashable) -> None:
        self._unresolved.discard(problem)

    @contextmanager
    def log_exceptions(self, action: str) -> Iterator[None]:
        """Log an exception in the block as a failure of `action`, and go on after the block."""
        try:
            yield
        except Exception as error:
            self.warn(action, f"{action} failed: {type(error).__name__}: {error}")
        else:
            self.resolve(action)
