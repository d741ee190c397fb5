"""The program that `record` or `watch` has started: telling it from strangers, and stopping it."""

import signal
import socket
import time
from collections.abc import Callable

from pipeprof_conformance.harness.listening import is_from, is_from_our_user
from pipeprof_conformance.harness.program import ProcessTree
from pipeprof_ref.transport import peer_of

from .user import User

PATIENCE_SECONDS = 60
"""How long a program has to finish, once it has been told to stop."""


def admits(connection: socket.socket, program: ProcessTree | None, user: User) -> bool:
    """Whether a connection is the program's or, with no program, the user's. If not, say so."""
    if is_from(program, connection) if program else is_from_our_user(connection):
        return True
    who = f"process {peer.pid}" if (peer := peer_of(connection)) else "a target over TCP"
    user.say_once(f"ignoring {who}, which isn't {'the program' if program else 'this user'}'s")
    return False


def stop_program(program: ProcessTree, user: User, serve: Callable[[], object]) -> str:
    """Tell the program's processes to stop, and call `serve` until they have ended.

    They get the user's first signal, and without one SIGINT. They are killed at the user's second
    signal, or when their time is up. Returns a message if they were killed, and else an empty text.
    """
    requests = user.stop_requests
    # What a failed script leaves in the background ignores SIGINT.
    default = signal.SIGTERM if program.status() else signal.SIGINT
    unsent, passed_on = requests.signals[:1] or [default], len(requests.signals)
    give_up_at, was_running = time.monotonic() + PATIENCE_SECONDS, program.status() is None
    while program.is_running():
        if unsent:
            program.send_signal(number := unsent.pop())
            user.say(
                f"interrupted {program.name} with {number.name}. It has {PATIENCE_SECONDS} s "
                f"to finish, unless you press Ctrl-C {'again' if passed_on else 'twice'}."
            )
        elif len(requests.signals) > 1:
            program.stop()
            return f"killed {program.name} at a second signal, before it had finished"
        elif time.monotonic() >= give_up_at:
            program.stop()
            return f"killed {program.name}, which hadn't finished after {PATIENCE_SECONDS} s"
        elif requests.signals and not passed_on:
            unsent, passed_on = requests.signals[:1], 1
        serve()
    if was_running and 0 < (status := program.status() or 0) < 128:  # Above that, it is a signal's.
        user.say(f"{program.name} exited with status {status} as it stopped")
    return ""
