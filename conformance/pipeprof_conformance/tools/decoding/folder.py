"""What gatord's capture folder keeps: each target's packets, and samples that are in no packet."""

import heapq
import json
from collections.abc import Iterator
from itertools import groupby, repeat
from operator import itemgetter

from pipeprof_conformance.judging.apc import Apc
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.support.text import quoted

from .entries import DecodedItem, entries_in


def entries_in_folder(apc: Apc) -> Iterator[DecodedItem]:
    for number, data in enumerate(apc.streams):
        for entry in entries_in(Transcript.of_capture(data)):
            yield entry._replace(connection=number)


def samples_in_folder(apc: Apc, *, in_json: bool) -> Iterator[str]:
    """A line for each time at which there are samples, with their values as they were sent."""
    series = (
        zip(each.times, repeat(apc.name_of(*key)), each.values, strict=False)
        for key, each in sorted(apc.samples.items())
    )
    for time, samples in groupby(heapq.merge(*series, key=itemgetter(0)), itemgetter(0)):
        timestamp, values = time + (apc.start or 0), [each[1:] for each in samples]
        if in_json:
            named = [{"name": name, "value": value} for name, value in values]
            yield json.dumps({"type": "stored_samples", "timestamp": timestamp, "samples": named})
        else:
            listed = ", ".join(f"{quoted(name)} = {value}" for name, value in values)
            yield f"samples at {timestamp} ns: {listed}"
