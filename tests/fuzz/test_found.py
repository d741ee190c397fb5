"""One small input for each kind of damage that has to get a clear answer."""

import json

import pytest

from pipeprof_conformance import replay
from pipeprof_conformance.judging.transcript import FORMAT, MAX_CONNECTIONS, Transcript
from pipeprof_conformance.library.checking import judge
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.target.trace import alignment
from pipeprof_conformance.tools.profiles import read_profile
from pipeprof_ref import wire
from pipeprof_ref.stream import read_stream

CONNECTED = {"event": "connected"}


def text_of(*events, **setting):
    timed = [{"time": time, **event} for time, event in enumerate(events)]
    lines = [{"format": FORMAT, **setting}, *timed]
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def test_json_that_is_nested_too_deeply(tmp_path):
    data = b'{"unknown": ' + b"[" * 100_000 + b"\n"
    with pytest.raises(UsageError, match="line 1: not part of a transcript"):
        Transcript.parse(data, "deep")
    (path := tmp_path / "deep.json").write_bytes(data)
    with pytest.raises(UsageError, match="is no saved failure"):
        replay(path)


@pytest.mark.parametrize(
    ("events", "problem"),
    [
        ([CONNECTED, CONNECTED], "line 3: connection 0 is made a second time"),
        ([{"event": "wrote", "sender": "target", "data": ""}], "line 2: no earlier `connected`"),
        ([CONNECTED, {"event": "closed", "by": "host", "connection": 1}], "makes connection 1"),
        ([CONNECTED, {"event": "refused", "duration": 10**400}], "line 3: the duration"),
        (
            [CONNECTED | {"connection": number} for number in range(MAX_CONNECTIONS + 1)],
            f"more than {MAX_CONNECTIONS} connections",
        ),
    ],
)
def test_events_that_no_run_can_have_recorded(events, problem):
    with pytest.raises(UsageError, match=problem):
        Transcript.parse(text_of(*events), "edited")


def test_a_clock_that_no_float_holds():
    with pytest.raises(UsageError, match="line 1: a clock isn't"):
        Transcript.parse(text_of(CONNECTED, clocks=[10**400]), "edited")


def stream_of(*packets):
    return b"".join(wire.encode(packet, "little") for packet in packets)


def test_repeated_echoes_late_in_a_long_exchange(monkeypatch):
    monkeypatch.setattr(alignment, "MAX_DETOURS", 20_000)
    asked = [wire.PeriodicCounterSelection(20_000 + number) for number in range(1500)]
    echoes = [*asked[:1400], *asked[1380:]]
    target = stream_of(wire.StreamMetadata(), wire.CounterDirectory(), *echoes)
    judgement = judge(Transcript.of_capture(target, stream_of(wire.ConnectionAck(), *asked)))
    assert judgement.problems == []
    assert [each.requirement for each in judgement.charges] == ["T-SEL-ECHO"] * 20


def test_a_summary_does_not_spell_out_wide_uid_ranges(monkeypatch):
    monkeypatch.delattr(wire.CounterDirectory, "by_uid")
    directories = [
        wire.CounterDirectory((wire.Category("c", (wire.Counter(first, 65_535, name, ""),)),))
        for first, name in ((5, "first"), (0, "second"))
    ]
    capture = wire.PeriodicCounterCapture(1, (wire.Sample(4, 1), wire.Sample(65_535, 1)))
    profile = read_profile(read_stream(stream_of(wire.StreamMetadata(), *directories, capture)))
    assert [each.name for each in profile.series] == ["second (core 4)", "first (core 65530)"]
