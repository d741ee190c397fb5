"""Draws a run of the target as a Mermaid sequence diagram."""

from collections.abc import Iterable, Iterator

from .spin import Counterexample, Event

_THREADS = ("Host", "Connector", "Reader", "Sampler", "Application", "Queue")
_QUEUED_BY = {
    "STREAM_METADATA": "Connector",
    "CAPTURE": "Sampler",
    "LOADED": "Application",
    "INFERENCE": "Application",
    "UNLOADED": "Application",
}
_ECHO = "PERIODIC_COUNTER_SELECTION"


def sequence_diagram(found: Counterexample) -> str:
    lines = list(_lines(found.events))
    if found.kind == "liveness":
        cycle = list(_lines(found.cycle)) or ["Note over Host: nothing comes"]
        lines += ["loop for ever", *cycle, "end"]
    participants = [f"participant {each}" for each in _THREADS if each in " ".join(lines)]
    return "\n    ".join(["sequenceDiagram", *participants, *lines])


def _lines(events: Iterable[Event]) -> Iterator[str]:
    for event in events:
        what = _described(event)
        line = {
            "sent": f"Host->>Reader: {what}",
            "told": f"Host->>Application: {what}",
            "answered": "Application->>Host: ok",
            "queued": f"{_QUEUED_BY.get(event.name, 'Reader')}->>Queue: {what}",
            "arrived": f"Queue->>Host: {what}",
            "sampled": "Note over Sampler: reads a round",
            "closed": f"Note over Host: the connection ends ({what})",
            "race": f"Note over Host: legal, as {what}",
            "awaits": f"Note over Host: something is due under {event.name.replace('_', '-')}",
            "violated": f"Note over Host: {event.name.replace('_', '-')} is violated",
        }.get(event.verb)
        if line and event.name != "INTERLEAVED_CAPTURES":  # That one is plain to see.
            yield line


def _described(event: Event) -> str:
    name = "echo" if event.name == _ECHO else event.name.lower()
    if event.name not in (_ECHO, "SELECT", "CAPTURE", "COUNTER_DIRECTORY"):
        return name
    counters = [letter for bit, letter in ((1, "A"), (2, "B")) if event.value & bit]
    return f"{name} ({', '.join(counters) or 'none'})"
