"""What shows that a host has read a target's packets."""

from pipeprof_conformance.host.trace import HostConnection, HostTrace
from pipeprof_conformance.host.trace.printout import READ_UNDER
from pipeprof_conformance.judging.observations import (
    Held,
    NotApplicable,
    Observations,
)

from .registry import rule

_NO_SIGN = "the host gave no sign of what it read: it selected no counter and printed no line"


def _reads_on_after(requirement: str, trace: HostTrace, connection: HostConnection) -> Observations:
    if (stressor := connection.stressor(requirement)) and trace.served_well(connection):
        if trace.read_past(connection, stressor.offset or 0):
            yield Held()
        else:
            yield NotApplicable(_NO_SIGN)


@rule("H-READ-SPLIT")
def reads_split_packets(trace: HostTrace, connection: HostConnection) -> Observations:
    yield from _reads_on_after("H-READ-SPLIT", trace, connection)


@rule("H-READ-UNKNOWN")
def skips_unknown_packets(trace: HostTrace, connection: HostConnection) -> Observations:
    yield from _reads_on_after("H-READ-UNKNOWN", trace, connection)


def _prints_what_it_read(
    requirement: str, trace: HostTrace, connection: HostConnection
) -> Observations:
    if not trace.setting.driven:
        yield NotApplicable("only a --driven host shows what it has read")
    elif trace.served_well(connection):
        shown = trace.printout.shown(connection)
        yield Held(len({item.offset for item in shown if READ_UNDER[item.kind] == requirement}))


@rule("H-DIRECTORY")
def reads_directories(trace: HostTrace, connection: HostConnection) -> Observations:
    yield from _prints_what_it_read("H-DIRECTORY", trace, connection)


@rule("H-CAPTURE")
def reads_captures(trace: HostTrace, connection: HostConnection) -> Observations:
    if trace.setting.driven and not len(connection.stream.captures):
        yield NotApplicable("the host selected no counter")
    yield from _prints_what_it_read("H-CAPTURE", trace, connection)


@rule("H-TIMELINE")
def reads_the_timeline(trace: HostTrace, connection: HostConnection) -> Observations:
    yield from _prints_what_it_read("H-TIMELINE", trace, connection)
