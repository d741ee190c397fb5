"""A host's behaviour in one case, across all its connections."""

from collections.abc import Sequence
from itertools import filterfalse

from pipeprof_conformance.judging.transcript import Exited, Transcript
from pipeprof_conformance.model.thresholds import HOST_REACTS_WITHIN

from .connection import HostConnection, share_a_uid
from .printout import Printout
from .symptoms import Symptom, symptoms

__all__ = ["HostConnection", "HostTrace"]


class HostTrace:
    def __init__(self, transcript: Transcript, connections: Sequence[HostConnection] = ()) -> None:
        self.transcript, self.setting = transcript, transcript.setting
        self.connections = [*connections] or [
            HostConnection(transcript, each) for each in transcript.connections()
        ]
        self.printout = Printout(transcript, self.connections)
        self.exit = next(iter(transcript.all_of(Exited)), None)
        found = symptoms(transcript, self.connections, self.printout)
        self.symptoms = sorted(filterfalse(self._is_end_of_work, found), key=lambda each: each.time)
        self.first_symptom = next(iter(self.symptoms), None)
        """The first sign that the host failed. Whatever follows may only be its consequence."""

    def served_well(self, connection: HostConnection) -> bool:
        """Whether the host served a good target until we ended the connection or the case."""
        if self.first_symptom or connection.misbehaviour or connection.hung_up:
            return False
        is_served = connection.is_good and connection.is_answered
        return is_served and not (
            connection.commands.is_swapped or self.printout.missing(connection)
        )

    def read_past(self, connection: HostConnection, offset: int) -> bool:
        """Whether a line or a selection shows that the host read on from the packet at `offset`."""
        start = connection.stream.frames.offset[connection.stream.frames.row_at(offset)]
        if any(item.offset >= start for item in self.printout.shown(connection)):
            return True
        later = {uid for uid, first in connection.declarations.items() if first.offset >= start}
        return bool(later) and any(
            not later.isdisjoint(each.uids) and not connection.undeclared(each.uids, each.arrived)
            for each in connection.commands
        )

    def shared_uid_sent(self, connection: HostConnection) -> int | None:
        """When this good target and another first gave the same uid to different counters."""
        times = (
            max(connection.target.time_of(own.offset), other.target.time_of(theirs.offset))
            for other in self.connections
            if other is not connection and other.is_good and connection.is_good
            for own in connection.directories
            for theirs in other.directories
            if share_a_uid(own.packet, theirs.packet)
        )
        return min(times, default=None)

    def next_good(self, connection: HostConnection) -> HostConnection | None:
        """The first well-behaved target that connected after this connection had ended."""
        later = (
            each for each in self.connections if each.opened > connection.closed and each.is_good
        )
        return next(later, None)

    def open_beside(self, connection: HostConnection) -> list[HostConnection]:
        """The other connections that were open at the same time as this connection."""
        return [
            each
            for each in self.connections
            if each is not connection
            and each.opened < connection.closed
            and connection.opened < each.closed
        ]

    def _is_end_of_work(self, symptom: Symptom) -> bool:
        """Whether a symptom only means that an undriven host has finished, say, its command file.

        Such a host shows that by hanging up on even a plain target, in its own time or after giving it
        commands, or by exiting cleanly once its target has left.
        """
        if self.setting.driven or self.setting.relayed or not symptom.is_gone:
            return False
        if self.exit:
            first = self.connections[0]
            is_after = first.is_good and first.left and not first.hung_up
            return bool(self.exit.status == 0 and is_after and symptom.time > first.until)
        return symptom.kind == "hang-up" and any(
            len(each.commands) > 1 or each.hung_up - each.target.times[-1] > HOST_REACTS_WITHIN
            for each in self.connections
            if each.is_plain and each.hung_up and not self.open_beside(each)
        )
