"""The places at which a driver steps into the application's calls, for the sake of child processes."""

from collections.abc import Callable
from dataclasses import dataclass

from .turns import Work


@dataclass(slots=True)
class Hooks:
    """Each is called on the application's thread, if it is set."""

    after_fork: Callable[[bool], object] | None = None
    """Called in a forked child, with whether the parent was profiling."""
    before_work: Work | None = None
    """Called before each count and each inference."""
    after_report: Work | None = None
    """Called when something has been reported on the timeline."""
