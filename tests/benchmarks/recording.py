"""Does `pipeprof record` keep up with real Arm NN wherever a bare `recv` loop does?

Exits with 1 if it loses an inference at a pace at which that loop loses none, or if its memory
grows. Needs `make build/armnn-adapter`, and `unshare -rn`.
"""

import argparse
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE

import psutil

from pipeprof_conformance.tools.profiles import read_profiles, summarise
from pipeprof_ref import wire
from pipeprof_ref.transport import DEFAULT_ADDRESS, Address
from tests.support import PIPEPROF, ROOT

ADAPTER = ROOT / "build/armnn-adapter"
MB = 1_000_000
FLAT = 2 * MB
"""The most that memory may grow during a run."""

_SECONDS_PER_BATCH = 0.25


@dataclass(frozen=True)
class Outcome:
    run: int
    lost: int
    aborted: bool
    size: int
    cpu_share: float
    growth: int

    @property
    def kept_up(self):
        return not (self.lost or self.aborted)


def bare_loop(path, command):
    """The least that a host can do: the same commands, and then `recv` and `write`."""
    commands = (
        wire.ConnectionAck(),
        wire.ActivateTimeline(),
        wire.PeriodicCounterSelection(10_000, (0, 1, 2, 3, 4)),
    )
    with Address.parse(DEFAULT_ADDRESS).listen() as listener, subprocess.Popen(command):
        connection, _ = listener.accept()
        with connection, Path(path).open("wb", 0) as file, suppress(ConnectionError):
            connection.recv(1, socket.MSG_PEEK)
            connection.sendall(b"".join(map(wire.encode, commands)))
            while data := connection.recv(64 * 1024):
                file.write(data)


def measure(host, path, pace, options):
    """Run inferences under a host, in batches, until the time is up."""
    adapter = [ADAPTER, "--timeline", "--pace", str(pace)]
    batch = max(int(_SECONDS_PER_BATCH * 1e6 / (pace + 200)), 1)
    command = ["unshare", "-rn", *host, *adapter]
    with subprocess.Popen(command, 0, None, PIPE, PIPE, DEVNULL, cwd=ROOT) as process:

        def obeys(line):
            with suppress(BrokenPipeError):
                process.stdin.write(f"{line}\n".encode())
            return process.stdout.readline() == b"ok\n"

        if not obeys(f"load {options.layers}"):
            raise SystemExit(f"no network was loaded by: {' '.join(map(str, command))}")
        watched = psutil.Process(process.pid)
        start, cpu_before = time.monotonic(), sum(watched.cpu_times()[:2])
        run, alive, memory = 0, True, [watched.memory_info().rss]
        while alive and time.monotonic() - start < options.seconds:
            if alive := obeys(f"infer {batch}"):
                run += batch
                memory.append(watched.memory_info().rss)
        cpu_share = (sum(watched.cpu_times()[:2]) - cpu_before) / (time.monotonic() - start)
    lost = max(run - whole_inferences(path), 0)
    size = path.stat().st_size
    path.unlink()
    return Outcome(run, lost, not alive, size, cpu_share, max(memory) - memory[0])


def whole_inferences(path):
    """The count of the layer that has the fewest."""
    networks = summarise(*read_profiles(path)).networks
    return min((layer.time_ns.count for each in networks for layer in each.layers), default=0)


def arguments():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.recording", description=__doc__)
    add = parser.add_argument
    add("--seconds", type=float, default=60, help="for each host at each pace (60)")
    add("--layers", type=int, default=30, help="inner layers (30)")
    add(
        "--pace",
        type=int,
        nargs="+",
        default=[8000, 4000, 2000, 1000],
        metavar="MICROSECONDS",
        help="the rests between inferences to try (8000 4000 2000 1000)",
    )
    add("--bare-loop", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    return parser.parse_args()


def main():
    options, missed = arguments(), False
    if options.bare_loop:
        return bare_loop(options.bare_loop[0], options.bare_loop[1:])
    if not ADAPTER.exists():
        raise SystemExit("the adapter isn't built: run `make build/armnn-adapter`")
    print(f"{options.layers} inner layers, {options.seconds:g} s each")
    print("pace µs  host       inferences    lost      MB  host CPU  memory growth")
    with tempfile.TemporaryDirectory(prefix="pipeprof-bench-") as folder:
        path = Path(folder, "run.bin")
        hosts = {
            "bare loop": [sys.executable, "-m", __spec__.name, "--bare-loop", path],
            "record": [*PIPEPROF, "record", "-o", path, "--address", DEFAULT_ADDRESS, "--"],
        }
        for pace in options.pace:
            outcomes = []
            for name, host in hosts.items():
                outcomes.append(each := measure(host, path, pace, options))
                print(
                    f"{pace:7}  {name:10}{each.run:11,}{each.lost:8,}{each.size / MB:8.1f}"
                    f"{each.cpu_share:10.1%}{each.growth / MB:12.1f} MB"
                    + "  Arm NN aborted"
                    * each.aborted,
                    flush=True,
                )
            bare, ours = outcomes
            missed |= (bare.kept_up and not ours.kept_up) or ours.growth > FLAT
    print("MISSED" if missed else "met: flat memory, and no loss where the bare loop has none")
    return missed


if __name__ == "__main__":
    sys.exit(main())
