"""The errors that a user gets as a message, without a traceback."""

import errno

OUT_OF_MEMORY = (
    "out of memory. Judging takes up to 1.5 times the size of a timeline, and `summary` and `export` "
    "half of it. Counters' samples take 3 times their size."
)


class UsageError(Exception):
    """No verdict or result can be reached. The message names the cause, and what to do."""


def is_lack_of_memory(error: BaseException) -> bool:
    """It also shows as a system call that fails, or as a thread or a library that finds no room."""
    if isinstance(error, UsageError):  # Such as that a file doesn't fit.
        return bool(error.__context__ and is_lack_of_memory(error.__context__))
    if isinstance(error, RuntimeError | ImportError):
        return "can't start new thread" in str(error) or "failed to map segment" in str(error)
    return isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM
