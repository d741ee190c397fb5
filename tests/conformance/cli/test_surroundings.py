"""Output under a full disk, closed streams, an ASCII terminal, NO_COLOR and pipes."""

import json
import os
import pty
import resource
import shutil
import stat
import subprocess
import threading

import pytest

import pipeprof_conformance as suite
from pipeprof_conformance.support.files import check_writable, write_text
from tests.conformance.reports.samples import LATE
from tests.support import PIPEPROF, pipeprof

QUICK = ("test", "target", "--cases", "repeated-ack", "--only", "T-ACK-REPEAT")


def files_of_at_most(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


def test_a_full_disk_leaves_the_old_file_and_loses_no_other(tmp_path):
    (tmp_path / "report.json").write_text("old")
    options = ("--json", "report.json", "--write-baseline", "known.toml")
    ran = pipeprof("check", LATE, *options, cwd=tmp_path, preexec_fn=files_of_at_most(2000))
    assert (ran.returncode, "Violated: T-TL-ONE-PARENT" in ran.stdout) == (2, True)
    assert "can't write report.json" in ran.stderr
    assert (tmp_path / "report.json").read_text() == "old"
    assert {each.name for each in tmp_path.iterdir()} == {"report.json", "known.toml"}


def test_a_transcript_that_cant_be_saved_does_not_end_the_run(tmp_path):
    folder = tmp_path / "transcripts"

    def spoil(_):
        if folder.is_dir():
            shutil.rmtree(folder)

    with pytest.raises(suite.UsageError, match=r"can't write .*jsonl") as caught:
        suite.run_target(cases="repeated-ack", save_transcripts=folder, progress=spoil)
    assert caught.value.report.verdicts["T-ACK-REPEAT"] == "held"
    assert not caught.value.report.problems


def test_a_link_stays_a_link_and_a_file_keeps_its_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    link.symlink_to("real")
    check_writable(link)
    assert not real.exists()
    write_text(link, "first")
    real.chmod(0o640)
    write_text(link, "second")
    assert (link.is_symlink(), real.read_text()) == (True, "second")
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


def test_a_fifo_is_written_to(tmp_path):
    os.mkfifo(fifo := tmp_path / "fifo")
    writer = threading.Thread(target=write_text, args=(fifo, "text"))
    writer.start()
    assert (fifo.read_text(), fifo.is_fifo()) == ("text", True)
    writer.join()


def test_standard_output_that_is_a_file_gets_both_reports(tmp_path):
    (log := tmp_path / "log").write_text("before\n")
    with log.open("a") as file:
        subprocess.run([*PIPEPROF, "check", LATE, "--json", "/dev/stdout"], stdout=file)
    written, end = json.JSONDecoder().raw_decode(text := log.read_text(), len("before\n"))
    assert written["conclusion"] in text[end:]


@pytest.mark.parametrize("redirection", ["2>&- >&-", "2>/dev/full"])
def test_a_live_run_needs_no_standard_error(redirection, tmp_path):
    shell = ["sh", "-c", f'"$@" {redirection}', "sh"]
    ran = pipeprof(*QUICK, "--json", tmp_path / "report.json", prefix=shell)
    assert ran.returncode == json.loads((tmp_path / "report.json").read_text())["exit_status"] == 0


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (("check", LATE, "--json", "/dev/stdout", "--junit", "out"), 1),
        (("summary", LATE, "--csv", "out"), 0),
        (("explain",), 0),
        (("check", "absent.bin"), 2),
    ],
)
def test_closed_pipes_change_no_exit_status(arguments, status, closed_pipe, tmp_path):
    command = [*PIPEPROF, *arguments]
    ran = subprocess.run(command, stdout=closed_pipe, stderr=closed_pipe, cwd=tmp_path)
    assert (ran.returncode, (tmp_path / "out").exists()) == (status, "out" in arguments)


def test_a_piped_table_is_plain_ascii_and_wraps_no_name():
    ran = pipeprof("summary", LATE, env=os.environ | {"PYTHONIOENCODING": "ascii", "COLUMNS": "30"})
    assert (ran.returncode, ran.stdout.isascii()) == (0, True)
    assert " us" in ran.stdout
    assert "workload 11 (ambiguous)" in ran.stdout


def test_a_report_on_an_ascii_terminal_is_ascii():
    ran = pipeprof("check", LATE, "--name", "Größe", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (ran.returncode, ran.stdout.partition("\n")[0]) == (1, r"Gr\xf6\xdfe")


@pytest.mark.parametrize("command", ["check", "summary"])
@pytest.mark.parametrize("no_color", ["", "1"])
def test_no_color_is_honoured_on_a_terminal(command, no_color):
    ours, theirs = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    with subprocess.Popen([*PIPEPROF, command, LATE], stdout=theirs, env=environment):
        os.close(theirs)
        shown = subprocess.run(["cat"], stdin=ours, capture_output=True).stdout
    os.close(ours)
    assert shown
    assert (b"\x1b[" in shown) == (not no_color)
