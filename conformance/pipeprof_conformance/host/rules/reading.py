"""Rules that look for evidence that a host has read a target's packets."""

from pipeprof_conformance.host.lines import READ_UNDER
from pipeprof_conformance.host.trace import HostConnection, HostTrace
from pipeprof_conformance.judging.observations import Held, NotApplicable, Observations

from .registry import rule

_NO_SIGN = "the host gave no sign of what it read: it selected no counter and printed no line"


def _reads_on_after(requirement: str, trace: HostTrace, connection: HostConnection) -> Observations:
    """Held if the host met this requirement's stressor, and then showed that it read on."""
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


@rule("H-READ-LARGE")
def reads_large_packets(trace: HostTrace, connection: HostConnection) -> Observations:
    yield from _reads_on_after("H-READ-LARGE", trace, connection)


@rule("H-PER-JOB")
def tolerates_per_job_packets(trace: HostTrace, connection: HostConnection) -> Observations:
    yield from _reads_on_after("H-PER-JOB", trace, connection)


@rule("H-ECHO")
def accepts_any_echo(trace: HostTrace, connection: HostConnection) -> Observations:
    yield from _reads_on_after("H-ECHO", trace, connection)


@rule("H-RACES")
def tolerates_legal_races(trace: HostTrace, connection: HostConnection) -> Observations:
    if not any(command.uids for command in connection.commands):
        yield NotApplicable("the host selected no counter")
    yield from _reads_on_after("H-RACES", trace, connection)


def _prints_messages_after(
    requirement: str, trace: HostTrace, connection: HostConnection
) -> Observations:
    """Held if the host printed the timeline messages that follow this requirement's stressor."""
    if not trace.setting.driven:
        yield NotApplicable("only a --driven host shows what it has read")
    elif (stressor := connection.stressor(requirement)) and trace.served_well(connection):
        shown = (e for e in trace.printout.shown(connection) if READ_UNDER[e.kind] == "H-TIMELINE")
        yield Held(any(item.offset > (stressor.offset or 0) for item in shown))


@rule("H-TIMELINE-FURTHER")
def steps_over_further_messages(trace: HostTrace, connection: HostConnection) -> Observations:
    yield from _prints_messages_after("H-TIMELINE-FURTHER", trace, connection)


@rule("H-TIMELINE-ORDER")
def accepts_late_declarations(trace: HostTrace, connection: HostConnection) -> Observations:
    yield from _prints_messages_after("H-TIMELINE-ORDER", trace, connection)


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
