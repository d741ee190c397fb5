"""A target that a launcher, such as ssh, starts out of our sight."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pipeprof_conformance.judging.transcript import Setting, Transcript
from pipeprof_conformance.model.thresholds import DEADLINE
from pipeprof_ref.stream import read_stream
from pipeprof_ref.transport import Address
from pipeprof_ref.wire import StreamMetadata

from .link import StartError
from .listening import StartedTarget
from .socket_link import SocketLink

_FIRST_PIDS = 300
"""Each fresh container gives out these pids anew. Anywhere else, Linux never reuses them."""
_ENOUGH_FOR_METADATA = 1 << 16
_REMEDY = (
    "The launcher must end its program when it is ended itself, as bridge.sh does. "
    "End what it has left running, too."
)


class LaunchedTarget(StartedTarget):
    """A remote target. We can neither end its process, nor see which process connects.

    So the run stops at any sign that an instance has outlived its case, before it is judged.
    """

    def __init__(
        self,
        command: Sequence[str],
        address: Address,
        listener: socket.socket,
        setting: Setting,
        *,
        same_pid: bool,
    ) -> None:
        """With `same_pid`, a pid that an earlier case saw doesn't count as such a sign."""
        super().__init__(command, address, listener, setting)
        self._same_pid = same_pid
        self._earlier_pids: set[int] = set()

    @contextmanager
    def start(self) -> Iterator[SocketLink]:
        with super().start() as link:
            yield link
            pids = {pid for pid in _announced_pids(link) if pid >= _FIRST_PIDS}
            if not self._same_pid and (again := pids & self._earlier_pids):
                raise StartError(
                    f"the target with the pid {min(again)} is that of an earlier case.\n{_REMEDY}\n"
                    "If each instance really announces that pid, as on an emulator that boots "
                    "afresh, pass --same-pid."
                )
            self._earlier_pids |= pids
            if not link.closes_with_its_program(int(DEADLINE * self.setting.time_scale)):
                raise StartError(
                    f"the target stayed connected after its launcher was ended.\n{_REMEDY}"
                )


def _announced_pids(link: SocketLink) -> Iterator[int]:
    transcript = Transcript(link.setting, tuple(link.events))
    for number in transcript.connections():
        sent = b"".join(each.data for each in transcript.writes("target", number))
        metadata = read_stream(sent[:_ENOUGH_FOR_METADATA]).all_of(StreamMetadata)
        yield from (each.packet.pid for each in metadata[:1])
