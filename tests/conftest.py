"""Fixtures and settings for all tests."""

import gc
import os
import shutil
import signal
import subprocess
import uuid
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from tests.support import ROOT, built_on_armnn, need

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Or the examples would depend on which of our modules the earlier tests happened to import.
providers._get_local_constants = providers.Constants

# Or each process that imports NumPy starts threads, which spin for a fifth of a second.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# A shell starts a background job with SIGINT ignored, which the programs that we interrupt would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Runs in memory make millions of small objects, and hardly a cycle.
gc.set_threshold(50_000, 20, 20)


@pytest.fixture
def address():
    """An abstract socket name that nothing else on the machine uses."""
    return f"pipeprof-test-{os.getpid()}-{uuid.uuid4().hex[:8]}"


@pytest.fixture(scope="session")
def recordings():
    """Streams of real implementations that are kept outside the project."""
    folder = Path(os.environ.get("PIPEPROF_RECORDINGS", ROOT.parent / "shared/captures"))
    if not (folder / "expected.json").exists():
        pytest.skip("the outside recordings are absent: set PIPEPROF_RECORDINGS to their folder")
    return folder


@pytest.fixture(scope="session")
def private_network():
    """A prefix for a command that uses the protocol's own socket name, as Arm NN does."""
    prefix = ["unshare", "-rn"]
    works = shutil.which("unshare") and subprocess.run([*prefix, "true"]).returncode == 0
    need(works, "`unshare -rn` doesn't work here")
    return prefix


@pytest.fixture(scope="session")
def armnn_adapter():
    """The adapter on real Arm NN. Run it under `private_network`."""
    return built_on_armnn("build/armnn-adapter")


@pytest.fixture(scope="session")
def busy_app():
    """An unmodified Arm NN program: `busy_app LAYERS PAUSE_US [SECONDS]`."""
    return built_on_armnn("build/busy_app")
