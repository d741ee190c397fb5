"""`pipeprof compare`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pipeprof_conformance.support.console import rich_console
from pipeprof_conformance.support.files import write_text
from pipeprof_conformance.support.text import printable

from .app import app
from .options import ForceOption, output_option


@app.command()
def compare(
    reports: Annotated[list[Path], typer.Argument(metavar="REPORT...", help="Files from --json.")],
    differences: Annotated[
        bool, typer.Option("--differences", help="Show only the verdicts that differ.")
    ] = False,
    markdown: Annotated[
        Path | None, output_option(help="Also write the table as Markdown.")
    ] = None,
    html: Annotated[Path | None, output_option(help="Also write it as one HTML file.")] = None,
    force: ForceOption = False,
) -> None:
    """Show JSON reports side by side."""
    from pipeprof_conformance.judging.outputs import check_outputs
    from pipeprof_conformance.reports import comparison

    check_outputs([markdown, html], reports, force=force)
    compared = comparison.compare(reports, differences_only=differences)
    if markdown:
        write_text(markdown, comparison.render_markdown(compared))
    if html:
        write_text(html, comparison.render_comparison_html(compared))
    rich_console().print(comparison.terminal_table(compared), "", compared.conclusion, sep="\n")
    for warning in compared.warnings:
        print(f"warning: {printable(warning)}", file=sys.stderr)
