"""The bases of the steps of both roles."""

from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any

import msgspec

from pipeprof_conformance.judging.judgement import Step
from pipeprof_conformance.support.text import plural


class StoredStep(
    msgspec.Struct, frozen=True, tag_field="step", omit_defaults=True, forbid_unknown_fields=True
):
    """A saved failure holds a step as its tag and its fields, so those never change."""


class Repetition(StoredStep, frozen=True):
    """Do some steps again and again. Each role has a subclass, `Repeat`, for its own steps."""

    times: Annotated[int, msgspec.Meta(ge=1)]
    steps: tuple[Any, ...]
    within_ms: Annotated[int, msgspec.Meta(ge=0)] = 0
    """If not 0, a slow subject gets only as many repeats as fit this time."""

    def __str__(self) -> str:
        return f"{plural(self.times, 'time')}: {', then '.join(map(str, self.steps))}"


def unrolled(steps: Iterable[Step], most: int | None = None) -> Iterator[Step]:
    """The steps with each repetition written out, `most` times at most."""
    for step in steps:
        if isinstance(step, Repetition):
            for _ in range(min(step.times, most or step.times)):
                yield from unrolled(step.steps, most)
        else:
            yield step


def with_body(repetition: Any, change: Callable[[tuple[Step, ...]], Iterable[Step]]) -> list[Step]:
    """The repetition of what `change` makes of its steps, or nothing if that leaves none."""
    steps = tuple(change(repetition.steps))
    return [msgspec.structs.replace(repetition, steps=steps)] if steps else []
