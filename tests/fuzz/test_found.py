"""One small input for each kind of damage that has to get a clear answer."""

import json

import pytest

from pipeprof_conformance.errors import UsageError
from pipeprof_conformance.failures import load_failure
from pipeprof_conformance.transcript import FORMAT, MAX_CONNECTIONS, Transcript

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
        load_failure(path)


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
