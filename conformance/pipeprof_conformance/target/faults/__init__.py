"""Planted faults and legal variants of the reference target, which put the suite to the test.

The reference has no fault switches. Each of these exchanges some of the parts that it is
assembled from: a handler, a backend, the reporter, the connection, or the bytes of some packets.
"""

from pipeprof_conformance.support.modules import import_all

from .registry import SEQUENCE_FAULTS, TARGET_FAULTS, TARGET_VARIANTS, ModifiedTarget

__all__ = ["SEQUENCE_FAULTS", "TARGET_FAULTS", "TARGET_VARIANTS", "ModifiedTarget"]

import_all(__name__)
