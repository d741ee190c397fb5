"""The reference target's simulated application and backend, which the planted faults build on."""

from pipeprof_conformance.harness.application import Application
from pipeprof_ref.target import GuidGenerator, Service
from pipeprof_ref.transport import Clock, Connector

from .application import SimulatedApplication, initialise, reference_service
from .backend import SimulatedBackend

__all__ = [
    "Application",
    "SimulatedApplication",
    "SimulatedBackend",
    "build_reference",
    "initialise",
    "reference_service",
]


def build_reference(connect: Connector, clock: Clock) -> tuple[Service, Application]:
    """The reference target, for the harness that runs targets in memory."""
    service = reference_service(connect=connect, clock=clock, guids=GuidGenerator())
    return service, SimulatedApplication(service)
