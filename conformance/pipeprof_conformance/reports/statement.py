"""The statement and the provenance of a report, in the words that every format shares."""

import shlex
from collections.abc import Iterator
from typing import Any

import msgspec

from pipeprof_conformance.judging.provenance import Capabilities, Provenance
from pipeprof_conformance.judging.report import Conformance, Gap, Report
from pipeprof_conformance.support.text import plural

from .wording import sentence

Facts = Iterator[tuple[str, str]]
"""Names and values, for a table."""

_ACTIONS = {
    "check": "a check of recorded bytes",
    "test": "a live test",
    "replay": "a replay of earlier violations",
    "watch": "a session that was watched",
}


def overall(report: Report) -> Conformance:
    """The worst of the statement's values. A timeline that isn't offered is no fault."""
    values = set(report.statement.values()) - {"not_offered"}
    if "does_not_conform" in values:
        return "does_not_conform"
    return "conforms" if values == {"conforms"} else "partial"


def qualified(value: str, report: Report) -> str:
    """A value of the statement in words. `conforms` is never said without its conditions."""
    return value.replace("_", " ") + ", with conditions" * (
        value == "conforms" and bool(report.conditions)
    )


def headline(report: Report) -> str:
    """The whole statement in a few words."""
    value = overall(report)
    words = "partial: conformance is not shown" if value == "partial" else qualified(value, report)
    is_reference = report.run and report.run.is_reference
    return f"The suite's own reference: {words}" if is_reference else words.capitalize()


def grounds_of(
    report: Report, name: str, most_ids: int = 1000, *, with_remedies: bool = True
) -> Iterator[str]:
    """Why a conformance class has its value, and which MUSTs are undecided, in sentences."""
    grounds, value = report.grounds[name], report.statement[name]

    def ids(gap: Gap) -> str:
        if gap.requirements[0] not in report.verdicts and gap in grounds.missing:  # Filtered out.
            return plural(len(gap.requirements), "MUST")
        rest = gap.requirements[most_ids:]
        return ", ".join(gap.requirements[:most_ids]) + f" and {len(rest)} more" * bool(rest)

    if value == "not_offered":
        yield "The target offers no timeline, so these requirements don't bind it."
        return
    binding = grounds.musts - sum(len(gap.requirements) for gap in grounds.excused)
    share = "All" if grounds.held == binding else f"{grounds.held} of the"
    held = f"{share} {plural(binding, 'MUST')} that apply to it held."
    held = held if grounds.held else "No MUST was shown to hold."
    yield f"It violates {', '.join(grounds.violated)}. {held}" if grounds.violated else held
    for gap in grounds.excused:
        yield f"Not required, since {gap.reason}: {ids(gap)}."
    for gap in grounds.missing:
        what = f"Undecided, because {gap.reason}: {ids(gap)}" if gap.requirements else gap.reason
        yield sentence(what) + f" To decide that, {gap.remedy}." * with_remedies


def as_option(name: str, value: Any) -> str:
    """An option as it is typed. Empty if it is off."""
    flag = "--" + name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return flag if value else ""
    values = value if isinstance(value, list) else [value]
    texts = (f"{each:g}" if isinstance(each, float) else str(each) for each in values)
    return " ".join(f"{flag} {shlex.quote(each)}" for each in texts)


def settings_of(run: Provenance, between: str = " ") -> str:
    return between.join(filter(None, (as_option(*each) for each in run.options.items()))) or "none"


def facts_of_run(run: Provenance) -> Facts:
    yield "Made by", _ACTIONS[run.action] + ", through a bridge" * run.bridged
    yield "Started", run.started.replace("T", " ").replace("Z", " UTC")
    yield "Duration", f"{run.duration_s:,.1f} s"
    yield "Specification", f"version {run.spec_version}"
    yield "Suite", f"pipeprof {run.suite_version}"
    yield "Suite's machine", f"{run.system}, {run.architecture}"
    yield "Options", settings_of(run, "\n")
    if run.command:
        yield "Command", shlex.join(run.command)


def facts_of_target(run: Provenance) -> Facts:
    """The target's metadata and capabilities."""
    for name, text in msgspec.structs.asdict(run.metadata).items() if run.metadata else ():
        if text:
            yield name.replace("_", " ").capitalize(), text
    if run.capabilities:
        yield from _capabilities(run.capabilities)


def _capabilities(has: Capabilities) -> Facts:
    yield "Byte order", f"{has.byte_order}-endian"
    yield "Dialect", has.dialect
    yield "Longest body", f"{has.max_body_length:,} bytes"
    yield "Period floor", f"{has.period_floor_us:,} µs" if has.period_floor_us else "none seen"
    if has.counters is not None:
        kinds = f"{has.delta_counters} delta, {has.absolute_counters} absolute"
        yield "Counters", f"{has.counters}: {kinds}; {has.per_core_counters} of them per core"
        yield "Devices", str(has.devices)
        yield "Counter sets", str(has.counter_sets)
    if has.timeline is not None:
        threads = f", with {has.thread_id_size}-byte thread ids" if has.thread_id_size else ""
        yield "Timeline", f"offered{threads}" if has.timeline else "not offered"
