"""Turns the sources in `spec/` into the files that are derived from them."""

from pathlib import Path

SPEC = Path(__file__).resolve().parent.parent
ROOT = SPEC.parent

Files = dict[Path, str]
"""Generated text, by the file that it belongs in."""
