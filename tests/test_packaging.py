"""The package, as users get it."""

import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile

import pytest

import pipeprof_ref
from tests.support import ROOT, need, pipeprof

pytestmark = pytest.mark.packaging


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def built_wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    packages = {name.partition("/")[0] for name in names if ".dist-info/" not in name}
    assert packages == {"pipeprof_ref", "pipeprof_conformance"}
    assert {f"{package}/py.typed" for package in packages} <= set(names)
    assert {"LICENSE", "NOTICE"} <= {name.rpartition("/")[2] for name in names}
    return wheel


def git_url(folder):
    need(shutil.which("git") and (ROOT / ".git").exists(), "this is no git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_installed_elsewhere_it_needs_no_other_program(source, tmp_path):
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv/bin/python"
    pip = (sys.executable, "-m", "pip", "--python", python)
    run(*pip, "install", "--quiet", "--no-compile", source(tmp_path))
    options = {"cwd": tmp_path, "env": {"PATH": str(python.parent)}}
    assert run("pipeprof", "--version", **options) == f"pipeprof {pipeprof_ref.__version__}\n"
    some = ("--only", "T-READ-SPLIT", "--examples", 2)
    run("pipeprof", "test", "target", "--html", "report.html", *some, **options)
    assert "T-READ-SPLIT" in (tmp_path / "report.html").read_text()


def test_it_works_with_the_lowest_versions_that_it_allows(tmp_path):
    allowed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lowest = [each.partition(",")[0].replace(">=", "==") for each in allowed]
    assert all("==" in each for each in lowest)
    venv.create(tmp_path / "venv", symlinks=True)
    run(sys.executable, "-m", "pip", "--python", tmp_path / "venv", "install", "-q", ROOT, *lowest)
    command, capture = (
        tmp_path / "venv/bin/pipeprof",
        ROOT / "tests/fixtures/armnn-20.08.target.bin",
    )
    reports = ("--html", "report.html", "--junit", "report.xml", "--write-baseline", "known.toml")
    shown = run(command, "test", "target", "--driven", "--seed", 1, *reports, cwd=tmp_path)
    assert "timeline: conforms" in shown
    assert "5 inferences" in run(command, "summary", capture)
    refused = subprocess.run([command, "check"], capture_output=True, text=True)
    assert (refused.returncode, "Missing argument" in refused.stderr) == (2, True)


def test_the_shell_completes_commands():
    variables = {
        "_PIPEPROF_COMPLETE": "complete_bash",
        "COMP_WORDS": "pipeprof ex",
        "COMP_CWORD": "1",
    }
    assert set(pipeprof(env=variables).stdout.split()) == {"explain", "export"}
