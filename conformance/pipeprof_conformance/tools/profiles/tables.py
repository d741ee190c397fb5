"""A summary for a person at a terminal.

The columns are laid out here, because a model has thousands of rows, and Rich's tables take about
a millisecond for each.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from pipeprof_conformance.support.text import plural, printable

from .comparison import Change, NetworkChange
from .figures import Figures
from .summary import CounterSummary, NetworkSummary, SpanSummary, Summary

_TIME_UNITS = (("s", 1e9), ("ms", 1e6), ("µs", 1e3))
_TIMES = ("Mean", "Median", "p95", "Std dev")
_BOLD = Style(bold=True)
_NARROWEST_NAMES = 12
_ABOUT_SPREAD = "Times are medians. A change within the spread of the times may be only noise."


def print_summary(summary: Summary, console: Console) -> None:
    page = _Page(console)
    networks, counters = defaultdict(list), defaultdict(list)
    for network in summary.networks:
        networks[network.processes[0]].append(network)
    for counter in summary.counters:
        counters[counter.process or counter.file].append(counter)
    spans = defaultdict(list)
    for span in summary.backend_spans:
        spans[span.process].append(span)
    for process in summary.processes:
        if len(summary.processes) > 1:
            page.heading(f"Process {process.number}: {process.label}")
        own = process.number
        _add_process(page, networks[own], spans[own], counters.pop(own, []))
    for file, of_folder in counters.items():
        _add_counters(page, f"Counters, of all targets in {file}", of_folder)
    for network in summary.pooled:
        _add_network(page, f"In {len(network.processes):,} processes together", network)
    if len(summary.networks) > 1 and summary.backends:
        _add_totals(page, summary)
    for change in summary.changes:
        _add_changes(page, change)
    if summary.changes:
        page.line(_ABOUT_SPREAD)
    console.print(Segments(page.segments), crop=False)


class _Page:
    """Lines of text. A blank one sets each heading off from what is above it."""

    def __init__(self, console: Console) -> None:
        self.segments: list[Segment] = []
        self._width = console.width
        self._rule = "-" if console.options.ascii_only else "─"

    def heading(self, text: str) -> None:
        if self.segments and self.segments[-2].style is None:
            self.line("")
        self.line(text, _BOLD)

    def line(self, text: str, style: Style | None = None) -> None:
        self.segments += [Segment(printable(text).rstrip(), style), Segment.line()]

    def table(self, texts: int, headings: Sequence[str], *groups: Sequence[Sequence[str]]) -> None:
        """Groups of rows with a rule above each. The first `texts` columns are aligned to the left.

        If the table would be too wide for a terminal, its columns move closer, and names are folded.
        """
        groups = tuple([[*map(printable, row)] for row in each] for each in groups if each)
        rows = [headings, *(row for group in groups for row in group)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        between = "  " if sum(widths) + 2 * len(widths) <= self._width else " "
        others = sum(widths[1:]) + len(between) * (len(widths) - 1) + 2
        widths[0] = min(widths[0], max(self._width - others, _NARROWEST_NAMES))

        def lines(row: Sequence[str]) -> Iterator[str]:
            first, *folded = chop_cells(row[0], widths[0]) or [""]
            cells = [first, *row[1:]]
            gaps = (" " * (width - cell_len(c)) for c, width in zip(cells, widths, strict=True))
            yield " " + between.join(
                cell + gap if number < texts else gap + cell
                for number, (cell, gap) in enumerate(zip(cells, gaps, strict=True))
            )
            yield from (f" {each}" for each in folded)

        self.line(next(lines(headings)), _BOLD)
        for group in groups:
            self.line(self._rule * (widths[0] + others))
            for row in group:
                for line in lines(row):
                    self.line(line)


def _add_process(
    page: _Page,
    networks: list[NetworkSummary],
    spans: list[SpanSummary],
    counters: list[CounterSummary],
) -> None:
    for number, network in enumerate(networks, start=1):
        _add_network(page, f"Network {number}", network)
    if spans:
        page.heading("Spans that backends report by themselves")
        rows = [
            (
                e.name,
                "instant" if e.is_instant else "span",
                f"{e.time_ns.count:,}",
                *_times(e.time_ns),
                _duration(e.time_ns.total),
            )
            for e in spans
        ]
        page.table(2, ("Name", "Is", "Count", *_TIMES, "Total"), rows)
    if counters:
        _add_counters(page, "Counters", counters)
    elif not (networks or spans):
        page.line("The capture has no network and no counter sample.")


def _add_counters(page: _Page, title: str, counters: list[CounterSummary]) -> None:
    page.heading(title)
    headings = ("Counter", "Units", "Samples", "Total", "Mean", "Min", "Max")
    page.table(2, headings, [_counter_row(each) for each in counters])


def _add_network(page: _Page, title: str, network: NetworkSummary) -> None:
    time = network.inference_time_ns
    page.heading(f"{title}: {network.label}")
    figures = ", mean {}, median {}, p95 {}".format(*_times(time)) if time.count else ""
    figures += f", std dev {_duration(time.stddev)}" if time.count > 1 else ""
    page.line(plural(time.count, "inference") + figures)
    first, later = network.first_inference_ns, network.later_inferences_ns
    if first.count and later.count:
        which = "The first inference:" if first.count == 1 else "The first inferences: mean"
        rest = f"mean {_duration(later.mean)}, median {_duration(later.median)}"
        page.line(f"{which} {_duration(first.mean)}, and the rest: {rest}")
    if network.layers:
        page.table(
            2,
            ("Layer", "Backend", "Count", *_TIMES, "Share"),
            [_row(each.label, each.backend, each.time_ns, each.share) for each in network.layers],
            [_row("all layers", each.name, each.time_ns, each.share) for each in network.backends],
        )
    if network.layers_left_out:
        page.line(f"--top leaves out {plural(network.layers_left_out, 'row')}.")
    if network.outside_layers_share is not None:
        page.line(
            f"Outside all layers: mean {_duration(network.outside_layers_ns.mean)}, "
            f"{_percent(network.outside_layers_share)} of an inference"
        )


def _add_totals(page: _Page, summary: Summary) -> None:
    inferences = sum(each.inference_time_ns.count for each in summary.networks)
    page.heading(f"All networks: {plural(inferences, 'inference')}")
    rows = [
        (each.name or "none reported", _duration(each.total_ns), _percent(each.share))
        for each in summary.backends
    ]
    page.table(1, ("Backend", "Total", "Share"), rows)


def _add_changes(page: _Page, network: NetworkChange) -> None:
    page.heading(f"Changes: {network.label or network.against_label}")
    if network.label and network.against_label not in (None, network.label):
        page.line(f"Before: {network.against_label}")
    page.table(
        2,
        ("Layer", "Backend", "Before", "Now", "Change", "Spread", "Verdict"),
        [_change_row(each) for each in network.layers],
        [_change_row(network.outside_layers), _change_row(network.inference)],
    )


def _row(label: str, backend: str | None, time: Figures, share: float | None) -> tuple[str, ...]:
    return (label, backend or "", f"{time.count:,}", *_times(time), _percent(share))


def _change_row(change: Change) -> tuple[str, ...]:
    backends = dict.fromkeys(filter(None, (change.against_backend, change.backend)))
    return (
        change.label,
        " > ".join(backends),
        _duration(change.against_time_ns.median),
        _duration(change.time_ns.median),
        "" if change.change is None else f"{change.change:+.1%}",
        _percent(change.spread),
        change.verdict,
    )


def _counter_row(counter: CounterSummary) -> tuple[str, ...]:
    samples = counter.samples
    numbers = (samples.count, samples.total, samples.mean, samples.min, samples.max)
    return (counter.name, counter.units or "", *map(_number, numbers))


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def _times(time: Figures) -> list[str]:
    return [_duration(each) for each in (time.mean, time.median, time.p95, time.stddev)]


def _duration(nanoseconds: float | None) -> str:
    if nanoseconds is None:
        return ""
    for unit, size in _TIME_UNITS:
        if nanoseconds >= size:
            return f"{nanoseconds / size:,.2f} {unit}"
    return f"{nanoseconds:.0f} ns"
