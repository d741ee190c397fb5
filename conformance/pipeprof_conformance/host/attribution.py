"""All the connections of a transcript, and the one requirement that its first lapse breaks.

A host that trips shows it in a few ways only: it hangs up, dies, falls silent or prints something
wrong. Which requirement that breaks depends on what we had done to it. Whatever follows the first
lapse may be its consequence, so only that one is charged.
"""

from dataclasses import dataclass, replace

from pipeprof_conformance.judging.ending import Ending, describe_exit
from pipeprof_conformance.judging.tally import Breach, Tally
from pipeprof_conformance.judging.transcript import MILLISECOND, Connected, Exited, Transcript

from .symptoms import Symptom, symptoms
from .trace.connection import HostConnection, Stressor
from .trace.printout import Printout

_REFLEX = 50 * MILLISECOND
"""A hang-up this soon after a packet is a reaction to it."""


@dataclass(frozen=True)
class FirstFailure:
    requirement: str
    connection: HostConnection
    breach: Breach
    doubt: str = ""
    """Why it may not be the host's fault."""
    is_link_down: bool = False


class HostTrace:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript, self.setting = transcript, transcript.setting
        connections = {e.connection: e for e in transcript.events if isinstance(e, Connected)}
        self.connections = [HostConnection(transcript, each) for each in connections.values()]
        self.printout = Printout(transcript, self.connections)
        self.exit = next((e for e in transcript.events if isinstance(e, Exited)), None)
        found = [
            each
            for each in symptoms(transcript, self.connections, self.printout)
            if not self._is_end_of_work(each)
        ]
        self.failure = self._blame(min(found, key=lambda each: each.time)) if found else None

    def charge(self, requirement: str, connection: HostConnection, tally: Tally) -> None:
        if self.failure and (self.failure.requirement, self.failure.connection) == (
            requirement,
            connection,
        ):
            if self.failure.doubt:
                tally.unsure(self.failure.doubt, firmly=True)
            else:
                tally.broken(self.failure.breach)

    def served_well(self, connection: HostConnection) -> bool:
        """Whether the host served a good target until we ended the connection or the case."""
        is_served = (
            connection.is_good and connection.is_answered and not connection.commands.is_swapped
        )
        return is_served and not (
            self.failure or connection.hung_up or self.printout.missing(connection)
        )

    def read_past(self, connection: HostConnection, offset: int) -> bool:
        """Whether the host showed that it read something, after the metadata, from `offset` on."""
        start = connection.stream.frames.offset[connection.stream.frames.row_at(offset)]
        if any(item.offset >= start for item in self.printout.shown(connection)):
            return True
        known = {
            uid
            for each in connection.directories
            if each.offset < start
            for uid in each.packet.by_uid()
        }
        return any(
            set(each.uids) - known and set(each.uids) <= connection.declared_before(each.arrived)
            for each in connection.commands
        )

    def next_good(self, connection: HostConnection) -> HostConnection | None:
        later = (
            each for each in self.connections if each.opened > connection.closed and each.is_good
        )
        return next(later, None)

    def open_beside(self, connection: HostConnection) -> list[HostConnection]:
        """The other connections that were open at some time that this one was."""
        return [
            each
            for each in self.connections
            if each is not connection
            and each.opened < connection.closed
            and connection.opened < each.closed
        ]

    def _is_end_of_work(self, symptom: Symptom) -> bool:
        """An undriven host may have a job to finish, as one with a command file has.

        It shows that by hanging up on even a plain target, in its own time or after giving it
        commands, or by exiting cleanly once its target has left.
        """
        if self.setting.driven or symptom.kind in ("silence", "misreading"):
            return False
        if self.exit:
            first = self.connections[0]
            is_after = first.is_good and first.left and not first.hung_up
            return bool(self.exit.status == 0 and is_after and symptom.time > first.until)
        return symptom.kind == "hang-up" and any(
            len(each.commands) > 1 or each.hung_up - each.target.times[-1] > _REFLEX
            for each in self.connections
            if each.is_plain and each.hung_up and not self.open_beside(each)
        )

    def _blame(self, symptom: Symptom) -> FirstFailure:
        connection, cause = self._cause_of(symptom)
        text, stderr = symptom.text, ""
        is_served_later = any(e.is_answered for e in self.connections if e.opened > symptom.time)
        is_gone = symptom.kind in ("exit", "hang-up", "refusal")
        exit_ = self.exit if is_gone and not is_served_later else None
        if exit_:
            text, stderr = describe_exit(exit_.status), exit_.stderr
        window = None if symptom.since is None else (symptom.since, symptom.time)
        is_about = symptom.offset is not None and connection is symptom.connection
        offset = symptom.offset if is_about else cause.offset
        message = f"after {cause.text}, the host {text}" if cause.text else f"the host {text}"
        breach = Breach(message, offset, "target", None, window, stderr)
        failure = FirstFailure(cause.requirement, connection, breach)
        if is_gone and self.setting.remote:
            return self._over_a_link(failure, exit_, is_served_later)
        has_worked = connection.is_good and len(connection.commands) > 1 and not self.setting.driven
        if exit_ and not exit_.status and has_worked:
            return replace(failure, doubt=f"{message}, as it also would when its work is done")
        return failure

    def _over_a_link(
        self, failure: FirstFailure, exit_: Exited | None, is_served_later: bool
    ) -> FirstFailure:
        """From afar, a host that has gone and a link that has dropped look much alike."""
        if exit_ is None and is_served_later:
            return replace(failure, doubt=f"{failure.breach.message}, or else the link dropped")
        if exit_ is None:
            doubt = "the link dropped: the connection ended, and no new one was served"
        elif not exit_.status or Ending(self.transcript, self.connections[-1].number).link_dropped:
            doubt = f"the link dropped: the launcher {describe_exit(exit_.status)}\n{exit_.stderr}"
        else:  # The status can be the launcher's own, so it has to happen again to count.
            return replace(failure, breach=replace(failure.breach, window=(exit_.time, exit_.time)))
        return replace(failure, doubt=doubt.strip(), is_link_down=True)

    def _cause_of(self, symptom: Symptom) -> tuple[HostConnection, Stressor]:
        """The hardest thing that the host had to cope with by then, and on which connection."""
        connection, time = symptom.connection, symptom.time
        earlier = [each for each in self.connections if each.opened <= connection.opened]
        if misbehaving := next((each for each in earlier[::-1] if each.misbehaviour), None):
            return misbehaving, Stressor(time, "H-SURVIVE", f"a target {misbehaving.misbehaviour}")
        is_beside = symptom.kind == "refusal" and connection.closed >= time
        if is_beside or any(each.opened < time for each in self.open_beside(connection)):
            return connection, Stressor(time, "H-CONCURRENT", "a second target connected")
        if connection.left and connection.left < time:
            return connection, self._left_behind(connection, time)
        if len(earlier) > 1 and not connection.is_answered and not connection.stressors:
            return earlier[-2], self._left_behind(earlier[-2], time)
        limit = time
        if symptom.offset is not None and symptom.kind == "misreading":
            frame = connection.stream.frame(connection.stream.frames.row_at(symptom.offset))
            limit = connection.target.time_of(frame.end - 1)
        if stressors := [each for each in connection.stressors if each.time <= limit]:
            return connection, stressors[-1]
        if symptom.requirement:
            return connection, Stressor(time, symptom.requirement, "")
        if not connection.stream.data:
            return connection, Stressor(time, "H-ACK", "a target connected")
        return connection, connection.content_before(time)

    @staticmethod
    def _left_behind(connection: HostConnection, time: int) -> Stressor:
        """A target has left in good order, and the host is no longer well."""
        if connection.is_plain or not connection.is_good:
            return Stressor(time, "H-SURVIVE", "a target closed its connection")
        cause = (
            connection.stressors[-1] if connection.stressors else connection.content_before(time)
        )
        return cause._replace(text=f"a target that sent {cause.text} had left")
