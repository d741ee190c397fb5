"""Plants each bug in turn, tests the program, and says whether a fitting id was violated."""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase

from tests.bugs import BUGS, planted
from tests.support import ROOT

OUTPUT = ROOT / "build/bugs"


def violated_with(bug):
    program, report = OUTPUT / bug["name"], OUTPUT / f"{bug['name']}.json"
    compiler = ["cc", "-std=c11", "-O2", "-w", "-x", "c", "-", "-o", program]
    subprocess.run(compiler, input=planted(bug), text=True, check=True)
    report.unlink(missing_ok=True)
    address = f"@pipeprof-{os.getpid()}-{bug['name']}"
    options = ["--driven", "--seed", "1", "--address", address, "--json", report]
    command = [sys.executable, "-m", "pipeprof_conformance", "test", "target", *options]
    subprocess.run([*command, "--", program], capture_output=True, check=False)
    results = json.loads(report.read_text())["requirements"]
    return [each["id"] for each in results if each["verdict"] == "violated"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glob", nargs="?", default="*", help="of names, such as 'set-3-*'")
    parser.add_argument("--jobs", type=int, default=2 * os.cpu_count())
    arguments = parser.parse_args()
    bugs = [each for each in BUGS if fnmatchcase(each["name"], arguments.glob)]
    OUTPUT.mkdir(parents=True, exist_ok=True)
    caught = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for bug, ids in zip(bugs, pool.map(violated_with, bugs), strict=True):
            fits = not set(ids).isdisjoint(bug["fits"])
            caught += fits
            outcome = "caught" if fits else "other id" if ids else "missed"
            print(f"{outcome:9}{bug['name']:50} {' '.join(ids)}", flush=True)
    print(f"{caught} of {len(bugs)} were caught under a fitting id. Reports: {OUTPUT}")


main()
