"""Changes to a sound capture, each of which sends the decoder or the rules down a rarer path."""

import numpy as np

from pipeprof_ref.stream import read_stream
from pipeprof_ref.timeline import STATIC_GUID_BIT, Graph
from pipeprof_ref.wire import LinkType

_GUID, _HEAD, _TAIL, _ATTRIBUTE = 8, 16, 24, 32  # Within a relationship.


class _Capture:
    def __init__(self, data):
        stream = read_stream(data, compact=True)
        self.timeline, lengths = stream.timeline, stream.frames.length_word
        self.last_full_packet = stream.frames.offset[lengths == lengths.max()][-1]
        self.data = bytearray(data)
        self.ends = Graph(self.timeline).links(LinkType.EXECUTION, "end_of_life").offset
        self.middle = int(self.ends[len(self.ends) // 2])

    @property
    def fields(self):
        """The 64-bit number that starts at each byte."""
        return np.ndarray(len(self.data) - 7, "<u8", self.data, 0, 1)

    def put(self, places, value):
        self.fields[places] = value

    def remove(self, start, stop=None):
        del self.data[start:stop]

    def renumber(self, change):
        places = [self.timeline.entities.offset + 4, self.timeline.events.offset + 16]
        for links in self.timeline.relationships.groups:
            places += [links.offset + field for field in (_GUID, _HEAD, _TAIL)]
        for some in places:
            counted = some[self.fields[some] < STATIC_GUID_BIT]
            self.fields[counted] = change(self.fields[counted])


CHANGES = {
    "ended within an inference": (lambda c: c.remove(c.last_full_packet), 0),
    "3 bytes lost": (lambda c: c.remove(c.middle, c.middle + 3), 1),
    "an undeclared message id": (lambda c: c.put(c.middle, 9), 1),
    "a GUID used twice": (lambda c: c.put(c.middle + _GUID, 0), 1),
    "a stray GUID": (lambda c: c.put(c.middle + _TAIL, 2**50), 1),
    "every second end missing": (lambda c: c.put(c.ends[::2] + _ATTRIBUTE, 0), 1),
    "GUIDs from 2^40": (lambda c: c.renumber(lambda guids: guids + 2**40), 0),
    "GUIDs that look random": (
        lambda c: c.renumber(lambda guids: guids * 0xD134_2543_DE82_EF95 % STATIC_GUID_BIT),
        0,
    ),
}
"""Each change, and the exit status that `check` must then give."""


def save(name, sound_path, path):
    """Write the changed capture, and return the exit status that is due."""
    change, status = CHANGES[name]
    change(capture := _Capture(sound_path.read_bytes()))
    path.write_bytes(capture.data)
    return status
