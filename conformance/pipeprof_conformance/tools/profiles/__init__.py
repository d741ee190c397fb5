"""Everyday use of a capture: where the time went, what was counted, and a trace to open."""

from .profile import Profile, read_profile
from .summary import Summary, summarise
from .tables import print_summary, summary_csv, summary_json
from .trace import trace_text

__all__ = [
    "Profile",
    "Summary",
    "print_summary",
    "read_profile",
    "summarise",
    "summary_csv",
    "summary_json",
    "trace_text",
]
