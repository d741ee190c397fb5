"""The graph's rules on real Arm NN's recordings, cut and edited, and on adapters' answers."""

from dataclasses import replace
from itertools import count

import msgspec
import pytest

from pipeprof_conformance.judging.judgement import Script
from pipeprof_conformance.judging.transcript import Said, Transcript
from pipeprof_conformance.model.networks import LayerPlan, parse_layers
from pipeprof_conformance.target.faults import TARGET_FAULTS, TARGET_VARIANTS
from pipeprof_conformance.target.faults.registry import ModifiedTarget
from pipeprof_conformance.target.judge import traces_of
from pipeprof_conformance.target.reference import build_reference
from pipeprof_conformance.target.search.lifecycle import with_controls
from pipeprof_conformance.target.steps import Ack, Activate, Barrier, Do, Tell, Wait, send
from pipeprof_ref import wire
from pipeprof_ref.stream import read_stream
from pipeprof_ref.target import GuidGenerator
from pipeprof_ref.timeline import WELL_KNOWN_LABELS
from tests.fixtures import FIXTURES
from tests.suite import checked, completed, having, judge, probed, target_run, violated

RECORDING = (FIXTURES / "armnn-20.08.target.bin").read_bytes()
TIMELINE = read_stream(RECORDING).timeline
GUIDS = {
    TIMELINE.texts[n]: int(g)
    for g, n in zip(TIMELINE.labels.guid, TIMELINE.labels.text, strict=True)
}
START, END = map(int, TIMELINE.event_classes.guid)
KNOWN = {"T-TL-DIRECTORY-LENGTH"}


def new_in(data):
    return violated(checked(Transcript.of_capture(data))) - KNOWN


def edited(change):
    """The recording, with each timeline message changed or left out."""
    data = b""
    for frame in wire.Framer().feed(RECORDING):
        if frame.header.packet_type is wire.PacketType.TIMELINE_MESSAGES:
            messages = wire.decode(frame, wire.TimelineDirectory()).messages
            data += wire.encode(wire.TimelineMessages(tuple(filter(None, map(change, messages)))))
        else:
            data += RECORDING[frame.offset : frame.end]
    return data


def links(attribute, change):
    guid = GUIDS.get(attribute, attribute)
    return lambda m: change(m) if isinstance(m, wire.Relationship) and m.attribute == guid else m


def events(change):
    return lambda m: replace(m, timestamp=change(m.timestamp)) if isinstance(m, wire.Event) else m


def backwards(link):
    return replace(link, head=link.tail, tail=link.head)


@pytest.mark.parametrize(
    ("change", "requirement"),
    [
        (links("child", backwards), "T-TL-LINKS"),
        (links("name", backwards), "T-TL-LINKS"),
        (links("connection", backwards), "T-TL-ORDER"),
        (links("name", lambda link: None), "T-TL-PARTS"),
        (links("execution_of", lambda link: replace(link, link_type=2)), "T-TL-PARTS"),
        (links(END, lambda link: None), "T-TL-PARTS"),
        (links(END, lambda link: replace(link, attribute=START)), "T-TL-SINGLE"),
        (events(lambda time: time // 1000), "T-TL-CLOCK"),
    ],
)
def test_a_capture_alone_shows_a_wrong_graph_under_one_id(change, requirement):
    assert new_in(edited(change)) == {requirement}


def test_samples_with_one_timestamp():
    assert new_in((FIXTURES / "samples-at-one-time.bin").read_bytes()) == {"T-CAP-TIME"}


@pytest.mark.parametrize(
    ("name", "violations"),
    [
        ("backend-spans.bin", set()),
        ("backend-spans-on-the-wall-clock.bin", {"T-TL-CLOCK"}),
        ("one-model-loaded-twice.bin", {"T-TL-SINGLE"}),
    ],
)
def test_bugs_from_the_histories_of_real_implementations(name, violations):
    assert new_in((FIXTURES / name).read_bytes()) == violations


def test_a_stream_that_ends_after_any_message_lacks_nothing_that_was_due():
    stream = read_stream(RECORDING)
    for row in range(len(stream.frames)):
        frame = stream.frame(row)
        if frame.header.packet_type is wire.PacketType.TIMELINE_MESSAGES:
            messages = wire.decode(frame, wire.TimelineDirectory()).messages
            for length in range(1, len(messages) + 1, 3):
                cut = wire.encode(wire.TimelineMessages(messages[:length]))
                assert not new_in(RECORDING[: frame.offset] + cut), (row, length)


def with_answer(variant, steps, line, answer):
    """The report on a driven case in which the adapter gave another answer than it did."""
    run = target_run(TARGET_VARIANTS[variant].build)
    start = (send(Ack()), send(Activate()), Barrier())
    transcript = run.attempt(Script("case", (), (*start, *steps))).transcript
    *said, end = (
        replace_line(each, answer)
        if isinstance(each, Said) and each.line.startswith(line)
        else each
        for each in transcript.events
    )
    return checked(replace(transcript, events=(*said, type(end)(end.time + 4 * 10**9))))


def replace_line(said, line):
    return Said(said.time, line)


@pytest.mark.parametrize(
    ("variant", "line", "answer", "requirement"),
    [
        ("fuses-layers", "ok built", "ok", "T-TL-LOAD"),
        ("fuses-layers", "ok built", "ok built * *:0:CPU *:1:* *:2", "T-TL-LOAD"),
        ("fuses-layers", "ok built", "ok built * fused2:0:* fused1:1:* *:2", "T-TL-LOAD"),
        ("fuses-layers", "ok built", "ok built * *:0:* fused2:1:SimulatedNpu *:2", None),
        ("tiles-workloads", "ok ran", "ok", "T-TL-ACCURATE"),
        ("tiles-workloads", "ok ran", "ok ran 3 3 4 3", "T-TL-COMPLETE"),
    ],
)
def test_the_timeline_is_held_to_what_the_adapter_says(variant, line, answer, requirement):
    report = with_answer(variant, (Tell("load 4"), Tell("infer 2")), line, answer)
    assert violated(report) == {requirement} - {None}


def test_an_answer_that_cannot_be_read_decides_nothing_and_says_why():
    report = with_answer("tiles-workloads", (Tell("load 4"), Tell("infer 2")), "ok ran", "ok ran 3")
    assert "a count for each of 4 workloads" in having(report, "inconclusive")["T-TL-COMPLETE"]
    assert not violated(report)


def test_layers_are_written_as_they_are_read():
    words = ["in", "conv:0:NPU,CPU", "const::NPU", "add:1,2"]
    layers = parse_layers(words)
    assert layers[1:3] == [
        LayerPlan("conv", (0,), ("NPU", "CPU")),
        LayerPlan("const", (), ("NPU",)),
    ]
    assert list(map(str, layers)) == words
    with pytest.raises(ValueError, match="no earlier layer"):
        parse_layers(["a:0"])


@pytest.mark.parametrize("name", ["events-in-microseconds", "microsecond-timestamps"])
def test_wrong_units_show_on_a_remote_target_too(name):
    report = completed(
        target_run(TARGET_FAULTS[name].build, {"T-TL-TIME", "T-CAP-TIME"}, remote=True)
    )
    assert violated(report) == TARGET_FAULTS[name].violates - {"T-CAP-CLOCK"}


@pytest.mark.parametrize("variant", ["two-connections", "second-connection-later"])
@pytest.mark.parametrize("name", ["one-workload-for-all", "wrong-magic", "running-totals"])
def test_a_fault_is_found_on_whichever_connection_has_it(variant, name):
    def both(parts):
        TARGET_VARIANTS[variant].change(parts)
        TARGET_FAULTS[name].change(parts)

    fault = replace(TARGET_FAULTS[name], change=both)
    assert violated(completed(target_run(fault.build, fault.violates))) == fault.violates


@pytest.mark.parametrize("name", [None, "one-workload-for-all"])
def test_a_network_is_reported_anew_on_a_connection_that_comes_before_the_last_has_closed(name):
    work = (send(Ack(), Activate()), Barrier(), Tell("load 3"), Tell("infer 1"))
    again = (Tell("delay 15 15"), Tell("disconnect"), Tell("update"), Do("accept a new connection"))
    run = probed(target_run(with_controls(TARGET_FAULTS[name].build if name else build_reference)))
    judgement = run.attempt(Script("reconnects", (), (*work, *again, *work, Wait(100))))
    old, new = traces_of(judgement.transcript)
    assert old.concurrent == [old, new]
    assert {each.breach.kind for each in judgement.charges} == (
        {"extra-execution"} if name else set()
    )
    assert name or judgement.held["T-TL-COMPLETE"] == 2


def test_a_network_whose_report_is_cut_short_isnt_timed_as_an_earlier_one_of_its_size():
    earlier = (Tell("load 1"), send(Ack()), Barrier(), Tell("unload"), send(Activate()), Barrier())
    cut_short = (Tell("load 2"), Tell("load 1"), Barrier(), Tell("infer 1"), Do("hang up"))
    run = probed(target_run(TARGET_VARIANTS["slow-replies"].build))
    assert not run.attempt(Script("hangs up", (), (*earlier, *cut_short))).charges


class Continuation:
    """Writes what can follow the recording: a network of two layers, and inferences of it."""

    def __init__(self):
        self._guids = count(10**6)
        self.network, self.structure = self.entity("network")
        layers, self.workloads = [], []
        for _ in range(2):
            (layer, one), (workload, other) = self.entity("layer"), self.entity("workload")
            self.structure += [*one, *other, self.link(3, layer, GUIDS["name"], "name")]
            self.structure += [self.link(0, self.network, layer, "child")]
            self.structure += [self.link(0, layer, workload, "child")]
            self.structure += [self.link(3, workload, GUIDS["name"], "backendId")]
            layers.append(layer)
            self.workloads.append(workload)
        self.structure.append(self.link(0, *layers, "connection"))

    def link(self, link_type, head, tail, attribute):
        attribute = GUIDS.get(attribute, attribute)
        return wire.Relationship(link_type, next(self._guids), head, tail, attribute)

    def entity(self, kind):
        guid = next(self._guids)
        return guid, [wire.Entity(guid), self.link(3, guid, GUIDS[kind], "type")]

    def event(self, entity, event_class, time):
        guid, since = next(self._guids), int(TIMELINE.events.timestamp.max())
        return [wire.Event(since + time, 1, guid), self.link(1, entity, guid, event_class)]

    def inference(self, *executions):
        """It hasn't ended. Each execution is its layer's position, its start, and any end."""
        guid, messages = self.entity("inference")
        messages += [self.link(0, self.network, guid, "execution_of"), *self.event(guid, START, 1)]
        for position, start, end in executions:
            part, declared = self.entity("workload_execution")
            messages += [*declared, self.link(0, guid, part, "child")]
            messages += [self.link(0, self.workloads[position], part, "execution_of")]
            messages += self.event(part, START, start) + (self.event(part, END, end) if end else [])
        return messages

    def violations(self, *packets):
        packets = (self.structure, *packets)
        more = b"".join(wire.encode(wire.TimelineMessages(tuple(each))) for each in packets)
        return new_in(RECORDING + more)


def test_another_threads_inference_doesnt_end_a_report_that_is_cut():
    more = Continuation()
    begun = more.entity("network")[1] + more.entity("layer")[1]
    assert more.violations(begun, more.inference()) == set()


@pytest.mark.parametrize(
    ("first_tile", "expected"), [([(0, 10, None)], set()), ([], {"T-TL-ORDER"})]
)
def test_a_feeders_unfinished_tile_counts_as_its_start(first_tile, expected):
    more = Continuation()
    assert more.violations(more.inference(*first_tile, (1, 20, 30), (0, 40, 50))) == expected


def test_a_network_with_no_workload_ran_none():
    steps = (Tell("load 0"), Tell("infer 1"))
    run = target_run()
    start = (send(Ack()), send(Activate()), Barrier())
    transcript = run.attempt(Script("case", (), (*start, *steps))).transcript
    last = max(each.time for each in transcript.events if isinstance(each, Said))
    said = (Said(last, "ok ran") if each.time == last else each for each in transcript.events)
    assert "T-TL-COMPLETE" in having(checked(replace(transcript, events=tuple(said))), "held")


def test_a_large_load_that_the_adapter_gave_up_may_leave_holes():
    steps = (send(Ack()), send(Activate()), Barrier(), Tell("load 30"), Wait(4000))
    run = target_run(TARGET_FAULTS["undeclared-labels"].build)
    transcript = run.attempt(Script("large", (), steps)).transcript
    assert "T-TL-REFERENCES" in judge(transcript).broken
    said = (
        msgspec.structs.replace(each, line="error no room") if isinstance(each, Said) else each
        for each in transcript.events
    )
    assert "T-TL-REFERENCES" not in judge(replace(transcript, events=tuple(said))).broken


@pytest.mark.parametrize("label", sorted(WELL_KNOWN_LABELS)[1:])
def test_a_well_known_label_that_shares_its_guid_with_any_other_is_charged(label):
    for other in WELL_KNOWN_LABELS:
        if other < label:
            assert "T-TL-GUID-UNIQUE" in broken_with_one_guid_for(label, other), other


def broken_with_one_guid_for(label, other):
    def collide(parts):
        of_label = parts.guids.of_label
        parts.guids = GuidGenerator(label_hash=lambda t: of_label(other if t == label else t))

    steps = (send(Ack()), Tell("load 1"), send(Activate()), Barrier(), Tell("infer 1"), Wait(50))
    run = target_run(ModifiedTarget(collide, frozenset()).build)
    return run.attempt(Script("collision", (), (*steps, Tell("load 2"), Tell("unload")))).broken
