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
from .trace.connection import Stimulus, Visit
from .trace.printout import Printout

_REFLEX = 50 * MILLISECOND
"""A hang-up this soon after a packet is a reaction to it."""


@dataclass(frozen=True)
class Lapse:
    requirement: str
    visit: Visit
    breach: Breach
    doubt: str = ""
    """Why it may not be the host's fault."""
    is_link_down: bool = False


class Hearing:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript, self.setting = transcript, transcript.setting
        connections = {e.connection: e for e in transcript.events if isinstance(e, Connected)}
        self.visits = [Visit(transcript, each) for each in connections.values()]
        self.printout = Printout(transcript, self.visits)
        self.exit = next((e for e in transcript.events if isinstance(e, Exited)), None)
        found = [
            each
            for each in symptoms(transcript, self.visits, self.printout)
            if not self._is_end_of_work(each)
        ]
        self.lapse = self._blame(min(found, key=lambda each: each.time)) if found else None

    def charge(self, requirement: str, visit: Visit, tally: Tally) -> None:
        if self.lapse and (self.lapse.requirement, self.lapse.visit) == (requirement, visit):
            if self.lapse.doubt:
                tally.unsure(self.lapse.doubt, firmly=True)
            else:
                tally.broken(self.lapse.breach)

    def coped(self, visit: Visit) -> bool:
        """Whether the host served a good target until we ended the connection or the case."""
        is_served = visit.is_good and visit.is_answered and not visit.commands.is_swapped
        return is_served and not (self.lapse or visit.hung_up or self.printout.missing(visit))

    def read_past(self, visit: Visit, offset: int) -> bool:
        """Whether the host showed that it read something, after the metadata, from `offset` on."""
        start = visit.stream.frames.offset[visit.stream.frames.row_at(offset)]
        if any(item.offset >= start for item in self.printout.shown(visit)):
            return True
        known = {
            uid for each in visit.directories if each.offset < start for uid in each.packet.by_uid()
        }
        return any(
            set(each.uids) - known and set(each.uids) <= visit.declared_before(each.arrived)
            for each in visit.commands
        )

    def next_good(self, visit: Visit) -> Visit | None:
        later = (each for each in self.visits if each.opened > visit.closed and each.is_good)
        return next(later, None)

    def company_of(self, visit: Visit) -> list[Visit]:
        """The other connections that were open at some time that this one was."""
        return [
            each
            for each in self.visits
            if each is not visit and each.opened < visit.closed and visit.opened < each.closed
        ]

    def _is_end_of_work(self, symptom: Symptom) -> bool:
        """An undriven host may have a job to finish, as one with a command file has.

        It shows that by hanging up on even a plain target, in its own time or after giving it
        commands, or by exiting cleanly once its target has left.
        """
        if self.setting.driven or symptom.kind in ("silence", "misreading"):
            return False
        if self.exit:
            first = self.visits[0]
            is_after = first.is_good and first.left and not first.hung_up
            return bool(self.exit.status == 0 and is_after and symptom.time > first.until)
        return symptom.kind == "hang-up" and any(
            len(each.commands) > 1 or each.hung_up - each.target.times[-1] > _REFLEX
            for each in self.visits
            if each.is_plain and each.hung_up and not self.company_of(each)
        )

    def _blame(self, symptom: Symptom) -> Lapse:
        visit, cause = self._cause_of(symptom)
        text, stderr = symptom.text, ""
        is_served_later = any(e.is_answered for e in self.visits if e.opened > symptom.time)
        is_gone = symptom.kind in ("exit", "hang-up", "refusal")
        exit_ = self.exit if is_gone and not is_served_later else None
        if exit_:
            text, stderr = describe_exit(exit_.status), exit_.stderr
        window = None if symptom.since is None else (symptom.since, symptom.time)
        is_about = symptom.offset is not None and visit is symptom.visit
        offset = symptom.offset if is_about else cause.offset
        message = f"after {cause.text}, the host {text}" if cause.text else f"the host {text}"
        breach = Breach(message, offset, "target", None, window, stderr)
        lapse = Lapse(cause.requirement, visit, breach)
        if is_gone and self.setting.remote:
            return self._over_a_link(lapse, exit_, is_served_later)
        has_worked = visit.is_good and len(visit.commands) > 1 and not self.setting.driven
        if exit_ and not exit_.status and has_worked:
            return replace(lapse, doubt=f"{message}, as it also would when its work is done")
        return lapse

    def _over_a_link(self, lapse: Lapse, exit_: Exited | None, is_served_later: bool) -> Lapse:
        """From afar, a host that has gone and a link that has dropped look much alike."""
        if exit_ is None and is_served_later:
            return replace(lapse, doubt=f"{lapse.breach.message}, or else the link dropped")
        if exit_ is None:
            doubt = "the link dropped: the connection ended, and no new one was served"
        elif not exit_.status or Ending(self.transcript, self.visits[-1].number).link_dropped:
            doubt = f"the link dropped: the launcher {describe_exit(exit_.status)}\n{exit_.stderr}"
        else:  # The status can be the launcher's own, so it has to happen again to count.
            return replace(lapse, breach=replace(lapse.breach, window=(exit_.time, exit_.time)))
        return replace(lapse, doubt=doubt.strip(), is_link_down=True)

    def _cause_of(self, symptom: Symptom) -> tuple[Visit, Stimulus]:
        """The hardest thing that the host had to cope with by then, and on which connection."""
        visit, time = symptom.visit, symptom.time
        earlier = [each for each in self.visits if each.opened <= visit.opened]
        if rude := next((each for each in earlier[::-1] if each.misconduct), None):
            return rude, Stimulus(time, "H-SURVIVE", f"a target {rude.misconduct}")
        is_beside = symptom.kind == "refusal" and visit.closed >= time
        if is_beside or any(each.opened < time for each in self.company_of(visit)):
            return visit, Stimulus(time, "H-CONCURRENT", "a second target connected")
        if visit.left and visit.left < time:
            return visit, self._left_behind(visit, time)
        if len(earlier) > 1 and not visit.is_answered and not visit.hazards:
            return earlier[-2], self._left_behind(earlier[-2], time)
        limit = time
        if symptom.offset is not None and symptom.kind == "misreading":
            frame = visit.stream.frame(visit.stream.frames.row_at(symptom.offset))
            limit = visit.target.time_of(frame.end - 1)
        if hazards := [each for each in visit.hazards if each.time <= limit]:
            return visit, hazards[-1]
        if symptom.requirement:
            return visit, Stimulus(time, symptom.requirement, "")
        if not visit.stream.data:
            return visit, Stimulus(time, "H-ACK", "a target connected")
        return visit, visit.content_before(time)

    @staticmethod
    def _left_behind(visit: Visit, time: int) -> Stimulus:
        """A target has left in good order, and the host is no longer well."""
        if visit.is_plain or not visit.is_good:
            return Stimulus(time, "H-SURVIVE", "a target closed its connection")
        cause = visit.hazards[-1] if visit.hazards else visit.content_before(time)
        return cause._replace(text=f"a target that sent {cause.text} had left")
