"""The scripted cases for hosts. Cases only stimulate: the rules judge."""

from pipeprof_conformance.support.modules import import_all

from .registry import CASES

__all__ = ["CASES"]

# Plain use comes first, and what can kill a host comes last.
import_all(__name__, first=("reading", "handshake", "packets", "selection", "timeline", "serving"))
