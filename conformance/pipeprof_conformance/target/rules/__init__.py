"""The rules for targets: one small function for each requirement, by chapter."""

from pipeprof_conformance.support.modules import import_all

from .registry import RULES

__all__ = ["RULES"]

import_all(__name__)
