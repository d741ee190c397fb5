"""The exceptions of decoding, for a peer's mistakes, and of encoding, for the caller's."""


class ProtocolError(Exception):
    """The peer sent something that the specification doesn't allow."""


class MalformedPacket(ProtocolError):
    """A body that can't be read as its packet type."""

    def __init__(self, reason: str, position: int = 0, *, kind: str = "malformed") -> None:
        super().__init__(reason)
        self.position = position
        """The approximate offset of the error in the body."""
        self.kind = kind
        """A stable name for what is wrong, such as `past-the-end`."""


class LimitExceeded(ProtocolError):
    """Input past one of this implementation's stated limits."""


class EncodingError(ValueError):
    """The caller asked to send a value that the wire format can't hold."""
