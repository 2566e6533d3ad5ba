"""The Gaussian likelihood of an additive model whose noise is AR(1) along one column."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Floats, Indices
from splinelib.solvers.irls import Likelihood, Point
from splinelib.solvers.kalman.noise_filter import Whitener
from splinelib.solvers.series import Series
from splinelib.solvers.whitening import steps_between
from splinelib.terms.arrow import Gram
from splinelib.terms.design import Design

_ENTRIES_AT_ONCE = 1 << 19


@dataclass(frozen=True, eq=False)
class SerialNoise:
    """At each distinct time, the rows' weighted mean times the root of their weight is AR(1).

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
        """Of the noise's covariance, less that for independent noise."""
        tied = len(self.weights) - len(self._totals)
        return self._whitener.log_det + tied * math.log(self.tie_ratio)

    def precision_times(self, values: Floats) -> Floats:
        """Σ⁻¹ @ values, in O(n)."""
        order, sizes = self.series.order, np.diff(self._starts)
        means = self.series.merged(values, self.weights)[0]
        between = self._whitener.transpose_times(self._whitener.times(means)) / self._totals
        result = np.empty(len(values))
        result[order] = (
            between.repeat(sizes) + (values[order] - means.repeat(sizes)) / self.tie_ratio
        )
        return result * self.weights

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


@dataclass(frozen=True, eq=False, kw_only=True)
class SerialLikelihood(Likelihood):
    """Generalized least squares. The design may have no block of random effects."""

    noise: SerialNoise

    @cached_property
    def flat_gram(self) -> Gram:
        return self.noise.gram(self.design)

    def evaluate(self, position: Floats) -> Point:
        eta = self.design.times(position)
        residuals = self.response.y - eta
        scores = self.noise.precision_times(residuals)
        value = float(residuals @ scores)
        return Point(position, eta, value, 1e-10 * value, scores, self.noise.weights)
