"""The programs behind `pipeprof target` and `pipeprof host`, in parts that can be replaced."""

from ._application import Application, SimulatedApplication, initialise, reference_service
from ._backend import SimulatedBackend
from ._process import parse_address
from ._run_target import obey_lines, run_target

__all__ = [
    "Application",
    "SimulatedApplication",
    "SimulatedBackend",
    "initialise",
    "obey_lines",
    "parse_address",
    "reference_service",
    "run_target",
]
