"""Capture files, and file-only mode."""

from pipeprof_ref.target import Options, State
from pipeprof_ref.wire import ConnectionAck
from tests.reference.target.rig import REQUESTS, Rig, graph_of, kinds, values_of, violations


def test_each_host_gets_capture_files_of_its_own(tmp_path):
    options = Options(outgoing_capture_file=tmp_path / "out", incoming_capture_file=tmp_path / "in")
    rig = Rig(options).active()
    for _ in range(2):  # The second connection is never acknowledged, and the third replaces it.
        rig.connection.hang_up()
        rig.wait(100)
    rig.command(ConnectionAck())
    rig.service.stop()
    first, _, third = rig.connector.connections
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        "out": first.sent,
        "in": first.received,
        "out.2": third.sent,
        "in.2": third.received,
    }


def test_a_capture_file_that_cannot_be_written_is_only_logged(tmp_path, caplog):
    options = Options(outgoing_capture_file="/dev/full", incoming_capture_file=tmp_path / "no/dir")
    assert Rig(options).active().service.state is State.ACTIVE
    assert "/dev/full: No space left" in caplog.text
    assert "no/dir: No such file" in caplog.text


def test_file_only_mode_samples_at_a_period_below_the_floor_for_hosts():
    seen = []
    rig = Rig(Options(file_only=True, capture_period=1000, local_packet_handlers=[seen.append]))
    rig.connected().wait(10)
    assert len(values_of(REQUESTS, seen)) == 11


def test_file_only_mode_needs_no_host(tmp_path, caplog):
    seen, path = [], tmp_path / "capture.bin"
    options = Options(
        file_only=True,
        timeline_enabled=True,
        capture_period=10_000,
        byte_order="big",
        outgoing_capture_file=path,
        local_packet_handlers=[lambda packet: 1 / 0, seen.append],
    )
    rig = Rig(options).connected()
    rig.do("load 1", "infer 2", f"add {REQUESTS} 7")
    rig.wait(10)
    rig.do(f"add {REQUESTS} 2")
    rig.service.stop()
    assert rig.connector.attempts == 0
    assert kinds(seen[:3]) == ["StreamMetadata", "CounterDirectory", "TimelineDirectory"]
    assert values_of(REQUESTS, seen) == [0, 7, 2]
    assert len(graph_of(path.read_bytes()).inferences.guid) == 2
    assert not violations(path.read_bytes())
    assert caplog.text.count("local packet handler 0 failed") == 1
