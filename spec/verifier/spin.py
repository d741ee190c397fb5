"""Compiles a Promela file, searches its states, and reads the events that a run prints."""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from .checks import MODEL, Bounds, symbol

BUILD = MODEL.parent.parent / "build/model"

MAX_DEPTH = 3_000_000
MAX_MEGABYTES = 2048
_DEEPEST_COUNTEREXAMPLE = 400


class Unfinished(Exception):
    """A search was cut short by depth or memory, so it proves nothing."""


class Event(NamedTuple):
    """A line that the model printed, such as `sent SELECT 3`."""

    verb: str
    name: str = ""
    value: int = 0

    def __str__(self) -> str:
        return " ".join(str(part) for part in self if part)


@dataclass(frozen=True)
class Counterexample:
    kind: str
    """`safety` or `liveness`. A deadlock breaks a safety property."""
    events: tuple[Event, ...]
    cycle: tuple[Event, ...] = ()
    """For liveness, what follows `events` again and again."""

    @property
    def broken(self) -> str:
        """The symbol of the property that it breaks."""
        verb = "violated" if self.kind == "safety" else "awaits"
        return next(each.name for each in reversed(self.events) if each.verb == verb)


class Outcome(NamedTuple):
    states: int
    counterexample: Counterexample | None


class Verifier:
    """Spin's verifier for one Promela file. It is compiled once, and kept under `build/`."""

    def __init__(self, source: Path, *, optimised: bool = True) -> None:
        self._source = source
        # Nearly every step touches shared memory, so partial order reduction would save nothing.
        flags = [
            f"-O{int(optimised)}",
            "-w",
            "-DNFAIR=4",
            "-DNOREDUCE",
            f"-DMEMLIM={MAX_MEGABYTES}",
        ]
        self._program = _compiled(source, flags)

    def search(
        self,
        bounds: Bounds,
        plant: str = "",
        *,
        depth: int = MAX_DEPTH,
        options: Sequence[str] = ("-w22",),
        environment: Mapping[str, str] = {},
    ) -> Outcome:
        """Visit every state, or stop at a counterexample. Raises Unfinished if it does neither."""
        settings = {**os.environ, **_settings(self._source, bounds, plant), **environment}
        command = [self._program, "-n", f"-m{depth}", *options, *["-a", "-f"] * bounds.liveness]
        with TemporaryDirectory() as folder:
            report = _run(command, folder, settings)
            states = re.search(r"^\s*([\d.e+]+) states, stored", report, re.M)
            errors = re.search(r"errors: (\d+)", report)
            if not (states and errors):
                raise Unfinished(report)
            if int(errors[1]):
                trail = _run(
                    [self._program, "-S", "-r", f"{self._source.name}.trail"], folder, settings
                )
                names = {f"@{number}": name for name, number in numbers(self._source).items()}
                trail = re.sub(r"@\d+", lambda found: names[found[0]], trail)
                return Outcome(int(float(states[1])), _counterexample(report, trail))
        if re.search(r"depth too small|out of memory|MEMLIM|Search not completed", report):
            raise Unfinished(report)
        return Outcome(int(float(states[1])), None)

    def short_counterexample(self, bounds: Bounds, plant: str) -> Counterexample | None:
        """The first that is found as the search is allowed to go deeper and deeper."""
        for depth in range(4, _DEEPEST_COUNTEREXAMPLE, 2):
            try:
                return self.search(bounds, plant, depth=depth, options=("-w14",)).counterexample
            except Unfinished:
                continue
        return None


def random_run(source: Path, bounds: Bounds, moves: int, seed: int) -> tuple[Event, ...]:
    """One run in which a test makes so many moves, and that goes on until all is at rest."""
    settings = {**_settings(source, bounds, ""), "RUN_LENGTH": moves}
    defines = [f"-D{name}={value}" for name, value in settings.items()]
    with TemporaryDirectory() as folder:
        return _events(_run(["spin", *defines, "-T", "-B", f"-n{seed}", source], folder))


def _compiled(source: Path, flags: list[str]) -> Path:
    sources = [each.read_bytes() for each in sorted({source, *MODEL.glob("*.pml")})]
    digest = hashlib.sha256(repr([sources, flags]).encode()).hexdigest()[:12]
    program = BUILD / f"{source.stem}-{digest}"
    BUILD.mkdir(parents=True, exist_ok=True)
    with program.with_suffix(".lock").open("w") as lock, TemporaryDirectory() as folder:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            shutil.copy(source, folder)  # The verifier names a trail after the source's path.
            _run(["spin", "-DFROM_ENVIRONMENT", f"-E-I{MODEL}", "-a", source.name], folder)
            _run(["gcc", *flags, "-o", program, "pan.c"], folder)
    return program


@cache
def numbers(source: Path) -> dict[str, int]:
    """The number that Spin gives to each symbol of the model."""
    with TemporaryDirectory() as folder:
        table = _run(["spin", f"-E-I{MODEL}", "-d", source], folder)
    found = re.findall(r"^mtype\s+(\w+)\s+(\d+)\s+<:global:>\s+<constant>", table, re.M)
    return {name: int(number) for name, number in found}


def _settings(source: Path, bounds: Bounds, plant: str) -> dict[str, str]:
    number = numbers(source)
    return {
        "PLANT": str(number[symbol(plant)] if plant else 0),
        "MOVES": str(sum(1 << number[symbol(move)] for move in bounds.single_moves)),
        "IN_FLIGHT": str(bounds.in_flight),
        "LIVENESS": str(int(bounds.liveness)),
        "QUEUE": str(bounds.queue),
        "NETWORKS": str(bounds.networks),
    }


def _run(
    command: Sequence[str | Path], folder: str, environment: Mapping[str, str] | None = None
) -> str:
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if result.returncode or re.search(r"^spin: .*Error", result.stdout, re.M):
        raise RuntimeError(f"{command[0]} failed:\n{result.stdout[-2000:]}{result.stderr}")
    return result.stdout


def _counterexample(report: str, trail: str) -> Counterexample:
    kinds = {"assertion violated": "safety", "acceptance cycle": "liveness"}
    kind = next((kind for text, kind in kinds.items() if f"pan:1: {text}" in report), None)
    if kind is None:
        raise Unfinished(report)
    before, _, cycle = trail.partition("START OF CYCLE")
    return Counterexample(kind, _events(before), _events(cycle))


def _events(output: str) -> tuple[Event, ...]:
    lines = re.findall(r"^([a-z]+)(?: ([A-Z][A-Z_]*))?(?: (\d+))?$", output, re.M)
    return tuple(
        Event(verb, name, int(value or 0))
        for verb, name, value in lines
        if verb != "timeout"  # Spin's own word for a run that has come to rest.
    )
