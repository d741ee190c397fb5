"""Measures speed and memory, and exits with 1 if a figure misses its target."""

import argparse
import sys
import tempfile
from pathlib import Path

from .captures import KINDS
from .parts import MB, PARTS, Bench
from .processes import keep_bytecode


def arguments():
    parser = argparse.ArgumentParser(
        "python -m tests.benchmarks",
        description=__doc__,
        epilog="parts:\n"
        + "\n".join(f"  {name:10} {part.__doc__}" for name, part in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="what to measure; by default, all")
    kinds = "; ".join(f"{name}: {what}" for name, what in KINDS.items())
    add(
        "--kind",
        action="append",
        choices=KINDS,
        help=f"repeatable; each part has its default. {kinds}",
    )
    add(
        "--size", type=float, default=100, metavar="MB", help="the targets are for 100, the default"
    )
    add("--repeats", type=int, default=3, metavar="N", help="the best of these counts (3)")
    add("--clock", choices=["wall", "cpu"], default="wall", help="cpu suits a busy machine")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}: choose from {', '.join(PARTS)}")
    if min(options.size, options.repeats) <= 0:
        parser.error("sizes and repeats must be above 0")
    return options


def line(figure):
    value = f"{figure.value:,.{2 if figure.value < 10 else 0}f}"
    bounds = (("at least", figure.at_least), ("at most", figure.at_most))
    target = "".join(f"{words} {bound}" for words, bound in bounds if bound is not None)
    verdict = target and f"{target}: {'MISSED' if figure.misses else 'met'}"
    return f"  {figure.name:39}{value:>6} {figure.unit:21}{figure.detail:26}{verdict}".rstrip()


def main():
    options, missed = arguments(), False
    with tempfile.TemporaryDirectory(prefix="pipeprof-bench-") as folder:
        keep_bytecode(Path(folder, "bytecode"))
        kinds = options.kind or []
        bench = Bench(Path(folder), kinds, int(options.size * MB), options.repeats, options.clock)
        print(f"Captures of {options.size:g} MB. Best {options.clock} time of {options.repeats}.")
        for name, part in PARTS.items():
            if name in (options.parts or PARTS):
                print(f"\n{part.__doc__}", flush=True)
                for figure in part(bench):
                    print(line(figure), flush=True)
                    missed |= figure.misses
    return missed


sys.exit(main())
