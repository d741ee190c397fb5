"""Sockets, capture files and the clock, and the interface through which the protocol uses them."""

from ._address import ADDRESS_VARIABLE, DEFAULT_ADDRESS, Address, AddressError, Peer, peer_of
from ._recording import RecordingConnection
from ._socket import SocketConnection, socket_connector
from ._waiting import Waiter, monotonic_raw
from .interface import Clock, Connection, ConnectionWrapper, Connector, earliest

__all__ = ["Connection", "ConnectionWrapper", "socket_connector"]
