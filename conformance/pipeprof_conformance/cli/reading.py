"""`decode` and `explain`."""

from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import quoted

from .app import app


@app.command()
def decode(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A capture of either end, or a transcript.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="JSON Lines, one packet a line.")] = False,
    as_hex: Annotated[
        bool, typer.Option("--hex", help="Every byte, with the field that it is in.")
    ] = False,
) -> None:
    """Print the packets of a capture or a transcript."""
    from pipeprof_conformance.tools.decoding import entries_of, render

    for entry in entries_of(file):
        print(render(entry, as_json=as_json, as_hex=as_hex))


@app.command()
def explain(requirement: Annotated[str | None, typer.Argument(metavar="[ID]")] = None) -> None:
    """List the requirements, or explain one."""
    from pipeprof_conformance.model.requirements import ORIGINS, REQUIREMENTS, nearest

    if requirement is None:
        for each in REQUIREMENTS.values():
            print(f"{each.id:22} {each.level:6} {each.needs:6} {each.summary}")
        return
    found = REQUIREMENTS.get(requirement.strip().upper())
    if found is None:
        raise UsageError(
            f"there is no requirement {quoted(requirement)}. The nearest is {nearest(requirement)}, "
            "and `pipeprof explain` lists them all."
        )
    needs = {
        "file": "a capture file, or live",
        "live": "a live test",
        "driven": "a test with --driven",
    }
    print(f"{found.id} ({found.level}, {found.role}): {found.summary}")
    for paragraph in (
        found.wording,
        f"Why: {found.reason}",
        f"Known: {found.known}" if found.known else "",
        f"Origin: {ORIGINS[found.origin]}. Chapter: {found.chapter}. Judged from {needs[found.needs]}.",
    ):
        if paragraph:
            print("\n" + fill(paragraph, 100, break_on_hyphens=False))
