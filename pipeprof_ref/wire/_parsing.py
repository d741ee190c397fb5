"""Helpers for calling the generated parsers and translating their errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

from kaitaistruct import KaitaiStream, KaitaiStructError

from ._errors import LimitExceeded, MalformedPacket
from ._limits import MAX_STRING_LENGTH

PARSE_ERRORS = (EOFError, KaitaiStructError)

_REASONS = {
    "padded_string/seq/0": "a string has length 0, which leaves no room for its NUL",
    "padded_string/seq/2": "a string doesn't end in a NUL and zero padding",
    "clipped_string/seq/0": "a string has length 0, which leaves no room for its NUL",
    "clipped_string/seq/1": "a string runs past the end of the body",
}


def stream_of(body: bytes) -> Any:
    return KaitaiStream(BytesIO(body))


def explain(error: Exception, what: str, stream: Any) -> MalformedPacket:
    """Return a MalformedPacket that describes a parser's error in the protocol's terms."""
    position, size = stream.pos(), stream.size()
    if isinstance(error, EOFError):
        return MalformedPacket(
            f"{what} runs past the end of the {size}-byte body",
            min(position, size),
            kind="past-the-end",
        )
    # The parsers say which field failed, and not in which file. Only padded_string.ksy has
    # constraints on its top-level fields.
    field = str(getattr(error, "src_path", "")).removeprefix("/types").lstrip("/")
    reason = _REASONS.get(field) or _REASONS.get(f"padded_string/{field}") or str(error)
    return MalformedPacket(f"in {what}, {reason}", position, kind="malformed-string")


@contextmanager
def reading(what: str, stream: Any) -> Iterator[None]:
    """Within this block, a parser's error becomes a MalformedPacket about `what`."""
    try:
        yield
    except PARSE_ERRORS as error:
        raise explain(error, what, stream) from None


def text_of(characters: bytes) -> str:
    if len(characters) > MAX_STRING_LENGTH:
        raise LimitExceeded(
            f"a text has {len(characters):,} characters, and the limit is {MAX_STRING_LENGTH:,}"
        )
    return characters.decode("latin-1")
