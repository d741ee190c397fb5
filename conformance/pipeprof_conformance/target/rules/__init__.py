"""The rules for targets: for each requirement, the functions that check it, by chapter."""

from pipeprof_conformance.support.modules import import_all

from .registry import RULES, observe

__all__ = ["RULES", "observe"]

import_all(__name__)
