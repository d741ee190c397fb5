"""The application's mistakes. A host's are `pipeprof_ref.wire.ProtocolError`, and only logged."""


class ServiceError(Exception):
    """The service was asked for something that it can't do."""


class OptionError(ServiceError, ValueError):
    """An option is out of range, or contradicts another."""


class RegistrationError(ServiceError, ValueError):
    """A counter, category, device, set, backend or network was refused."""


class UnknownCounter(ServiceError, LookupError):
    """No counter has this uid or name."""


class IllegalTransition(ServiceError):
    """The lifecycle has no such step from its current state."""


class WrongState(ServiceError):
    """The current state doesn't accept this command or call."""


class WrongPacket(ServiceError, TypeError):
    """A handler was given another handler's packet."""
