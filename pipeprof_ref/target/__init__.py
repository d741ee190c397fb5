"""The reference target: a profiling service for an application to embed.

To learn the protocol, read `protocol/`. `embedding/` makes that code safe inside an application.
"""

from .adapter import Adapter
from .embedding.driver import running
from .embedding.options import Options
from .embedding.service import Service
from .protocol.backends import Backend, Reading
from .protocol.buffers import BufferPool
from .protocol.commands import standard_handlers
from .protocol.counter_directory import Counters
from .protocol.counter_values import CounterValue
from .protocol.errors import OptionError, RegistrationError, UnknownCounter, WrongState
from .protocol.handlers import Handler, HandlerRegistry
from .protocol.inferences import Inference
from .protocol.lifecycle import LIFECYCLE, State
from .protocol.networks import Layer
from .protocol.runtime_counters import register_runtime_counters
from .protocol.timeline import Network, TimelineRecorder
from .protocol.timeline_packets import GuidGenerator, TimelineWriter

__all__ = [
    "LIFECYCLE",
    "Adapter",
    "Backend",
    "BufferPool",
    "CounterValue",
    "Counters",
    "GuidGenerator",
    "Handler",
    "HandlerRegistry",
    "Inference",
    "Layer",
    "Network",
    "OptionError",
    "Options",
    "Reading",
    "RegistrationError",
    "Service",
    "State",
    "TimelineRecorder",
    "TimelineWriter",
    "UnknownCounter",
    "WrongState",
    "register_runtime_counters",
    "running",
    "standard_handlers",
]
