"""The reference target: a profiling service for an application to embed.

`Service` is the whole protocol, with no thread and no I/O of its own, and `running` drives one.
"""

from ._backends import Backend, Backends, Reading
from ._buffers import BufferPool
from ._capture import Capture
from ._counters import Counters
from ._driver import running
from ._errors import (
    IllegalTransition,
    OptionError,
    RegistrationError,
    ServiceError,
    UnknownCounter,
    WrongPacket,
    WrongState,
)
from ._guids import GuidGenerator
from ._handlers import standard_handlers
from ._lifecycle import LIFECYCLE, Lifecycle, State, Trigger
from ._link import Link
from ._network import Inference, Layer, Network
from ._options import Options
from ._registry import Handler, HandlerRegistry
from ._runtime_counters import register_runtime_counters
from ._service import Service
from ._timeline import TimelineRecorder
from ._values import CounterValue
from ._writer import TimelineWriter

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
