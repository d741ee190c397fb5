"""`pipeprof explain`: a requirement, a packet, a case or a term, in words."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from inspect import getdoc
from textwrap import fill

from pipeprof_conformance.harness.cases import ScriptedCase
from pipeprof_conformance.host.suite import SUITE as HOST
from pipeprof_conformance.model.conformance import effect_in_words
from pipeprof_conformance.model.requirements import ORIGINS, REQUIREMENTS, Requirement, Role
from pipeprof_conformance.model.vocabulary import (
    ARM_NN_CAUSES,
    PACKETS,
    TERMS,
    PacketKind,
    packets_named,
)
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import quoted
from pipeprof_conformance.target.suite import SUITE as TARGET

_CASES = {"target": TARGET.cases, "host": HOST.cases}
_JUDGED_FROM = {
    "file": "a capture file, or live",
    "live": "a live test",
    "driven": "a test with --driven",
}
_GENERATED = re.compile(r"search-seed-(-?\d+)-.*")
_CONTROL = re.compile(r"(.+)-without-([th]-[a-z-]+)")


def list_of_requirements() -> Iterator[str]:
    for each in REQUIREMENTS.values():
        yield f"{each.id:22} {each.level:6} {each.needs:6} {each.summary}"


def list_of_cases(role: Role) -> Iterator[str]:
    width = max(len(case.name) for case in _CASES[role])
    return (f"{case.name:{width}}  {_about(case).splitlines()[0]}" for case in _CASES[role])


def explanation(word: str) -> str:
    """All that the word names. Raises UsageError if it names nothing."""
    if paragraphs := list(_paragraphs(" ".join(word.lower().split()))):
        return "\n\n".join(paragraphs)
    known = [*REQUIREMENTS, *(each.name for each in PACKETS)]
    known += [case.name for cases in _CASES.values() for case in cases]
    words = {each.lower(): each for each in (*known, *(name for e in TERMS for name in e.names))}
    near = [words[each] for each in get_close_matches(word.lower()[:100], words, n=1, cutoff=0.7)]
    guess = "".join(f" The nearest is {each}." for each in near)
    raise UsageError(
        f"there is no requirement, packet, case or term {quoted(word)}.{guess} "
        "`pipeprof explain` lists the requirements."
    )


def _paragraphs(word: str) -> Iterator[str]:
    if requirement := REQUIREMENTS.get(word.upper()):
        yield from _requirement(requirement)
    forms = {word.replace("_", " ").replace("-", " ").removesuffix(end) for end in ("", "s", "es")}
    yield from (_wrapped(f"{e.term}: {e.meaning}") for e in TERMS if forms.intersection(e.names))
    for packet in packets_named(word):
        yield from _packet(packet)
    if control := _CONTROL.fullmatch(word):
        yield _wrapped(
            f"It is a control: {control[1]}, without what puts {control[2].upper()} to the test."
        )
        word = control[1]
    if generated := _GENERATED.fullmatch(word):
        yield _wrapped(
            f"The search generates this script from the seed {generated[1]}. A finding has its steps."
        )
    for role, cases in _CASES.items():
        for case in (each for each in cases if each.name == word.replace("_", "-")):
            yield f"{case.name} (a case for a {role})"
            yield from map(_wrapped, _about(case).split("\n\n"))
            yield from [_wrapped(f"It aims at {', '.join(case.aims)}.")] * bool(case.aims)
            driven = " --driven" * ("adapter" in case.needs)
            yield f"To run it: pipeprof test {role}{driven} --cases {case.name} -- COMMAND"


def _requirement(it: Requirement) -> Iterator[str]:
    yield f"{it.id} ({it.level}, {it.role}): {it.summary}"
    yield _wrapped(it.wording)
    yield _wrapped(f"Why: {it.reason} {effect_in_words(it.effect, it)}")
    yield from [_wrapped(f"Known: {it.known}")] * bool(it.known)
    cases = ", ".join(case.name for case in _CASES[it.role] if it.id in case.aims)
    page = it.chapter.lower().replace(" ", "-")
    yield _wrapped(
        f"Origin: {ORIGINS[it.origin]}. Chapter: {it.chapter} (spec/{page}.md). "
        f"Judged from {_JUDGED_FROM[it.needs]}." + f" Cases: {cases}." * bool(cases)
    )
    for cause in (each for each in ARM_NN_CAUSES if it.id in each.requirements):
        others = ", ".join(each for each in cause.requirements if each != it.id)
        yield "\n".join(
            [
                f"Where to look in Arm NN 20.08: {cause.title}",
                *(f"  {each.file}: {each.function}" for each in cause.places),
                _wrapped(f"Fix: {cause.fix}", "  "),
                *[_wrapped(f"The same cause is behind {others}.", "  ")] * bool(others),
            ]
        )


def _packet(it: PacketKind) -> Iterator[str]:
    sender = "either end" if it.sender == "both" else f"the {it.sender}"
    yield f"{it.name} (the packet {it.number}, type word {it.type_word}, from {sender})"
    yield _wrapped(f"{it.meaning} See spec/{it.page}")
    fields = (
        _wrapped(f"{name} ({kind}{f', at {place}' * bool(place)}): {meaning}", "  ", "    ")
        for place, name, kind, meaning in it.fields
    )
    yield "\n".join(["Its body has:", *fields]) if it.fields else "Its body is empty."


def _about(case: ScriptedCase) -> str:
    return getdoc(case.build) or case.name


def _wrapped(text: str, indent: str = "", later: str = "") -> str:
    return fill(
        text, 100, initial_indent=indent, subsequent_indent=later or indent, break_on_hyphens=False
    )
