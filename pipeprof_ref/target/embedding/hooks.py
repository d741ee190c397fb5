"""The places at which a driver steps into the application's calls."""

from dataclasses import dataclass

from .turns import Work


@dataclass(slots=True)
class Hooks:
    """Each is called on the application's thread, and only in a child process."""

    after_report: Work | None = None
    """Called when something has been reported on the timeline."""
