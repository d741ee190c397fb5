"""Small captures whose every figure is known."""

from dataclasses import replace

from pipeprof_conformance.tools.profiles import read_profile
from pipeprof_ref import wire
from pipeprof_ref.stream import read_stream
from tests.benchmarks.application import Application


def profile_of(data):
    return read_profile(read_stream(data))


def encoded(*packets, thread_id_size=4):
    packets = (wire.StreamMetadata(pid=7, process_name="app"), *packets)
    return b"".join(wire.encode(each, thread_id_size=thread_id_size) for each in packets)


def timeline(groups, thread_id_size=4):
    packets = (wire.TimelineMessages(tuple(group)) for group in groups)
    return encoded(wire.TimelineDirectory(thread_id_size), *packets, thread_id_size=thread_id_size)


def run(durations, name="conv", backend="NPU", thread_id=9):
    """Inferences of one inner layer, which takes each of `durations`. Input and output take 10 ns.

    For a duration of None, the inference skips that layer.
    """
    application = Application()
    network, loaded = application.load(1, lambda _: name, backend)
    groups = [*application.well_known(), *map(at_time_0, loaded)]
    for number, wanted in enumerate(durations, start=1):
        *workloads, messages = application.infer(network)
        duration = wanted or 0
        times = iter([0, 0, 10, 10, 10 + duration, 10 + duration, 20 + duration, 25 + duration])
        for index, each in enumerate(messages):
            if isinstance(each, wire.Event):
                timestamp = number * 10**6 + next(times)
                messages[index] = replace(each, timestamp=timestamp, thread_id=thread_id)
        if wanted is None:
            entities = [n for n, each in enumerate(messages) if isinstance(each, wire.Entity)]
            del messages[entities[2] : entities[3]]
        groups += [*workloads, messages]
    return groups


def at_time_0(messages):
    return [replace(e, timestamp=0) if isinstance(e, wire.Event) else e for e in messages]


def counting(counters, *rounds):
    """Each round gives the values of uids 0 and up."""
    directory = wire.CounterDirectory((wire.Category("Test", tuple(counters)),))
    captures = (
        wire.PeriodicCounterCapture(1000 * number, tuple(map(wire.Sample._make, enumerate(values))))
        for number, values in enumerate(rounds, start=1)
    )
    return encoded(directory, *captures)


def scheduled(inferences):
    """Inferences of a chain, each a list of (start, end, thread): its own, and then each layer's."""
    application = Application()
    network, loaded = application.load(len(inferences[0]) - 3)
    groups = [*application.well_known(), *map(at_time_0, loaded)]
    for (start, end, thread), *layers in inferences:
        *workloads, messages = application.infer(network)
        inner = [(time, layer[2]) for layer in layers for time in layer[:2]]
        moments = iter([(start, thread), *inner, (end, thread)])
        for index, each in enumerate(messages):
            if isinstance(each, wire.Event):
                timestamp, thread_id = next(moments)
                messages[index] = replace(each, timestamp=timestamp, thread_id=thread_id)
        groups += [*workloads, messages]
    return timeline(groups)
