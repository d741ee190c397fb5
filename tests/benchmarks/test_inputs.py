"""The benchmarks measure what they say: their captures conform, and their hostile files are met."""

import shutil

import pytest

import pipeprof_conformance as suite
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_ref.stream import read_stream
from pipeprof_ref.timeline import Graph, distinct
from tests.benchmarks import captures, damage, dimensions, hostile
from tests.benchmarks.processes import check
from tests.fixtures import recorded
from tests.suite import checked, violated
from tests.support import need

HOSTILE = hostile.hostile_files(noise_size=2_000_000)


@pytest.mark.parametrize("kind", captures.KINDS)
def test_a_generated_capture_conforms(kind, monkeypatch):
    monkeypatch.setattr(captures, "_STRETCH", 30_000)
    data = b"".join(captures.capture(kind, 200_000))
    verdicts = set(checked(Transcript.of_capture(data, None)).verdicts.values())
    assert verdicts == {"held", "not_exercised"}

    stream = read_stream(data)
    inferences = Graph(stream.timeline).inferences
    assert len(distinct(stream.timeline.events.guid)) == len(stream.timeline.events.guid)
    assert (inferences.start[1:] > inferences.end[:-1]).all()
    assert len(inferences.guid) == (0 if kind == "counters" else stream.captures.value.sum())


def test_a_generated_inference_has_the_packets_of_a_real_one():
    def last_inference(data):
        frames = read_stream(data).frames
        return frames.length_word[frames.type_word == 0x0401_0000][-3:].tolist()

    assert last_inference(b"".join(captures.capture("small", 5000))) == last_inference(recorded())


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_file_gets_a_clear_answer_under_a_memory_cap(name, tmp_path):
    need(shutil.which("prlimit"), "prlimit is absent: install util-linux")
    data, words = HOSTILE[name]
    (tmp_path / "hostile.bin").write_bytes(data)
    result = check(tmp_path / "hostile.bin", memory_cap=hostile.MEMORY_CAP)
    assert hostile.is_clear(result, words), result.output


@pytest.mark.parametrize("session", dimensions.DIMENSIONS, ids=lambda each: each.__name__)
def test_only_the_session_of_findings_violates_anything(session, tmp_path):
    target, *host = dimensions.save(session, 110 if session is dimensions.findings else 6, tmp_path)
    report = suite.check(target, *host[1:])
    expected = {"T-CAP-SELECTED", "T-SEL-PERIOD", "T-TL-PARTS", "T-TL-REFERENCES"}
    assert violated(report) == (expected if session is dimensions.findings else set())
    assert not report.problems


@pytest.mark.parametrize("name", damage.CHANGES)
def test_a_damaged_capture_gives_the_stated_status(name, tmp_path):
    sound, path = tmp_path / "sound.bin", tmp_path / "damaged.bin"
    sound.write_bytes(b"".join(captures.capture("small", 20_000)))
    status = damage.save(name, sound, path)
    assert path.read_bytes() != sound.read_bytes()
    assert suite.check(path).exit_status == status
