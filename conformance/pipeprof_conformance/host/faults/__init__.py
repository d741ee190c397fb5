"""Planted faults and legal variants of the reference host, which test the tests."""

from . import greeting, reading, serving, variants, writing
from .registry import HOST_FAULTS, HOST_VARIANTS, ModifiedHost

__all__ = [
    "HOST_FAULTS",
    "HOST_VARIANTS",
    "ModifiedHost",
    "greeting",
    "reading",
    "serving",
    "variants",
    "writing",
]
