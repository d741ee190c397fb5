"""Decodes a whole stream, such as a capture file, into packets and NumPy columns."""

from ._model import (
    MAX_FLAWS,
    MAX_OTHER_PACKETS,
    SPECIFIED_DIALECT,
    Bytes,
    Captures,
    Flaw,
    Frames,
    Placed,
    Refusal,
    Stream,
    UnframedBytes,
)
from ._read import read_stream
from ._scan import likely_byte_order

__all__ = ["read_stream"]
