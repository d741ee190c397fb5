"""`decode` says what packets mean."""

import json

import pytest

from pipeprof_ref import wire
from pipeprof_ref.wire import Entity, Label, LinkType, Relationship
from tests.conformance.reports.samples import HOSTILE
from tests.fixtures import FIXTURES
from tests.support import pipeprof

TARGET, HOST = (FIXTURES / f"armnn-20.08.{end}.bin" for end in ("target", "host"))
TYPE, NAME, CHILD, LAYER, TEXT = range(1 << 63, (1 << 63) + 5)


def decode(*arguments, **options):
    result = pipeprof("decode", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def capture(path, *packets):
    opening = (wire.StreamMetadata(), wire.TimelineDirectory())
    path.write_bytes(b"".join(map(wire.encode, (*opening, *map(wire.TimelineMessages, packets)))))
    return path


def test_names_stand_for_guids_and_uids():
    words = " ".join(decode(TARGET).split())
    assert "link 10 has the type 'network'" in words
    assert "link layer 0 'input' feeds layer 1 'layer0'" in words
    assert "'Backends registered' = 1" in words
    assert "0xea0290c68091f947" not in words
    assert "0xea0290c68091f947" in decode(TARGET, "--hex")


def test_the_graph_has_a_layers_time():
    lines = decode(TARGET, "--graph").splitlines()
    assert lines[0].startswith("network 10,")
    assert "  layer 1 'layer0', fed by layer 0 'input'" in lines
    assert (
        "    workload_execution 67, of workload 22 of layer 1 'layer0', from 9.259 ms, for 17.162 µs"
        in lines
    )


def test_labels_that_come_late_and_owners_in_a_circle(tmp_path):
    links = [
        Relationship(LinkType.LABEL, 10, 1, LAYER, TYPE),
        Relationship(LinkType.LABEL, 11, 1, TEXT, NAME),
    ]
    links += [Relationship(LinkType.RETENTION, 12 + n, 1 + n, 2 - n, CHILD) for n in (0, 1)]
    text = HOSTILE.encode("ascii", "ignore").decode().replace("\0", "")
    labels = map(Label, (TYPE, NAME, CHILD, LAYER, TEXT), ("type", "name", "child", "layer", text))
    path = capture(tmp_path / "late.bin", (Entity(1), Entity(2), *links), tuple(labels))
    assert "1 has the type 'layer'" in decode(path)
    tree = decode(path, "--graph")
    assert [line.split("'")[0].rstrip() for line in tree.splitlines()] == [
        "layer 1",
        "  GUID 2",
        "    layer 1",
    ]
    assert "\x1b" not in tree + decode(path)


@pytest.mark.parametrize(
    "name", ["0/4", "periodic_counter_selection", "Periodic-Counter-Selection"]
)
def test_a_type_keeps_its_packets_in_both_directions(name):
    lines = decode(TARGET, "--host-file", HOST, "--type", name, "--json").splitlines()
    records = [json.loads(line) for line in lines]
    assert [each["sender"] for each in records] == ["host", "target"] * (len(records) // 2) != []
    assert {each["type"] for each in records} == {"periodic_counter_selection"}


def test_a_filtered_packet_still_has_its_names():
    with TARGET.open("rb") as file:
        assert "'Inferences run' = " in decode("-", "--type", "3/0", stdin=file)


def test_both_files_are_shown_whole_with_each_command_before_its_reply():
    def packets(*arguments):
        return [
            (e["sender"], e["offset"], e["type"])
            for e in map(json.loads, decode(*arguments, "--json").splitlines())
        ]

    both = packets(TARGET, "--host-file", HOST)
    assert sorted(both) == sorted(packets(TARGET) + packets(HOST))
    assert [each[2] for each in both[:5]] == [
        "stream_metadata",
        "connection_ack",
        "counter_directory",
        "activate_timeline",
        "timeline_directory",
    ]


def test_a_wrong_type_gets_the_choices():
    result = pipeprof("decode", TARGET, "--type", "capture")
    assert (result.returncode, "periodic_counter_capture" in result.stderr) == (2, True)
