"""The benchmarks. Each gives figures, and every ratio is of two times from the same run."""

from dataclasses import dataclass
from pathlib import Path

from tests.fixtures import FIXTURES

from . import decoders, hostile, reference
from .captures import capture
from .processes import check, python, succeeded

MB = 1_000_000


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    detail: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def misses(self):
        return not (self.at_least or 0) <= self.value <= (self.at_most or float("inf"))


@dataclass(frozen=True)
class Bench:
    folder: Path
    kinds: list[str]
    size: int
    kaitai_size: int
    repeats: int
    clock: str

    def speed(self):
        """`pipeprof check` and the bulk decoder against the Kaitai parsers."""
        for kind in self.kinds:
            # This kind can't be made by repetition, so it is slow to make.
            path = self._capture(kind, self.size // 10 if kind == "worst" else self.size)
            size = path.stat().st_size
            rounds = [
                (self._decode("kaitai", path), self._decode("bulk", path), succeeded(check(path)))
                for _ in range(self.repeats)
            ]
            path.unlink()
            kaitai_times, bulk_times, checks = zip(*rounds, strict=True)
            kaitai, bulk, whole = min(kaitai_times), min(bulk_times), self._best(checks)
            rates = f"{size / bulk / MB:.0f} MB/s against {size / kaitai / MB:.2f}"
            if kind == "worst":
                yield Figure(
                    "worst: decoding", bulk / kaitai, "× Kaitai's time", rates, at_most=1.2
                )
                continue
            yield Figure(f"{kind}: decoding", kaitai / bulk, "× as fast", rates, at_least=60)
            times = f"{whole:.2f} s against {kaitai:.1f}"
            yield Figure(f"{kind}: check", kaitai / whole, "× as fast", times, at_least=20)
            peak = max(each.peak_bytes for each in checks)
            yield Figure(
                f"{kind}: check's peak memory",
                peak / size,
                "× the file",
                f"{peak / MB:.0f} MB",
                at_most=4,
            )

    def scale(self):
        """`pipeprof check` on ten times the size."""
        for kind in (kind for kind in self.kinds if kind != "worst"):
            paths = [self._capture(kind, size) for size in (self.size, 10 * self.size)]
            rounds = [[succeeded(check(path)) for path in paths] for _ in range(self.repeats)]
            for path in paths:
                path.unlink()
            sizes = list(zip(*rounds, strict=True))
            short, long = map(self._best, sizes)
            low, high = (max(each.peak_bytes for each in runs) / MB for runs in sizes)
            times, peaks = f"{long:.1f} s against {short:.2f}", f"{high:.0f} MB against {low:.0f}"
            yield Figure(f"{kind}: time at 10× the size", long / short, "×", times, at_most=12)
            yield Figure(f"{kind}: memory at 10× the size", high / low, "×", peaks, at_most=12)

    def startup(self):
        """`pipeprof check` on a small file against importing NumPy."""
        small = FIXTURES / "armnn-20.08.target.bin"
        rounds = [
            (succeeded(check(small)), python("-c", "import numpy")) for _ in range(3 * self.repeats)
        ]
        ours, numpy = map(self._best, zip(*rounds, strict=True))
        times = f"{ours:.3f} s against {numpy:.3f}"
        yield Figure("check on a small file", ours / numpy, "× import numpy", times, at_most=4)

    def hostile(self):
        """`pipeprof check` on hostile files, under a 2 GB cap on its address space."""
        path = self.folder / "hostile.bin"
        for name, (data, words) in hostile.hostile_files(self.size).items():
            path.write_bytes(data)
            runs = [check(path, memory_cap=hostile.MEMORY_CAP) for _ in range(self.repeats)]
            if not hostile.is_clear(runs[0], words):
                raise SystemExit(f"{name} got no clear answer:\n{runs[0].output}")
            yield Figure(name, self._best(runs), "s", f"exit status {runs[0].status}", at_most=2)

    def reference(self):
        """The reference target's counters and spans against a bare locked increment."""
        costs = reference.costs(decoders.CLOCKS[self.clock])
        bare = costs.pop("bare locked increment")
        for name, cost in costs.items():
            times = f"{cost * 1e9:,.0f} ns against {bare * 1e9:.0f}"
            limit = {"counter increment": 1.5, "span, timeline off": 3}.get(name)
            yield Figure(name, cost / bare, "× a locked increment", times, at_most=limit)

    def _best(self, runs):
        return min(getattr(each, self.clock) for each in runs)

    def _capture(self, kind, size):
        path = self.folder / f"{kind}-{size}.bin"
        with path.open("wb") as file:
            file.writelines(capture(kind, size))
        return path

    def _decode(self, decoder, path):
        """Seconds for the whole file. Kaitai's are scaled up from its start."""
        result = python("-m", decoders.__name__, decoder, path, self.kaitai_size, self.clock)
        done, seconds = map(float, result.output.split())
        return seconds * path.stat().st_size / done


# `hostile` comes last, because a started process inherits our peak memory as its own.
PARTS = {
    part.__name__: part
    for part in (Bench.speed, Bench.scale, Bench.startup, Bench.reference, Bench.hostile)
}
