"""Decodes a whole stream, such as a capture file, into packets and NumPy columns."""

from ._model import MAX_FLAWS, SPECIFIED_DIALECT, Bytes, Captures, Flaw, Placed, Stream
from ._read import read_batches, read_stream
from ._scan import likely_byte_order

__all__ = ["read_stream"]
