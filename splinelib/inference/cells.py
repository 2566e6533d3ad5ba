"""A series with its rows averaged in a few hundred cells, for step 2 of "The default band"."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Floats
from splinelib.noise.series import Series

MOST_CELLS = 512
"""Longer series are averaged in runs of equal length, which keeps their slow noise as it is."""

CELLS_A_CYCLE = 16
"""But a periodic curve gets up to this many cells a period, so that it is not averaged out."""


class Trend(NamedTuple):
    """The part of a fit that is a curve along one column: its `values` at the rows.

    Its df can be at most `most_df`. `is_curve` is false for a line or a periodic curve, which
    cannot follow a peak or a step. `is_chosen` says that a criterion set its λ, and not the user.
    `size` is its number of coefficients.
    """

    values: Floats
    most_df: float = math.inf
    is_curve: bool = True
    is_chosen: bool = True
    most_cells: int = MOST_CELLS
    size: float = math.inf


@dataclass(frozen=True, eq=False)
class Cells:
    """The residuals' weighted mean in each cell of `series`, and the weight there.

    `within_ss` is the sum of squares within cells, on `within_df` degrees of freedom. The column
    is called `name`, and the residuals are in `unit`s of y.
    """

    name: str
    series: Series
    residuals: Floats
    weights: Floats
    within_ss: float
    within_df: int
    unit: float
    row_weights: Floats | None

    @classmethod
    def of(
        cls,
        name: str,
        series: Series,
        residuals: Floats,
        weights: Floats | None,
        unit: float,
        most: int,
        ties_count: bool,
    ) -> "Cells":
        """Unless `ties_count`, the scatter among rows of equal x is no part of `within_ss`."""
        pooled = pooled_into(series, most)
        means, totals, within = pooled.merged(residuals / unit, weights)
        count = len(residuals) - len(means)
        if series.firsts is not None and not ties_count:
            count = len(series.distinct) - len(means)
            within = within - series.merged(residuals / unit, weights)[2] if count else 0.0
        return cls(name, pooled, means, totals, within, count, unit, weights)

    def means(self, values: Floats) -> Floats:
        """Of any values at the rows, in the cells' unit."""
        return self.series.merged(values, self.row_weights)[0] / self.unit

    @property
    def x(self) -> Floats:
        return self.series.distinct

    @cached_property
    def steps(self) -> Floats:
        """Each cell's distance from the first, in median gaps."""
        return np.asarray((self.x - self.x[0]) / np.median(np.diff(self.x)))


def pooled_into(series: Series, most: int = MOST_CELLS) -> Series:
    distinct = len(series.distinct)
    if distinct <= most:
        return series
    starts = series.runs(distinct // math.ceil(distinct / most))
    # Rows far apart, as in the tail of a skewed x, are no run.
    apart = np.flatnonzero(np.diff(series.x) > (series.x[-1] - series.x[0]) / 64) + 1
    return series.pooled(np.union1d(starts, apart))
