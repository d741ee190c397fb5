"""Streams of real implementations, through the command."""

import json

import pytest

from tests.support import ROOT, pipeprof

FIXTURES = ROOT / "tests/fixtures"


def checked(tmp_path, *arguments):
    result = pipeprof("check", *arguments, "--json", tmp_path / "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["exit_status"] == result.returncode
    return report


def having(report, verdict):
    return {each["id"] for each in report["requirements"] if each["verdict"] == verdict}


def test_the_outside_recordings_give_what_an_independent_reader_found(recordings, tmp_path):
    expectations = json.loads((recordings / "expected.json").read_text())
    assert expectations
    for name, expected in expectations.items():
        target, host = (recordings / f"{name}.{end}.bin" for end in ("target", "host"))
        for extra in ([], ["--host-file", host]) if host.exists() else ([],):
            report = checked(tmp_path, target, *extra)
            assert report["stream"] == {
                key: expected[key] for key in ("dialect", "packets", "messages")
            }
            assert having(report, "violated") == set(expected.get("violated", ["T-DIALECT"])), name
            assert not having(report, "inconclusive"), name
            if "violated" not in expected:
                assert not [id_ for id_ in having(report, "held") if id_.startswith("T-TL-")]


@pytest.mark.parametrize(
    ("name", "violated", "status"),
    [
        ("armnn-20.08", {"T-TL-DIRECTORY-LENGTH"}, 0),
        ("armnn-20.08-counters", set(), 0),
        ("armnn-20.08-late-activation", {"T-TL-DIRECTORY-LENGTH", "T-TL-ONE-PARENT"}, 1),
    ],
)
def test_our_own_recordings(name, violated, status, tmp_path):
    report = checked(tmp_path, FIXTURES / f"{name}.target.bin")
    assert (having(report, "violated"), report["exit_status"]) == (violated, status)


def test_the_hosts_file_adds_the_rules_about_replies_and_none_about_time(tmp_path):
    target, host = FIXTURES / "armnn-20.08.target.bin", FIXTURES / "armnn-20.08.host.bin"
    alone = having(checked(tmp_path, target), "held")
    together = having(checked(tmp_path, target, "--host-file", host), "held")
    replies = {"T-ACK-DIRECTORY", "T-SEL-ECHO", "T-SEL-FILTER", "T-SEL-PERIOD", "T-TL-ACTIVATE"}
    assert together - alone == replies | {"H-ACK", "H-COMMANDS", "H-SELECT-KNOWN"}
