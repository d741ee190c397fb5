"""`check`, `decode` and `explain`."""

import gzip
import json
import os
import random
import subprocess

import pytest

from pipeprof_conformance.model.requirements import REQUIREMENTS
from pipeprof_ref import wire
from tests.support import PIPEPROF, ROOT, pipeprof

TARGET = ROOT / "tests/fixtures/armnn-20.08.target.bin"
HOST = ROOT / "tests/fixtures/armnn-20.08.host.bin"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "is empty"),
        (b"SET 10000 0 1 2\nWAIT 100\n", "looks like text"),
        ("hello there".encode("utf-16"), "UTF-16 text"),
        (b'{"schema": 1, "requirements": []}', "JSON text"),
        (bytes(5000), "nothing but zeros"),
        (random.Random(1).randbytes(5000), "which is no packet"),
        (gzip.compress(TARGET.read_bytes()), "gzip"),
        (HOST.read_bytes(), "--host-file"),
        (b'{"format": "pipeprof-transcript", "version": 99}\n', "version 99"),
        (b'{"format": "pipeprof-transcript", "version": 1}\n{"event": "nap"}\n', "line 2"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_that_is_no_capture(data, words, tmp_path):
    (tmp_path / "file").write_bytes(data)
    result = pipeprof("check", tmp_path / "file")
    assert result.returncode == 2
    assert words in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([], 0, "Expected a body of 447 bytes, and got 443"),
        (["--strict"], 1, "Violated: T-TL-DIRECTORY-LENGTH."),
        (["--strict", "--skip", "t-tl-directory-*"], 0, "0 violated"),
        (
            ["--only", "T-DIR-*", "--only", "T-DIALECT"],
            0,
            "0 violated, 0 inconclusive, 9 held, 2 not",
        ),
        (["--require", "T-HANGUP"], 2, "required and not exercised: T-HANGUP"),
        (["--require", "T-HANGUP", "--strict"], 1, "Violated"),
        (["--only", "T-HANGUPP"], 2, "The nearest is T-HANGUP,"),
        (["--only", "H-*"], 2, "matches no target requirement"),
        (["--only", "T-HANGUP", "--skip", "T-*"], 2, "leave no requirement"),
        (
            ["--require", "T-HANGUP", "--require", "T-DIALECT", "--skip", "T-HANGUP"],
            2,
            "nothing of",
        ),
        (["--json", "/nonexistent/report.json"], 2, "can't write"),
        (["--json", TARGET], 2, "also an input"),
        (["--host-file", TARGET], 2, "holds what a target sent"),
        (["--host-file", "/nonexistent"], 2, "can't read"),
    ],
)
def test_filters_and_exit_statuses(arguments, status, words):
    result = pipeprof("check", TARGET, *arguments)
    assert result.returncode == status
    assert words in " ".join((result.stdout + result.stderr).split())


def test_a_loop_of_links_is_an_unreadable_file(tmp_path):
    (loop := tmp_path / "loop").symlink_to(loop)
    for arguments in (["check", TARGET, "--baseline", loop], ["compare", loop]):
        assert pipeprof(*arguments, "--html", tmp_path / "out.html").returncode == 2


@pytest.mark.parametrize("arguments", [["check", TARGET], ["decode", TARGET], ["explain", "H-ACK"]])
def test_a_full_disk_is_no_violation(arguments):
    result = pipeprof(*arguments, prefix=["sh", "-c", '"$@" > /dev/full', "sh"])
    assert result.returncode == 2
    assert "No space left" in result.stderr


def test_the_exit_status_is_the_verdict_though_nobody_reads_the_report():
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([*PIPEPROF, "check", TARGET], stdout=writing, timeout=120)
    os.close(writing)
    assert result.returncode == 0


def test_a_peers_text_cannot_act_on_the_terminal(tmp_path):
    nasty = "\x1b[2J\x9b\x07[red]\r"
    counter = wire.Counter(0, 0, nasty, nasty, nasty)
    packets = (
        wire.StreamMetadata(software_version=nasty, process_name=nasty),
        wire.CounterDirectory((wire.Category(nasty, (counter,)),)),
        wire.TimelineDirectory(),
        wire.TimelineMessages((wire.Label(1 << 63, nasty),)),
    )
    (tmp_path / "nasty.bin").write_bytes(b"".join(map(wire.encode, packets)))
    for command in (["check"], ["decode"], ["decode", "--hex"], ["decode", "--json"]):
        output = pipeprof(*command, tmp_path / "nasty.bin").stdout
        assert "[red]" in output
        assert output.replace("\n", "").isprintable()


def test_decode_gives_one_json_line_for_each_packet_and_one_for_a_cut(tmp_path):
    data = TARGET.read_bytes()
    (tmp_path / "cut.bin").write_bytes(data[:-2])
    *packets, cut = map(
        json.loads, pipeprof("decode", "--json", tmp_path / "cut.bin").stdout.splitlines()
    )
    frames = list(wire.Framer().feed(data))
    assert [(each["offset"], each["type"]) for each in packets] == [
        (frame.offset, frame.header.label) for frame in frames[:-1]
    ]
    assert (cut["offset"], cut["error"]) == (frames[-1].offset, "no whole packet")
    assert packets[0]["software_version"] == "Armnn 22.0"


@pytest.mark.parametrize("path", [TARGET, HOST])
def test_decode_hex_shows_every_byte_once(path):
    lines = pipeprof("decode", "--hex", path).stdout.splitlines()
    shown = "".join(line[13:60] for line in lines if line[9:13].isspace())
    assert bytes.fromhex(shown) == path.read_bytes()


def test_decode_streams_and_ends_quietly_when_its_reader_does():
    """The input never ends, so only a decoder that streams can print anything."""
    script = (
        f'(cat "$0"; while cat "$0"; do :; done) | {" ".join(PIPEPROF)} decode /dev/stdin | head -1'
    )
    result = subprocess.run(
        ["sh", "-c", script, TARGET], capture_output=True, text=True, timeout=120
    )
    assert "stream_metadata" in result.stdout
    assert result.stderr == ""


def test_explain():
    assert [line.split()[0] for line in pipeprof("explain").stdout.splitlines()] == list(
        REQUIREMENTS
    )
    assert "SHOULD" in pipeprof("explain", "t-sel-distinct").stdout
    wrong = pipeprof("explain", "T-SEL-DISTINT")
    assert wrong.returncode == 2
    assert "T-SEL-DISTINCT" in wrong.stderr
