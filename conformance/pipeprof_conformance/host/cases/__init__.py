"""The scripted cases for hosts. Cases only stimulate: the judge judges."""

from .catalogue import HOST_CASES, HostCase

__all__ = ["HOST_CASES", "HostCase"]
