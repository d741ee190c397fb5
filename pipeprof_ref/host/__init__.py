"""The reference host.

A `Session` is the protocol for one target, with no I/O. An `Observer` is what you want done with
that target. A `Conversation` joins both to a connection, and a `Server` runs many of those.
"""

from ._conversation import Conversation
from ._observer import Observer, Profiler
from ._server import Server, is_own_user
from ._session import Session

__all__ = ["Conversation", "Observer", "Profiler", "Server", "Session", "is_own_user"]
