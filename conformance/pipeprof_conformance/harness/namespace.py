"""Network namespaces. In one of its own, a program has the protocol's socket name to itself."""

import ctypes
import fcntl
import os
import socket
import struct
from pathlib import Path

_CLONE_NEWUSER, _CLONE_NEWNET = 0x10000000, 0x40000000
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_WHAT_ROOT_LACKS = "A limit or a container forbids it: Docker allows it with `--cap-add SYS_ADMIN`"
_WHAT_A_USER_LACKS = (
    "That needs root or unprivileged user namespaces, which Ubuntu 24.04 and Docker forbid"
)
_unshare = ctypes.CDLL(None, use_errno=True).unshare


class Forbidden(Exception):
    """The system doesn't let us make a network namespace. The message says so to the user."""


def enter_private_network() -> None:
    """Move this process, which must have one thread, into a network that has only a loopback.

    Without root's rights, that takes a user namespace, in which we keep our ids. Raises Forbidden.
    """
    uid, gid = os.geteuid(), os.getegid()
    try:
        if _unshare(_CLONE_NEWNET):
            if _unshare(_CLONE_NEWUSER | _CLONE_NEWNET):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
            Path("/proc/self/setgroups").write_text("deny")
            Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
            Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
        with socket.socket() as any_socket:
            fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    except OSError as error:
        raise Forbidden(
            f"this system doesn't let us make a network namespace ({error.strerror}). "
            + (_WHAT_ROOT_LACKS if uid == 0 else _WHAT_A_USER_LACKS)
        ) from None
