"""`pipeprof compare`."""

import json

import pytest
from markdown_it import MarkdownIt

from pipeprof_conformance.reports.comparison import compare, render_markdown
from pipeprof_conformance.support.errors import UsageError
from tests.conformance.reports.samples import (
    ESCAPED,
    has_no_controls,
    hostile_report,
    report,
    result,
    saved,
)
from tests.support import pipeprof


@pytest.fixture
def pair(tmp_path):
    same = result("T-ACK-WAIT", "held")
    old = report(same, result("T-HANGUP", "violated"))
    new = report(same, result("T-HANGUP", "held"), result("T-SLOW-HOST", "not_exercised"))
    return [saved(tmp_path / "old.json", old), saved(tmp_path / "new.json", new)]


def test_verdicts_stand_side_by_side(pair, tmp_path):
    ran = pipeprof("compare", *pair, "--markdown", tmp_path / "md", "--html", tmp_path / "html")
    lines = [" ".join(line.split()) for line in ran.stdout.splitlines()]
    assert (ran.returncode, lines[0]) == (0, "Requirement Level old new")
    assert lines[2:5] == [
        "* T-HANGUP MUST violated held",
        "* T-SLOW-HOST SHOULD absent not exercised",
        "T-ACK-WAIT MUST held held",
    ]
    assert "| **T-HANGUP** | MUST | violated | held |" in (tmp_path / "md").read_text()
    assert "differ on 2 of 3" in (tmp_path / "html").read_text()


def test_differences_alone(pair):
    rows = compare(pair, differences_only=True).rows
    assert [row.id for row in rows] == ["T-HANGUP", "T-SLOW-HOST"]


def test_files_of_one_name_go_by_their_paths(pair, tmp_path):
    (tmp_path / "other").mkdir()
    paths = [pair[0], pair[1].rename(tmp_path / "other/old.json")]
    assert list(compare(paths).reports) == list(map(str, paths))
    with pytest.raises(UsageError, match="named twice"):
        compare([pair[0], pair[0]])


def test_another_releases_ids_and_fields_are_no_obstacle(pair):
    unknown = {"id": "T-NEW", "level": "MUST", "verdict": "held", "applied": 1, "cost": 3}
    text = json.dumps({"schema": 1, "requirements": [unknown], "mood": "good"})
    pair[1].write_text(text, encoding="utf-8-sig")
    assert "| **T-NEW** | MUST | absent | held |" in render_markdown(compare(pair))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "is no report"),
        (b"<html>", "is no report"),
        (b"[]", "is no report"),
        (b'{"requirements": []}', "is no report.*schema"),
        (b'{"schema": 1, "networks": []}', "is no report.*requirements"),
        (b'{"schema": 2, "requirements": {}}', "has schema 2.*Upgrade"),
        (b"\0\0\0\0\xb4\0\0\0", "isn't UTF-8"),
    ],
)
def test_what_is_no_report_is_named(pair, content, complaint):
    pair[1].write_bytes(content)
    with pytest.raises(UsageError, match=f"new.json {complaint}"):
        compare(pair)


def test_a_report_is_not_overwritten(pair):
    before = pair[0].read_bytes()
    assert pipeprof("compare", *pair, "--html", pair[0]).returncode == 2
    assert pair[0].read_bytes() == before


def test_a_peers_text_stays_text(tmp_path):
    path = saved(tmp_path / "[red]a|b.json", hostile_report())
    shown = pipeprof("compare", path, "--markdown", tmp_path / "md").stdout
    assert has_no_controls(shown)
    assert ESCAPED in shown
    assert "[red]a|b" in shown
    tokens = MarkdownIt().enable("table").parse((tmp_path / "md").read_text())
    cells = [[(each.type, each.content) for each in token.children or ()] for token in tokens]
    assert cells.count([("text", ESCAPED)]) == 2
    assert [("text", "[red]a|b")] in cells
