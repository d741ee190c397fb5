"""Compiles a Promela file, searches its states, and reads the events that a run prints."""

import fcntl
import hashlib
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from .checks import MODEL, Bounds, symbol

BUILD = MODEL.parent.parent / "build/model"

MAX_DEPTH = 3_000_000
MAX_MEGABYTES = 2048
_SHALLOW = 100_000
"""A search no deeper than this gets small tables, which are quicker to set up."""
_COUNTEREXAMPLE_DEPTHS = [*(int(12 * 1.25**step) for step in range(16)), _SHALLOW]
_ERRORS = {"assertion violated": "safety", "acceptance cycle": "liveness"}
_CUT_SHORT = "depth too small|out of memory|MEMLIM|Search not completed"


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

    def search(self, bounds: Bounds, plant: str = "", depth: int = MAX_DEPTH) -> Outcome:
        """Visit every state, or stop at a counterexample. Raises Unfinished if it does neither."""
        settings = _settings(self._source, bounds, plant)
        with TemporaryDirectory() as folder:
            states, error = self._explore(bounds, depth, folder, settings)
            if not error:
                return Outcome(states, None)
            replay = [str(self._program), "-S", "-r", f"{self._source.name}.trail"]
            trail = _run(replay, folder, settings)
        names = {f"@{number}": name for name, number in numbers(self._source).items()}
        before, _, cycle = re.sub(r"@\d+", lambda at: names[at[0]], trail).partition(
            "START OF CYCLE"
        )
        return Outcome(states, Counterexample(error, _events(before), _events(cycle)))

    def short_counterexample(self, bounds: Bounds, plant: str) -> Counterexample | None:
        """The first that is found as the search may go deeper and deeper. None if there is none."""
        for depth in _COUNTEREXAMPLE_DEPTHS:
            with suppress(Unfinished):
                return self.search(bounds, plant, depth).counterexample
        return self.search(bounds, plant).counterexample

    def fails(self, bounds: Bounds, environment: Mapping[str, str]) -> bool:
        """Whether there is a counterexample, for a model that reads more from its environment."""
        settings = {**_settings(self._source, bounds, ""), **environment}
        with TemporaryDirectory() as folder:
            with suppress(Unfinished):  # A deep search is slow to start, and few need it.
                return bool(self._explore(bounds, _SHALLOW, folder, settings)[1])
            return bool(self._explore(bounds, MAX_DEPTH, folder, settings)[1])

    def _explore(
        self, bounds: Bounds, depth: int, folder: str, settings: Mapping[str, str]
    ) -> tuple[int, str]:
        """The number of states visited, and the kind of counterexample if there is one."""
        table_size = "-w16" if depth <= _SHALLOW else "-w22"
        mode = ["-a", "-f"] if bounds.liveness else []
        report = _run([str(self._program), "-n", f"-m{depth}", table_size, *mode], folder, settings)
        states = re.search(r"^\s*([\d.e+]+) states, stored", report, re.M)
        error = next((kind for text, kind in _ERRORS.items() if f"pan:1: {text}" in report), "")
        is_whole = "errors: 0" in report and not re.search(_CUT_SHORT, report)
        if not (states and (error or is_whole)):
            raise Unfinished(report)
        return int(float(states[1])), error


def verifier_for(role: str) -> Verifier:
    return Verifier(MODEL / f"check_{role}.pml")


def random_run(source: Path, bounds: Bounds, length: int, seed: int) -> tuple[Event, ...]:
    """One run in which a test makes `length` moves, and which goes on until all is at rest."""
    with TemporaryDirectory() as folder:
        Path(folder, "model.pml").write_text(_preprocessed(source, bounds, length))
        return _events(_run(["spin", "-Pcat", "-T", "-B", f"-n{seed}", "model.pml"], folder))


@cache
def _preprocessed(source: Path, bounds: Bounds, length: int) -> str:
    """Preprocessing takes longer than a random run, so it is done once for many."""
    settings = {**_settings(source, bounds, ""), "LIVENESS": 0, "RUN_LENGTH": length}
    defines = [f"-D{name}={value}" for name, value in settings.items()]
    return _run(["gcc", "-std=gnu99", "-E", "-x", "c", *defines, source], str(MODEL))


def _compiled(source: Path, flags: list[str]) -> Path:
    sources = [
        each.read_bytes() for each in sorted({*MODEL.glob("*.pml"), *source.parent.glob("*.pml")})
    ]
    digest = hashlib.sha256(repr([sources, flags]).encode()).hexdigest()[:12]
    program = BUILD / f"{source.stem}-{digest}"
    BUILD.mkdir(parents=True, exist_ok=True)
    with program.with_suffix(".lock").open("w") as lock, TemporaryDirectory() as folder:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            shutil.copy(source, folder)  # The verifier names a trail after the source's path.
            _run(
                ["spin", "-DFROM_ENVIRONMENT", f"-E-I{MODEL} -I{source.parent}", "-a", source.name],
                folder,
            )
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
        "MOVES": str(sum(1 << (number[symbol(move)] - 1) for move in bounds.single_moves)),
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


def _events(output: str) -> tuple[Event, ...]:
    lines = re.findall(r"^([a-z]+)(?: ([A-Z][A-Z_]*))?(?: (\d+))?$", output, re.M)
    return tuple(
        Event(verb, name, int(value or 0))
        for verb, name, value in lines
        if verb != "timeout"  # Spin's own word for a run that has come to rest.
    )
