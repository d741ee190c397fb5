"""The conformance statement, and the record of how a report came about."""

import hashlib
import json
import os
import re
import shlex
import socket
from xml.etree import ElementTree

import msgspec
import pytest

import pipeprof_conformance as suite
from pipeprof_conformance.judging.provenance import Capabilities, Provenance
from pipeprof_conformance.model.conformance import SPECIFICATION
from pipeprof_conformance.model.requirements import REQUIREMENTS, requirement_ids
from pipeprof_conformance.reports import terminal
from pipeprof_conformance.reports.comparison import compare, render_markdown
from pipeprof_conformance.reports.junit import render_junit
from pipeprof_conformance.reports.statement import grounds_of
from tests.conformance.reports.samples import LATE, report, result, saved
from tests.support import PIPEPROF, ROOT, pipeprof


def full_test(*changed, role="target", lacks=None, options=None, without=(), **more):
    """A driven test in which all else held."""
    results = {id_: result(id_, "held") for id_ in requirement_ids(role) if id_ not in without}
    has = Capabilities("little", "20.08", 4096, **{"timeline": True} | (lacks or {}))
    run = Provenance(action="test", options={"driven": True} | (options or {}), capabilities=has)
    results |= {each.id: each for each in changed}
    return report(*results.values(), role=role, run=run, **{"examples": 20} | more)


def unexercised(*ids):
    return [result(id_, "not_exercised") for id_ in ids]


def test_each_requirement_is_in_one_class_of_its_role():
    members = [(id_, each.role) for each in SPECIFICATION.classes for id_ in each.requirements]
    assert sorted(members) == sorted((each.id, each.role) for each in REQUIREMENTS.values())


@pytest.mark.parametrize(
    ("made", "statement", "words"),
    [
        (full_test(), "conforms conforms", "MUSTs that apply to it held"),
        (full_test(role="host"), "conforms", "MUSTs that apply to it held"),
        (full_test(result("T-SLOW-HOST", "violated"), strict=True), "conforms conforms", ""),
        (
            full_test(result("T-HANGUP", "violated", baseline="known")),
            "does_not_conform conforms",
            "It violates T-HANGUP.",
        ),
        (full_test(result("T-TL-LOAD", "inconclusive", note="hid")), "conforms partial", "hid"),
        (full_test(without=["T-HANGUP"]), "partial partial", "without `--only` and `--skip`"),
        (full_test(options={"cases": ["*s"]}), "partial partial", "without `--cases`"),
        (full_test(problems=("interrupted",)), "partial partial", "to its end"),
        (
            full_test(*unexercised("T-CAP-DELTA", "T-TL-LOAD"), options={"driven": False}),
            "partial partial",
            "write an adapter",
        ),
        (full_test(*unexercised("T-CAP-ABSOLUTE")), "partial conforms", "have the adapter obey"),
        (
            full_test(*unexercised("T-CAP-ABSOLUTE"), lacks={"absolute_counters": 0}),
            "conforms conforms",
            "declares no absolute counter: T-CAP-ABSOLUTE",
        ),
        (
            full_test(result("T-CAP-ABSOLUTE", "inconclusive"), lacks={"absolute_counters": 0}),
            "partial conforms",
            "",
        ),
        (
            full_test(*unexercised("T-TL-LOAD"), lacks={"timeline": False}),
            "conforms not_offered",
            "",
        ),
        (full_test(*unexercised("T-TL-LOAD"), lacks={"timeline": None}), "conforms partial", ""),
    ],
)
def test_what_the_verdicts_amount_to(made, statement, words):
    assert " ".join(made.statement.values()) == statement
    assert words in " ".join(line for name in made.statement for line in grounds_of(made, name))


def test_only_conforms_is_green_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "wants_colour", lambda: True)
    for made, is_green in ((full_test(), True), (report(result("T-HANGUP", "held")), False)):
        terminal.show(made)
        assert (made.exit_status, "\x1b[32m" in capsys.readouterr().out) == (0, is_green)


def test_a_capture_is_stated_in_every_format_and_tied_to_its_bytes(tmp_path):
    outputs = ("--json", "json", "--junit", "xml", "--html", "html", "--name", "Widget <2>")
    piped = ["sh", "-c", 'cat "$0" | "$@"', LATE]
    ran = pipeprof("check", "/dev/stdin", *outputs, "--skip", "T-DIR-*", cwd=tmp_path, prefix=piped)
    written, digest = json.loads((tmp_path / "json").read_text()), hashlib.sha256(LATE.read_bytes())
    assert written["statement"] == {"counters": "partial", "timeline": "does_not_conform"}
    assert written["run"]["files"] == [{"path": "/dev/stdin", "sha256": digest.hexdigest()}]
    assert written["run"]["options"]["skip"] == ["T-DIR-*"]
    assert ran.stdout.startswith("Widget <2>\n")
    assert "counters: partial" in ran.stdout[:200]
    properties = ElementTree.parse(tmp_path / "xml").iter("property")
    assert {"name": "statement.timeline", "value": "does_not_conform"} in [
        e.attrib for e in properties
    ]
    assert digest.hexdigest() in (tmp_path / "html").read_text()


def test_a_live_run_records_its_program_and_nothing_of_its_surroundings(
    tmp_path, address, monkeypatch
):
    (tmp_path / "bin").mkdir()
    (program := tmp_path / "bin/my-target").write_text(
        f"#!/bin/sh\necho changed > model\nexec {shlex.join(PIPEPROF)} target --byte-order big\n"
    )
    program.chmod(0o755)
    (tmp_path / "model").write_text("weights")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("PIPEPROF_ADDRESS", address)
    made = suite.run_target(["my-target", "--model=model", "bin"], cases="periods", time_scale=2)
    run = made.run
    assert {each.path: each.sha256 for each in run.files if not each.is_library} == {
        "my-target": hashlib.sha256(program.read_bytes()).hexdigest(),
        "model": hashlib.sha256(b"weights").hexdigest(),
    }
    assert (run.options["time_scale"], run.options["cases"]) == (2, ["periods"])
    assert (run.capabilities.byte_order, run.capabilities.period_floor_us) == ("big", 10_000)
    assert run.metadata.software_version == made.software
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", run.started)
    assert run.duration_s > 0
    text = msgspec.json.encode(run).decode()
    assert not any(each in text for each in (str(tmp_path), address, f'"{socket.gethostname()}"'))
    assert 'timestamp="' + run.started[:-1] in render_junit(made)


def test_compare_shows_the_statements_and_warns_of_unlike_settings(tmp_path):
    def made(name, **options):
        return saved(
            tmp_path / f"{name}.json", full_test(options={"cases": [], "tries": 1} | options)
        )

    first, alike, unlike = made("a", seed=1), made("b", seed=2), made("c", cases=["x"], tries=3)
    assert compare([first, alike]).warnings == []
    ran = pipeprof("compare", first, unlike)
    assert ran.returncode == 0
    assert re.search(r"Class counters +conforms +partial", ran.stdout)
    assert "a has no --cases; c has --cases x" in ran.stderr
    assert "a has --tries 1; c has --tries 3" in ran.stderr
    text = render_markdown(compare([ROOT / "tests/fixtures/stored/v1/report.json", first]))
    assert "| not stated | conforms |" in text
    assert "report doesn't record its settings" in text
