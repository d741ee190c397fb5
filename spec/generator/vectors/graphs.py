"""A network and its inferences: whole, and with one thing wrong."""

from collections.abc import Iterator
from itertools import count

from .values import HIGH, Value, entity, event, event_class, label, relationship
from .vector import Scene, Vector
from .writer import Writer

_RETENTION, _EXECUTION, _DATA, _LABEL = range(4)
_TEXTS = (
    "type", "name", "backendId", "processId", "child", "connection", "execution_of", "network",
    "layer", "workload", "inference", "workload_execution", "start_of_life", "end_of_life",
    "first", "second", "NPU", "1",
)  # fmt: skip
_GUID = dict(zip(_TEXTS, count(HIGH + 1)))
_START, _END = HIGH + 101, HIGH + 102
_NETWORK, _FIRST, _SECOND, _FIRST_WORK, _SECOND_WORK = range(5)


class _Facts:
    """Writes the facts of the timeline chapter, with fresh GUIDs for links and events."""

    def __init__(self) -> None:
        self._fresh = count(100)

    def retain(self, head: int, tail: int, attribute: str, kind: int = _RETENTION) -> Value:
        return relationship(kind, next(self._fresh), head, tail, _GUID[attribute])

    def attach(self, thing: int, attribute: str, text: str) -> Value:
        return self.retain(thing, _GUID[text], attribute, _LABEL)

    def typed(self, thing: int, kind: str) -> list[Value]:
        return [entity(thing), self.attach(thing, "type", kind)]

    def at(self, time: int, thing: int, kind: int) -> list[Value]:
        guid = next(self._fresh)
        return [
            event(time, 7, guid),
            relationship(_EXECUTION, next(self._fresh), thing, guid, kind),
        ]

    def network(self) -> list[Value]:
        facts = self.typed(_NETWORK, "network")
        for layer, workload, name in (
            (_FIRST, _FIRST_WORK, "first"),
            (_SECOND, _SECOND_WORK, "second"),
        ):
            facts += [*self.typed(layer, "layer"), self.attach(layer, "name", name)]
            facts += [*self.typed(workload, "workload"), self.attach(workload, "backendId", "NPU")]
            facts += [self.retain(_NETWORK, layer, "child"), self.retain(layer, workload, "child")]
        return [*facts, self.retain(_FIRST, _SECOND, "connection")]

    def inference(
        self, start: int, end: int | None, *executions: tuple[int, int, int]
    ) -> list[Value]:
        """Each execution is a workload, a start and an end."""
        guid = next(self._fresh)
        facts = [*self.typed(guid, "inference"), self.retain(_NETWORK, guid, "execution_of")]
        facts += self.at(start, guid, _START)
        for workload, started, ended in executions:
            run = next(self._fresh)
            facts += [*self.typed(run, "workload_execution"), self.retain(guid, run, "child")]
            facts += [self.retain(workload, run, "execution_of")]
            facts += [*self.at(started, run, _START), *self.at(ended, run, _END)]
        return facts + ([] if end is None else self.at(end, guid, _END))


def graphs(write: Writer, declared: Scene) -> Iterator[Vector]:
    say = _Facts()
    classes = (event_class(_START, _GUID["start_of_life"]), event_class(_END, _GUID["end_of_life"]))
    words = declared.after(write.messages(*(label(_GUID[each], each) for each in _TEXTS), *classes))
    network = write.messages(*say.network())
    yield words.valid("network", "Two connected layers, each with a workload.", network)
    loaded, first, second = words.after(network), _FIRST_WORK, _SECOND_WORK
    for name, description, facts in (
        (
            "inference",
            "Each workload runs once.",
            say.inference(10, 60, (first, 20, 30), (second, 40, 50)),
        ),
        (
            "overlapping-tiles",
            "Tiles of both layers overlap.",
            say.inference(10, 60, (first, 20, 40), (second, 25, 45), (first, 30, 50)),
        ),
        (
            "coarse-clock",
            "All times are equal.",
            say.inference(10, 10, (first, 10, 10), (second, 10, 10)),
        ),
        (
            "link-again",
            "A link is repeated under a fresh GUID.",
            [say.retain(_NETWORK, _FIRST, "child")],
        ),
        ("cut-inference", "The stream ends before the inference does.", say.inference(10, None)),
    ):
        yield loaded.valid(name, description, write.messages(*facts))
    for requirement, name, description, facts in (
        (
            "T-TL-LINKS",
            "child-backwards",
            "A layer has its network as a child.",
            [say.retain(_FIRST, _NETWORK, "child")],
        ),
        (
            "T-TL-LINKS",
            "name-is-no-label",
            "A network's name is a layer.",
            [say.retain(_NETWORK, _FIRST, "name", _LABEL)],
        ),
        (
            "T-TL-SINGLE",
            "two-names",
            "A layer gets another name.",
            [say.attach(_FIRST, "name", "second")],
        ),
        (
            "T-TL-SINGLE",
            "two-starts",
            "A network starts twice.",
            [*say.at(1, _NETWORK, _START), *say.at(2, _NETWORK, _START)],
        ),
        (
            "T-TL-CYCLE",
            "cycle",
            "Two layers feed each other.",
            [say.retain(_SECOND, _FIRST, "connection")],
        ),
        (
            "T-TL-NESTING",
            "outlasting",
            "An execution ends after its inference.",
            say.inference(10, 29, (first, 20, 30)),
        ),
        (
            "T-TL-ORDER",
            "too-early",
            "A layer starts before its input.",
            say.inference(10, 60, (second, 20, 30), (first, 40, 50)),
        ),
    ):
        yield loaded.invalid(requirement, name, description, write.messages(*facts))
    process = write.messages(say.attach(_NETWORK, "processId", "1"))
    yield loaded.tolerated(
        "T-TL-PROCESS", "other-process", "The metadata has another pid.", process
    )
    unfinished = loaded.after(write.messages(*say.inference(10, None, (first, 20, 30))))
    later = write.messages(*say.inference(70, 90, (first, 70, 80)))
    yield unfinished.invalid(
        "T-TL-PARTS", "no-end", "The inference before this one has no end.", later
    )
    sampled = loaded.after(write.selection(10_000, 0), write.capture(10**12, (0, 1)))
    sampled = sampled.after(write.messages(*say.inference(10**9, 10**9 + 5)))
    description = "An inference between two samples was stamped in microseconds."
    yield sampled.invalid(
        "T-TL-CLOCK", "two-clocks", description, write.capture(10**12 + 10**7, (0, 1))
    )
