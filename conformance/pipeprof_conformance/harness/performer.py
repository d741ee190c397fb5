"""Performs a script on a link, and has the result judged."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Generic

import msgspec

from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.judging.judgement import Judgement, Script, Step, UndoneStep
from pipeprof_conformance.judging.transcript import MILLISECOND, Ended, Stalled, Transcript
from pipeprof_conformance.model.thresholds import DEADLINE, MARGIN

from .link import Flood, Link
from .situation import Situation
from .steps import Repetition

_REPEATS_TO_TIME = 3


class Abandon(Exception):
    """The script can't go on. That is no verdict: the judge decides whose fault it is."""

    def __init__(self, reason: str, *, unsupported: bool = False, optional: bool = False) -> None:
        """`optional` means that the script allows for stopping here, so no step counts as undone."""
        super().__init__(reason)
        self.unsupported, self.optional = unsupported or optional, optional


class Skip(Exception):
    """The step has nothing to act on, or an optional reply didn't come. The script goes on."""


class Performer(ABC, Generic[Step]):
    """Plays the other end to a subject, one step at a time."""

    def __init__(self, link: Link, situation: Situation[Step]) -> None:
        self.link, self.situation = link, situation
        self.timeout = self.scaled(DEADLINE) + MARGIN
        self.abandoned: Abandon | None = None
        self._is_flooded = False
        self._undone: list[UndoneStep] = []

    @abstractmethod
    def perform(self, step: Step) -> None:
        """Do one step, and wait for the replies that are due. Raises Abandon or Skip."""

    def scaled(self, duration: int) -> int:
        return int(duration * self.link.setting.time_scale)

    def wait(self, is_done: Callable[[], object], timeout: int) -> bool:
        """Wait until `is_done`, and return whether it is. Raises Abandon if the subject exits."""
        self.link.wait(lambda: is_done() or self.link.exit, timeout)
        if is_done():
            return True
        if self.link.exit:
            raise Abandon(
                f"the program {describe_exit(self.link.exit.status)} before the case ended"
            )
        return False

    def run(self, steps: Sequence[Step]) -> None:
        for number, step in enumerate(steps, 1):
            if self._is_flooded or (self.abandoned and not self.is_done_regardless(step)):
                continue
            try:
                self._perform_and_follow(step)
            except (Abandon, Flood, Skip) as why:
                if not (self.abandoned or (isinstance(why, Abandon) and why.optional)):
                    text = f"step {number} ({step}) wasn't done: {why}"
                    self._undone.append(UndoneStep(text, not isinstance(why, Skip), number))
                if not isinstance(why, Skip):
                    self._give_up(why)

    def _perform_and_follow(self, step: Step) -> None:
        if not isinstance(step, Repetition):
            self.perform(step)
            self.situation.take(step)
            return
        within, first = self.scaled(step.within_ms * MILLISECOND), self.link.now()
        quickest, has_stalled = within, False
        for done in range(1, step.times + 1):
            started, recorded = self.link.now(), len(self.link.events)
            for each in step.steps:
                with suppress(Skip):
                    self._perform_and_follow(each)
            # On a busy machine, only the quickest repeat shows how slow the subject itself is.
            stalls = sum(e.duration for e in self.link.events[recorded:] if isinstance(e, Stalled))
            quickest = min(quickest, max(self.link.now() - started - stalls, quickest // 2))
            has_stalled |= stalls > 0
            took = done * quickest if has_stalled else self.link.now() - first
            if within and took >= within and done >= _REPEATS_TO_TIME:
                return

    def is_done_regardless(self, step: Step) -> bool:
        """Whether a step is still done after the script was abandoned."""
        return False

    def _give_up(self, why: Abandon | Flood) -> None:
        if isinstance(why, Flood):
            self.abandoned, self._is_flooded = Abandon(str(why)), True
        else:
            self.abandoned = self.abandoned or why

    def snapshot(self, script: Script[Step]) -> Transcript:
        """The transcript so far."""
        self.link.time_stalled()  # Records a stall that has only just ended.
        setting = msgspec.structs.replace(self.link.setting, case=script.name, aims=script.aims)
        abandoned = self.abandoned or Abandon("")
        ended = Ended(
            self.link.next_time(), str(abandoned), abandoned.unsupported, self._is_flooded
        )
        return Transcript(setting, (*self.link.events, ended))

    def finish(self, script: Script[Step], judge: Callable[[Transcript], Judgement]) -> Judgement:
        """Judge what happened. Keep listening while a reply is due and not yet late."""
        end = 2 * self.timeout - self.link.time_stalled() + self.link.now()
        pause = 10 * MILLISECOND
        while True:
            is_over = self._is_flooded or self.link.now() >= end + self.link.time_stalled()
            judgement = self.link.while_reading(partial(judge, self.snapshot(script)))
            if is_over or not judgement.is_pending:
                judgement.undone = self._undone.copy()
                judgement.pairs_met = self.situation.pairs_met
                return judgement
            # Anything due is late once the subject has been silent for the deadline.
            until_late = self.link.last_heard() + self.timeout - self.link.now()
            try:
                self.link.wait(
                    lambda: self.link.exit, until_late if 0 < until_late < pause else pause
                )
            except Flood as flood:
                self._give_up(flood)
            pause = min(3 * pause, self.timeout // 4)
