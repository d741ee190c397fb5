"""The reference target: a profiling service for an application to embed.

`Service` is the whole protocol, with no thread and no I/O of its own, and `running` drives one.
"""

from .embedding.driver import running
from .embedding.service import Service
from .protocol.backends import Backend, Backends, Reading
from .protocol.buffers import BufferPool
from .protocol.commands import standard_handlers
from .protocol.counter_directory import Counters
from .protocol.counter_values import CounterValue
from .protocol.errors import (
    IllegalTransition,
    OptionError,
    RegistrationError,
    ServiceError,
    UnknownCounter,
    WrongPacket,
    WrongState,
)
from .protocol.guids import GuidGenerator
from .protocol.handlers import Handler, HandlerRegistry
from .protocol.lifecycle import LIFECYCLE, Lifecycle, State, Trigger
from .protocol.networks import Inference, Layer, Network
from .protocol.options import Options
from .protocol.runtime_counters import register_runtime_counters
from .protocol.selection_and_capture import Capture
from .protocol.timeline import TimelineRecorder
from .protocol.timeline_packets import TimelineWriter
from .protocol.transport_and_framing import Link

__all__ = [
    "LIFECYCLE",
    "Backend",
    "Backends",
    "BufferPool",
    "Capture",
    "CounterValue",
    "Counters",
    "GuidGenerator",
    "Handler",
    "HandlerRegistry",
    "IllegalTransition",
    "Inference",
    "Layer",
    "Lifecycle",
    "Link",
    "Network",
    "OptionError",
    "Options",
    "Reading",
    "RegistrationError",
    "Service",
    "ServiceError",
    "State",
    "TimelineRecorder",
    "TimelineWriter",
    "Trigger",
    "UnknownCounter",
    "WrongPacket",
    "WrongState",
    "register_runtime_counters",
    "running",
    "standard_handlers",
]
