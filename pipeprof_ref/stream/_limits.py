"""Where reading a stream stops. Each limit is far above real use."""

MAX_FLAWS = 1000
"""Malformed packets in one stream, and also gaps in it."""

MAX_OTHER_PACKETS = 500_000
"""Packets in one stream that are neither timeline messages nor periodic captures."""
