"""The bases of the steps of both roles."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import msgspec

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import plural

Step = TypeVar("Step")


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


def read_steps(stored: Sequence[dict[str, Any]], step_type: Any, where: str) -> tuple[Any, ...]:
    """Stored steps, as the classes in the union `step_type`. Raises UsageError, which names `where`."""
    classes = {each.__struct_config__.tag: each for each in get_args(step_type)}
    steps = []
    for number, step in enumerate(stored, 1):
        try:
            steps.append(msgspec.convert(step, step_type))
        except msgspec.ValidationError as error:
            problem = next(_wrong_choices(step, classes), error)
            raise UsageError(f"step {number} of {where} can't be performed: {problem}") from None
    return tuple(steps)


def _wrong_choices(step: Any, classes: dict[str, Any]) -> Iterator[str]:
    """For each field whose value is none of its choices, a message that lists them."""
    if not (isinstance(step, dict) and (class_ := classes.get(str(step.get("step"))))):
        return
    for field in msgspec.structs.fields(class_):
        value, choices = step.get(field.name), get_args(field.type)
        if get_origin(field.type) is Literal and field.name in step and value not in choices:
            listed = ", ".join(map(repr, choices))
            yield f"{class_.__name__} doesn't take {value!a:.60}. The choices are {listed}."
        elif field.name == "steps" and isinstance(value, list | tuple):
            yield from (message for each in value for message in _wrong_choices(each, classes))
