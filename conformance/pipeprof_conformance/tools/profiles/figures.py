"""The statistics of a set of values."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.uint32] | NDArray[np.uint64]


@dataclass(frozen=True)
class Figures:
    """The statistics of a set of values. An empty set has only its count."""

    count: int = 0
    total: float | None = None
    mean: float | None = None
    median: float | None = None
    p95: float | None = None
    """Interpolated between the two nearest values, as the median is."""
    min: float | None = None
    max: float | None = None
    stddev: float | None = None
    """The sample standard deviation, which takes at least two values."""


def figures_of(values: Values, scale: float = 1, *, adds_up: bool = True) -> Figures:
    if not (count := len(values)):
        return Figures()
    scale = 1 if scale == 1 else scale  # Whole numbers stay whole.
    least, median, p95, most = percentiles(values, 0, 50, 95 if scale > 0 else 5, 100)
    low, high = sorted((least * scale, most * scale))
    total = total_of(values) * scale
    return Figures(
        count,
        total if adds_up else None,
        total / count,
        float(median * scale),
        float(p95 * scale),
        low,
        high,
        float(np.std(values - values.min(), ddof=1)) * abs(scale) if count > 1 else None,
    )


def total_of(values: Values) -> int:
    """The exact sum. The high and low 32 bits are summed apart, so that nothing overflows."""
    wide = values.astype(np.uint64, copy=False)
    return (int((wide >> 32).sum()) << 32) + int((wide & 0xFFFF_FFFF).sum())


def percentiles(values: Values, *percents: int) -> list[float]:
    """Like `np.percentile`, which takes ten times as long on the few values that most layers have."""
    ordered, found = np.sort(values), []
    for percent in percents:
        row, hundredths = divmod((len(ordered) - 1) * percent, 100)
        value: float = ordered.item(row)
        if hundredths:
            value += (ordered.item(row + 1) - value) * hundredths / 100
        found.append(value)
    return found
