"""Legal variants: targets that are unusual in what they say."""

from .parts import Parts
from .registry import variant


@variant
def big_endian(parts: Parts) -> None:
    """Speaks big-endian."""
    parts.configure(byte_order="big")
