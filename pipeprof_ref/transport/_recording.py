"""Capture files: one direction's bytes, end to end."""

import logging
from contextlib import suppress
from io import FileIO
from pathlib import Path

from .interface import Connection, ConnectionWrapper

log = logging.getLogger(__package__)


class RecordingConnection(ConnectionWrapper):
    """A connection that copies the bytes sent and received to files, which it overwrites.

    A file that can't be written is logged and given up, and the connection carries on.
    """

    def __init__(self, inner: Connection, outgoing: Path | None, incoming: Path | None) -> None:
        super().__init__(inner)
        self._outgoing = _CaptureFile(outgoing)
        self._incoming = _CaptureFile(incoming)

    def receive(self) -> bytes:
        data = self.inner.receive()
        self._incoming.write(data)
        return data

    def send(self, data: bytes) -> int:
        count = self.inner.send(data)
        self._outgoing.write(data[:count])
        return count

    def close(self) -> None:
        self.inner.close()
        self.stop_recording()

    def stop_recording(self) -> None:
        """Close the files, and leave the connection open."""
        self._outgoing.close()
        self._incoming.close()


class _CaptureFile:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._file: FileIO | None = None
        try:
            # With a buffer, a forked child would write its copy of what was in it.
            self._file = path.open("wb", buffering=0) if path else None
        except OSError as error:
            self._give_up(error)

    def write(self, data: bytes) -> None:
        while data and (file := self._file):
            try:
                data = data[file.write(data) :]
            except OSError as error:
                self._give_up(error)

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(OSError):
                file.close()

    def _give_up(self, error: OSError) -> None:
        log.error("can't write the capture file %s: %s", self._path, error.strerror)
        self.close()
