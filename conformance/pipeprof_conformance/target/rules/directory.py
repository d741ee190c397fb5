"""The rules for the counter directory."""

import math
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    Observations,
    Undecided,
    check,
    check_all,
    kind_name,
)
from pipeprof_conformance.support.text import quoted, quoted_apart
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.alignment import ECHO
from pipeprof_ref import wire
from pipeprof_ref.wire import CounterDirectory, PacketType

from .registry import rule

_Key = TypeVar("_Key")
_Problems = Iterator[tuple[str, str]]
"""The kind of each breach, and its message."""
_Check = Callable[[CounterDirectory], _Problems]

_NAME = re.compile(r"[A-Za-z0-9_]+")

_RUNTIME_CATEGORY = "ArmNN_Runtime"
_RUNTIME_COUNTERS = {
    "Network loads": ("The number of networks loaded at runtime", "networks"),
    "Network unloads": ("The number of networks unloaded at runtime", "networks"),
    "Backends registered": ("The number of registered backends", "backends"),
    "Backends unregistered": ("The number of unregistered backends", "backends"),
    "Inferences run": ("The number of inferences run", "inferences"),
}
"""The description and the units of each of Arm NN's five counters."""


def directory_rule(requirement: str) -> Callable[[_Check], _Check]:
    """Declare a rule that looks at one directory at a time, and yields what is wrong with it."""

    def register(problems_in: _Check) -> _Check:
        @rule(requirement)
        def check_each(trace: TargetTrace) -> Observations:
            if trace.flaws(PacketType.COUNTER_DIRECTORY):
                yield Undecided(trace.why_unread(PacketType.COUNTER_DIRECTORY))
            for each in trace.distinct_directories:
                by_kind = defaultdict(list)
                for kind, message in problems_in(each.packet):
                    by_kind[kind].append(Breach(message, each.offset, kind=kind))
                yield Held(bool(each.packet.counters) and not by_kind)
                for breaches in by_kind.values():
                    yield from check_all(0, breaches, lambda breach: breach)

        check_each.__name__ = problems_in.__name__
        return problems_in

    return register


def _repeated(keys: Iterable[_Key]) -> list[_Key]:
    return [key for key, count in Counter(keys).items() if count > 1]


def _distinct(directory: CounterDirectory) -> list[wire.Counter]:
    """The directory's counters. A record that several pointers lead to is listed once."""
    return list({id(counter): counter for counter in directory.counters}.values())


@rule("T-DIR-LAYOUT")
def layout(trace: TargetTrace) -> Observations:
    yield Held(len(trace.directories))
    for flaw in trace.flaws(PacketType.COUNTER_DIRECTORY):
        yield Breach(flaw.reason, flaw.offset, position=flaw.position, kind=flaw.kind)


@directory_rule("T-DIR-STRINGS")
def strings(directory: CounterDirectory) -> _Problems:
    texts = {device.name: ("device-name", "a device's name") for device in directory.devices}
    names = {each.name: ("set-name", "a counter set's name") for each in directory.counter_sets}
    names |= {each.name: ("category-name", "a category's name") for each in directory.categories}
    for counter in _distinct(directory):
        texts[counter.name] = "counter-name", f"the name of counter {counter.uid}"
        texts[counter.description] = "description", f"the description of counter {counter.uid}"
        if counter.units is not None:
            names[counter.units] = "units", f"the units of counter {counter.uid}"
    for text, (field, what) in texts.items():
        if not (text and text.isascii()):
            yield (
                kind_name("bad" if text else "empty", field),
                f"expected non-empty ASCII as {what}, and got {quoted(text)}",
            )
    for name, (field, what) in names.items():
        if not _NAME.fullmatch(name):
            yield (
                kind_name("bad" if name else "empty", field),
                f"expected letters, digits and _ as {what}, and got {quoted(name)}",
            )


@directory_rule("T-DIR-UID-UNIQUE")
def unique_uids(directory: CounterDirectory) -> _Problems:
    for uid in _repeated(device.uid for device in directory.devices):
        yield "shared-device-uid", f"expected distinct uids, and two devices have {uid}"
    for uid in _repeated(each.uid for each in directory.counter_sets):
        yield "shared-set-uid", f"expected distinct uids, and two counter sets have {uid}"
    unnumbered = [device.name for device in directory.devices if not device.uid]
    for name in unnumbered + [each.name for each in directory.counter_sets if not each.uid]:
        yield "uid-zero", f"expected a uid from 1, since 0 means none, and {quoted(name)} has 0"
    furthest = None
    for counter in sorted(directory.counters, key=lambda counter: counter.uid):
        if furthest and counter.uid <= max(furthest.uid, furthest.max_uid):
            both = f"{quoted(furthest.name)} and {quoted(counter.name)}"
            yield (
                "shared-counter-uid",
                f"expected distinct uids, and the counters {both} both have {counter.uid}",
            )
        if not furthest or max(counter.uid, counter.max_uid) > furthest.max_uid:
            furthest = counter


@directory_rule("T-DIR-NAME-UNIQUE")
def unique_names(directory: CounterDirectory) -> _Problems:
    for name in _repeated(category.name for category in directory.categories):
        yield (
            "shared-category-name",
            f"expected distinct names, and two categories are called {quoted(name)}",
        )
    for category in directory.categories:
        for name in _repeated(counter.name for counter in category.counters):
            where = f"category {quoted(category.name)}"
            yield (
                "shared-counter-name",
                f"expected distinct names, and two counters of {where} are called {quoted(name)}",
            )


@directory_rule("T-DIR-REFERENCES")
def references(directory: CounterDirectory) -> _Problems:
    devices = {0, *(device.uid for device in directory.devices)}
    counter_sets = {0, *(each.uid for each in directory.counter_sets)}
    for counter in _distinct(directory):
        if counter.device_uid not in devices:
            yield (
                "undeclared-device",
                f"counter {counter.uid} names device {counter.device_uid}, which isn't declared",
            )
        if counter.counter_set_uid not in counter_sets:
            yield (
                "undeclared-set",
                f"counter {counter.uid} names set {counter.counter_set_uid}, which isn't declared",
            )


@directory_rule("T-DIR-CORES")
def uid_ranges(directory: CounterDirectory) -> _Problems:
    for counter in _distinct(directory):
        if counter.max_uid < counter.uid:
            got = f"{quoted(counter.name)} has {counter.max_uid}"
            yield "max-uid-too-low", f"expected a max uid of at least {counter.uid}, and {got}"


@directory_rule("T-DIR-VALUES")
def values(directory: CounterDirectory) -> _Problems:
    for counter in _distinct(directory):
        has = f"counter {counter.uid} has"
        if counter.counter_class > 1:
            yield "bad-class", f"expected class 0 or 1, and {has} {counter.counter_class}"
        if counter.interpolation > 1:
            yield (
                "bad-interpolation",
                f"expected interpolation 0 or 1, and {has} {counter.interpolation}",
            )
        if not (counter.multiplier and math.isfinite(counter.multiplier)):
            yield (
                "bad-multiplier",
                f"expected a finite multiplier other than 0, and {has} {counter.multiplier}",
            )


@directory_rule("T-DIR-RUNTIME")
def runtime_counters(directory: CounterDirectory) -> _Problems:
    categories = (each for each in directory.categories if each.name == _RUNTIME_CATEGORY)
    for counter in (counter for each in categories for counter in each.counters):
        if counter.name not in _RUNTIME_COUNTERS or counter.device_uid or counter.counter_set_uid:
            continue
        description, units = _RUNTIME_COUNTERS[counter.name]
        for what, expected, got in (
            ("description", *quoted_apart(description, counter.description)),
            ("units", quoted(units), quoted(counter.units) if counter.units else "none"),
            ("class", 0, int(counter.counter_class)),
            ("interpolation", 0, int(counter.interpolation)),
            ("multiplier", 1, counter.multiplier),
        ):
            if got != expected:
                yield (
                    f"other-{what}",
                    f"expected Arm NN's {what} {expected} for {quoted(counter.name)}, and got {got}",
                )


@rule("T-DIR-STABLE")
def stable(trace: TargetTrace) -> Observations:
    yield Held(max(len(trace.directories) - 1, 0))
    declared: dict[int, tuple[str, str]] = {}
    previous = b""
    for each in trace.directories if len(trace.distinct_directories) > 1 else ():
        if (data := trace.stream.data[each.offset : each.end]) == previous:
            continue
        previous = data
        # Compare the counters' reprs, so that a multiplier that is NaN equals itself.
        now = {
            counter.uid: (category.name, repr(counter))
            for category in each.packet.categories
            for counter in category.counters
        }
        for uid in [uid for uid in declared if now.get(uid) != declared[uid]]:
            change = "has changed" if uid in now else "is gone"
            message = f"expected counter {uid} as it was declared before, and it {change}"
            yield Breach(
                message, each.offset, kind="counter-changed" if uid in now else "counter-gone"
            )
        declared = now


@rule("T-DIR-REQUEST")
def has_the_registered_counters(trace: TargetTrace) -> Observations:
    """Each line `register` adds a counter to the first directory, on one of the connections."""
    if (
        len(trace.concurrent) > 1
        or not trace.directories
        or trace.why_unread(PacketType.COUNTER_DIRECTORY)
    ):
        return
    first = trace.directories[0]
    since = trace.target.time_of(first.offset)
    done = [e.done for e in trace.actions if e.verb == "register" and e.done and e.told > since]
    echoes = [each.offset for each in trace.replies if each.label == ECHO]
    for each in trace.exchanges if done else ():
        # A directory that was sent unasked can pass for the answer, which comes before the next echo.
        reply = each.replies.get("counter_directory")
        if reply and (later := echoes[bisect(echoes, reply.offset) :][:1]):
            latest = trace.directories[
                bisect(trace.directories, later[0], key=lambda e: e.offset) - 1
            ]
            due = len(first.packet.counters) + sum(time < each.command.sent for time in done)
            got = len(latest.packet.counters)
            message = f"expected {due} counters after `register`, and the directory has {got}"
            yield check(got >= due, message, latest.offset, kind="registered-counter-missing")
