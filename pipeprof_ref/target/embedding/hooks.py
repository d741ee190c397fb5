"""The places at which a driver steps into the application's calls, for the sake of child processes."""

from collections.abc import Callable
from dataclasses import dataclass, fields

from .turns import Work


@dataclass(slots=True)
class Hooks:
    """Each is called on the application's thread, if it is set."""

    after_fork: Callable[[bool], object] | None = None
    """Called in a forked child, with whether the parent was profiling."""
    after_start: Work | None = None
    """Called when `update` or `configure` has started the service."""
    before_stop: Work | None = None
    """Called before each lifecycle call that may hang up."""
    before_count: Work | None = None
    """Called before each change of a counter's value."""
    before_report: Work | None = None
    """Called before each inference, and before the application's own messages."""
    after_report: Work | None = None
    """Called when something has been reported on the timeline."""

    def clear(self) -> None:
        for each in fields(self):
            setattr(self, each.name, None)
