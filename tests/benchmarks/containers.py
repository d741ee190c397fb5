"""A generated capture as the other kinds of input: a transcript of `watch`, and gatord's folder."""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np

from pipeprof_conformance.judging import transcript as events
from pipeprof_ref import wire
from pipeprof_ref.stream import read_stream

from .captures import PERIOD_NS, UIDS

WRITE_SIZE = 1000
"""A busy program's packets reach `watch` a few at a time."""

_SELECTION = wire.PeriodicCounterSelection(PERIOD_NS // 1000, UIDS)
_COMMANDS = b"".join(map(wire.encode, (wire.ConnectionAck(), _SELECTION, wire.ActivateTimeline())))
_STOP = wire.encode(wire.PeriodicCounterSelection(0))


def _metadata_of(file):
    header = file.read(wire.HEADER_SIZE)
    return header + file.read(wire.Header.read(header, "little").body_length)


def save_transcript(capture, path):
    """The bytes pass at the times that the samples among them have."""
    encode, data = msgspec.json.Encoder().encode, capture.read_bytes()
    samples = read_stream(data).captures
    with capture.open("rb") as source:
        metadata = _metadata_of(source)
    starts = np.arange(len(metadata), len(data) - len(_STOP), WRITE_SIZE)
    times = np.interp(starts, samples.offset, samples.timestamp - samples.timestamp[0]) + starts
    end = int(times[-1]) + 1
    opening = (
        events.Connected(1),
        events.Wrote(2, "target", metadata),
        events.Wrote(3, "host", _COMMANDS),
    )
    writes = (
        events.Wrote(
            int(time), "target", data[start : min(start + WRITE_SIZE, len(data) - len(_STOP))]
        )
        for time, start in zip(times.tolist(), starts.tolist(), strict=True)
    )
    stop = (events.Wrote(end, "host", _STOP), events.Wrote(end + 1, "target", _STOP))
    ending = (*stop, events.Closed(end + 2, "target"), events.Ended(end + 3))
    setting = events.Setting(version=events.RELAYED_VERSION, relayed=True)
    with path.open("wb") as file:
        file.writelines(encode(each) + b"\n" for each in chain([setting], opening, writes, ending))


def frame(*parts):
    body = b"".join(parts)
    return len(body).to_bytes(4, "little") + body


def save_folder(capture, folder):
    """As in a local capture, there are no counters."""
    folder.mkdir()
    (folder / "captured.xml").write_text("<captured/>")
    framer, channel = wire.Framer("little"), b"\x0a\x7e"
    with capture.open("rb") as source, (folder / "0000000000").open("wb") as file:
        file.write(frame(channel, b"ARMNN_V1\n"))
        while data := source.read(1 << 20):
            for each in framer.feed(data):
                if each.header.family == 1 or each.header.type_word == 0:
                    words = (each.header.type_word, each.header.length_word)
                    file.write(frame(channel, *(e.to_bytes(4, "little") for e in words), each.body))


def _play(capture, address):
    """Be a target that sends the capture as fast as it is read."""
    with socket.socket(socket.AF_UNIX) as connection, capture.open("rb") as source:
        connection.connect(address)
        connection.sendall(_metadata_of(source))
        connection.recv(len(_COMMANDS), socket.MSG_WAITALL)
        while data := source.read(WRITE_SIZE):
            connection.sendall(data)


@contextmanager
def watching(capture, folder):
    """Give the words of a `pipeprof watch` between a target that sends the capture, and a host."""
    near, far = folder / "watch.sock", folder / "host.sock"
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor(1) as host:
        listener.bind(str(far))
        listener.listen()
        listener.settimeout(60)
        host.submit(_drain, listener)
        yield (
            "watch",
            "--address",
            near,
            "--to",
            far,
            "--",
            sys.executable,
            "-m",
            __name__,
            capture,
            near,
        )
    far.unlink()


def _drain(listener):
    """Be the host of one such target."""
    connection, _ = listener.accept()
    with connection:
        connection.recv(1 << 16)
        connection.sendall(_COMMANDS)
        while connection.recv(1 << 20):
            pass


if __name__ == "__main__":
    _play(Path(sys.argv[1]), sys.argv[2])
