"""The page of commands, from the command line's own help."""

from collections.abc import Iterator
from typing import Any

import typer

from pipeprof_conformance.cli.entry import app

from . import ROOT, Files
from .markdown import table
from .requirements import anchor

_GROUPS = {
    "Report options": ("check", "replay"),
    "Subject options": ("replay", "test host"),
    "Test options": ("test target", "test host"),
}
"""The options that each two commands share are listed once, under this title."""

_INTRODUCTION = """\
# Commands

`pipeprof --version` prints the version, and `pipeprof --install-completion` sets up completion for
your shell. [Reading a report](../reports.md) gives the exit statuses. `make spec` writes this page from
the commands' own help.
"""


def generate() -> Files:
    commands = dict(_leaves("pipeprof", typer.main.get_command(app)))
    options = {name: dict(_options(command)) for name, command in commands.items()}
    groups: dict[str, dict[str, str]] = {}
    for title, (one, other) in _GROUPS.items():
        common = options[f"pipeprof {one}"].items() & options[f"pipeprof {other}"].items()
        groups[title] = dict(sorted(common.difference(*(e.items() for e in groups.values()))))
    parts = [_INTRODUCTION]
    for name, command in commands.items():
        arguments = [
            each.metavar or each.name.upper() for each in command.params if not _is_option(each)
        ]
        parts += [f"## `{' '.join([name, *arguments])}`\n", f"{command.help}\n"]
        own = options[name]
        if taken := [title for title, group in groups.items() if group.items() <= own.items()]:
            own = {e: text for e, text in own.items() if not any(e in groups[t] for t in taken)}
            links = (f"[the {title.lower()}](#{anchor(title)})" for title in taken)
            parts.append(f"It takes {', '.join(links)}.\n")
        if own:
            parts.append(table(("Option", "Does"), own.items()) + "\n")
    for title, group in groups.items():
        parts += [f"## {title}\n", table(("Option", "Does"), group.items()) + "\n"]
    return {ROOT / "docs/reference/commands.md": "\n".join(parts)}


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
