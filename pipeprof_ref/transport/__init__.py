"""Sockets, capture files and the clock: the only I/O."""

from ._address import ADDRESS_VARIABLE, DEFAULT_ADDRESS, Address, AddressError, Peer, peer_of
from ._recording import RecordingConnection
from ._socket import SocketConnection, socket_connector
from ._waiting import Waiter, monotonic_raw
from .interface import Clock, Connection, ConnectionWrapper, Connector, earliest

__all__ = [
    "ADDRESS_VARIABLE",
    "DEFAULT_ADDRESS",
    "Address",
    "AddressError",
    "Clock",
    "Connection",
    "ConnectionWrapper",
    "Connector",
    "Peer",
    "RecordingConnection",
    "SocketConnection",
    "Waiter",
    "earliest",
    "monotonic_raw",
    "peer_of",
    "socket_connector",
]
