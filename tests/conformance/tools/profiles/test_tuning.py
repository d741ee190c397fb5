"""What somebody who tunes a model asks of a summary: order, totals, labels and changes."""

import csv
import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeprof_conformance.tools import profiles
from pipeprof_conformance.tools.profiles.figures import percentiles
from pipeprof_conformance.tools.profiles.labels import label_layers, label_network
from pipeprof_ref.timeline import GraphLayer, GraphNetwork
from tests.benchmarks.application import Application
from tests.conformance.tools.profiles.streams import profile_of, run, scheduled, timeline
from tests.fixtures import FIXTURES
from tests.support import pipeprof

STEADY = [1000, 1010, 990, 1005, 995] * 8


def profile(*arguments, **options):
    return profile_of(timeline(run(*arguments, **options)))


def networks(*loads, inferences=1):
    """A process with a network for each list of inner layers' names."""
    application = Application()
    groups = application.well_known()
    for names in loads:
        network, loaded = application.load(len(names), names.__getitem__)
        groups += [*loaded, *(g for _ in range(inferences) for g in application.infer(network))]
    return profile_of(timeline(groups))


def graph(*layers):
    """Each is a name, and the GUIDs of its inputs. GUIDs count from 0."""
    nothing = np.empty(0, np.uint64)
    return GraphNetwork(
        99, tuple(GraphLayer(n, e[0], e[1:], nothing, ()) for n, e in enumerate(layers))
    )


def changes(now, before, **options):
    (network,) = profiles.summarise(now, against=[before], **options).changes
    return {each.label: each for each in (*network.layers, network.inference)}


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, ["input", "conv", "output"]),
        ({"sort": "total"}, ["input", "output", "conv"]),
        ({"sort": "mean"}, ["conv", "input", "output"]),
        ({"top": 1}, ["input"]),
        ({"sort": "mean", "top": 1}, ["conv"]),
        ({"sort": "order", "top": 2}, ["input", "conv"]),
    ],
)
def test_rows_are_ordered_and_cut_and_keep_their_shares(options, names):
    (network,) = profiles.summarise(profile([20, None, None]), **options).networks
    shares = {"input": 30 / 80, "conv": 20 / 80, "output": 30 / 80}
    assert [(each.name, each.share) for each in network.layers] == [(n, shares[n]) for n in names]
    assert network.layers_left_out == 3 - len(names)


def test_the_first_inferences_of_each_network_are_skipped():
    (network,) = profiles.summarise(profile([9000, 100, 300]), skip_first=1).networks
    assert (network.inference_time_ns.max, network.layers[1].time_ns.total) == (325, 400)
    assert (network.outside_layers_ns.count, network.backends[1].time_ns.total) == (2, 400)
    two = networks(["a"], ["b"], inferences=3)
    assert [e.inference_time_ns.count for e in profiles.summarise(two, skip_first=2).networks] == [
        1,
        1,
    ]
    assert "leaves no inference" in profiles.summarise(two, skip_first=3).warnings[0]


def test_backends_and_the_time_outside_layers_add_up_to_the_inference():
    summary = profiles.summarise(profile([100, 300]))
    (network,) = summary.networks
    backends = [(each.name, each.time_ns.mean, each.share) for each in network.backends]
    assert backends == [("CpuRef", 20, 40 / 440), ("NPU", 200, 400 / 440)]
    assert (network.outside_layers_ns.mean, network.outside_layers_share) == (5, 10 / 450)
    assert [(each.name, each.total_ns) for each in summary.backends] == [
        ("NPU", 400),
        ("CpuRef", 40),
    ]


SPAN = st.tuples(st.integers(0, 30), st.integers(0, 30)).map(lambda pair: (*sorted(pair), 9))


@settings(max_examples=40)
@given(st.lists(st.lists(SPAN, min_size=5, max_size=5), min_size=1, max_size=3))
def test_time_in_layers_that_overlap_or_stick_out_is_counted_once(inferences):
    outside = [
        len(set(range(*own[:2])).difference(*(range(*layer[:2]) for layer in layers)))
        for own, *layers in inferences
    ]
    found = profiles.summarise(profile_of(scheduled(inferences))).networks[0].outside_layers_ns
    assert (found.total, found.min, found.max) == (sum(outside), min(outside), max(outside))


@given(st.lists(st.integers(0, 2**40), min_size=1), st.integers(0, 100))
def test_percentiles_are_numpys(values, percent):
    column = np.array(values, np.uint64)
    assert percentiles(column, percent) == [pytest.approx(np.percentile(column, percent))]


def test_layers_are_told_apart_by_their_place_in_the_graph():
    network = graph((None, 2, 3), ("",), ("<Unnamed>", 4), ("relu", 4), ("conv", 1), ("relu", 0))
    assert [(each.name, each.label) for each in label_layers(network).values()] == [
        ("#1 (start)", "#1 (start)"),
        ("conv", "conv"),
        ("#3 (after conv)", "#3 (after conv)"),
        ("relu", "relu #4"),
        ("#5 (after #3, #4)", "#5 (after #3, #4)"),
        ("relu", "relu #6"),
    ]
    cycle = label_layers(graph((None, 1), (None, 0), (None, 77)))
    assert sorted(each.place for each in cycle.values()) == [1, 2, 3]


def test_arm_nns_unnamed_layers_have_rows_that_can_be_told_apart():
    (network,) = profiles.summarise(
        *profiles.read_profiles(FIXTURES / "unnamed-layers.bin")
    ).networks
    names = ["#1 (start)", "#2 (after #1)", "#3 (after #2)", "#4 (end, after #3)"]
    assert [layer.name for layer in network.layers] == names
    assert network.label == "4 unnamed layers on CpuRef"


def test_a_network_is_called_by_the_names_at_its_ends():
    (network,) = profiles.summarise(networks(["conv", "pool", "dense"])).networks
    assert network.label == "input > conv > ... > output, 5 layers"
    assert label_network(graph((None,), (None, 0))) == "2 unnamed layers"


def test_the_same_network_in_several_processes_is_also_pooled():
    summary = profiles.summarise(profile([100]), networks(["other"]), profile([200, 600]))
    counts = [(each.processes, each.inference_time_ns.count) for each in summary.networks]
    assert counts == [((1,), 1), ((2,), 1), ((3,), 2)]
    (pooled,) = summary.pooled
    assert (pooled.processes, pooled.layers[1].time_ns.median) == ((1, 3), 200)
    rows = list(csv.DictReader(io.StringIO(profiles.summary_csv(summary))))
    assert [(e["process"], e["count"]) for e in rows if e["kind"] in ("inference", "pooled_inference")] == [
        ("1", "1"), ("2", "1"), ("3", "2"), ("", "3"),
    ]  # fmt: skip


def test_networks_of_one_process_are_never_pooled():
    assert profiles.summarise(networks(["a"], ["a"])).pooled == []


@pytest.mark.parametrize(
    ("now", "before", "verdict"),
    [
        ([each - 200 for each in STEADY], STEADY, "faster"),
        ([each + 200 for each in STEADY], STEADY, "slower"),
        ([600, 800, 1000] * 14, [700, 1000, 1300] * 14, "within spread"),
        ([980] * 40, [1000] * 40, "within spread"),
        (STEADY, [10**5, *STEADY], "within spread"),
        ([500] * 40, STEADY + [9000] * 10, "faster"),
        ([850] * 10, STEADY, "within spread"),
        ([500] * 4, STEADY, "too few"),
    ],
    ids=["gain", "loss", "noise", "drift", "a slow first run", "a long tail", "short", "few"],
)
def test_a_change_counts_only_beyond_the_spread(now, before, verdict):
    change = changes(profile(now), profile(before))["conv"]
    assert change.verdict == verdict
    assert change.change == pytest.approx(np.median(now) / np.median(before) - 1)
    faster, slower = sorted((now, before), key=np.median)
    reach = np.ptp(np.percentile(faster, [50, 90])) + np.ptp(np.percentile(slower, [10, 50]))
    widening = max(40 / len(now), 1)
    assert change.spread == pytest.approx(max(2 * reach / np.median(before), 0.05) * widening)


def test_a_layer_is_matched_on_another_backend_and_under_another_name():
    moved = changes(profile([500] * 5, backend="GPU"), profile(STEADY))["conv"]
    assert (moved.against_backend, moved.backend, moved.verdict) == ("NPU", "GPU", "faster")
    assert (
        changes(profile([500] * 5, "<Unnamed>"), profile(STEADY))["#2 (after input)"].change == -0.5
    )


def test_in_a_changed_graph_only_names_are_matched():
    now, before = networks(["new", "a", "<Unnamed>"]), networks(["a", "<Unnamed>"])
    summary = profiles.summarise(now, against=[before])
    assert [(each.label, each.verdict) for each in summary.changes[0].layers] == [
        ("input", "too few"),
        ("new", "only now"),
        ("a", "too few"),
        ("#4 (after a)", "only now"),
        ("output", "too few"),
        ("#3 (after a)", "only before"),
    ]
    assert "can't be matched" in summary.warnings[0]


def test_networks_are_matched_in_whatever_order_they_were_loaded():
    now = networks(["b"], ["x", "y", "z"], ["a", "more"])
    before = networks(["a"], ["b"], ["gone"] * 4)
    found = profiles.summarise(now, against=[before]).changes
    pairs = [[label and label.split()[2] for label in (e.label, e.against_label)] for e in found]
    assert pairs == [["b", "b"], ["x", None], ["a", "a"], [None, "gone"]]


def test_the_options_on_the_command_line(tmp_path):
    (tmp_path / "now.bin").write_bytes(timeline(run([9000] + [500] * 5)))
    (tmp_path / "now.bin.2").touch()
    (tmp_path / "old.bin").write_bytes(timeline(run([9000, *STEADY])))
    options = "--top 1 --sort mean --skip-first 1 --against old.bin --json s.json --csv s.csv"
    result = pipeprof("summary", "now.bin", *options.split(), cwd=tmp_path)
    assert "conv NPU 1.00 µs 500 ns -50.0% 40.0% faster" in " ".join(result.stdout.split())
    assert "now.bin.2 wasn't given" in result.stderr
    (change,) = json.loads((tmp_path / "s.json").read_text())["changes"][0]["layers"]
    rows = csv.DictReader((tmp_path / "s.csv").read_text().splitlines())
    (row,) = [each for each in rows if each["kind"] == "change_layer"]
    assert (change["time_ns"]["count"], row["change"], row["verdict"]) == (5, "-0.5", "faster")


def test_the_fields_of_the_first_release_keep_their_meaning():
    stored = FIXTURES / "summary-v1"
    summary = profiles.summarise(*profiles.read_profiles(FIXTURES / "armnn-20.08.target.bin"))

    def assert_within(old, new):
        if isinstance(old, dict):
            for key, value in old.items():
                assert_within(value, new[key])
        elif isinstance(old, list):
            for pair in zip(old, new, strict=True):
                assert_within(*pair)
        else:
            assert (new, type(new)) == (pytest.approx(old), type(old))

    def table(text):
        rows = csv.reader(text.splitlines())
        kinds = ("kind", "inference", "layer", "counter")
        return [[float(e) if "." in e else e for e in row[:14]] for row in rows if row[0] in kinds]

    assert_within(
        json.loads((stored / "run.json").read_text()), json.loads(profiles.summary_json(summary))
    )
    assert_within(table((stored / "run.csv").read_text()), table(profiles.summary_csv(summary)))


def test_a_glob_after_against_is_all_before_and_a_name_need_not_be_utf_8(tmp_path):
    for name in ("n\udcf6w.bin", "old.bin", "old.bin.2"):
        (tmp_path / name).write_bytes(timeline(run([500])))
    arguments = ["n\udcf6w.bin", "--json", "s.json", "--against", "old.bin", "old.bin.2"]
    result = pipeprof("summary", *arguments, cwd=tmp_path)
    [change] = json.loads((tmp_path / "s.json").read_text())["changes"]
    counts = [change["inference"][side]["count"] for side in ("time_ns", "against_time_ns")]
    assert (counts, result.stderr) == ([1, 2], "")
    assert json.loads((tmp_path / "s.json").read_text())["processes"][0]["file"] == r"n\udcf6w.bin"
