"""The user of `record` or `watch`: what we tell them, and how they tell us to stop."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pipeprof_conformance.support.progress import announcing
from pipeprof_conformance.support.signals import StopRequests

_PROGRESS_LINE_SECONDS = 10


@dataclass(frozen=True)
class User:
    say: Callable[[str], None]
    """Prints a notice, or shows a `Stage` as progress."""
    stop_requests: StopRequests
    _said: set[str] = field(default_factory=set)

    def say_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self.say(text)


@contextmanager
def attending() -> Iterator[User]:
    """In this block Ctrl-C raises nothing, and shows in the user's `stop_requests`."""
    with StopRequests() as requests, announcing("pipeprof: ", _PROGRESS_LINE_SECONDS) as say:
        yield User(say, requests)
