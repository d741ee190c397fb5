"""What a run says about its progress."""

from typing import Self


class Stage(str):
    """What is being done now, which the next stage replaces. Any other text is a notice."""

    done: float
    """The share of the run's scripts that is behind it, from 0 to 1."""

    def __new__(cls, text: str, done: float) -> Self:
        stage = super().__new__(cls, text)
        stage.done = done
        return stage

    def __reduce__(self) -> tuple[type, tuple[str, float]]:
        return Stage, (str(self), self.done)
