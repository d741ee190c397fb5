"""`pipeprof watch`: passes bytes between targets and their host, and keeps a transcript."""

from .route import Route
from .session import watch

__all__ = ["Route", "watch"]
