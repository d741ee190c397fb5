"""A report tells two builds of a library apart."""

import shutil
import subprocess

import pipeprof_conformance as suite
from tests.support import ROOT, need


def test_two_builds_of_a_library_give_two_hashes(tmp_path, address):
    need(shutil.which("cc"), "cc is absent")
    library, program = tmp_path / "libwidget.so", tmp_path / "target"
    subprocess.run(
        ["cc", ROOT / "conformance/adapters/minimal_target.c", "-o", program], check=True
    )
    builds = []
    for version in (1, 2):
        source = f"int version(void) {{ return {version}; }}"
        subprocess.run(
            ["cc", "-shared", "-xc", "-", "-o", library], input=source, text=True, check=True
        )
        command = ["sh", "-c", f"LD_PRELOAD={library} {program}"]
        report = suite.run_target(command, cases="handshake", address=address, jobs=version)
        builds.append({each.path: each.sha256 for each in report.run.files})
    assert {name for name in builds[0] if builds[0][name] != builds[1][name]} == {"libwidget.so"}
    assert {"sh", "target", "libwidget.so"} <= builds[0].keys()
    assert not any("/" in name for name in builds[0])
