"""The course of a watch: take each target that connects, relay it, and know when to stop."""

import math
import os
import select
import socket
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

from pipeprof_conformance.harness.keeper import has_hung_up, let_go
from pipeprof_conformance.harness.listening import accept
from pipeprof_conformance.harness.program import ProcessTree, is_alive, pids_of
from pipeprof_conformance.harness.shortage import CpuShortage
from pipeprof_conformance.harness.socket_link import read_clocks
from pipeprof_conformance.judging import transcript as events
from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.judging.transcript import (
    MAX_CONNECTIONS,
    MILLISECOND,
    RELAYED_VERSION,
    SECOND,
    Setting,
    Transcript,
)
from pipeprof_conformance.model.requirements import Role
from pipeprof_conformance.model.thresholds import DEADLINE
from pipeprof_conformance.support.stage import Stage
from pipeprof_conformance.support.text import plural
from pipeprof_conformance.tools.started import admits, stop_program
from pipeprof_conformance.tools.user import User, attending
from pipeprof_ref.transport import peer_of

from .log import Log
from .relay import STALL, Relay
from .route import Route

_TICK = 10 * MILLISECOND
_LOOK_EVERY = 50 * MILLISECOND
_AFTERMATH = 200 * MILLISECOND
_EDGES = select.EPOLLIN | select.EPOLLOUT | select.EPOLLRDHUP | select.EPOLLET


def watch(
    route: Route, path: Path, duration: float | None, time_scale: float
) -> tuple[Transcript, list[str]]:
    """Relay until the command has ended, `duration` has passed or the user interrupts.

    The transcript goes to `path`. Returns it, and the problems that it doesn't show.
    """
    with attending() as user, ExitStack() as resources:
        listener, program = route.open(resources)
        setting = Setting(
            version=RELAYED_VERSION,
            relayed=True,
            remote=route.address.kind == "tcp",
            bridged="tcp" in (route.address.kind, route.to.kind),
            time_scale=time_scale,
            clocks=read_clocks(),
        )
        log = Log(path, setting)
        if not program:
            user.say(f"waiting for targets at {route.address}, for the host at {route.to}")
        session = _WatchSession(route, listener, program, log, user, int(DEADLINE * time_scale))
        with closing(session):
            killed = session.run(SECOND * (duration or math.inf))
    return log.transcript(), [*filter(None, [log.problem, killed])]


class _WatchSession:
    def __init__(
        self,
        route: Route,
        listener: socket.socket,
        program: ProcessTree | None,
        log: Log,
        user: User,
        deadline: int,
    ) -> None:
        self._route, self._listener, self._program = route, listener, program
        self._log, self._user, self._deadline = log, user, deadline
        self._relays: list[Relay] = []
        self._waiting: list[socket.socket] = []
        """The targets for which the host hasn't taken a connection yet."""
        self._processes: dict[tuple[Role, int], int] = {}
        """The pid at each end, with its latest connection."""
        self._connections = self._bytes = 0
        self._refusal = self._problem = ""
        self._dialled_from: object = ()
        """Our own address in the latest connection to the host."""
        self._linger_until = self._next_look = 0
        self._awake, self._shortage = log.now(), CpuShortage()
        self._epoll = select.epoll()
        self._epoll.register(listener, _EDGES)

    def run(self, duration: float) -> str:
        """Returns a message if the program had to be killed, and else an empty text."""
        log, user, program = self._log, self._user, self._program

        def should_stop() -> bool:
            return bool(user.stop_requests.signals) or log.now() >= duration

        self._relay_until(lambda: should_stop() or (program and program.status() is not None))
        if program and (status := program.status()) is not None:
            log.record(events.Exited, status)
            if status:
                user.say(f"{program.name} {describe_exit(status)}")
            give_up_at = log.now() + 2 * self._deadline
            self._relay_until(lambda: should_stop() or not self._relays or log.now() > give_up_at)
            self._relay_until(lambda: should_stop() or log.now() > self._linger_until)
        self._end_transcript()
        if not (program and program.family()):
            return ""
        killed = stop_program(program, user, self._relay)  # This is our doing, and isn't judged.
        self._relay()  # The host gets the program's last bytes.
        return killed

    def close(self) -> None:
        if self._program:  # First, so that it has no hang-up to react to.
            self._program.stop()
        for relay in self._relays:
            if notice := relay.leave():
                self._user.say(notice)
        for connection in self._waiting:
            let_go(connection)
        self._epoll.close()

    def _end_transcript(self) -> None:
        self._note_stall(0)
        self._follow_processes()
        for relay in self._relays:
            relay.note_delays()
        if self._waiting:
            self._problem = self._why_no_host()
        elif not (self._connections or self._problem):
            self._problem = (
                f"no target connected to {self._route.address}. Is profiling enabled in it? "
                "Arm NN tries to connect only once, when its runtime is created."
            )
        self._log.end(self._problem)

    def _relay_until(self, is_done: Callable[[], object]) -> None:
        self._relay()  # A command can have connected, written and ended since we last looked.
        while not is_done():
            self._relay()

    def _relay(self) -> None:
        """Wait a moment for something to happen, and deal with all that has."""
        self._epoll.poll(_TICK / SECOND)
        self._note_stall(_TICK)
        self._admit_targets()
        for relay in self._relays:
            relay.pump()
            if not relay.is_open:
                self._bytes += relay.to_host.passed
                # A host can take its time to die of an abrupt close.
                wait = self._deadline if relay.has_ended_abruptly else _AFTERMATH
                self._linger_until = max(self._linger_until, self._log.now() + wait)
        self._relays = [each for each in self._relays if each.is_open]
        if self._log.now() >= self._next_look:
            self._follow_processes()
        self._log.flush()
        if self._connections:
            passed = self._bytes + sum(each.to_host.passed for each in self._relays)
            connections = plural(self._connections, "connection")
            self._user.say(Stage(f"{plural(passed, 'byte')} from {connections}"))

    def _note_stall(self, slept: int) -> None:
        """Record a stall if we woke late. Our own work delays the bytes too, so it counts."""
        now = self._log.now()
        if (late := now - self._awake - slept) > STALL:
            self._log.record(events.Stalled, late)
        self._awake = now

    def _follow_processes(self) -> None:
        """Record which ends have gone, and whether one has had to wait for a core."""
        self._next_look = self._log.now() + _LOOK_EVERY
        if (waited := self._shortage.since_last_time([pid for _, pid in self._processes])) > _TICK:
            self._log.record(events.Stalled, waited)
        for role, pid in [each for each in self._processes if not is_alive(each[1])]:
            self._log.record(events.Gone, role, self._processes.pop((role, pid)))

    def _admit_targets(self) -> None:
        """A target waits for as long as the host isn't there: a hang-up can kill it."""
        self._waiting += iter(partial(accept, self._listener, self._is_wanted), None)
        while self._waiting and (host := self._connect()):
            self._start_relay(self._waiting.pop(0), host)
        for target in [each for each in self._waiting if self._refusal and has_hung_up(each)]:
            self._problem = self._why_no_host()
            self._waiting.remove(target)
            target.close()

    def _is_wanted(self, connection: socket.socket) -> bool:
        program, peer = self._program, peer_of(connection)
        if peer.pid == os.getpid() if peer else _peer_name(connection) == self._dialled_from:
            self._problem = f"--to {self._route.to} leads back to watch itself"
            return False
        is_private = program and program.listener  # Its namespace has no strangers.
        return bool(is_private) or admits(connection, program, self._user)

    def _connect(self) -> socket.socket | None:
        to = self._route.to
        try:
            host = to.connect(self._deadline / SECOND if to.kind == "tcp" else 0)
        except BlockingIOError:  # It listens, and has yet to take earlier connections.
            self._refusal = ""
            return None
        except OSError as error:
            if not self._refusal:
                self._user.say(f"a target is waiting for a host to listen at {to}")
            self._refusal = error.strerror or str(error)
            return None
        self._refusal, self._dialled_from = "", host.getsockname()
        return host

    def _why_no_host(self) -> str:
        if not self._refusal:
            return f"the host at {self._route.to} never took a target's connection"
        return (
            f"a target found no host at {self._route.to} ({self._refusal}). "
            "Start the host first, or give its address as --to."
        )

    def _start_relay(self, target: socket.socket, host: socket.socket) -> None:
        number, self._connections = self._connections, self._connections + 1
        if number == MAX_CONNECTIONS:
            self._log.end(f"only the first {MAX_CONNECTIONS} connections are judged")
            self._user.say(f"the transcript ends here, at its limit of {number} connections")
        pids: dict[Role, int] = {}
        ends: dict[Role, socket.socket] = {"target": target, "host": host}
        for role, connection in ends.items():
            self._epoll.register(connection, _EDGES)
            if (peer := peer_of(connection)) and peer.pid:
                pids[role] = peer.pid
                # A host that became a daemon has outlived the process that began to listen.
                if role == "target" or is_alive(peer.pid):
                    self._processes[role, peer.pid] = number
        self._log.record(
            events.Connected, number, pids_of(pids["target"]) if "target" in pids else ()
        )
        patience = self._deadline + 100 * MILLISECOND
        self._relays.append(Relay(target, host, number, self._log, patience))


def _peer_name(connection: socket.socket) -> object:
    with suppress(OSError):
        return connection.getpeername()
    return None
