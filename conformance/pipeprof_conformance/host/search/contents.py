"""Makes up the counters and the timeline messages of one well-behaved target."""

import string
from itertools import count
from random import Random

from pipeprof_conformance.host.steps import SendMessages
from pipeprof_ref import wire
from pipeprof_ref.timeline import STATIC_GUID_BIT

_IN_NAMES = string.ascii_letters + string.digits + "_"
_IN_TEXTS = _IN_NAMES + " %()+,-./:"
_MOST_CATEGORIES = 12


class Contents:
    """Real targets count their uids and GUIDs up from the same numbers, and so do these."""

    def __init__(self, random: Random) -> None:
        self.directory = wire.CounterDirectory()
        self.is_clock_coarse = False
        self._random = random
        self._next_uid = random.choice((0, 0, 300, 40_000))
        self._time = random.randrange(2**50)
        self._guids = count(0, 3)
        self._label_guids = count(STATIC_GUID_BIT + 0x1000, 0x0101_0101_0101)

    def _text(self, characters: str, longest: int) -> str:
        text = "".join(self._random.choices(characters, k=self._random.randint(1, longest)))
        return " ".join(text.split()) or "x"

    def grown_directory(self) -> wire.CounterDirectory:
        """Add a category, and maybe a device and a set. Nothing that is declared changes."""
        old, random = self.directory, self._random
        number, devices, sets = len(old.categories) + 1, old.devices, old.counter_sets
        if number > _MOST_CATEGORIES:
            return old
        if random.random() < 0.4:
            name = f"{self._text(_IN_TEXTS, 40)} {number}"
            devices += (wire.Device(len(devices) + 1, name, random.randint(1, 4)),)
        if random.random() < 0.4:
            name = f"{self._text(_IN_NAMES, 12)}_{number}"
            sets += (wire.CounterSet(len(sets) + 1, name, random.randint(1, 20)),)
        counters = [self._counter(devices, sets) for _ in range(random.randint(1, 3))]
        random.shuffle(counters)
        category = wire.Category(f"{self._text(_IN_NAMES, 12)}_{number}", tuple(counters))
        self.directory = wire.CounterDirectory((*old.categories, category), devices, sets)
        return self.directory

    def _counter(
        self, devices: tuple[wire.Device, ...], sets: tuple[wire.CounterSet, ...]
    ) -> wire.Counter:
        random = self._random
        device = random.choice([wire.Device(0, "", 1), *devices])
        uid = self._next_uid + random.choice((0, 0, 1, 255))
        self._next_uid = uid + device.cores
        return wire.Counter(
            uid,
            self._next_uid - 1,
            f"{self._text(_IN_TEXTS, 40)} {uid}",
            self._text(_IN_TEXTS, 40),
            random.choice((None, self._text(_IN_NAMES, 12))),
            random.randint(0, 1),
            random.randint(0, 1),
            random.choice((1.0, 0.001, 1e9)),
            device.uid,
            random.randint(0, len(sets)),
        )

    def messages(self, labels: int, events: int) -> SendMessages:
        """So many new labels and events. On a coarse clock, the events all have one time."""
        random, stamped = self._random, []
        for _ in range(events):
            self._time += (
                0 if self.is_clock_coarse else random.randrange(1, 2 ** random.randint(1, 40))
            )
            stamped.append(wire.Event(self._time, random.getrandbits(64), next(self._guids)))
        texts = (self._text(_IN_TEXTS, random.choice((10, 40, 300))) for _ in range(labels))
        return SendMessages(
            tuple(wire.Label(next(self._label_guids), e) for e in texts), tuple(stamped)
        )
