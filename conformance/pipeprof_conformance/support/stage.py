"""What a run says about its progress."""

from typing import Self


class Stage(str):
    """A text that says what a run is doing now. The next stage replaces it, unlike a notice."""

    done: float
    """The share of the work that is done, from 0 to 1. It stays 0 if the end isn't known."""

    def __new__(cls, text: str, done: float = 0) -> Self:
        stage = super().__new__(cls, text)
        stage.done = done
        return stage

    def __reduce__(self) -> tuple[type, tuple[str, float]]:
        return Stage, (str(self), self.done)
