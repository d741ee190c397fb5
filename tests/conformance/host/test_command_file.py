"""Reading GatordMock's command files, and running them in memory."""

import pytest

from pipeprof_conformance.host.reference import CommandLine, host_observer, read_command_file
from pipeprof_conformance.support.errors import UsageError
from pipeprof_ref.host import Conversation
from pipeprof_ref.testing import FakeConnection
from pipeprof_ref.wire import (
    ActivateTimeline,
    Category,
    ConnectionAck,
    Counter,
    CounterDirectory,
    DeactivateTimeline,
    Event,
    Label,
    PeriodicCounterCapture,
    PeriodicCounterSelection,
    PerJobCounterCapture,
    RequestCounterDirectory,
    Sample,
    StreamMetadata,
    TimelineDirectory,
    TimelineMessages,
)

TEXT = "LIST\nSET 500 1 9\nENABLE\nWAIT 2000\nDISABLE\n"
STEPS = [
    CommandLine("LIST"),
    CommandLine("SET", 500, (1, 9)),
    CommandLine("ENABLE"),
    CommandLine("WAIT", 2000),
    CommandLine("DISABLE"),
]
DIRECTORY = CounterDirectory((Category("Main", (Counter(1, 2, "Two\ncores", "Per core"),)),))


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.lower().rstrip(),
        "# Capture for a while.\n\n" + TEXT.replace("\n", "  # why\n\n").replace(" ", "\t"),
    ],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, text):
    (path := tmp_path / "commands").write_bytes(text.encode())
    assert read_command_file(path) == STEPS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"LIST\n\nJUMP 3", "line 3: 'JUMP' is no command"),
        (b"LIST all", "line 1: expected LIST, and got 'LIST all'"),
        (b"SET", "line 1: expected SET PERIOD UID..."),
        (b"SET 10 1,2", "line 1: a uid is a whole number from 0 to 65535, not '1,2'"),
        (b"SET 10 65536", "line 1: a uid"),
        (b"SET 4294967296", "line 1: a period"),
        (b"WAIT 1.5", "line 1: a wait"),
        (b"# nothing\n", "has no commands"),
        ("LIST".encode("utf-16"), "isn't UTF-8 text"),
    ],
)
def test_a_bad_file_is_refused_with_cause_and_place(tmp_path, content, message):
    (path := tmp_path / "commands").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        read_command_file(path)


def conversation_with(**options):
    connection, shown = FakeConnection(), []
    observer = host_observer(**options, show=lambda text: shown.extend(text.split("\n")))
    return connection, Conversation(connection, observer), shown


def test_a_script_waits_for_the_directory_its_pauses_and_its_last_reply(caplog):
    connection, conversation, _ = conversation_with(steps=STEPS)
    assert (conversation.poll(0), connection.take()) == (None, [])
    connection.inject(StreamMetadata())
    conversation.poll(0)
    assert connection.take() == [ConnectionAck(), RequestCounterDirectory()]
    connection.inject(DIRECTORY, DIRECTORY)
    assert conversation.poll(7) == 2_000_007
    assert connection.take() == [PeriodicCounterSelection(500, (1,)), ActivateTimeline()]
    assert "not selecting uid 9" in caplog.text
    conversation.poll(2_000_007)
    assert (connection.take(), connection.is_closed) == ([DeactivateTimeline()], False)
    connection.inject(PeriodicCounterSelection(500, (1,)))
    conversation.poll(2_000_008)
    assert connection.is_closed


def test_a_script_ends_though_the_target_never_answers():
    connection, conversation, _ = conversation_with(steps=STEPS)
    connection.inject(StreamMetadata())
    now = 0
    while now is not None:
        now = conversation.poll(now)
    assert connection.is_closed and len(connection.packets()) == 5


def test_a_driven_host_prints_each_uid_sample_label_and_event_with_texts_escaped():
    connection, conversation, shown = conversation_with(driven=True)
    connection.inject(
        StreamMetadata(),
        DIRECTORY,
        PeriodicCounterCapture(1, (Sample(2, 2**32 - 1),)),
        PerJobCounterCapture(1, 1, (Sample(1, 5),)),
        TimelineDirectory(),
        TimelineMessages((Label(2**63, "red\x1b[31m"), Event(99, 1, 4))),
    )
    conversation.poll(0)
    required = [
        line for line in shown if line.split()[0] in ("counter", "sample", "label", "event")
    ]
    assert required == [
        "counter 1 Two\\ncores",
        "counter 2 Two\\ncores",
        "sample 2 4294967295",
        "sample 1 5",
        "label 9223372036854775808 red\\x1b[31m",
        "event 4 99",
    ]
