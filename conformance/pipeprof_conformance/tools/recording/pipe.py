"""A recording that goes to a pipe or a device, whose reader may be slow, stalled or absent.

A thread does the writing, so the reader holds up neither the targets nor Ctrl-C. The captures of
several targets go out one after the other, as joined recordings. A pipe can't be read back, so a
temporary file gets a copy, to be searched for losses.
"""

import os
import select
import threading
import time
from contextlib import suppress
from io import FileIO
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryFile

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import open_stream, write_all

from .capture import TargetRecording

MAX_UNWRITTEN = 256 * 1024 * 1024
"""So many bytes can wait in memory for the reader."""
MAX_COPIED = 256 * 1024 * 1024


class Pipe:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.error = ""
        """Why no more can be written, if that is so."""
        self._queued = self._written = 0
        self._moved_at = time.monotonic()
        self._copy: FileIO | None = None
        with suppress(OSError):
            self._copy = TemporaryFile(buffering=0)  # noqa: SIM115 (it lasts as long as the pipe)
        self._captures: SimpleQueue[SimpleQueue[bytes] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._write_captures, daemon=True)
        self._thread.start()

    @property
    def unwritten(self) -> int:
        return self._queued - self._written

    @property
    def copy(self) -> Path | None:
        """A file with all that was written, unless there was no room for that."""
        return Path(f"/proc/self/fd/{self._copy.fileno()}") if self._copy else None

    @property
    def seconds_stalled(self) -> float:
        """For how long the reader has taken nothing."""
        return time.monotonic() - self._moved_at

    def new_capture(self) -> TargetRecording:
        return _PipedCapture(self)

    def new_queue(self) -> SimpleQueue[bytes]:
        """A queue for one capture, which an empty item ends. It is written after the earlier ones."""
        self._captures.put(queue := SimpleQueue[bytes]())
        return queue

    def make_room(self, size: int) -> None:
        """Count bytes that are about to be queued. Raises UsageError if they can't be."""
        if self.error:
            raise UsageError(self.error)
        if self.unwritten + size > MAX_UNWRITTEN:
            raise UsageError(
                f"{MAX_UNWRITTEN >> 20} MiB are waiting to be written to {self.path}, which is the limit"
            )
        if not self.unwritten:
            self._moved_at = time.monotonic()
        self._queued += size

    def finish(self, timeout: float) -> bool:
        """Wait for the writing to end, once all captures are closed. Returns whether it has."""
        self._captures.put(None)
        self._thread.join(timeout)
        return bool(self.error) or not self.unwritten

    def _write_captures(self) -> None:
        try:
            with open_stream(self.path) as stream:
                while queue := self._captures.get():
                    while packets := memoryview(queue.get()):
                        self._add_to_copy(packets)
                        while packets:  # In small writes, so that a slow reader shows as alive.
                            size = os.write(stream.fileno(), packets[: select.PIPE_BUF])
                            packets, self._moved_at = packets[size:], time.monotonic()
                            self._written += size
        except OSError as error:
            self.error = f"can't write {self.path}: {error.strerror}"

    def _add_to_copy(self, packets: memoryview) -> None:
        if self._copy:
            with suppress(OSError):
                if self._written + len(packets) <= MAX_COPIED:
                    write_all(self._copy, packets)
                    return
            self._copy.close()
            self._copy = None


class _PipedCapture:
    def __init__(self, pipe: Pipe) -> None:
        self.path, self.size = pipe.path, 0
        self._pipe = pipe
        self._queue: SimpleQueue[bytes] | None = None

    def append(self, packets: bytes | bytearray) -> None:
        self._pipe.make_room(len(packets))
        self._queue = self._queue or self._pipe.new_queue()
        self._queue.put(bytes(packets))
        self.size += len(packets)

    def close(self) -> None:
        if self._queue:
            self._queue.put(b"")
