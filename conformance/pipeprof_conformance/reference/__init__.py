"""The programs behind `pipeprof target` and `pipeprof host`, in parts that can be replaced."""

from ._application import Application, SimulatedApplication, initialise, reference_service
from ._backend import SimulatedBackend
from ._command_file import Script, Step, read_command_file
from ._process import say
from ._run_host import host_observer, run_host
from ._run_target import run_target

__all__ = [
    "Application",
    "Script",
    "SimulatedApplication",
    "SimulatedBackend",
    "Step",
    "host_observer",
    "initialise",
    "read_command_file",
    "reference_service",
    "run_host",
    "run_target",
    "say",
]
