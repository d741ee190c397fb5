"""Exceptions for the application's mistakes. A host's mistakes are only logged."""


class ServiceError(Exception):
    """The target was asked for something that it can't do."""


class OptionError(ServiceError, ValueError):
    """An option is out of range, or contradicts another."""


class RegistrationError(ServiceError, ValueError):
    """A counter, category, device, set, backend or network was refused."""


class UnknownCounter(ServiceError, LookupError):
    """No counter has this uid or name."""


class WrongState(ServiceError):
    """The current state doesn't accept this command or call."""


class WrongPacket(ServiceError, TypeError):
    """A handler was given another handler's packet."""
