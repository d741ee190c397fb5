"""Several JSON reports side by side. They may come from other releases, with other ids."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich import box
from rich.table import Table
from rich.text import Text

from pipeprof_conformance.judging.provenance import Provenance
from pipeprof_conformance.judging.report import VERDICTS, Report, Result
from pipeprof_conformance.model.requirements import REQUIREMENTS
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import printable

from .pages import render_page
from .statement import as_option, qualified
from .stored import load_report

_STYLES = {
    "violated": "bold red",
    "inconclusive": "yellow",
    "held": "green",
    "conforms": "bold green",
    "does_not_conform": "bold red",
    "partial": "bold yellow",
}


@dataclass(frozen=True)
class ComparedRequirement:
    id: str
    level: str
    summary: str
    results: tuple[Result | None, ...]
    """The result in each report, or None where a report lacks this requirement."""

    @property
    def differs(self) -> bool:
        return len({result and result.verdict for result in self.results}) > 1


@dataclass(frozen=True)
class Comparison:
    reports: dict[str, Report]
    """The reports, by the names of their columns."""
    rows: list[ComparedRequirement]
    conclusion: str
    warnings: list[str]
    """Why the reports may differ though their subjects don't."""

    def statements(self) -> list[tuple[str, list[tuple[str, str]]]]:
        """Each conformance class, with its value in each report, and that value in words."""
        reports = self.reports.values()
        names = dict.fromkeys(name for each in reports for name in each.statement)

        def stated(name: str, report: Report) -> tuple[str, str]:
            value = report.statement.get(name, "not_stated")
            return value, qualified(value, report)

        return [(name, [stated(name, each) for each in reports]) for name in names]

    def facts(self) -> list[tuple[str, list[str]]]:
        """The lines that describe each report as a whole."""
        reports = self.reports.values()
        return [
            ("Subject", [each.subject for each in reports]),
            ("Conditions", [" ".join(each.conditions) for each in reports]),
            ("Software", [each.software for each in reports]),
            ("Started", [each.run.started if each.run else "" for each in reports]),
            ("Seed", ["" if each.seed is None else str(each.seed) for each in reports]),
            ("Exit status", [str(each.exit_status) for each in reports]),
            *(
                (verdict.replace("_", " ").capitalize(), [str(r.count(verdict)) for r in reports])
                for verdict in VERDICTS
            ),
        ]


def compare(paths: Sequence[Path], *, differences_only: bool = False) -> Comparison:
    names = [path.stem for path in paths]
    if len(set(names)) < len(names):
        names = [str(path) for path in paths]
    if len(set(names)) < len(names):
        raise UsageError(f"{max(names, key=names.count)} is named twice")
    reports = dict(zip(names, map(load_report, paths), strict=True))
    columns = [{each.id: each for each in report.requirements} for report in reports.values()]
    levels = {id_: result.level for column in columns for id_, result in column.items()}
    rows = [
        ComparedRequirement(
            id_,
            levels[id_],
            REQUIREMENTS[id_].summary if id_ in REQUIREMENTS else "Unknown to this release",
            tuple(column.get(id_) for column in columns),
        )
        for id_ in dict.fromkeys([*REQUIREMENTS, *levels])
        if id_ in levels
    ]
    differing = [row for row in rows if row.differs]
    conclusion = f"The verdicts differ on {len(differing)} of {len(rows)} requirements."
    warnings = list(_unlike_settings(reports))
    return Comparison(reports, differing if differences_only else rows, conclusion, warnings)


def _unlike_settings(reports: dict[str, Report]) -> Iterator[str]:
    runs = {name: each.run for name, each in reports.items() if each.run}
    if len(reports) > 1:
        for name in [name for name in reports if name not in runs]:
            yield f"{name} doesn't record its settings, so they may differ."
    settings = {name: _settings(run) for name, run in runs.items()}
    for key in dict.fromkeys(key for each in settings.values() for key in each):
        # A check has no --driven, and that it is a check says so already.
        having = {name: each[key] for name, each in settings.items() if key in each}
        if len(set(having.values())) > 1:
            values = "; ".join(f"{name} has {value}" for name, value in having.items())
            yield f"The runs' settings differ: {values}."


def _settings(run: Provenance) -> dict[str, str]:
    """A run's settings in words, without the seed and the addresses, which may differ freely."""
    settings = {
        "action": f"the subcommand {run.action}",
        "suite": f"pipeprof {run.suite_version}",
        "specification": f"specification {run.spec_version}",
        "bridged": "a bridge" if run.bridged else "no bridge",
    }
    for name, value in run.options.items():
        if name not in ("seed", "address", "to"):
            if isinstance(value, list):
                value = sorted({str(each).strip() for each in value})
            settings[f"--{name}"] = as_option(name, value) or f"no {as_option(name, True)}"
    return settings


def _cell(result: Result | None) -> str:
    if result is None:
        return "absent"
    return result.verdict.replace("_", " ") + (f" ({result.baseline})" if result.baseline else "")


def terminal_table(comparison: Comparison) -> Table:
    table = Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False)
    table.add_column("Requirement", no_wrap=True)
    for name in ("Level", *comparison.reports):
        table.add_column(Text(printable(name)), overflow="fold")
    for row in comparison.rows:
        cells = (
            Text(_cell(each), _STYLES.get(each.verdict, "dim") if each else "dim")
            for each in row.results
        )
        table.add_row(Text(f"{'*' if row.differs else ' '} {printable(row.id)}"), row.level, *cells)
    table.add_section()
    for name, values in comparison.statements():
        stated = (Text(words, _STYLES.get(value, "dim")) for value, words in values)
        table.add_row(Text(f"Class {printable(name)}"), "", *stated)
    for name, facts in comparison.facts():
        table.add_row(name, "", *(Text(printable(fact)) for fact in facts))
    return table


def render_markdown(comparison: Comparison) -> str:
    """A table in GitHub's dialect. The ids whose verdicts differ are bold."""
    lines = [["Requirement", "Level", *map(_literal, comparison.reports)]]
    lines.append(["---"] * len(lines[0]))
    for name, values in comparison.statements():
        lines.append([f"**Class {_literal(name)}**", "", *(words for _, words in values)])
    lines += [[f"*{name}*", "", *map(_literal, values)] for name, values in comparison.facts()]
    for row in comparison.rows:
        id_ = f"**{_literal(row.id)}**" if row.differs else _literal(row.id)
        lines.append([id_, row.level, *map(_cell, row.results)])
    opening = [comparison.conclusion, *(f"**Warning:** {_literal(e)}" for e in comparison.warnings)]
    return "\n\n".join([*opening, ""]) + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _literal(text: str) -> str:
    """Escape the characters that could start markup or a link, or end a cell."""
    return re.sub(r"[\\`*_\[\]<>|&~$:@]|(?<=www)\.", r"\\\g<0>", printable(text))


def render_comparison_html(comparison: Comparison) -> str:
    return render_page("comparison.html", "comparison.css", comparison=comparison)
