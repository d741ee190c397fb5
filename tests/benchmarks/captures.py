"""Conforming captures of any size, shaped like real Arm NN's, with fresh GUIDs and times.

The encoder is too slow for a gigabyte. So it writes one stretch of the run, and NumPy repeats that
with its GUIDs and times moved on.
"""

import random
from collections.abc import Iterator

import numpy as np

from pipeprof_ref.target import Service, register_runtime_counters
from pipeprof_ref.timeline import STATIC_GUID_BIT
from pipeprof_ref.wire import (
    HEADER_SIZE,
    Entity,
    Event,
    Label,
    PeriodicCounterCapture,
    PeriodicCounterSelection,
    Relationship,
    Sample,
    StreamMetadata,
    TimelineDirectory,
    TimelineMessages,
    encode,
    encode_message,
)

from .application import PID, Application, static_guid

KINDS = {
    "small": "a network of 3 inner layers",
    "large": "a network of 100 inner layers",
    "mixed": "five networks in random order",
    "counters": "five counters and no timeline",
    "worst": "no packet shape repeats within a megabyte",
}

_INNER_LAYERS = {"small": [3], "large": [100], "mixed": [1, 3, 12, 30, 100], "worst": [3, 30]}
UIDS = (0, 1, 2, 3, 4)
PERIOD_NS = 10_000_000
_MAX_BODY = 4096
_STRETCH = 1_000_000
_GUID_FIELDS = {Entity: (4,), Relationship: (8, 16, 24), Event: (16,)}


def capture(kind, size, byte_order="little") -> Iterator[bytes]:
    """The pieces of a capture of at least `size` bytes, and at most about a megabyte more."""
    run = _Run(kind, byte_order)
    yield run.opening()
    first_guid, start = run.application.next_guid, run.application.now
    piece = bytearray(run.stretch(min(size, _STRETCH)))
    fields = np.ndarray(len(piece) - 7, "<u8" if byte_order == "little" else ">u8", piece, 0, 1)
    guids = np.array(run.guid_places, np.int64)
    guids = guids[(fields[guids] >= first_guid) & (fields[guids] < STATIC_GUID_BIT)]
    times = np.array(run.time_places, np.int64)
    for _ in range(0, size, len(piece)):
        yield bytes(piece)
        fields[guids] += run.application.next_guid - first_guid
        fields[times] += run.application.now - start
    yield encode(PeriodicCounterSelection(0), byte_order)


class _Run:
    def __init__(self, kind, byte_order):
        self.application = Application()
        self.guid_places, self.time_places = [], []
        """Where the latest stretch has GUIDs and times."""
        self._kind, self._byte_order = kind, byte_order
        self._random = random.Random(kind)
        self._networks = []
        self._bytes = bytearray()

    def opening(self):
        service = Service()
        register_runtime_counters(service)
        self._send(StreamMetadata(PID, "ArmNN", "", "Armnn 22.0", "benchmark"))
        self._send(service.counters.directory())
        self._send(PeriodicCounterSelection(PERIOD_NS // 1000, UIDS))
        if self._kind in _INNER_LAYERS:
            self._send(TimelineDirectory())
            self._send_messages(self.application.well_known())
            for inner_layers in _INNER_LAYERS[self._kind]:
                network, groups = self.application.load(inner_layers)
                self._networks.append(network)
                self._send_messages(groups)
        return bytes(self._bytes)

    def stretch(self, size):
        """Sampling periods, each with up to three inferences, until there are `size` bytes."""
        self.guid_places, self.time_places, self._bytes = [], [], bytearray()
        while len(self._bytes) < size:
            inferences = self._random.randint(0, 3)
            for _ in range(inferences if self._networks else 0):
                groups = self.application.infer(self._random.choice(self._networks))
                self._send_messages(
                    map(self._irregular, groups) if self._kind == "worst" else groups
                )
            self.application.now += PERIOD_NS
            samples = tuple(Sample(uid, inferences if uid == UIDS[-1] else 0) for uid in UIDS)
            self.time_places.append(len(self._bytes) + HEADER_SIZE)
            self._send(PeriodicCounterCapture(self.application.now, samples))
        return bytes(self._bytes)

    def _irregular(self, messages):
        """The same facts in a random order, among labels of random lengths."""
        texts = ["x" * self._random.randint(1, 120) for _ in range(3 + len(messages) // 20)]
        messages = messages + [Label(static_guid(text), text) for text in texts]
        self._random.shuffle(messages)
        return messages

    def _send(self, packet):
        self._bytes += encode(packet, self._byte_order)

    def _send_messages(self, groups):
        def note(message, place):
            place += len(self._bytes)
            self.guid_places += [place + at for at in _GUID_FIELDS.get(type(message), ())]
            if isinstance(message, Event):
                self.time_places.append(place + 4)

        for packet in message_packets(groups, self._byte_order, note):
            self._bytes += packet


def message_packets(groups, byte_order="little", note=lambda message, place: None):
    """Lists of messages in Arm NN's packets. `note` is told each message's place in its packet."""
    type_word = encode(TimelineMessages(), byte_order)[:4]
    for messages in groups:
        body = bytearray()
        for message in messages:
            encoded = encode_message(message, byte_order)
            if HEADER_SIZE + len(body) + len(encoded) > _MAX_BODY:
                yield type_word + len(body).to_bytes(4, byte_order) + body
                body = bytearray()
            note(message, HEADER_SIZE + len(body))
            body += encoded
        yield type_word + len(body).to_bytes(4, byte_order) + body
