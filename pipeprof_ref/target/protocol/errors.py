"""Exceptions for the application's mistakes. A host's mistakes are only logged."""


class OptionError(ValueError):
    """An option is out of range, or contradicts another."""


class RegistrationError(ValueError):
    """A counter, category, device, set, backend or network was refused."""


class UnknownCounter(LookupError):
    """No counter has this uid or name."""


class WrongState(Exception):
    """The current state doesn't accept this command or call."""
