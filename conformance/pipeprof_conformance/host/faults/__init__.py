"""Planted faults and legal variants of the reference host, which put the suite to the test."""

from pipeprof_conformance.support.modules import import_all

from .registry import HOST_FAULTS, HOST_VARIANTS, ModifiedHost

__all__ = ["HOST_FAULTS", "HOST_VARIANTS", "ModifiedHost"]

import_all(__name__)
