"""What the first cases learn about a target, from which the later ones build their steps."""

from dataclasses import dataclass, field

from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_ref import wire

from .steps import Barrier, Select
from .trace import TargetTrace

TRIES = 8
_MOST_SELECTED = 1000


@dataclass
class TargetCapabilities:
    watched: bool = True
    """Whether we would see its process end."""
    counters: dict[int, wire.Counter] = field(default_factory=dict)
    has_directory: bool = False
    has_timeline: bool = False
    floor: int = 0
    """The shortest period that it samples at, in microseconds."""
    violated: set[str] = field(default_factory=set)
    tries: int = TRIES
    """How often to repeat a stimulus that only sometimes brings a race out."""

    def learn(self, transcript: Transcript) -> None:
        for connection in transcript.connections()[:1]:
            trace = TargetTrace(transcript, connection)
            if trace.directories:
                self.counters, self.has_directory = trace.counters, True
            self.has_timeline = trace.has_timeline and not trace.is_old
            echoes = trace.stream.all_of(wire.PeriodicCounterSelection)
            periods = [each.packet.period for each in echoes if each.packet.period]
            self.floor = min(periods, default=self.floor)

    @property
    def uids(self) -> tuple[int, ...]:
        return tuple(sorted(self.counters)[:_MOST_SELECTED])

    @property
    def unknown_uid(self) -> int:
        return next((uid for uid in range(0xFFFF, -1, -1) if uid not in self.counters), 0)

    @property
    def period(self) -> int:
        """A period that is quick, and that the target keeps as it is."""
        return max(self.floor, 20_000)

    @property
    def everything(self) -> Select:
        return Select(self.period, self.uids)

    @property
    def barrier(self) -> Barrier:
        """A request brings a timeline directory with it, so it is only the second choice."""
        return Barrier("request" if "T-SEL-ECHO" in self.violated else "selection")

    def of_class(self, counter_class: wire.CounterClass, most: int = 32) -> tuple[int, ...]:
        """The last uid of each of the first so many counters of a class."""
        found = {c.max_uid for c in self.counters.values() if c.counter_class == counter_class}
        return tuple(sorted(found)[:most])
