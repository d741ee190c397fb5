"""Performs a script on a link, and has the result judged."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.judging.transcript import DEADLINE, MILLISECOND, Ended, Transcript
from pipeprof_conformance.library.judge import Judgement, judge

from .link import Link, StartError, Subject
from .socket_link import Flood

Step = TypeVar("Step")


class Script(msgspec.Struct, Generic[Step], frozen=True):
    """Concrete steps, which depend on nothing but the order in which they are performed."""

    name: str
    aims: tuple[str, ...]
    """The requirements that it is meant to exercise."""
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Attempt(Generic[Step]):
    script: Script[Step]
    transcript: Transcript
    judgement: Judgement


class Abandon(Exception):
    """The script can't go on. That is no verdict: the judge decides whose fault it is."""

    def __init__(self, reason: str, *, unsupported: bool = False) -> None:
        super().__init__(reason)
        self.unsupported = unsupported


class Performer(ABC, Generic[Step]):
    def __init__(self, link: Link) -> None:
        self.link = link
        self.timeout = self.scaled(DEADLINE) + 100 * MILLISECOND
        """A little more than the judge's, so that a wait in vain is long enough to count."""
        self.abandoned: Abandon | None = None

    @abstractmethod
    def perform(self, step: Step) -> None:
        """Raises Abandon."""

    def scaled(self, duration: int) -> int:
        return int(duration * self.link.setting.time_scale)

    def wait(self, is_done: Callable[[], object], timeout: int) -> bool:
        """As the link's, but the script is abandoned if the subject exits first."""
        self.link.wait(lambda: is_done() or self.link.exit, timeout)
        if is_done():
            return True
        if self.link.exit:
            raise Abandon(
                f"the program {describe_exit(self.link.exit.status)} before the case ended"
            )
        return False

    def run(self, steps: Iterable[Step]) -> None:
        try:
            for step in steps if not self.abandoned else ():
                self.perform(step)
        except Abandon as abandoned:
            self.abandoned = abandoned
        except Flood as flood:
            self.abandoned = Abandon(str(flood))

    def snapshot(self, script: Script[Step]) -> Transcript:
        setting = msgspec.structs.replace(self.link.setting, case=script.name, aims=script.aims)
        abandoned = self.abandoned or Abandon("")
        ended = Ended(self.link.next_time(), str(abandoned), abandoned.unsupported)
        return Transcript(setting, (*self.link.events, ended))

    def finish(self, script: Script[Step]) -> Attempt[Step]:
        """Judge what happened. While something that is due isn't late yet, listen on."""
        deadline = self.link.now() + 2 * self.timeout
        pause = 10 * MILLISECOND
        while True:
            transcript = self.snapshot(script)
            judgement = judge(transcript)
            if not judgement.is_waiting or self.link.now() >= deadline:
                return Attempt(script, transcript, judgement)
            try:
                self.link.wait(lambda: self.link.exit, pause)
            except Flood as flood:
                self.abandoned, deadline = Abandon(str(flood)), 0
            pause = min(3 * pause, self.timeout // 4)


@dataclass(frozen=True)
class Bench(Generic[Step]):
    """A subject, and the way to perform steps on it."""

    subject: Subject
    performer: Callable[[Link], Performer[Step]]

    def attempt(self, script: Script[Step]) -> Attempt[Step]:
        """Perform the script once, on a fresh instance. Raises StartError."""
        with self.subject.start() as link:
            performer = self.performer(link)
            performer.run(script.steps)
            return performer.finish(script)

    def confirmed(
        self, script: Script[Step], first: Attempt[Step] | None = None, known: Iterable[str] = ()
    ) -> Attempt[Step]:
        """An attempt in which every violation that rests on timing has happened before.

        The requirements that are `known` to be violated need no such repeat.
        """
        attempt = first or self.attempt(script)
        before = set(known)
        for repeats_left in (2, 1, 0):
            tallies = attempt.judgement.tallies
            new = {id_ for id_, tally in tallies.items() if tally.rests_on_timing} - before
            if not (new or any(tally.stalled for tally in tallies.values())):
                break
            reason = "it happened once, and not when that was repeated"
            if repeats_left:
                before |= new
                try:
                    attempt = self.attempt(script)
                    continue
                except StartError as error:
                    attempt.judgement.problems.append(str(error))
                    reason = "it happened once, and the subject couldn't be reached to repeat that"
            for id_ in new:
                tallies[id_].withdraw(reason)
            break
        return attempt
