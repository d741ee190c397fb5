import csv
import io
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from pipeprof_conformance.tools import profiles
from pipeprof_conformance.tools.profiles.summary import Figures
from pipeprof_ref import wire
from pipeprof_ref.wire import Counter
from tests import strategies
from tests.benchmarks.application import Application, static_guid
from tests.conformance.tools.profiles.streams import counting, encoded, profile_of, run, timeline
from tests.fixtures import recorded


def summary_of(data):
    return profiles.summarise(profile_of(data))


def shown(summary, width=120):
    console = Console(file=io.StringIO(), width=width)
    profiles.print_summary(summary, console)
    return console.file.getvalue()


def test_figures_are_those_of_the_events():
    summary = summary_of(timeline(run([100, 200, 300, 400, 1000])))
    (network,) = summary.networks
    first, inner, last = network.layers
    assert (inner.name, inner.backend, inner.share) == ("conv", "NPU", 2000 / 2100)
    assert inner.time_ns == Figures(
        5, 2000, 400, 300, pytest.approx(880), 100, 1000, pytest.approx(125_000**0.5)
    )
    assert (first.name, first.time_ns.total, last.name, last.time_ns.total) == (
        "input",
        50,
        "output",
        50,
    )
    assert (network.inference_time_ns.mean, summary.warnings) == (425, [])


def test_real_layers_ran_once_for_each_inference():
    summary = summary_of(recorded())
    rows = [(each.name, each.backend, each.time_ns.count) for each in summary.networks[0].layers]
    assert rows == [
        (name, "CpuRef", 5) for name in ("input", "layer0", "layer1", "layer2", "output")
    ]
    assert {each.name: each.samples.total for each in summary.counters}["Inferences run"] == 5


def test_networks_are_kept_apart_and_an_idle_one_is_listed():
    application = Application()
    (one, first), (other, second), (_, third) = (application.load(size) for size in (1, 2, 0))
    runs = [group for network in (one, other, other) for group in application.infer(network)]
    summary = summary_of(timeline([*application.well_known(), *first, *second, *third, *runs]))
    counts = [[layer.time_ns.count for layer in network.layers] for network in summary.networks]
    assert counts == [[1, 1, 1], [2, 2, 2, 2], [0, 0]]
    assert "0 inferences" in shown(summary)


def test_a_workload_under_many_layers_is_not_guessed():
    summary = summary_of(recorded("armnn-20.08-late-activation"))
    first, *inner, last = summary.networks[0].layers
    assert (first.name, last.name, first.attribution) == ("input", "output", "certain")
    assert [(each.attribution, each.time_ns.count) for each in inner] == [("ambiguous", 3)] * 3
    assert {each.candidates for each in inner} == {("layer0", "layer1", "layer2")}
    assert "ambiguous" in summary.warnings[0]
    assert "T-TL-ONE-PARENT" in summary.warnings[0]


def test_time_in_a_network_that_was_never_reported_is_still_shown():
    well_known, _, *runs = run([100])
    summary = summary_of(timeline([well_known, *runs]))
    (layer,) = [each for each in summary.networks[0].layers if each.backend is None]
    assert (layer.attribution, layer.time_ns.total) == ("unknown", 100)
    assert summary.warnings == ["The target reported no layer for 3 workload executions."]


def test_what_ends_before_it_starts_is_left_out():
    summary = summary_of(timeline(run([100, -5])))
    assert [layer.time_ns.count for layer in summary.networks[0].layers] == [1, 1, 1]
    assert "Left out: 1 inference that" in summary.warnings[0]


def test_counters_are_scaled_and_only_deltas_add_up():
    counters = [
        Counter(0, 1, "Cycles", "d", "cycles", multiplier=0.5),
        Counter(2, 2, "Memory", "d", counter_class=wire.CounterClass.ABSOLUTE),
        Counter(3, 3, "Memory", "d", multiplier=math.nan),
    ]
    top = 2**32 - 1
    summary = summary_of(counting(counters, (2, 4, 7, top, 1), (6, 4, 9, top)))
    assert [(each.name, each.samples.total, each.samples.max) for each in summary.counters] == [
        ("Cycles (core 0)", 4, 3),
        ("Cycles (core 1)", 4, 2),
        ("Memory (uid 2)", None, 9),
        ("Memory (uid 3)", 2 * top, top),
        ("uid 4", None, 1),
    ]
    assert "No directory declares uid 4" in summary.warnings[1]
    assert "has multiplier nan" in summary.warnings[2]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (recorded("armnn-20.08-counters"), "the timeline was never on"),
        (wire.encode(wire.StreamMetadata(packet_versions=())), "doesn't offer a timeline"),
        (timeline(run([])), "no inference ran while the timeline was on"),
        (encoded(wire.TimelineMessages((wire.Entity(static_guid("x")),))), "can't be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_capture_with_no_inference_says_why(data, reason):
    (warning,) = summary_of(data).warnings
    assert reason in warning


@pytest.mark.parametrize("start", ["=", "+", "-", "@", " ="])
def test_a_formula_stays_text_in_csv(start):
    text = profiles.summary_csv(summary_of(timeline(run([5], f'{start}A1,"\n', backend="\t=1"))))
    row = list(csv.DictReader(io.StringIO(text)))[2]
    assert (row["name"], row["backend"], row["total"]) == (f"'{start}A1,\"\\n", "\\t=1", "5")


def test_markup_and_control_characters_stay_text_in_the_terminal():
    text = shown(summary_of(timeline(run([5], "[/red]\x1b[2J:smile:", backend="\x9b\r"))))
    assert "[/red]\\x1b[2J:smile:" in text
    assert "\\x9b\\r" in text


@settings(max_examples=60)
@given(strategies.damaged(st.sampled_from([recorded(), recorded("armnn-20.08-late-activation")])))
def test_a_damaged_capture_never_counts_more_than_ran(data):
    summary = summary_of(data)
    assert sum(network.inference_time_ns.count for network in summary.networks) <= 5
    assert shown(summary) and profiles.summary_csv(summary) and profiles.summary_json(summary)


def test_the_first_inference_stands_beside_the_rest():
    (network,) = summary_of(timeline(run([900, 100, 200, 300]))).networks
    assert (network.first_inference_ns.mean, network.later_inferences_ns.mean) == (925, 225)
    assert network.later_inferences_ns.stddev == 100


@pytest.mark.parametrize("backend", ["GpuAcc", "CpuAcc"])
def test_only_a_gpus_times_are_said_to_be_those_of_submitting(backend):
    warnings = summary_of(timeline(run([100], backend=backend))).warnings
    assert any("submitting" in each for each in warnings) == (backend == "GpuAcc")


def test_the_table_of_layers_fits_in_80_columns():
    durations = [100_000, 500_000, 900_000]
    summary = summary_of(timeline(run(durations, "a/long/layer/name" * 2, backend="EthosNAcc")))
    lines = shown(summary, width=80).splitlines()
    assert max(len(each) for each in lines if each.startswith((" ", "─"))) <= 80
