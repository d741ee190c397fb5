"""A summary for programs and for spreadsheets. A peer's text stays text in both."""

import csv
import io
from collections.abc import Iterator

import msgspec

from pipeprof_conformance.support.text import printable

from .comparison import NetworkChange
from .figures import Figures
from .summary import NetworkSummary, Summary

_COLUMNS = (
    *("kind", "network", "name", "backend", "units"),
    *("count", "total", "mean", "median", "p95", "min", "max"),
    *("share", "attribution", "process", "pid", "file", "network_label", "label", "place"),
    *("against_backend", "against_median", "change", "spread", "verdict", "stddev"),
)
_Row = dict[str, object]


def summary_json(summary: Summary) -> str:
    return msgspec.json.format(msgspec.json.encode(summary)).decode() + "\n"


def summary_csv(summary: Summary) -> str:
    """One table, whose column `kind` says what each row is about."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    writer.writerows([_cell(row.get(column)) for column in _COLUMNS] for row in _rows(summary))
    return text.getvalue()


def _rows(summary: Summary) -> Iterator[_Row]:
    processes = {
        each.number: {"process": each.number, "pid": each.pid, "file": each.file}
        for each in summary.processes
    }
    for network in summary.networks:
        where = {"network": network.guid, **processes[network.processes[0]]}
        yield from (row | where for row in _network_rows(network))
    for each in summary.counters:
        about: _Row = {"kind": "counter", "name": each.name, "units": each.units}
        yield (
            about
            | vars(each.samples)
            | (processes[each.process] if each.process else {"file": each.file})
        )
    for span in summary.backend_spans:
        about = {
            "kind": "backend_instant" if span.is_instant else "backend_span",
            "name": span.name,
        }
        yield about | {"units": "ns"} | vars(span.time_ns) | processes[span.process]
    for network in summary.pooled:
        yield from (row | {"kind": f"pooled_{row['kind']}"} for row in _network_rows(network))
    for change in summary.changes:
        yield from _change_rows(change)


def _network_rows(network: NetworkSummary) -> Iterator[_Row]:
    def row(kind: str, time: Figures, **more: object) -> _Row:
        return {"kind": kind, "units": "ns", "network_label": network.label, **vars(time), **more}

    yield row("inference", network.inference_time_ns)
    for layer in network.layers:
        yield vars(layer) | row("layer", layer.time_ns)
    for backend in network.backends:
        yield row("backend", backend.time_ns, backend=backend.name, share=backend.share)
    yield row("outside_layers", network.outside_layers_ns, share=network.outside_layers_share)
    if network.first_inference_ns.count:
        yield row("first_inference", network.first_inference_ns)
        yield row("later_inferences", network.later_inferences_ns)


def _change_rows(network: NetworkChange) -> Iterator[_Row]:
    kinds = [("inference", network.inference), *(("layer", each) for each in network.layers)]
    for kind, change in [*kinds, ("outside_layers", network.outside_layers)]:
        yield {
            **vars(change),
            **vars(change.time_ns),
            "kind": f"change_{kind}",
            "units": "ns",
            "network_label": network.label or network.against_label,
            "against_median": change.against_time_ns.median,
        }


def _cell(value: object) -> object:
    """A spreadsheet would run a text that starts like a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
