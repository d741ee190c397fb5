"""The most that is read from a peer. Each limit is far above real use."""

MAX_BODY_LENGTH = 16 * 1024 * 1024
"""Bytes in one packet's body. Arm NN's bodies have at most 4,096."""

MAX_DIRECTORY_RECORDS = 16_384
"""Devices, counter sets, categories and counters together, in one counter directory."""

MAX_DECLARATIONS = 1024
"""Kinds of message in one timeline directory. The specification has five."""

MAX_STRING_LENGTH = 65_535
"""Characters in one text."""
