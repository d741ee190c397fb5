"""One run of the suite: the attempts made so far, and what else the report must say."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pipeprof_conformance.judging.tally import Judgement
from pipeprof_conformance.model.requirements import Role

from .link import StartError
from .performer import Attempt


@dataclass
class Run:
    role: Role
    selected: set[str]
    """The requirements that the filters leave."""
    announce: Callable[[str], None] = lambda _: None
    """Is told what is being done now."""
    keep: Callable[[Attempt[Any]], None] = lambda _: None
    """Is given each attempt that counts, as soon as it is made."""
    judgements: list[Judgement] = field(default_factory=list)
    remarks: Judgement = field(default_factory=Judgement)
    """Why cases were left out, and what went wrong with the run itself."""
    violated: set[str] = field(default_factory=set)
    cases: int = 0
    examples: int = 0
    seed: int | None = None

    def add(self, attempt: Attempt[Any]) -> None:
        self.keep(attempt)
        self.judgements.append(attempt.judgement)
        self.violated |= attempt.judgement.violated

    def leave_out(self, aims: tuple[str, ...], reason: str) -> None:
        """A case doesn't apply to this subject."""
        for id_ in aims:
            tally = self.remarks.tallies[id_]
            tally.note = tally.note or reason

    def give_up(self, aims: tuple[str, ...], reason: str) -> None:
        """A case applies, and an earlier fault keeps it from showing anything."""
        for id_ in aims:
            self.remarks.tallies[id_].unsure(reason)

    @contextmanager
    def to_the_end(self) -> Iterator[None]:
        """If the run is cut short in this block, what was judged until then is kept."""
        try:
            yield
        except StartError as error:
            self.remarks.problems.append(str(error))
        except KeyboardInterrupt:
            self.remarks.problems.append("the run was interrupted")
