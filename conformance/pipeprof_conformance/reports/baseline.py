"""Baselines: the known violations of one implementation, each with its reason."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from tomlkit.items import Comment, InlineTable, Table

from pipeprof_conformance.judging.report import Report, Result
from pipeprof_conformance.model.requirements import REQUIREMENTS, nearest
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import read_text
from pipeprof_conformance.support.text import printable, quoted

VERSION = 1

_HEADING = """\
# Known violations, for `pipeprof --baseline FILE`. An entry that now holds fails the run,
# unless it has `intermittent = true`. So does a kind of breach that its `kinds` don't list.

"""
_EXAMPLE = 'An entry looks like this:\n  [violations.T-HANGUP]\n  reason = "It aborts."'


class BaselineEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    reason: str
    intermittent: bool = False
    """Whether the requirement may hold in some runs."""
    kinds: tuple[str, ...] = ()
    """The known ways of violating it. If it is empty, the entry covers every way."""


@dataclass(frozen=True)
class Baseline:
    entries: dict[str, BaselineEntry]
    """By requirement id."""
    text: str = field(default="", compare=False)
    """The file as it was written, with its comments."""

    def with_entries_of(self, other: "Baseline | None") -> "Baseline":
        """This baseline, and those entries of the other that it lacks."""
        return Baseline((other.entries if other else {}) | self.entries, self.text)

    def applied_to(self, report: Report) -> Report:
        """The report with its known violations and its stale entries marked."""
        stale = self.stale_in(report)

        def marked(result: Result) -> Result:
            entry = self.entries.get(result.id)
            # A requirement that was broken only once is inconclusive, and still counts as known.
            is_broken = result.verdict == "violated" or result.violations
            if entry is None or not (is_broken or result.id in stale):
                return result
            new = tuple(kind for kind in result.kinds if entry.kinds and kind not in entry.kinds)
            # A busy machine can cause a new kind once. That is shown, but doesn't fail the run.
            unconfirmed = result.unconfirmed_kinds if result.verdict == "violated" else ()
            is_news = set(new) - set(unconfirmed)
            return msgspec.structs.replace(
                result,
                baseline="stale" if result.id in stale else "" if is_news else "known",
                baseline_reason=entry.reason,
                new_kinds=new,
                findings=tuple(sorted(result.findings, key=lambda each: each.kind not in new)),
            )

        return msgspec.structs.replace(report, requirements=tuple(map(marked, report.requirements)))

    def stale_in(self, report: Report) -> set[str]:
        """The entries that this run proves wrong. A run that was cut short proves nothing."""
        if report.problems:
            return set()
        held = {result.id for result in report.requirements if result.verdict == "held"}
        return {
            id_ for id_, entry in self.entries.items() if id_ in held and not entry.intermittent
        }


def render_baseline(report: Report, old: Baseline | None = None) -> str:
    """The text of `old`, with this run's violations added, and its stale entries removed."""
    entries = {
        result.id: BaselineEntry(_first_reason(result), result.intermittent, result.kinds)
        for result in report.requirements
        if result.verdict == "violated"
    }
    if old:
        stale = old.stale_in(report)
        for id_ in old.entries.keys() - stale:
            kinds = {*old.entries[id_].kinds, *(entries[id_].kinds if id_ in entries else ())}
            entries[id_] = msgspec.structs.replace(old.entries[id_], kinds=tuple(sorted(kinds)))
    text = old.text if old and old.text.strip() else f"{_HEADING}version = {VERSION}\n"
    return _edited(text, {id_: entries[id_] for id_ in REQUIREMENTS if id_ in entries})


def _edited(text: str, entries: dict[str, BaselineEntry]) -> str:
    """Change a baseline's text as little as will give it these entries."""
    document, written = tomlkit.parse(text), _parse(tomllib.loads(text))
    key = _as_spelt(document, "violations")
    tables = document.get(key, {})
    for id_ in written:
        if id_ not in entries:
            _remove(tables, _as_spelt(tables, id_))
        elif set(entries[id_].kinds) != set(written[id_].kinds):
            table = tables[_as_spelt(tables, id_)]
            table[_as_spelt(table, "kinds")] = list(entries[id_].kinds)
    new = {id_: msgspec.to_builtins(each) for id_, each in entries.items() if id_ not in written}
    if isinstance(tables, InlineTable):  # TOML lets no later table add to it.
        tables.update(new)
    elif new:
        return f"{document.as_string().rstrip()}\n\n{tomlkit.dumps({key: new})}"
    return document.as_string()


def _remove(tables: Any, key: str) -> None:
    """Remove an entry. TOML Kit counts the comments above the next entry as part of it: keep them."""
    keys, removed = list(tables), tables.pop(key)
    for following in (tables[each] for each in keys[keys.index(key) + 1 :][:1]):
        if isinstance(removed, Table) and isinstance(following, Table):
            comments = [each for _, each in removed.value.body if isinstance(each, Comment)]
            following.trivia.indent += "".join(each.as_string() for each in comments)


def _as_spelt(table: Any, key: str) -> str:
    """A key as the table spells it, if it has the key."""
    return next((each for each in table if each.strip().lower() == key.lower()), key)


def _first_reason(result: Result) -> str:
    return printable(result.findings[0].message) if result.findings else "No reason is known."


class _Mistake(Exception):
    """Something wrong in a baseline, said without the file's name."""


def load_baseline(path: Path) -> Baseline:
    try:
        text = read_text(path)
        return Baseline(_parse(tomllib.loads(text)), text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"the baseline {path} isn't TOML: {error}.\n{_EXAMPLE}") from None
    except _Mistake as error:
        raise UsageError(f"the baseline {path}: {error}") from None


def _parse(document: dict[str, Any]) -> dict[str, BaselineEntry]:
    top = dict(_in_any_case(document, "the file"))
    version = top.pop("version", 1)
    if type(version) is not int or version < 1:
        raise _Mistake(f"expected a version such as {VERSION}, unquoted, and got {version!r:.60}")
    if version > VERSION:
        raise _Mistake(f"it has version {version}, and this pipeprof reads {VERSION}: upgrade it")
    violations = top.pop("violations", {})
    if top:
        raise _Mistake(f"{quoted(min(top))} is neither `version` nor `violations`.\n{_EXAMPLE}")
    named = [(key.upper(), table) for key, table in _in_any_case(violations, "`violations`")]
    unknown = [
        f"there is no requirement {quoted(id_)}. The nearest is {nearest(id_)}."
        for id_, _ in named
        if id_ not in REQUIREMENTS
    ]
    if unknown:
        raise _Mistake("\n".join(unknown))
    return {id_: _entry(id_, table) for id_, table in named}


def _entry(id_: str, table: object) -> BaselineEntry:
    fields = dict(_in_any_case(table, id_))
    if isinstance(fields.get("kinds"), str):
        fields["kinds"] = fields["kinds"].split(",")
    try:
        entry = msgspec.convert(fields, BaselineEntry)
    except msgspec.ValidationError as error:
        raise _Mistake(f"{id_}: {error}.\n{_EXAMPLE}") from None
    if not entry.reason.strip():
        raise _Mistake(f"{id_} has an empty reason: say why it is violated")
    kinds = tuple(kind.strip().lower() for kind in entry.kinds)
    if "kinds" in fields and not (kinds and all(kinds)):
        raise _Mistake(f"{id_} has an empty `kinds`: name some, or leave it out to cover them all")
    return BaselineEntry(" ".join(entry.reason.split()), entry.intermittent, kinds)


def _in_any_case(table: object, place: str) -> Iterator[tuple[str, Any]]:
    """A table's items, with the keys in lower case."""
    if not isinstance(table, dict):
        raise _Mistake(f"{place} isn't a table.\n{_EXAMPLE}")
    seen = set()
    for written, value in table.items():
        key = written.strip().lower()
        if key in seen:
            raise _Mistake(f"{place} has {quoted(written)} twice")
        seen.add(key)
        yield key, value
