"""The error that ends a command with exit status 2."""


class UsageError(Exception):
    """No verdict or result can be reached. The message names the cause, and what to do."""
