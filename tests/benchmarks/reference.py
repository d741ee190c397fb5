"""What the reference target costs the application that embeds it."""

import threading
from timeit import Timer

from pipeprof_ref.target import Options, Service
from pipeprof_ref.testing import FakeConnector
from pipeprof_ref.wire import ConnectionAck

_LAYERS = 10
_ROUNDS = 15


def _connected(timeline_enabled):
    connector = FakeConnector()
    service = Service(Options(timeline_enabled=timeline_enabled), connect=connector)
    service.update()
    service.update()
    connector.latest.inject(ConnectionAck())
    service.poll()
    assert service.timeline.is_on == timeline_enabled
    return service


def costs(clock):
    """Seconds for each operation, at best. The rounds take turns, so that all meet the same noise."""
    off, on = _connected(False), _connected(True)
    off.counters.add_category("Benchmark")
    counter = off.counters.add_counter("Benchmark", "Calls", "The number of calls")
    layers = [f"layer{index}" for index in range(_LAYERS)]
    names = {
        "lock": threading.Lock(),
        "value": off.counters.value(counter.uid),
        "idle": off.timeline.load(layers).inference(),
        "network": on.timeline.load(layers),
        "layers": layers,
    }
    inference = (
        "with network.inference() as run:\n for layer in layers:\n  with run.span(layer): pass"
    )
    statements = {  # The statement, how many operations it is, and how often to run it in a round.
        "bare locked increment": ("with lock: count += 1", 1, 50_000),
        "counter increment": ("value.increment()", 1, 50_000),
        "span, timeline off": ("with idle.span('layer1'): pass", 1, 50_000),
        "span, timeline on, with its encoding": (inference, _LAYERS, 50),
    }
    best = dict.fromkeys(statements, float("inf"))
    for _ in range(_ROUNDS):
        for name, (statement, operations, number) in statements.items():
            seconds = Timer(statement, "count = 0", clock, names).timeit(number)
            best[name] = min(best[name], seconds / number / operations)
        on.poll()
    assert not on.timeline.dropped_inferences
    return best
