"""The examples in docs/embedding.md run as they are written."""

import os
import re
import subprocess
import sys
from dataclasses import fields

import pytest

from pipeprof_ref.target import Options
from tests.reference.target.rig import DEADLINE, graph_of, violations
from tests.support import ROOT

PAGE = (ROOT / "docs/embedding.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize("number", range(len(EXAMPLES)))
def test_an_example_runs(number, address, tmp_path):
    result = subprocess.run(
        [sys.executable, "-X", "dev", "-c", EXAMPLES[number]],
        cwd=tmp_path,
        env={**os.environ, "PIPEPROF_ADDRESS": address},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=DEADLINE,
    )
    assert result.returncode == 0, result.stderr
    assert [line for line in result.stderr.splitlines() if "waiting for a host" not in line] == []
    if "profile.bin" in EXAMPLES[number]:
        written = (tmp_path / "profile.bin").read_bytes()
        assert len(graph_of(written).inferences.guid) == 1
        assert not violations(written)


def test_the_manual_has_examples_and_every_option():
    assert EXAMPLES
    page = (ROOT / "docs/reference/service.md").read_text(encoding="utf-8")
    assert [each.name for each in fields(Options) if f"`{each.name}`" not in page] == []
