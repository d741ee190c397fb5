"""`python -m spec.generator [--check]`: write the generated files, or fail if they are stale."""

import argparse
import sys
from importlib import import_module

from . import ROOT, Files

# Imported in turn, because later steps import the packages that earlier ones fill.
STEPS = (
    "parsers",
    "tables",
    "thresholds",
    "promela",
    "vectors",
    "chapters",
    "trace",
    "commands",
    "report_schema",
)


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--check", action="store_true", help="change nothing")
    check = options.parse_args().check
    stale = False
    for step in STEPS:
        files: Files = import_module(f".{step}", __package__).generate()
        for path, text in files.items():
            if path.exists() and path.read_text() == text:
                continue
            if check:
                stale = True
                print(f"{path.relative_to(ROOT)} is stale: run `make spec`", file=sys.stderr)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
    return int(stale)


sys.exit(main())
