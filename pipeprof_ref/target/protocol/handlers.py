"""Finds the handler for a command."""

from collections.abc import Callable
from typing import Any, TypeAlias

from pipeprof_ref.wire import Packet, PacketType

Handler: TypeAlias = Callable[[Any, Packet], None]
"""Obeys a command, given the target and the packet. An unspecified type comes as a `RawPacket`."""


class HandlerRegistry:
    """A target's command handlers, keyed by packet family and id."""

    def __init__(self) -> None:
        self._handlers: dict[tuple[int, int], Handler] = {}

    def register(self, family: int, packet_id: int, handler: Handler) -> None:
        """Add or replace a handler."""
        self._handlers[family, packet_id] = handler

    def find(self, family: int, packet_id: int) -> Handler | None:
        return self._handlers.get((family, packet_id))

    def __getitem__(self, command: PacketType) -> Handler:
        return self._handlers[command.family, command.packet_id]

    def __setitem__(self, command: PacketType, handler: Handler) -> None:
        self.register(command.family, command.packet_id, handler)
