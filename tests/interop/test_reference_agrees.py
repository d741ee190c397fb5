"""One script goes to real Arm NN and to the reference, and what they send is compared.

As a program, this file runs that script. It needs a private network, so it gets a process.
"""

import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from pipeprof_ref.stream import read_stream
from pipeprof_ref.transport import DEFAULT_ADDRESS, Address
from pipeprof_ref.wire import (
    ActivateTimeline,
    ConnectionAck,
    CounterDirectory,
    DeactivateTimeline,
    Decoder,
    EventClass,
    Framer,
    Label,
    PeriodicCounterCapture,
    PerJobCounterSelection,
    RawPacket,
    Relationship,
    RequestCounterDirectory,
    StreamMetadata,
    TimelineDirectory,
    TimelineMessages,
)
from pipeprof_ref.wire import PeriodicCounterSelection as Selection
from tests.reference.target.rig import DEADLINE, Wire, graph_of, kinds, values_of, violations
from tests.support import PIPEPROF, ROOT

pytestmark = pytest.mark.interop


def run_script(output, *command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with (
        Address.parse(DEFAULT_ADDRESS).listen() as listener,
        subprocess.Popen(command, **pipes) as target,
        Wire(listener) as wire,
    ):

        def tell(line):
            print(line, file=target.stdin)
            assert target.stdout.readline() == "ok\n"

        def infer_and_wait(total):
            tell("infer 1")
            wire.read_until(lambda: len(graph_of(wire.received).inferences.guid) == total)

        wire.ask(ConnectionAck(), reply=CounterDirectory)
        wire.ask(RequestCounterDirectory(), reply=TimelineDirectory)
        ignored = (ConnectionAck(), PerJobCounterSelection(1, (0,)), RawPacket(9, 9, b"four"))
        wire.ask(*ignored, Selection(), reply=Selection)
        wire.ask(Selection(0, (3, 3)), reply=Selection)
        tell("load 2")
        tell("infer 1")
        wire.ask(ActivateTimeline(), ActivateTimeline(), Selection(), reply=Selection)
        infer_and_wait(1)
        infer_and_wait(2)
        tell("load 3")
        infer_and_wait(3)
        tell("unload")
        wire.ask(DeactivateTimeline(), Selection(), reply=Selection)
        tell("infer 1")
        wire.ask(Selection(1, (4, 999, 1, 0)), reply=Selection)
        wire.read_until(lambda: len(values_of(4, wire.packets)) >= 2)
        wire.ask(Selection(20_000, (999,)), reply=Selection)
        target.stdin.close()
        wire.read_to_end()
    assert target.returncode == 0
    Path(output).write_bytes(wire.received)


@pytest.fixture(scope="module")
def streams(private_network, armnn_adapter, tmp_path_factory):
    """What Arm NN sent, and what the reference sent."""
    path, found = tmp_path_factory.mktemp("streams") / "target.bin", []
    script = [*private_network, sys.executable, "-m", "tests.interop.test_reference_agrees", path]
    for command in (
        [armnn_adapter],
        [*PIPEPROF, "target", "--driven", "--address", "gatord_namespace"],
    ):
        subprocess.run([*script, *command], cwd=ROOT, check=True, timeout=2 * DEADLINE)
        found.append(path.read_bytes())
    return found


def packets_of(stream):
    return list(map(Decoder().decode, Framer().feed(stream)))


def replies_of(stream):
    unasked = (StreamMetadata, PeriodicCounterCapture, TimelineMessages)
    return [packet for packet in packets_of(stream) if not isinstance(packet, unasked)]


def facts_of(stream):
    """Every link, with each entity named by its type and rank, and each text or event by kind."""
    packets = [each for each in packets_of(stream) if isinstance(each, TimelineMessages)]
    messages = [message for packet in packets for message in packet.messages]
    names = {each.guid: each.text for each in messages if isinstance(each, Label)}
    names |= {each.guid: names[each.name_guid] for each in messages if isinstance(each, EventClass)}
    links, ranks = [each for each in messages if isinstance(each, Relationship)], Counter()
    for link in links:
        if names[link.attribute] == "type" and link.head not in names:
            names[link.head] = f"{names[link.tail]} {ranks[link.tail]}"
            ranks[link.tail] += 1
    facts = set()
    for link in links:
        attribute = names[link.attribute]
        is_text = attribute in ("name", "backendId", "processId")
        tail = "a text" if is_text else names.get(link.tail, "an event")
        facts.add((link.link_type, names[link.head], attribute, tail))
    return facts


def test_the_replies_agree(streams):
    theirs, ours = map(replies_of, streams)
    assert kinds(theirs) == kinds(ours)
    differences = []
    for their, our in zip(theirs, ours, strict=True):
        if isinstance(our, CounterDirectory):
            # The reference has more counters, after Arm NN's five.
            their, our = (
                (each.categories[0].name, [replace(c, description="") for c in counters])
                for each, counters in ((their, their.counters), (our, our.counters[:5]))
            )
        if isinstance(our, TimelineDirectory):
            assert (their.missing_bytes, our.missing_bytes) == (4, 0)  # T-TL-DIRECTORY-LENGTH
        if their != our:
            differences.append((their, our))
    assert differences == [(Selection(0, (3, 3)), Selection(0, (3,)))]  # T-SEL-DISTINCT


def test_the_graphs_agree(streams):
    theirs, ours = map(facts_of, streams)
    assert len(theirs & ours) > 100
    assert theirs - ours == {  # T-TL-ONE-PARENT
        (0, "layer 1", "child", "workload 1"),
        (0, "layer 2", "child", "workload 0"),
    }
    assert ours - theirs == {(1, "network 1", "end_of_life", "an event")}  # T-TL-UNLOAD


def test_the_counts_and_version_tables_agree(streams):
    for packets in map(packets_of, streams):
        assert [sum(values_of(uid, packets)) for uid in (0, 1, 4)] == [2, 1, 5]
    theirs, ours = (read_stream(each).packets[0].packet.packet_versions for each in streams)
    assert set(theirs) == set(ours)


def test_only_arm_nn_violates_anything(streams):
    theirs, ours = map(violations, streams)
    assert {"T-TL-DIRECTORY-LENGTH", "T-TL-ONE-PARENT"} <= theirs
    assert not ours


if __name__ == "__main__":
    run_script(*sys.argv[1:])
