"""`decode` and `explain`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pipeprof_conformance.library.options import globs
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import printable

from .app import app


@app.command()
def decode(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A capture of either end, a transcript, or an .apc folder."
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="JSON Lines, one packet a line.")] = False,
    as_hex: Annotated[
        bool,
        typer.Option("--hex", help="Every byte, with the field that it is in and its raw value."),
    ] = False,
    graph: Annotated[bool, typer.Option("--graph", help="The timeline as a tree.")] = False,
    types: Annotated[
        list[str] | None,
        typer.Option(
            "--type",
            metavar="NAME",
            help="Only these packets, by name or as in 0/4. Takes commas, and can be repeated.",
        ),
    ] = None,
    host_file: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Show the host's commands too, each just before its reply.",
        ),
    ] = None,
) -> None:
    """Print the packets of a capture or a transcript, and what they mean."""
    from pipeprof_conformance.judging.apc import read_apc
    from pipeprof_conformance.judging.folders import folder_of
    from pipeprof_conformance.tools.decoding import as_tree, decoded, entries_of
    from pipeprof_conformance.tools.decoding.folder import entries_in_folder, samples_in_folder

    if graph and (as_json or as_hex or types):
        raise UsageError("--graph prints no packets, so it doesn't go with --json, --hex or --type")
    apc = read_apc(folder) if (folder := folder_of(file)) and not host_file else None
    entries = entries_in_folder(apc) if apc else entries_of(file, host_file)
    for text in (
        as_tree(entries)
        if graph
        else decoded(
            entries, globs(types), in_json=as_json, in_hex=as_hex, with_senders=bool(host_file)
        )
    ):
        print(text)
    if apc and not (graph or types):
        for text in samples_in_folder(apc, in_json=as_json):
            print(text)
    for warning in apc.warnings if apc else ():
        print(f"warning: {printable(warning)}", file=sys.stderr)


@app.command()
def explain(words: Annotated[list[str] | None, typer.Argument(metavar="[WORD]")] = None) -> None:
    """Explain a requirement, a packet (0/4, or its name), a case or a term, or list the requirements."""
    from pipeprof_conformance.tools.explaining import explanation, list_of_requirements

    print(explanation(" ".join(words)) if words else "\n".join(list_of_requirements()))
