"""AR(1) noise along one ordering of the rows, as in chapters 11 and 20.

Readings that are k median gaps apart have the correlation ρᵏ.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Floats, Indices
from splinelib.noise.series import Series
from splinelib.noise.whitener import Whitener
from splinelib.terms.arrow import Gram
from splinelib.terms.design import Design

_ENTRIES_AT_ONCE = 1 << 19
# Closer readings count as this many median gaps apart, so that 1 - φ² keeps its digits.
_LEAST_STEP = 1e-8


def steps_between(times: Floats, by_rank: bool = False) -> Floats:
    """The distances between rising times, in median gaps; `by_rank` counts each as one."""
    gaps = np.diff(times)
    if by_rank:
        return np.ones(len(gaps))
    return np.asarray(np.maximum(gaps / np.median(gaps[gaps > 0]), _LEAST_STEP))


def span_in_gaps(times: Floats, by_rank: bool = False) -> float:
    """The distance from the first time to the last, in median gaps."""
    gaps = np.diff(times)
    return len(gaps) if by_rank else min(float(gaps.sum() / np.median(gaps)), 1e12)


def largest_z(span: float) -> float:
    """The largest z = artanh ρ worth trying for data that `span` so many gaps.

    There the correlation between the ends of the data is 1/e. Beyond it the noise would be a
    constant, which the curve has already.
    """
    return math.atanh(math.exp(-1 / span))


@dataclass(frozen=True, eq=False)
class SerialNoise:
    """A `Noise` in which the weighted mean at each time, times the root of its weight, is AR(1).

    Tied rows can differ in the other columns, so their departures from that mean count too, as
    independent noise with `tie_ratio` times the variance. With a `share` below 1, only that much of
    the means' variance is AR(1), and the rest is independent.
    """

    series: Series
    weights: Floats
    rho: float
    by_rank: bool = False
    tie_ratio: float = 1.0
    share: float = 1.0

    @cached_property
    def _whitener(self) -> Whitener:
        phi = np.append(0.0, self.rho ** steps_between(self.series.distinct, self.by_rank))
        return Whitener(np.zeros(len(phi)), np.sqrt(self._totals), phi, self.share)

    @cached_property
    def _starts(self) -> Indices:
        rows, firsts = len(self.weights), self.series.firsts
        return np.arange(rows + 1) if firsts is None else np.append(firsts, rows)

    @cached_property
    def _totals(self) -> Floats:
        return np.add.reduceat(self.weights[self.series.order], self._starts[:-1])

    @property
    def log_det(self) -> float:
        tied = len(self.weights) - len(self._totals)
        return self._whitener.log_det + tied * math.log(self.tie_ratio)

    def describe(self, along: str) -> str:
        where = "between neighbours" if self.by_rank else "across the median gap"
        return f"AR(1) along {along}, correlation {self.rho:.3f} {where}"

    def precision_times(self, values: Floats) -> Floats:
        order, sizes, totals = self.series.order, np.diff(self._starts), self._totals[:, None]
        columns, weights = values.reshape(len(values), -1)[order], self.weights[order, None]
        means = columns
        if self.series.firsts is not None:
            means = np.add.reduceat(weights * columns, self.series.firsts) / totals
        between = self._whitener.transpose_times(self._whitener.times(means)) / totals
        within = (columns - means.repeat(sizes, axis=0)) / self.tie_ratio
        result = np.empty(columns.shape)
        result[order] = weights * (between.repeat(sizes, axis=0) + within)
        return result.reshape(values.shape)

    def gram(self, design: Design) -> Gram:
        """XᵀΣ⁻¹X, from the whitened rows of a few times at once."""
        starts, size, count = self._starts, design.size, len(self._totals)
        rows, has_ties = np.arange(design.rows)[self.series.order], count < design.rows
        total, between, state = np.zeros((size, size)), np.zeros((size, size)), np.zeros(3 * size)
        step = max(_ENTRIES_AT_ONCE // design.raw_size, 64)
        for first in range(0, count, step):
            edges, times = starts[first : first + step + 1], slice(first, first + step)
            some, sizes = rows[edges[0] : edges[-1]], np.diff(edges)
            groups = np.arange(len(sizes), dtype=np.uint32).repeat(sizes)
            sums = design.part(some).sums(groups, len(sizes), self.weights[some])
            means = sums / self._totals[times, None]
            whitened = self._whitener.times(means, times, state)
            total += whitened.T @ whitened
            if has_ties:
                between += means.T @ sums
        if has_ties:
            total += (design.gram(self.weights).shared - between) / self.tie_ratio
        return Gram(total)
