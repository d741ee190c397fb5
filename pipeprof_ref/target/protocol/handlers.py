"""Finds the handler for a command."""

from collections.abc import Callable
from typing import Any, TypeAlias

from pipeprof_ref.wire import Packet, PacketType, Version

Handler: TypeAlias = Callable[[Any, Packet], None]
"""Obeys a command, given the target and the packet. An unspecified type comes as a `RawPacket`."""


def resolve_version(family: int, packet_id: int) -> Version:
    """The version of a command, which its header doesn't carry."""
    came_later = (PacketType.ACTIVATE_TIMELINE, PacketType.DEACTIVATE_TIMELINE)
    return Version(1, 1, 0) if (family << 10 | packet_id) in came_later else Version(1, 0, 0)


class HandlerRegistry:
    """A target's command handlers, keyed by packet family, id and version."""

    def __init__(self, resolver: Callable[[int, int], Version] = resolve_version) -> None:
        self._resolver = resolver
        self._handlers: dict[tuple[int, int, Version], Handler] = {}

    def register(
        self, family: int, packet_id: int, handler: Handler, version: Version | None = None
    ) -> None:
        """Add or replace a handler. By default, its version is the one that will be looked up."""
        self._handlers[family, packet_id, version or self._resolver(family, packet_id)] = handler

    def find(self, family: int, packet_id: int) -> Handler | None:
        return self._handlers.get((family, packet_id, self._resolver(family, packet_id)))

    def __getitem__(self, command: PacketType) -> Handler:
        handler = self.find(command.family, command.packet_id)
        if handler is None:
            raise KeyError(f"{command.label} has no handler")
        return handler

    def __setitem__(self, command: PacketType, handler: Handler) -> None:
        self.register(command.family, command.packet_id, handler)
