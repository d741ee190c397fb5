"""Puts the host on sockets."""
