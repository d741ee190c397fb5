"""Logging that reports a recurring problem only once."""

import logging
from collections.abc import Hashable
from types import TracebackType

log = logging.getLogger("pipeprof_ref.target")


class Troubles:
    """A logger that warns once for each key, and logs repeats at debug level until `over`."""

    def __init__(self) -> None:
        self._current: set[Hashable] = set()

    def warn(self, key: Hashable, message: str) -> None:
        log.log(logging.DEBUG if key in self._current else logging.WARNING, "%s", message)
        self._current.add(key)

    def over(self, key: Hashable) -> None:
        self._current.discard(key)

    def surviving(self, what: str) -> "_Survival":
        """Return a context manager that suppresses an exception, logged as a failure of `what`."""
        return _Survival(self, what)


class _Survival:
    def __init__(self, troubles: Troubles, what: str) -> None:
        self._troubles = troubles
        self._what = what

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> bool:
        if error is None:
            self._troubles.over(self._what)
        elif isinstance(error, Exception):
            self._troubles.warn(self._what, f"{self._what} failed: {type(error).__name__}: {error}")
        return isinstance(error, Exception)
