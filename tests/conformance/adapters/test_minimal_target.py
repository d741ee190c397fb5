"""The C target that people copy builds cleanly and meets every target requirement."""

import json
import shutil
import subprocess

from tests.support import ROOT, need, pipeprof

SOURCE = ROOT / "conformance/adapters/minimal_target.c"


def test_every_requirement_holds(tmp_path, address):
    need(shutil.which("cc"), "cc is absent")
    program, report = tmp_path / "minimal-target", tmp_path / "report.json"
    flags = ["-std=c11", "-O2", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["cc", *flags, SOURCE, "-o", program], check=True)

    options = [
        "--driven",
        "--strict",
        "--require",
        "T-*",
        "--seed",
        1,
        "--jobs",
        12,
        "--json",
        report,
    ]
    result = pipeprof("test", "target", *options, "--address", address, "--", program)

    assert result.returncode == 0, result.stdout + result.stderr
    requirements = json.loads(report.read_text())["requirements"]
    assert requirements
    assert {r["id"]: r["verdict"] for r in requirements if r["verdict"] != "held"} == {}
