"""Planted faults and legal variants of the reference host, which test the tests."""

from . import greeting, reading, serving, variants, writing
from .registry import HOST_FAULTS, HOST_VARIANTS, Specimen

__all__ = [
    "HOST_FAULTS",
    "HOST_VARIANTS",
    "Specimen",
    "greeting",
    "reading",
    "serving",
    "variants",
    "writing",
]
