"""The rules for hosts: small functions that check a requirement on one connection.

A hang-up, a death, a silence or a wrong line is charged by `attribution.py`. So most rules only say
what counts as evidence that the requirement held, and the others look at the host's own bytes.
"""

from pipeprof_conformance.support.modules import import_all

from .registry import RULES

__all__ = ["RULES"]

import_all(__name__)
