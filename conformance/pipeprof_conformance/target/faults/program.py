"""Equips faults and variants for `pipeprof target --fault`."""

import os
import time

from pipeprof_ref.target import Options
from pipeprof_ref.transport import Connector, monotonic_raw

from .parts import Parts
from .registry import SEQUENCE_FAULTS, TARGET_FAULTS, TARGET_VARIANTS, ModifiedTarget

SPECIMENS = TARGET_FAULTS | SEQUENCE_FAULTS | TARGET_VARIANTS


def parts_of(specimen: ModifiedTarget, options: Options, connect: Connector) -> Parts:
    """Its parts for a real process, which a crash really ends."""
    parts = Parts(options, connect, monotonic_raw, exit=os._exit, sleep=time.sleep)
    specimen.alter(parts)
    return parts
