"""Where reading a stream stops. Each limit is far above real use."""

MAX_FLAWS = 1000
"""The number of malformed packets, or of gaps, at which `read_stream` stops reading."""

MAX_OTHER_PACKETS = 500_000
"""The most packets read from one stream, besides timeline messages and captures."""
