"""Runs and measures whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

from tests.fixtures import FIXTURES
from tests.support import PIPEPROF, ROOT


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    peak_bytes: int
    status: int
    output: str


def keep_bytecode(folder):
    """Let started processes find compiled modules, as they do after an ordinary installation."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder)
    succeeded(check(FIXTURES / "armnn-20.08.target.bin"))


def run(*command, memory_cap=None):
    limit = ["prlimit", f"--as={memory_cap}"] if memory_cap else []
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen([*limit, *command], stdout=output, stderr=output, cwd=ROOT)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        cpu = usage.ru_utime + usage.ru_stime
        return Run(wall, cpu, usage.ru_maxrss * 1024, process.returncode, output.read())


def check(*arguments, **options):
    return run(*PIPEPROF, "check", *arguments, **options)


def python(*arguments):
    return succeeded(run(sys.executable, *map(str, arguments)))


def succeeded(result):
    if result.status:
        raise SystemExit(f"a measured process exited with {result.status}:\n{result.output}")
    return result


def answered(result):
    """The result of a command that may have found violations, and met no error."""
    return result if result.status == 1 else succeeded(result)
