"""Perfetto's own trace processor reads a trace as the captures have it."""

import json
import random

from pipeprof_conformance.tools import profiles
from tests.conformance.tools.profiles.perfetto import perfetto
from tests.conformance.tools.profiles.streams import profile_of, scheduled
from tests.fixtures import recorded

SLICES = """select pid, slice.category, slice.ts, slice.dur, parent.ts, parent.dur, slice.depth
    from slice join thread_track on slice.track_id = thread_track.id join thread using (utid)
    join process using (upid) left join slice parent on slice.parent_id = parent.id"""


def interleaved(origin, seed):
    """As under asyncio: inferences and layers that cross, nest, touch, or take no time at all."""
    draw, inferences = random.Random(seed), []
    for _ in range(60):
        start = origin + 7 * draw.randrange(400)
        times = [start + 7 * step for step in sorted(draw.choices(range(30), k=10))]
        inner = times[1:-1]
        if draw.random() < 0.3:
            inner = draw.sample([*inner, times[-1] + 7], 8)
        layers = [(*sorted(inner[n : n + 2]), draw.choice([9, 9, 9, 10])) for n in range(0, 8, 2)]
        inferences.append([(times[0], times[-1], 9), *layers])
    return scheduled(inferences)


def test_nothing_is_dropped_or_misnested(tmp_path):
    # The last three have one pid and the same threads, on clocks at a second, 49 days and 54 years.
    origins = (10**9, 43 * 10**14, 17 * 10**17)
    runs = [profile_of(each) for each in (recorded(), *map(interleaved, origins, range(3)))]
    (trace := tmp_path / "trace.json").write_text("".join(profiles.trace_text(*runs)))
    with perfetto(trace) as query:
        complaints = query("select name from stats where value > 0 and severity != 'info'")
        slices, [(samples,)] = query(SLICES), query("select count(*) from counter")
    assert complaints == []
    assert samples == sum(len(series.values) for series in runs[0].series) > 0

    written = json.loads(trace.read_text())
    pids = [each["pid"] for each in written["traceEvents"] if each["name"] == "process_name"]
    taken_off = written["otherData"]["origins_ns"]
    assert taken_off[:3] == [0, 0, 0]
    for run, pid, origin in zip(runs, pids, taken_off, strict=True):
        rows = [row[1:] for row in slices if row[0] == pid]
        executions = spans(run.executions, origin)
        inferences = dict(
            zip(run.inferences.guid.tolist(), spans(run.inferences, origin), strict=True)
        )
        parents = [inferences[guid] for guid in run.executions.parent.tolist()]
        layers = [(*own, *parent) for own, parent in zip(executions, parents, strict=True)]
        assert sorted(row[1:] for row in rows if row[0] == "inference") == sorted(
            (*each, None, None, 0) for each in inferences.values()
        )
        assert sorted(row[1:3] for row in rows if row[0] == "layer") == sorted(executions)
        nested = [row[1:] for row in rows if row[-1]]
        assert set(nested) <= {(*each, 1) for each in layers}
        assert len(nested) > len(layers) / 4


def spans(table, origin):
    return list(
        zip((table.start - origin).tolist(), (table.end - table.start).tolist(), strict=True)
    )
