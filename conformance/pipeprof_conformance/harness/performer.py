"""Performs a script on a link, and has the result judged."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Generic

import msgspec

from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.judging.judgement import Judgement, Script, Step
from pipeprof_conformance.judging.transcript import DEADLINE, MILLISECOND, Ended, Transcript

from .link import Link
from .socket_link import Flood


class Abandon(Exception):
    """The script can't go on. That is no verdict: the judge decides whose fault it is."""

    def __init__(self, reason: str, *, unsupported: bool = False) -> None:
        super().__init__(reason)
        self.unsupported = unsupported


class Performer(ABC, Generic[Step]):
    """Plays the other end to a subject, one step at a time."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.timeout = self.scaled(DEADLINE) + 100 * MILLISECOND
        """A little more than the deadline, so that a wait in vain is long enough to count."""
        self.abandoned: Abandon | None = None

    @abstractmethod
    def perform(self, step: Step) -> None:
        """Do one step, and wait for what it is owed. Raises Abandon."""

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

    def run(self, steps: Iterable[Step]) -> None:
        try:
            for step in steps if not self.abandoned else ():
                self.perform(step)
        except Abandon as abandoned:
            self.abandoned = abandoned
        except Flood as flood:
            self.abandoned = Abandon(str(flood))

    def snapshot(self, script: Script[Step]) -> Transcript:
        """The transcript so far."""
        setting = msgspec.structs.replace(self.link.setting, case=script.name, aims=script.aims)
        abandoned = self.abandoned or Abandon("")
        ended = Ended(self.link.next_time(), str(abandoned), abandoned.unsupported)
        return Transcript(setting, (*self.link.events, ended))

    def finish(self, script: Script[Step], judge: Callable[[Transcript], Judgement]) -> Judgement:
        """Judge what happened. While something that is due isn't late yet, listen on."""
        deadline = self.link.now() + 2 * self.timeout
        pause = 10 * MILLISECOND
        while True:
            judgement = judge(self.snapshot(script))
            if not judgement.is_pending or self.link.now() >= deadline:
                return judgement
            try:
                self.link.wait(lambda: self.link.exit, pause)
            except Flood as flood:
                self.abandoned, deadline = Abandon(str(flood)), 0
            pause = min(3 * pause, self.timeout // 4)
