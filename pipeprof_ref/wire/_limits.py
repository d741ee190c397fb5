"""Limits on what is read from a peer. Each limit is far above real use."""

MAX_BODY_LENGTH = 16 * 1024 * 1024
"""The most bytes accepted in one packet's body (T-READ-LONG, H-READ-LARGE). Arm NN sends 4,096."""

MAX_DIRECTORY_RECORDS = 16_384
"""The most devices, counter sets, categories and counters, in total, in one counter directory."""

MAX_DECLARATIONS = 1024
"""The most declarations accepted in one timeline directory. The specification has five."""

MAX_STRING_LENGTH = 65_535
"""The most characters accepted in one string."""
