"""gatord's capture folders. The three samples are real ones, of gatord 9.7.2."""

import json
import os
import shutil

import pytest

import pipeprof_conformance as suite
from pipeprof_conformance.judging.apc import read_apc
from pipeprof_conformance.tools.profiles import read_profiles, summarise
from pipeprof_ref.wire._generated.apc_data import ApcData
from tests.benchmarks import hostile
from tests.benchmarks.containers import frame
from tests.benchmarks.processes import run
from tests.fixtures import FIXTURES
from tests.support import PIPEPROF, need, pipeprof

LOCAL, LIVE, REFERENCE = (
    FIXTURES / f"{name}.apc" for name in ("armnn-local", "armnn-live", "reference-live")
)
DATA = "0000000000"


def summary_of(path):
    return summarise(*read_profiles(path))


def inferences(summary):
    return sum(each.inference_time_ns.count for each in summary.networks)


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(LIVE, tmp_path / "copy.apc")


def test_a_local_capture_has_inferences_and_no_counters():
    summary = summary_of(LOCAL)
    assert (inferences(summary), summary.counters) == (6, [])
    assert summary_of(LOCAL / DATA).networks == summary.networks


def test_a_live_capture_gives_what_the_transcript_of_its_run_gives():
    folder, transcript = summary_of(LIVE), summary_of(FIXTURES / "armnn-live.jsonl")
    assert (inferences(folder), sum(each.samples.count for each in folder.counters)) == (10, 1460)
    assert folder.networks == transcript.networks
    counters = [
        {e.name: (e.units, e.samples) for e in each.counters} for each in (folder, transcript)
    ]
    assert counters[0] == counters[1]


def test_counters_have_their_cores_and_multipliers():
    summary = summary_of(REFERENCE)
    totals = {each.name: each.samples.total for each in summary.counters}
    assert (inferences(summary), [each.samples.count for each in summary.counters]) == (
        8,
        [139] * 12,
    )
    assert totals["Requests"] == 100
    cycles = [totals[f"Active cycles (core {core})"] for core in range(4)]
    assert cycles == [1_390_000, 2_780_000, 4_170_000, 5_560_000]


def test_check_judges_only_what_a_folder_keeps():
    report = suite.check(LIVE)
    assert {each.id for each in report.violated} == {"T-TL-ONE-PARENT", "T-TL-DIRECTORY-LENGTH"}
    assert report.verdicts["T-TL-NESTING"] == "held"
    unkept = {
        v for id_, v in report.verdicts.items() if id_.startswith(("T-CAP", "T-DIR", "T-SEL"))
    }
    assert unkept == {"not_exercised"}
    assert set(report.stream.packets) == {
        "stream_metadata",
        "timeline_directory",
        "timeline_messages",
    }


def test_the_format_that_is_specified_finds_the_same_bytes_and_samples():
    frames = [each.body for each in ApcData.from_file(LIVE / DATA).frames]
    external = [e.content.payload for e in frames if e.frame_type.small_value == 10]
    keys = [p.key for e in frames if e.frame_type.small_value == 5 for p in e.content.pairs]
    apc = read_apc(LIVE)
    assert b"".join(external[1:]) == apc.streams[0][:]
    numbers = [sum((byte & 0x7F) << 7 * n for n, byte in enumerate(each.groups)) for each in keys]
    assert sum(each in apc.counters for each in numbers) == 1460


def test_each_connection_is_a_process(copy):
    frames = [each.body for each in ApcData.from_file(LOCAL / DATA).frames]
    second = [
        frame(b"\x0a\x70", e.content.payload) for e in frames if e.frame_type.small_value == 10
    ]
    (copy / DATA).write_bytes((LIVE / DATA).read_bytes() + b"".join(second))
    summary = summary_of(copy)
    assert (len(summary.processes), inferences(summary), len(summary.counters)) == (2, 16, 5)


def test_the_host_name_reaches_no_output(copy, tmp_path):
    data = (copy / DATA).read_bytes()
    start = data.index(b"uname") + 6
    (copy / DATA).write_bytes(data[:start] + b"secret-name" + data[start + 11 :])
    commands = (
        ("summary", "--json", "-"),
        ("export", "-o", "-"),
        ("decode", "--hex"),
        ("decode", "--json"),
        ("check", "--json", "-", "--html", tmp_path / "report.html"),
    )
    results = [pipeprof(name, copy, *rest) for name, *rest in commands]
    assert [each.returncode for each in results] == [0, 0, 0, 0, 1]
    assert any(each["ph"] == "C" for each in json.loads(results[1].stdout)["traceEvents"])
    shown = "".join(e.stdout + e.stderr for e in results) + (tmp_path / "report.html").read_text()
    assert "secret" not in shown
    assert b"secret".hex(" ") not in shown


@pytest.mark.parametrize("command", ["summary", "decode", "check"])
def test_a_folder_that_is_cut_off_gives_what_it_has(command, copy):
    (copy / DATA).write_bytes((LIVE / DATA).read_bytes()[:-3])
    (copy / "captured.xml").unlink()
    result = pipeprof(command, copy)
    assert result.returncode == (command == "check")
    assert "warning: 0000000000 is cut off at byte" in result.stderr
    assert "warning: captured.xml can't be read" in result.stderr
    assert "layer" in result.stdout


def test_a_folder_with_nothing_of_arm_nn_says_so(copy, tmp_path):
    (copy / DATA).write_bytes(frame(b"\x03other"))
    with pytest.raises(suite.UsageError, match="has no data from Arm NN"):
        suite.check(copy)
    with pytest.raises(suite.UsageError, match="no capture of gatord's"):
        suite.check(tmp_path)


_ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
HOSTILE = {
    "a huge frame length": (DATA, b"\xff\xff\xff\xff" + bytes(100), "the limit is"),
    "an endless number": (DATA, frame(b"\x05" + b"\xff" * 10**7), "a number runs past"),
    "XML that expands": (
        "events.xml",
        f'<!DOCTYPE a [<!ENTITY e0 "x">{_ENTITIES}]><a>&e12;</a>'.encode(),
        "has a DOCTYPE",
    ),
    "XML whose attributes expand": (
        "events.xml",
        b'<!DOCTYPE a [<!ATTLIST b c CDATA "%s">]><a>%s</a>' % (b"x" * 10**6, b"<b/>" * 10**4),
        "has a DOCTYPE",
    ),
    "deep XML": ("events.xml", b"<a>" * 5_000_000, "tags, which is the limit"),
    "a huge time": (DATA, frame(b"\5\0\0" + b"\xff" * 9 + b"\1"), "more than 64 bits"),
    "huge XML": ("captured.xml", b"<a>" * 10**7, "which is the limit"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_folder_is_refused_under_a_memory_cap(name, copy):
    need(shutil.which("prlimit"), "prlimit is absent: install util-linux")
    file, data, words = HOSTILE[name]
    (copy / file).write_bytes(data)
    result = run(*PIPEPROF, "summary", copy, memory_cap=hostile.MEMORY_CAP)
    assert (result.status, words in result.output) == (2, True), result.output


@pytest.mark.parametrize("file", [DATA, "events.xml"])
def test_a_pipe_in_a_folder_is_not_waited_for(file, copy):
    (copy / file).unlink()
    os.mkfifo(copy / file)
    result = pipeprof("summary", copy)
    assert (result.returncode, file in result.stderr) == (2, True)


def test_many_counters_and_nested_categories_take_no_quadratic_time(copy):
    keys = range(1 << 14, (1 << 14) + 30_000)
    counters = "".join(f'<counter key="{key}" type="ArmNN_{key}"/>' for key in keys)
    (copy / "captured.xml").write_text(f"<captured>{counters}</captured>")
    (copy / "events.xml").write_text(
        "".join(e * 20_000 for e in ("<category>", "<event/>", "</category>"))
    )
    pairs = (bytes([key & 127 | 128, key >> 7 & 127 | 128, key >> 14, 1]) for key in keys)
    (copy / DATA).write_bytes(frame(b"\5\0", *pairs))
    assert len(read_profiles(copy)[0].series) == len(keys)


def test_a_data_file_that_is_absent_is_not_called_a_folder(tmp_path):
    with pytest.raises(suite.UsageError, match="No such file"):
        suite.check(tmp_path / "absent.apc" / DATA)
