"""Sockets and capture files: the only I/O."""

from ._address import ADDRESS_VARIABLE, DEFAULT_ADDRESS, Address, AddressError, Peer, peer_of

__all__ = [
    "ADDRESS_VARIABLE",
    "DEFAULT_ADDRESS",
    "Address",
    "AddressError",
    "Peer",
    "peer_of",
]
