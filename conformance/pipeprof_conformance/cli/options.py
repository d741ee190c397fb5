"""The options and arguments that several subcommands share, and how their values are read."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import STANDARD_STREAM, reserve_standard_output
from pipeprof_conformance.support.text import quoted

_MICROSECONDS_IN = {
    **dict.fromkeys(("us", "µs", "μs", "usec"), 1),
    **dict.fromkeys(("ms", "msec"), 1000),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 10**6),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60 * 10**6),
    **dict.fromkeys(("h", "hour", "hours"), 3600 * 10**6),
}
_LONGEST_PERIOD = 2**32 - 1

AddressOption = Annotated[
    str | None,
    typer.Option(
        "--address",
        metavar="ADDRESS",
        help="An abstract name, a socket path, or HOST:PORT for TCP. "
        "By default PIPEPROF_ADDRESS, or else the protocol's own name.",
    ),
]
FaultOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="Run with a planted fault or as a legal variant. `list` lists them."
    ),
]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace even a capture, a transcript or an input.")
]
TimeScaleOption = Annotated[
    float,
    typer.Option(metavar="FACTOR", help="Multiply all time-outs, for slow boards and emulators."),
]


def output_option(*flags: str, help: str, metavar: str = "FILE") -> Any:
    """An option that names a file to write. With `-`, that output has standard output to itself."""

    def parse(text: str) -> Path:
        if Path(text) == STANDARD_STREAM:
            reserve_standard_output()
        elif text.startswith("-"):  # The name was left out, and this is the next option.
            raise typer.BadParameter(
                f"expected a name, and got {quoted(text)}. For one that starts with -, put ./ first."
            )
        return Path(text)

    return typer.Option(*flags, metavar=metavar, help=help, parser=parse)


def seconds_option(help: str, *, allows_zero: bool = False) -> Any:
    """An option for a time. Its value is in seconds, and may be typed with any unit."""

    def parse(text: str) -> float:
        seconds = _microseconds(text, "s") / 10**6
        if not (seconds or allows_zero):
            raise typer.BadParameter("expected a time above 0")
        return seconds

    return typer.Option(metavar="TIME", parser=parse, help=help)


def parse_period(text: str) -> int:
    """A period in whole microseconds, as a selection carries it."""
    if not 1 <= (period := round(_microseconds(text, "us"))) <= _LONGEST_PERIOD:
        raise typer.BadParameter(
            f"expected a period from 1 to {_LONGEST_PERIOD:,} microseconds, such as 10000 or 10ms"
        )
    return period


def _microseconds(text: str, default_unit: str) -> float:
    """Read a time such as `2.5`, `10ms` or `2 min`."""
    number = r"[0-9]{1,18}(?:_[0-9]{3}){0,5}\.?[0-9]*|\.[0-9]+"
    found = re.fullmatch(
        rf"\+?((?:{number})(?:e[-+]?[0-9]{{1,2}})?) *(\D*)", str(text).strip().lower()
    )
    if not found or (unit := found[2] or default_unit) not in _MICROSECONDS_IN:
        raise typer.BadParameter(
            f"expected a time such as 500ms, 2.5s or 10min, and got {quoted(str(text))}. "
            f"A bare number is in {default_unit}."
        )
    return float(found[1]) * _MICROSECONDS_IN[unit]


class StartsAProgram(TyperCommand):
    """A subcommand that takes a COMMAND. Its arguments still have the `--`, which Typer would drop."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--" in args:
            if args.index("--") == len(args) - 1:
                raise UsageError(
                    "nothing follows `--`. Give the command there: is a shell variable unset?"
                )
            args.insert(args.index("--"), "--")
        return super().parse_args(ctx, args)


def split_at_dashes(arguments: list[str] | None) -> tuple[list[str], list[str]]:
    """The arguments of a `StartsAProgram` before `--`, and the COMMAND after it."""
    words = [*(arguments or ())]
    at = words.index("--") if "--" in words else len(words)
    return words[:at], words[at + 1 :]


def command_in(arguments: list[str] | None) -> list[str]:
    """The COMMAND of a `StartsAProgram` that has no other argument, so that `--` is optional."""
    before, after = split_at_dashes(arguments)
    if before and after:
        raise UsageError(
            f"{quoted(before[0])} belongs to no option, and the COMMAND comes after `--`. "
            "An option takes one value: repeat it for several, and put a pattern in quotes."
        )
    return before or after
