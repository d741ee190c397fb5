"""Keeps instances of a subject apart, so that several can run at once.

A subject that reads PIPEPROF_ADDRESS gets an address for each instance. Any other subject gets a
network namespace for each.
"""

import os
import socket
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import psutil

from pipeprof_conformance.judging.transcript import SECOND, Setting
from pipeprof_conformance.model.thresholds import START_WITHIN
from pipeprof_ref.transport import Address

from .link import StartError
from .listening import accept, is_from, listen
from .namespace import enter_private_network
from .program import Program
from .socket_link import SocketLink

Separation = Callable[[], Address]
"""Called in a worker's process, it gives the address at which that worker meets its instances."""


class CannotSeparate(Exception):
    """Instances would get in each other's way. The message says why."""


def separation(
    command: Sequence[str], given: Address, setting: Setting, listener: socket.socket | None
) -> Separation:
    """Start the subject once, to see which address it uses. Raises CannotSeparate.

    For a target, `listener` listens at the `given` address.
    """
    try:
        own = own_address(given)
        own.listen().close()
    except OSError as error:
        why = error.strerror or error
        raise CannotSeparate(f"no address like {given} can be had for each: {why}") from None
    timeout = int(START_WITHIN * setting.time_scale)
    try:
        if listener:  # A target may try only once, so both addresses listen before it starts.
            with listen(own) as own_listener, Program(command, own) as program:
                listeners = {own: own_listener, given: listener}
                used = _where_it_connects(program, setting, timeout, listeners)
        else:
            with Program(command, own) as program:
                used = _where_it_listens(program, timeout, own, given)
    except StartError as error:
        raise CannotSeparate(str(error)) from None
    finally:
        own.remove_if_stale()
    if used is None:
        raise CannotSeparate("its first instance couldn't be reached")
    if used == own:
        return lambda: own_address(given)
    if given.kind == "path":
        raise CannotSeparate("it ignores PIPEPROF_ADDRESS, and all its instances share one path")

    def in_private_network() -> Address:
        enter_private_network()
        return given

    return in_private_network


def own_address(like: Address) -> Address:
    """An address of the same kind, which nothing else uses."""
    if like.kind == "tcp":
        with replace(like, port=0).listen() as free:
            return replace(like, port=free.getsockname()[1])
    folder = os.path.dirname(like.name) if like.kind == "path" else ""  # noqa: PTH120
    return replace(like, name=os.path.join(folder, f"pipeprof-{uuid.uuid4().hex[:16]}"))  # noqa: PTH118


def _where_it_connects(
    program: Program, setting: Setting, timeout: int, listeners: dict[Address, socket.socket]
) -> Address | None:
    used: list[Address] = []

    def accept_at_either() -> socket.socket | None:
        for address, each in listeners.items():
            if connection := accept(each, lambda connection: is_from(program, connection)):
                used.append(address)
                return connection
        return None

    with SocketLink(setting, program, accept_at_either) as link:
        link.connect(timeout)
    return next(iter(used), None)


def _where_it_listens(program: Program, timeout: int, *addresses: Address) -> Address | None:
    """Finds the address without connecting, since a connection that sends nothing upsets some hosts."""
    deadline = time.monotonic() + timeout / SECOND
    while program.status() is None and time.monotonic() < deadline:
        program.read_stderr()
        program.stdout.read(1 << 20)
        for process in program.family():
            with suppress(psutil.Error, OSError):
                for bound in (each.laddr for each in process.net_connections("all")):
                    if found := next((each for each in addresses if _is_at(each, bound)), None):
                        return found
        time.sleep(0.01)
    return None


def _is_at(address: Address, bound: object) -> bool:
    if isinstance(bound, str):  # The system shows each NUL of an abstract name as `@`.
        return bound.strip("@") == address.name
    return isinstance(bound, tuple) and bound[1:] == (address.port,)
