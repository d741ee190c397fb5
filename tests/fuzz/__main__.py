"""Fuzzes one harness with atheris, and exits with 1 if it finds a fault.

A run goes on past a fault, and keeps the smallest input for each place that raised.
"""

import argparse
import hashlib
import os
import resource
import sys
import tempfile
import time
import traceback
import warnings
from importlib import import_module
from pathlib import Path
from random import Random

from . import HARNESSES

MAX_INPUT = 64 * 1024
MAX_CPU_SECONDS = 5  # For one input, with instrumentation, which costs about ten times.
MAX_MEMORY = 2 * 1024**3


def arguments():
    parser = argparse.ArgumentParser("python -m tests.fuzz", description=__doc__)
    parser.add_argument("name", choices=HARNESSES)
    parser.add_argument("seconds", type=int)
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path(tempfile.gettempdir(), f"pipeprof-fuzz-{os.getuid()}"),
        help="for the corpus, which later runs build on, and the faults (%(default)s)",
    )
    options = parser.parse_args()
    if options.seconds <= 0:
        parser.error("the seconds must be above 0")
    return options


def digest(data):
    return hashlib.sha1(data).hexdigest()


class Campaign:
    def __init__(self, harness, folder, seconds):
        self.harness, self.folder, self.seconds = harness, folder, seconds
        self.start, self.executions, self.slowest = time.monotonic(), 0, 0.0
        self.smallest = {}

    def run(self, data):
        start = time.process_time()
        try:
            self.harness.run(data)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = [each for each in frames if "site-packages" not in each.filename][-1]
            name = f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            self.keep(name, data, traceback.format_exc())
        took = time.process_time() - start
        if took > MAX_CPU_SECONDS:
            self.keep("slow", data, f"took {took:.1f} s of processor time\n")
        self.executions += 1
        self.slowest = max(self.slowest, took)
        if time.monotonic() - self.start > self.seconds:
            self.finish()

    def keep(self, name, data, details):
        if name not in self.smallest:
            print(f"FAULT {self.folder / name}.bin", flush=True)
        if len(data) < self.smallest.get(name, sys.maxsize):
            self.smallest[name] = len(data)
            (self.folder / f"{name}.bin").write_bytes(data)
            (self.folder / f"{name}.txt").write_text(details)

    def finish(self):
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(
            f"{self.executions:,} executions in {time.monotonic() - self.start:.0f} s "
            f"({time.process_time():.0f} s of processor time). Slowest: {self.slowest:.2f} s. "
            f"Peak memory: {memory} MB. Faults: {len(self.smallest)}.",
            flush=True,
        )
        os._exit(bool(self.smallest))  # libFuzzer never returns, and takes an exit for a crash.


def main():
    options = arguments()
    try:
        import atheris
    except ImportError:
        sys.exit("atheris is absent: pip install -e '.[fuzz]'")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Its threads' memory would count towards the cap.
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    corpus, faults = (options.folder / options.name / each for each in ("corpus", "faults"))
    for folder in (corpus, faults):
        folder.mkdir(parents=True, exist_ok=True)

    with atheris.instrument_imports(include=["pipeprof_ref", "pipeprof_conformance"]):
        harness = import_module(f"{__package__}.{options.name}")
        warnings.simplefilter("error", RuntimeWarning)  # NumPy's overflows.
        if not any(corpus.iterdir()):
            for seed in [*harness.seeds(), *getattr(harness, "slow_seeds", list)()]:
                (corpus / digest(seed)).write_bytes(seed)

        def mutate_bytes(data):
            return atheris.Mutate(data, len(data) + 32)

        def mutate(data, max_size, seed):
            random = Random(seed)
            for _ in range(random.choice([1, 1, 2, 4, 8])):  # A change costs far less than a run.
                data = harness.mutate(data, random, mutate_bytes)[:max_size]
            return data

        flags = [f"-max_len={MAX_INPUT}", "-timeout=120", f"-artifact_prefix={faults}/"]
        campaign = Campaign(harness, faults, options.seconds)
        atheris.Setup([sys.argv[0], str(corpus), *flags], campaign.run, custom_mutator=mutate)
        atheris.Fuzz()


main()
