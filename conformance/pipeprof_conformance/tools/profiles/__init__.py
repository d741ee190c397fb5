"""Everyday use of captures: where the time went, what was counted, and a trace to open."""

from .files import read_profiles
from .formats import summary_csv, summary_json
from .profile import Profile, read_profile, warnings_of
from .summary import Order, Summary, summarise
from .tables import print_summary
from .trace import trace_text

__all__ = [
    "Order",
    "Profile",
    "Summary",
    "print_summary",
    "read_profile",
    "read_profiles",
    "summarise",
    "summary_csv",
    "summary_json",
    "trace_text",
    "warnings_of",
]
