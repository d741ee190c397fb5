"""What a driven application was told to do, and how it answered."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from pipeprof_conformance.judging.transcript import Said, Told, Transcript

LOADS = ("load", "build", "reload")
INFERS = ("infer", "spend", "rush")
"""The verbs that load a network, and those that run inferences."""

INFERENCES_RUN = "Inferences run"
COUNTED_LINES = {INFERENCES_RUN: INFERS, "Network loads": LOADS, "Network unloads": ("unload",)}
"""By a counter's name, the verbs whose work it counts."""


@dataclass(eq=False)
class Action:
    """One adapter line, with the times at which it was told and answered."""

    line: str
    told: int
    answered: int | None = None
    answer: str = ""

    @cached_property
    def verb(self) -> str:
        return self.line.partition(" ")[0]

    def number(self, index: int = 0) -> int:
        """The line's argument at this index, as a number. 0 if it is absent or no number."""
        word = [*self.line.split()[index + 1 :], ""][0]
        return int(word) if word.isdecimal() and len(word) < 20 else 0

    @property
    def layers(self) -> int:
        """How many layers a line that loads a network asks for. 0 if the line doesn't say."""
        return self.number() + 2 if self.verb == "load" else len(self.line.split()) - 1

    @property
    def inferences(self) -> int:
        """How many inferences the line asks for."""
        return self.number() if self.verb in ("infer", "rush") else int(self.verb == "spend")

    @property
    def done(self) -> int | None:
        """When the line was answered with `ok`, or None if it wasn't."""
        return self.answered if is_ok(self.answer) else None


def is_ok(line: str) -> bool:
    return line in ("ok", "ok ran") or line.startswith(("ok built ", "ok ran "))


def is_answer(line: str) -> bool:
    """Whether an adapter's line is an answer, and not part of its log."""
    return is_ok(line) or line in ("unsupported", "error") or line.startswith("error ")


def read_actions(transcript: Transcript) -> list[Action]:
    actions: list[Action] = []
    answers = 0
    for event in sorted(
        [*transcript.all_of(Told), *transcript.all_of(Said)], key=attrgetter("time")
    ):
        if isinstance(event, Told):
            actions.append(Action(event.line, event.time))
        elif isinstance(event, Said) and is_answer(event.line) and answers < len(actions):
            actions[answers].answered, actions[answers].answer = event.time, event.line
            answers += 1
    return actions


def refusals(actions: list[Action]) -> Iterator[Action]:
    """The lines that the adapter refused, except those that needed a network when none was loaded."""
    networks = 0
    for each in actions:
        if each.done:
            networks += (each.verb in LOADS) - (each.verb == "unload")
        elif each.answer and (networks > 0 or each.verb not in (*INFERS, "unload", "reload")):
            yield each


def was_reset(actions: list[Action]) -> bool:
    """Whether the reference in memory was told to reset, the effect of which isn't specified."""
    return any("reset" in each.line.split() and each.verb != "build" for each in actions)
