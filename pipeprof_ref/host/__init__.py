"""The reference host.

A `Session` holds the protocol's state for one target, and does no I/O. An `Observer` receives that
target's packets and chooses the commands. A `Conversation` joins both to a connection, and a
`Server` runs one conversation for each target that connects.
"""

from .embedding.server import Server, is_own_user
from .protocol.conversation import Conversation
from .protocol.observer import Observer, Profiler
from .protocol.session import Session

__all__ = ["Conversation", "Observer", "Profiler", "Server", "Session"]
