"""The command line: options in, one call, output out."""

from .entry import main

__all__ = ["main"]
