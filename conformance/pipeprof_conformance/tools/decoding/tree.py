"""The timeline as a tree: each network with its layers and workloads, and then its inferences."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from pipeprof_conformance.support.text import plural, quoted
from pipeprof_ref import wire
from pipeprof_ref.wire import LinkType

from .entries import DecodedItem
from .meanings import Meanings

_DEEPEST_INDENT = 20


def as_tree(entries: Iterable[DecodedItem]) -> Iterator[str]:
    """A line for each entity, under its owner. Each stream in the file has a tree of its own."""
    streams: defaultdict[tuple[int, int], list[wire.Message]] = defaultdict(list)
    recording = 0
    for entry in entries:
        recording += entry.is_join
        if messages := entry.messages():
            streams[recording, entry.connection] += messages
    trees = [tree for tree in map(_Tree, streams.values()) if tree.entities]
    if not trees:
        yield "There is no timeline in it: no entity is declared."
    for number, tree in enumerate(trees, 1):
        yield from [f"--- Stream {number} of {len(trees)} ---"] * (len(trees) > 1)
        yield from tree.lines()


class _Tree:
    def __init__(self, messages: list[wire.Message]) -> None:
        self._meanings = meanings = Meanings()
        meanings.learn(messages)
        self.entities = dict.fromkeys(e.guid for e in messages if isinstance(e, wire.Entity))
        self._first_time = min(meanings.times.values(), default=0)
        self._children: defaultdict[int, dict[int, None]] = defaultdict(dict)
        self._heads: defaultdict[tuple[int, str], dict[int, None]] = defaultdict(dict)
        """By an entity and an attribute, the heads of the retention links to it."""
        self._times: dict[tuple[int, str], int] = {}
        for link in (each for each in messages if isinstance(each, wire.Relationship)):
            attribute = meanings.attribute_of(link) or ""
            if link.link_type == LinkType.EXECUTION and link.tail in meanings.times:
                self._times.setdefault((link.head, attribute), meanings.times[link.tail])
            elif link.link_type == LinkType.RETENTION:
                self._heads[link.tail, attribute][link.head] = None
                is_inference = meanings.label(link.tail, "type") == "inference"
                if attribute == "child" or (attribute == "execution_of" and is_inference):
                    self._children[link.head][link.tail] = None

    def lines(self) -> Iterator[str]:
        """An entity with several owners is under each, and its own children come only once."""
        owned = {child for owner in self.entities for child in self._children[owner]}
        shown: set[int] = set()
        # The owned come too, in case they own each other in a circle.
        for root in sorted(self.entities, key=owned.__contains__):
            stack = [] if root in shown else [(root, 0)]
            while stack:
                guid, depth = stack.pop()
                yield "  " * min(depth, _DEEPEST_INDENT) + self._describe(guid)
                if guid not in shown:
                    shown.add(guid)
                    stack += ((child, depth + 1) for child in reversed(self._children[guid]))

    def _describe(self, guid: int) -> str:
        meanings = self._meanings
        facts = [meanings.thing(guid)]
        for attribute, words in (("backendId", "on"), ("processId", "in the process")):
            if (text := meanings.label(guid, attribute)) is not None:
                facts.append(f"{words} {quoted(text)}")
        if sources := self._heads[guid, "connection"]:
            facts.append(f"fed by {self._some(sources)}")
        if meanings.label(guid, "type") != "inference" and (
            ran := self._heads[guid, "execution_of"]
        ):
            layers = self._heads[next(iter(ran)), "child"]
            facts.append(f"of {self._some(ran)}" + f" of {self._some(layers)}" * bool(layers))
        start, end = (self._times.get((guid, each)) for each in ("start_of_life", "end_of_life"))
        if start is not None:
            facts.append(f"from {(start - self._first_time) / 1e6:,.3f} ms")
            facts += [f"for {(end - start) / 1e3:,.3f} µs"] if end is not None else []
        elif end is not None:
            facts.append(f"until {(end - self._first_time) / 1e6:,.3f} ms")
        return ", ".join(facts)

    def _some(self, guids: dict[int, None]) -> str:
        named = " and ".join(map(self._meanings.thing, islice(guids, 3)))
        return named + f" and {plural(len(guids) - 3, 'other')}" * (len(guids) > 3)
