"""The manual's examples run as they are written, and its links and options exist."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pipeprof_conformance.model.requirements import REQUIREMENTS
from tests.support import MANUAL, ROOT, pipeprof

PAGES = {path.name: path for path in [ROOT / "README.md", *MANUAL]}
CAPTURE = ROOT / "tests/fixtures/armnn-20.08.target.bin"


def blocks(page, language):
    """A block marked `sh skip` needs a board, or repeats what another test runs."""
    pattern = rf"^ *```{language}\n(.*?)^ *```"
    return re.findall(pattern, PAGES[page].read_text(), re.DOTALL | re.MULTILINE)


def program(path, line):
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)


@pytest.mark.interop
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")])
def test_the_commands_of_a_page_run(page, armnn_adapter, private_network, tmp_path):
    script = "".join(blocks(page, "sh"))
    if "record -o run.bin" not in script:
        shutil.copy(CAPTURE, tmp_path / "run.bin")
    (tmp_path / "build").symlink_to(armnn_adapter.parent)
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    program(tmp_path / "my-target", "exec pipeprof target --driven")
    program(tmp_path / "my-host", "exec pipeprof host")
    program(tmp_path / "my-app", f"printf 'load 1\\ninfer 3\\n' | {armnn_adapter} --timeline")
    for name in set(re.findall(r"\b(?:old|new)\.json", script)):
        pipeprof("check", CAPTURE, "--json", tmp_path / name)
    result = subprocess.run(
        [*private_network, "sh", "-ec", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]


def test_the_tutorial_shows_what_its_commands_print():
    setup = blocks("tutorial.md", "sh")[0]
    shown = re.findall(
        r"```sh\n([^`]*)```\n\n```text\n(.*?)```", PAGES["tutorial.md"].read_text(), re.S
    )
    assert len(shown) >= 6
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    for commands, output in shown:
        printed = subprocess.check_output(
            ["sh", "-ec", setup + commands], cwd=ROOT, env=os.environ | {"PATH": path}, text=True
        )
        assert printed.startswith(output), commands


def test_the_recipe_for_ci_needs_no_namespace(private_network, tmp_path):
    """The limits that forbid further namespaces belong to a user namespace of the test's own."""
    recipe = re.search(
        r"## In CI.*?```sh skip\n(.*?)```", PAGES["testing-a-target.md"].read_text(), re.DOTALL
    )[1]
    forbid = "for each in net user; do echo 0 >/proc/sys/user/max_${each}_namespaces; done\n"
    program(tmp_path / "my-adapter", "exec pipeprof target --driven")
    (tmp_path / "known.toml").touch()
    short = recipe.replace("--require 'T-TL-*'", "--cases handshake")
    result = subprocess.run(
        [*private_network, "sh", "-ec", forbid + short],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, (tmp_path / "conformance.xml").exists()) == (0, True), result.stderr


def test_the_saved_failure_in_the_manual_replays(tmp_path):
    (tmp_path / "failure.json").write_text(blocks("formats-and-limits.md", "json")[0])
    result = pipeprof("replay", tmp_path / "failure.json", "--require", "T-SEL-DISTINCT")
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("page", PAGES)
def test_links_options_and_ids_exist(page):
    text = PAGES[page].read_text()
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (PAGES[page].parent / link).exists(), link
    assert set(re.findall(r"\b[TH](?:-[A-Z]+)+(?![-*\w])", text)) <= set(REQUIREMENTS)
    known = set(re.findall(r"--[a-z-]+", PAGES["commands.md"].read_text()))
    for line in re.findall(r"\bpipeprof ([^`\n]*)", text.replace("\\\n", " ")):
        assert set(re.findall(r"(?<!\S)--[a-z][a-z-]+", line.partition(" -- ")[0])) <= known, line
