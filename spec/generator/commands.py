"""The page of commands, from the command line's own help."""

from collections.abc import Iterator
from typing import Any

import typer

from pipeprof_conformance.cli.entry import app

from . import ROOT, Files
from .markdown import table

_INTRODUCTION = """\
# Commands

`pipeprof --version` prints the version, and `pipeprof --install-completion` sets up completion for
your shell. [Reading a report](reports.md) gives the exit statuses. `make spec` writes this page from
the commands' own help.
"""


def generate() -> Files:
    commands = dict(_leaves("pipeprof", typer.main.get_command(app)))
    options = {name: dict(_options(command)) for name, command in commands.items()}
    shared = dict(sorted(options["pipeprof check"].items() & options["pipeprof replay"].items()))
    parts = [_INTRODUCTION]
    for name, command in commands.items():
        arguments = [
            each.metavar or each.name.upper() for each in command.params if not _is_option(each)
        ]
        parts += [f"## `{' '.join([name, *arguments])}`\n", f"{command.help}\n"]
        own = options[name]
        if shared.items() <= own.items():
            own = {flags: text for flags, text in own.items() if flags not in shared}
            parts.append("It also takes [the report options](#report-options).\n")
        if own:
            parts.append(table(("Option", "Does"), own.items()) + "\n")
    parts += ["## Report options\n", table(("Option", "Does"), shared.items()) + "\n"]
    return {ROOT / "docs/commands.md": "\n".join(parts)}


def _leaves(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _leaves(f"{name} {word}", subcommand)


def _is_option(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "option")


def _options(command: Any) -> Iterator[tuple[str, str]]:
    for each in filter(_is_option, command.params):
        value = "" if each.is_flag else f" {each.metavar or 'VALUE'}"
        default = f" By default {each.default}." if each.default and not each.is_flag else ""
        yield f"`{', '.join(each.opts)}{value}`", f"{each.help}{default}"
