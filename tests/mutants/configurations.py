"""The forms of each reference end under which a mutant is tried.

A mutant's process imports this module afresh, so that these are built from the mutated code.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import count
from random import Random

from pipeprof_conformance.harness.memory_host import MemoryHost
from pipeprof_conformance.harness.memory_target import MemoryTarget
from pipeprof_conformance.host import search as host_search
from pipeprof_conformance.host.faults import HOST_VARIANTS, ModifiedHost
from pipeprof_conformance.host.reference import CommandLine, host_observer
from pipeprof_conformance.judging.transcript import MILLISECOND, Setting
from pipeprof_conformance.target import search as target_search
from pipeprof_conformance.target.faults import TARGET_VARIANTS
from pipeprof_conformance.target.reference import (
    SimulatedApplication,
    build_reference,
    reference_service,
)
from pipeprof_conformance.target.search.lifecycle import lifecycle_search, with_controls
from pipeprof_ref.host import Conversation, Session
from pipeprof_ref.target import GuidGenerator, Options
from pipeprof_ref.wire import CounterClass


@dataclass(frozen=True)
class Configuration:
    subject: object
    aims: str = "*"
    """Globs of requirements. The cases that aim at one are run, and the probes."""
    search: Callable | None = None
    """Gives the search whose generated scripts are run too, from the run so far."""

    def includes(self, case):
        globs = self.aims.split()
        return case.is_probe or any(fnmatchcase(aim, each) for aim in case.aims for each in globs)


class _OtherCalls(SimulatedApplication):
    """Does the same work through those calls of the service that the reference's doesn't make."""

    def load(self, inner_layers):
        names = ["input", *(f"layer{index}" for index in range(inner_layers)), "output"]
        self.build(names)
        for backend in list(self.service.backends):
            self.service.backends.remove(backend)
            self.service.backends.add(backend)

    def obey(self, line):
        verb, *words = line.split()
        if verb not in ("add", "set") or self.service.backends.owner_of(int(words[0])):
            return super().obey(line)
        counters, (uid, amount) = self.service.counters, map(int, words)
        value = counters.value(uid)
        if counters.counter(uid).counter_class == CounterClass.ABSOLUTE:
            value.source = value.read
        if verb == "add" and value.is_delta:
            value.subtract(-amount)
            return "ok"
        return super().obey(line)


def _target(application=SimulatedApplication, **options):
    def build(connect, clock):
        parts = {"connect": connect, "clock": clock, "guids": GuidGenerator()}
        service = reference_service(Options(**options), **parts)
        return service, application(service)

    return MemoryTarget(build)


def _target_on_a_slow_socket(connect, clock):
    """Polled only when a real driver would. Writes go byte by byte, and some connects are refused."""
    ends, attempts, is_woken, deadline = [], count(), True, None

    def connect_slowly():
        if next(attempts) % 2:
            raise ConnectionRefusedError
        ends.append(end := connect())
        send = end.send
        end.send = lambda data: send(data[:1] if len(data) < 64 else data[:-32])
        return end

    def wake():
        nonlocal is_woken
        is_woken = True

    def poll_if_needed():
        nonlocal is_woken, deadline
        link = service.current_link
        is_ready = link and (link.is_blocked or ends[-1].to_target.in_flight)
        if is_woken or is_ready or (deadline is not None and clock() >= deadline):
            is_woken = False
            deadline = poll()
        return deadline

    service, application = build_reference(connect_slowly, clock)
    poll, service.poll, service.turns.wake_poller = service.poll, poll_if_needed, wake
    return service, application


def _target_on_a_narrow_socket(connect, clock):
    """The socket takes 256 bytes in each poll, and as many in each 10 ms of lingering, up to 5 s."""
    room, lingers = 0, count()

    def connect_narrowly():
        end = connect()
        send = end.send

        def send_what_fits(data):
            nonlocal room
            room -= (sent := send(data[:room]))
            return sent

        def linger():
            nonlocal room
            room = 256
            end._link._clock.now += 10 * MILLISECOND
            return next(lingers) < 500

        end.send, end.linger = send_what_fits, linger
        return end

    def make_room_and_poll():
        nonlocal room
        room = 256
        return poll()

    service, application = build_reference(connect_narrowly, clock)
    poll, service.poll = service.poll, make_room_and_poll
    return service, application


def _target_on_a_busy_machine(connect, clock):
    """Woken up to 3 ms after each deadline, and now and then over a period after it."""
    chance = Random(1)

    def poll_late():
        if (deadline := poll()) is None or deadline <= clock():
            return deadline
        stall = 1500 * (service.selection.period or 0) * (chance.random() < 0.05)
        return deadline + stall + chance.randrange(3 * MILLISECOND)

    service, application = build_reference(connect, clock)
    poll, service.poll = service.poll, poll_late
    return service, application


def _host_with_a_command_file(clock, show):
    verbs = [("LIST",), ("SET", 10_000, (300, 999)), ("ENABLE",), ("WAIT", 50_000), ("DISABLE",)]
    lines = [CommandLine(*each) for each in verbs]
    return lambda connection: Conversation(connection, host_observer(lines, show=show))


CONFIGURATIONS = {
    "target": {
        "reference": Configuration(MemoryTarget(build_reference), search=target_search.search_for),
        "big-endian, 8-byte thread ids, high uids": Configuration(
            _target(byte_order="big", thread_id_size=8, first_counter_uid=65_000),
            "T-READ-SPLIT T-READ-UNKNOWN T-SEL-FILTER T-CAP-DELTA T-TL-COMPLETE T-TL-STRUCTURE",
        ),
        "timeline from the ack": Configuration(
            _target(timeline_enabled=True), "T-ACK-* T-TL-ACTIVATE* T-TL-DEACTIVATE T-TL-COMPLETE"
        ),
        "a backend whose values are known": Configuration(
            MemoryTarget(TARGET_VARIANTS["application-counts-for-a-backend"].build), "T-CAP-DELTA"
        ),
        "other calls": Configuration(_target(_OtherCalls), "T-CAP-ABSOLUTE T-CAP-RATE T-TL-LOAD"),
        "a slow socket": Configuration(
            MemoryTarget(_target_on_a_slow_socket), "T-HANGUP T-TL-LOAD"
        ),
        "a narrow socket": Configuration(
            MemoryTarget(_target_on_a_narrow_socket), "T-FRAME-WHOLE T-EXIT-PROMPT"
        ),
        "a busy machine": Configuration(MemoryTarget(_target_on_a_busy_machine), "T-CAP-RATE"),
        "per-job capture": Configuration(
            _target(per_job_capture=True),
            "T-SEL-PER-JOB T-CAP-DELTA T-TL-DEACTIVATE",
        ),
        "a small buffer": Configuration(_target(buffer_limit=2**14), "T-TL-TIME"),
        "set limits": Configuration(
            _target(enforce_set_limits=True), "T-SEL-FILTER T-CAP-SELECTED"
        ),
        "no timeline": Configuration(_target(offer_timeline=False), "T-DIR-REQUEST"),
        "lifecycle calls": Configuration(
            MemoryTarget(with_controls(build_reference)), "", lifecycle_search
        ),
    },
    "host": {
        "reference": Configuration(
            MemoryHost(ModifiedHost(Session).build), search=host_search.search_for
        ),
        "per-job selection": Configuration(
            MemoryHost(HOST_VARIANTS["joins-commands"].build), "H-PER-JOB H-BYTE-ORDER"
        ),
        "command file": Configuration(
            MemoryHost(_host_with_a_command_file, Setting(role="host")), "H-BYTE-ORDER"
        ),
    },
}
"""By role and name. The first of each role is the one that `pipeprof test` runs."""
