"""A summary for people, for spreadsheets and for programs. A peer's text stays text in each."""

import csv
import io
from collections.abc import Iterable
from dataclasses import astuple, fields

import msgspec
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from pipeprof_conformance.support.text import plural, printable

from .summary import CounterSummary, Figures, NetworkSummary, Summary

_TIME_UNITS = (("s", 1e9), ("ms", 1e6), ("µs", 1e3))


def print_summary(summary: Summary, console: Console) -> None:
    for network in summary.networks:
        _print_network(network, console)
    if summary.counters:
        console.print(Text("Counters", "bold"))
        headings = ("Samples", "Total", "Mean", "Min", "Max")
        console.print(_table(("Counter", "Units"), headings, map(_counter_row, summary.counters)))
    elif not summary.networks:
        console.print("The capture has no network and no counter sample.")


def summary_json(summary: Summary) -> str:
    return msgspec.json.format(msgspec.json.encode(summary)).decode() + "\n"


def summary_csv(summary: Summary) -> str:
    """One table, with a row for each network's inferences, each layer and each counter."""
    figures = [field.name for field in fields(Figures)]
    rows: list[tuple[object, ...]] = [
        ("kind", "network", "name", "backend", "units", *figures, "share", "attribution")
    ]
    for network in summary.networks:
        times = astuple(network.inference_time_ns)
        rows.append(("inference", network.guid, None, None, "ns", *times, None, None))
        for layer in network.layers:
            names = ("layer", network.guid, layer.name, layer.backend, "ns")
            rows.append((*names, *astuple(layer.time_ns), layer.share, layer.attribution))
    for each in summary.counters:
        rows.append(
            ("counter", None, each.name, None, each.units, *astuple(each.samples), None, None)
        )
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet would run a text that starts like a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _print_network(network: NetworkSummary, console: Console) -> None:
    time = network.inference_time_ns
    heading = Text.assemble(
        (f"Network {network.guid}", "bold"), f": {plural(time.count, 'inference')}"
    )
    if time.count:
        heading.append(", mean {}, median {}, p95 {}".format(*_times(time)))
    console.print(heading)
    rows = (
        (
            layer.name,
            layer.backend or "",
            f"{layer.time_ns.count:,}",
            *_times(layer.time_ns),
            "" if layer.share is None else f"{layer.share:.1%}",
        )
        for layer in network.layers
    )
    console.print(_table(("Layer", "Backend"), ("Count", "Mean", "Median", "p95", "Share"), rows))
    console.print()


def _table(texts: Iterable[str], numbers: Iterable[str], rows: Iterable[Iterable[str]]) -> Table:
    table = Table(
        *(Column(heading, overflow="fold") for heading in texts),
        *(Column(heading, justify="right", no_wrap=True) for heading in numbers),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        collapse_padding=True,
    )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def _counter_row(counter: CounterSummary) -> tuple[str, ...]:
    samples = counter.samples
    numbers = (samples.count, samples.total, samples.mean, samples.min, samples.max)
    return (counter.name, counter.units or "", *map(_number, numbers))


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def _times(time: Figures) -> list[str]:
    return ["" if ns is None else _duration(ns) for ns in (time.mean, time.median, time.p95)]


def _duration(nanoseconds: float) -> str:
    for unit, size in _TIME_UNITS:
        if nanoseconds >= size:
            return f"{nanoseconds / size:,.2f} {unit}"
    return f"{nanoseconds:.0f} ns"
