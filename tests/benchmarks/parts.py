"""The benchmarks. Each gives figures, and every ratio is of two times from the same run."""

import json
import os
import shutil
import statistics
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tests.fixtures import FIXTURES
from tests.support import PIPEPROF, ROOT

from . import containers, damage, dimensions, hostile, reference
from .captures import capture
from .processes import answered, check, python, run, succeeded

MB = 1_000_000
ARM_DECODER, ADAPTER = ROOT / "build/arm-decoder", ROOT / "build/armnn-adapter"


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
        return self.value < (self.at_least or 0) or (
            self.at_most is not None and self.value > self.at_most
        )


@dataclass(frozen=True)
class Bench:
    folder: Path
    kinds: list[str]
    """Those that were asked for. If there are none, each part has its own."""
    size: int
    repeats: int
    clock: str

    def long(self):
        """Peak memory on each kind of input with five times the size, over that of its traffic."""
        for kind in self.kinds or ("small", "large", "mixed"):
            capture = self._capture(kind, 5 * self.size)
            transcript, folder = self.folder / "transcript.jsonl", self.folder / f"{kind}.apc"
            _apart(containers.save_transcript, capture, transcript)
            _apart(containers.save_folder, capture, folder)
            inputs = {"capture": capture, "transcript": transcript, ".apc": folder}
            runs = {"watch": self._watch(capture)}
            for name, path in inputs.items():
                runs[f"check, {name}"] = answered(check(path))
                runs[f"summary, {name}"] = succeeded(run(*PIPEPROF, "summary", path))
                runs[f"export, {name}"] = succeeded(
                    run(*PIPEPROF, "export", path, "-o", os.devnull)
                )
            for name, each in runs.items():
                ratio = each.peak_bytes / capture.stat().st_size
                detail = f"{each.peak_bytes / MB:.0f} MB, in {each.wall:.1f} s"
                most = 1.5 if name.startswith(("check", "watch")) else 0.5
                yield Figure(f"{kind}: {name}", ratio, "× the traffic", detail, at_most=most)
            capture.unlink()
            shutil.rmtree(folder)

    def _watch(self, capture):
        with containers.watching(capture, self.folder) as words:
            result = run(*PIPEPROF, *words)
        if " held" not in result.output:
            raise SystemExit(f"watch gave no report:\n{result.output}")
        return result

    def arm(self):
        """`pipeprof check` against Arm's C++ timeline decoder, on ten times the size."""
        if not ARM_DECODER.exists():
            raise SystemExit("Arm's decoder isn't built: run `make build/arm-decoder`")
        for kind in [
            each for each in self.kinds or ("small", "large", "mixed") if each != "counters"
        ]:
            path = self._capture(kind, 10 * self.size)
            size = path.stat().st_size
            rounds = [
                (succeeded(check(path)), succeeded(run(ARM_DECODER, path)))
                for _ in range(min(self.repeats, 2))
            ]
            checks, decodings = zip(*rounds, strict=True)
            if f"{int(decodings[0].output):,}" not in checks[0].output:
                raise SystemExit(f"the two count different messages:\n{checks[0].output}")
            path.unlink()
            ours, arms = self._best(checks), self._best(decodings)
            rates = f"{size / ours / MB:.0f} MB/s against {size / arms / MB:.0f}"
            least = None if kind == "worst" else 1
            yield Figure(f"{kind}: speed", arms / ours, "× Arm's", rates, at_least=least)
            yield _memory(f"{kind}: peak memory", checks, decodings, "× Arm's", at_most=1)

    def scale(self):
        """`pipeprof check` on ten times the size."""
        for kind in self.kinds or ("mixed", "counters"):
            paths = [self._capture(kind, size) for size in (self.size, 10 * self.size)]
            short, long = ([succeeded(check(path))] for path in paths)
            for path in paths:
                path.unlink()
            yield from self._growth(kind, long, short)

    def dimensions(self):
        """`check`, `check --host-file` and `summary` on ten times as much of one thing."""
        for session, count in dimensions.DIMENSIONS.items():
            runs = {}
            for factor in (1, 10):
                target, *host = _apart(dimensions.save, session, factor * count, self.folder)
                commands = {"check": ["check", target], "summary": ["summary", target]}
                commands |= {"--host-file": ["check", target, *host]} if host else {}
                for name, command in commands.items():
                    runs.setdefault(name, []).append([answered(run(*PIPEPROF, *command))])
            for name, (short, long) in runs.items():
                yield from self._growth(f"{session.__name__}, {name}", long, short)

    def damaged(self):
        """`pipeprof check` on a capture with something wrong or unusual, against a sound one."""
        sound, path = self._capture("mixed", self.size), self.folder / "damaged.bin"
        base = self._best([succeeded(check(sound)) for _ in range(self.repeats)])
        for name in damage.CHANGES:
            status = _apart(damage.save, name, sound, path)
            runs = [check(path)]
            if runs[0].status != status:
                raise SystemExit(f"{name} should give the status {status}:\n{runs[0].output}")
            times = f"{self._best(runs):.2f} s against {base:.2f}"
            yield Figure(name, self._best(runs) / base, "× the time", times, at_most=4)
        sound.unlink()

    def jobs(self):
        """The scripted cases with `--jobs 8` against `--jobs 1`, on Arm NN or else the reference."""
        report, times, verdicts = self.folder / "report.json", [], []
        subject, prefix = (["--", ADAPTER], ["unshare", "-rn"]) if ADAPTER.exists() else ([], [])
        for jobs in ("8", "1"):
            options = ("--driven", "--examples", "0", "--jobs", jobs, "--json", report)
            times.append(
                answered(run(*prefix, *PIPEPROF, "test", "target", *options, *subject)).wall
            )
            results = json.loads(report.read_text())["requirements"]
            verdicts.append({(each["id"], each["verdict"]) for each in results})
        name, detail = (
            "Arm NN" if subject else "the reference",
            "{:.1f} s against {:.1f}".format(*times),
        )
        yield Figure(name, times[1] / times[0], "× as fast", detail)
        differing = sorted(id_ for id_, _ in verdicts[0] - verdicts[1])
        yield Figure("verdicts that differ", len(differing), "", " ".join(differing), at_most=0)

    def release(self):
        """A driven test of Arm NN against the same test by the release f520521."""
        if not ADAPTER.exists():
            return
        old = self.folder / "f520521"
        old.mkdir()
        subprocess.run(f"git archive f520521 | tar -x -C {old}", shell=True, check=True, cwd=ROOT)
        as_released = ["env", "-C", old, f"PYTHONPATH={old}:{old}/conformance"]
        for jobs in ("8", "1"):
            test = (*PIPEPROF, "test", "target", "--driven", "--jobs", jobs, "--", ADAPTER)
            pairs = [
                [
                    answered(run("unshare", "-rn", *prefix, *test)).wall
                    for prefix in ([], as_released)
                ]
                for _ in range(self.repeats if jobs == "8" else 1)
            ]
            now, then = map(statistics.median, zip(*pairs, strict=True))
            detail = f"{now:.1f} s against {then:.1f}"
            yield Figure(f"--jobs {jobs}", now / then, "× the time", detail, at_most=1.5)

    def replay(self):
        """Replaying a report with one violation, against a serial test of Arm NN."""
        if not ADAPTER.exists():
            return
        whole, one = self.folder / "whole.json", self.folder / "one.json"

        def seconds(*words):
            return answered(run("unshare", "-rn", *PIPEPROF, *words, "--", ADAPTER)).wall

        serial = seconds("test", "target", "--driven", "--json", whole)
        report, times = json.loads(whole.read_text()), {}
        for each in (each for each in report["requirements"] if each["verdict"] == "violated"):
            one.write_text(json.dumps(report | {"requirements": [each]}))
            times[each["id"]] = seconds("replay", one)
        slowest = max(times, key=times.get)
        for name, took in (
            ("median", statistics.median(times.values())),
            (slowest, times[slowest]),
        ):
            detail = f"{took:.1f} s against {serial:.1f}"
            yield Figure(name, took / serial, "× the time", detail, at_most=0.1)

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
        costs = reference.costs({"wall": time.perf_counter, "cpu": time.process_time}[self.clock])
        bare = costs.pop("bare locked increment")
        for name, cost in costs.items():
            times = f"{cost * 1e9:,.0f} ns against {bare * 1e9:.0f}"
            limit = {"counter increment": 1.5, "span, timeline off": 3}.get(name)
            yield Figure(name, cost / bare, "× a locked increment", times, at_most=limit)

    def _growth(self, name, long, short):
        times = f"{self._best(long):.2f} s against {self._best(short):.2f}"
        ratio = self._best(long) / self._best(short)
        yield Figure(f"{name}: time", ratio, "×", times, at_most=12)
        yield _memory(f"{name}: memory", long, short, "×", at_most=12)

    def _best(self, runs):
        return min(getattr(each, self.clock) for each in runs)

    def _capture(self, kind, size):
        path = self.folder / f"{kind}-{size}.bin"
        with path.open("wb") as file:
            file.writelines(capture(kind, size))
        return path


def _memory(name, runs, others, unit, at_most):
    ours, theirs = (max(each.peak_bytes for each in some) / MB for some in (runs, others))
    return Figure(name, ours / theirs, unit, f"{ours:.0f} MB against {theirs:.0f}", at_most=at_most)


def _apart(function, *arguments):
    """Call it in a process of its own. One that we start inherits our peak memory as its own."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


# `hostile` holds its files in our memory, so it comes last.
_NAMES = (
    "arm",
    "long",
    "scale",
    "dimensions",
    "damaged",
    "startup",
    "reference",
    "jobs",
    "release",
    "replay",
    "hostile",
)
PARTS = {name: getattr(Bench, name) for name in _NAMES}
