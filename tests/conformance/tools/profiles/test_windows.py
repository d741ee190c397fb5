"""A long input is read in windows, whose size changes no figure and no verdict."""

import random
import shutil
import sys
import tempfile
from dataclasses import replace

import msgspec
import pytest

import pipeprof_conformance as suite
from pipeprof_conformance.judging import file_bytes, long_transcript
from pipeprof_conformance.judging.inputs import load_transcript
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.library import watching
from pipeprof_conformance.support import files
from pipeprof_conformance.tools import profiles
from pipeprof_conformance.tools.decoding import decoded, entries_of
from pipeprof_conformance.tools.profiles import windows
from pipeprof_ref import wire
from pipeprof_ref.stream import _read
from tests.benchmarks import captures, containers
from tests.benchmarks.application import Application
from tests.benchmarks.processes import run
from tests.fixtures import FIXTURES
from tests.suite import EVERY_CASE
from tests.support import need


def never_ends(groups, application, earlier, draw):
    del groups[-1][-2:]


def loses_a_message(groups, application, earlier, draw):
    del groups[-1][draw.randrange(len(groups[-1]))]


def starts_too_early(groups, application, earlier, draw):
    messages = groups[-1]
    row = [n for n, each in enumerate(messages) if isinstance(each, wire.Event)][3]
    messages[row] = replace(messages[row], timestamp=messages[row].timestamp - 10**6)


def has_a_backends_span(groups, application, earlier, draw):
    span, inference = application.guid(), groups[-1][0].guid
    groups.append([wire.Entity(span), *application.text(span, "DMA", "name")])
    groups[-1] += [application.retain(inference, span, "child")]
    groups[-1] += application.event(span, "start_of_life") + application.event(span, "end_of_life")


def ends_an_old_inference_again(groups, application, earlier, draw):
    groups.append(application.event(draw.choice(earlier), "end_of_life"))


def gives_an_old_input_a_second_layer(groups, application, earlier, draw):
    groups.append([application.retain(1, draw.choice(earlier) - 10, "child")])


def reuses_an_old_guid(groups, application, earlier, draw):
    groups.append([wire.Event(application.now, 1, draw.choice(earlier))])


ODDITIES = (
    never_ends,
    loses_a_message,
    starts_too_early,
    has_a_backends_span,
    ends_an_old_inference_again,
    gives_an_old_input_a_second_layer,
    reuses_an_old_guid,
)


def session(draw, oddities):
    """A capture whose inferences overlap, on the wire and in time."""
    application, opening = Application(), captures._Run("counters", "little").opening()
    loads = [application.load(layers) for layers in (1, 3, 2)]
    groups = [*application.well_known(), *(each for _, some in loads for each in some)]
    packets = [wire.TimelineDirectory(), *(wire.TimelineMessages(tuple(e)) for e in groups)]
    earlier, clock = [], application.now
    for _ in range(30):
        under_way, count = [], draw.randint(1, 3)
        for thread in range(count):
            application.now = clock + draw.randrange(20_000)
            groups = application.infer(draw.choice(loads)[0])
            earlier.append(groups[-1][0].guid)
            for oddity in (each for each in oddities if draw.random() < 0.04):
                oddity(groups, application, earlier, draw)
                break
            messages = [
                replace(each, thread_id=thread + 1) if isinstance(each, wire.Event) else each
                for group in groups
                for each in group
            ]
            under_way.append([messages[n : n + 12] for n in range(0, len(messages), 12)])
        while under_way := list(filter(None, under_way)):
            packets.append(wire.TimelineMessages(tuple(draw.choice(under_way).pop(0))))
        clock += captures.PERIOD_NS
        counted = count + (draw.random() < 0.05)
        samples = tuple(wire.Sample(uid, counted * (uid == 4)) for uid in captures.UIDS)
        packets.append(wire.PeriodicCounterCapture(clock, samples))
    return opening + b"".join(map(wire.encode, [*packets, wire.PeriodicCounterSelection(0)]))


def results_of(path):
    runs = profiles.read_profiles(path)
    report = suite.check(path, hashes=False)
    summaries = [profiles.summarise(*runs, skip_first=each) for each in (0, 2)]
    return summaries, "".join(profiles.trace_text(*runs)), report.requirements, report.problems


def with_windows(monkeypatch, size):
    monkeypatch.setattr(windows, "WINDOW", size)
    monkeypatch.setattr(windows, "WHOLE_UP_TO", 0)
    monkeypatch.setattr(_read, "BATCH_BYTES", size)
    monkeypatch.setattr(file_bytes, "_LONG", 0)
    monkeypatch.setattr(long_transcript, "_LEAST_READ", 100)


@pytest.mark.parametrize("seed", range(300 if EVERY_CASE else 18))
def test_the_size_of_a_window_changes_nothing(seed, tmp_path, monkeypatch):
    draw, path = random.Random(seed), tmp_path / "run.bin"
    oddities = {never_ends, ODDITIES[seed % len(ODDITIES)], *draw.sample(ODDITIES, seed % 2)}
    path.write_bytes(session(draw, [each for each in ODDITIES if each in oddities]))
    if save := (None, containers.save_transcript, containers.save_folder)[seed % 3]:
        save(path, path := tmp_path / "saved")
    whole = results_of(path)
    with_windows(monkeypatch, draw.randint(5_000, 50_000))
    assert results_of(path) == whole


@pytest.mark.parametrize("oddity", [never_ends, starts_too_early], ids=lambda e: e.__name__)
def test_most_messages_are_dropped_though_some_inferences_are_odd(oddity, monkeypatch):
    data = session(random.Random(1), [oddity])
    with_windows(monkeypatch, 10_000)
    stream, _ = windows.read_in_windows(Transcript.of_capture(data), 0)
    assert stream.timeline.events.size < _read.read_stream(data).timeline.events.size / 3


@pytest.mark.parametrize("cut", [0, 30])
@pytest.mark.parametrize("name", ["armnn-live.jsonl", "stored/v1/host-transcript.jsonl"])
def test_a_transcript_that_stays_in_its_file_reads_the_same(name, cut, tmp_path, monkeypatch):
    data, path = (FIXTURES / name).read_bytes(), tmp_path / "transcript.jsonl"
    path.write_bytes(data[: len(data) - cut])

    def read():
        report = msgspec.structs.replace(suite.check(path), run=None)
        return (
            report,
            list(decoded(entries_of(path))),
            profiles.summarise(*profiles.read_profiles(path)),
        )

    whole = read()
    with_windows(monkeypatch, 5000)
    assert read() == whole


OUT_OF_MEMORY = """
import resource, sys
from pipeprof_conformance import cli
from pipeprof_conformance.library import watching

def judge_both(transcript, judge=watching.judge_both):
    resource.setrlimit(resource.RLIMIT_AS, (1, resource.RLIM_INFINITY))
    return judge(transcript)

watching.judge_both = judge_both
cli.main()
"""


def test_a_transcript_is_not_lost_when_memory_runs_out(tmp_path, monkeypatch):
    need(shutil.which("prlimit"), "prlimit is absent: install util-linux")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    capture = tmp_path / "run.bin"
    capture.write_bytes(b"".join(captures.capture("small", 20_000_000)))
    with containers.watching(capture, tmp_path) as words:
        result = run(sys.executable, "-c", OUT_OF_MEMORY, *words)
    assert (result.status, "Traceback" in result.output) == (2, False), result.output
    assert "out of memory" in result.output
    report = suite.check(result.output.split()[-1])
    assert report.stream.messages == suite.check(capture).stream.messages


def test_a_loss_is_kept_where_one_violation_hides_another(tmp_path, monkeypatch):
    def calls_an_event_an_inference(groups, application, earlier, draw):
        event = next(each for each in groups[-1] if isinstance(each, wire.Event))
        groups[-1] += application.entity(event.guid, "inference")[1:]
        groups[-1].append(replace(groups[0][2], text="a second text"))

    path = tmp_path / "run.bin"
    path.write_bytes(session(random.Random(1), [calls_an_event_an_inference]))
    whole = results_of(path)
    with_windows(monkeypatch, 20_000)
    assert results_of(path) == whole


@pytest.mark.parametrize(
    "step", [(files, "open_input"), (watching, "report_on")], ids=lambda e: e[1]
)
def test_nor_is_it_lost_as_it_is_read_back_or_reported_on(step, tmp_path, monkeypatch):
    def watch(route, path, *_):
        shutil.copy(FIXTURES / "armnn-live.jsonl", path)
        return load_transcript(path), []

    def run_out(*_):
        raise MemoryError

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(watching.watching, "watch", watch)
    monkeypatch.setattr(*step, run_out)
    with pytest.raises(suite.UsageError, match="The transcript is kept"):
        watching.watch(
            [], None, {"address": "near", "to": "far", "duration": None, "time_scale": 1}
        )
    assert list(tmp_path.glob("*/transcript.jsonl"))
