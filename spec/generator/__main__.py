"""`python -m spec.generator [--check]`: write the generated files, or fail if they are stale."""

import argparse
import sys

from . import ROOT, parsers, tables

# In this order, because later steps import the packages that earlier ones fill.
STEPS = (parsers.generate, tables.generate)


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--check", action="store_true", help="change nothing")
    check = options.parse_args().check
    stale = False
    for step in STEPS:
        for path, text in step().items():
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
