"""AR(1) noise along one ordering of the rows, as in chapters 11 and 20.

Readings that are k median gaps apart have the correlation ρᵏ. Those of different subjects have none
(chapter 22).
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Floats, Indices
from splinelib.noise.series import Series
from splinelib.noise.whitener import Whitener
from splinelib.terms.arrow import Gram
from splinelib.terms.design import Design, GramSums

_ENTRIES_AT_ONCE = 1 << 19
# Closer readings count as this many median gaps apart, so that 1 - φ² keeps its digits.
_LEAST_STEP = 1e-8


@dataclass(frozen=True)
class AR1:
    """What :func:`ar1` returns."""

    column: Hashable
    by: Hashable | None = None


def ar1(column: Hashable, *, by: Hashable | None = None) -> AR1:
    """AR(1) noise along a column, to be given to :func:`additive_model` as `noise`.

    Rows that are k median gaps apart have the correlation ρᵏ, and REML chooses ρ with the λs. The
    order of the rows plays no part. No term need use either column.

    Parameters
    ----------
    column : str, or int if the columns have no names
        Numbers or time stamps.
    by : str, optional
        The labels of subjects. Each has a series of its own, independent of the others, and all
        share one ρ. Time is linear in the number of rows.

    Examples
    --------
    >>> import splinelib as sl
    >>> noise = sl.ar1("time_days", by="chick")
    >>> terms = [sl.smooth("time_days")]
    >>> fit = sl.additive_model(sl.datasets.chick_weight(), "weight_g", terms=terms, noise=noise)
    >>> round(fit.rho, 2)
    0.98
    """
    for name in column, by:
        if not isinstance(name, Hashable) or column is None:
            raise TypeError(
                f"ar1 takes the name or position of a column; got a {type(name).__name__}."
            )
    if column == by:
        raise ValueError(f"{column!r} cannot both name the subjects and order their rows.")
    return AR1(column, by)


def steps_between(gaps: Floats, by_rank: bool = False) -> Floats:
    """`Series.gaps` over their median; `by_rank` counts each as one. Infinite ones stay so."""
    if by_rank:
        return np.where(np.isinf(gaps), np.inf, 1.0)
    return np.asarray(np.maximum(gaps / np.median(gaps[np.isfinite(gaps)]), _LEAST_STEP))


def span_in_gaps(gaps: Floats, by_rank: bool = False) -> float:
    """The distance from the first time to the last, in median gaps, added up over any subjects."""
    gaps = gaps[np.isfinite(gaps)]
    return len(gaps) if by_rank else min(float(gaps.sum() / np.median(gaps)), 1e12)


def within_tie_ratio(series: Series, residuals: Floats, weights: Floats) -> float:
    """The residuals' variance within ties over that of their means; at most 1."""
    means, totals, within = series.merged(residuals, weights)
    tied, between = len(residuals) - len(means), float(np.mean(totals * means**2))
    return min(max(within / tied / between, 1e-6), 1.0) if tied and between else 1.0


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
        phi = np.append(0.0, self.rho ** steps_between(self.series.gaps, self.by_rank))
        return Whitener(np.zeros(len(phi)), np.sqrt(self._totals), phi, self.share)

    @cached_property
    def _starts(self) -> Indices:
        rows, firsts = len(self.weights), self.series.firsts
        return np.arange(rows + 1) if firsts is None else np.append(firsts, rows)

    @cached_property
    def _totals(self) -> Floats:
        weights, firsts = self.weights[self.series.order], self.series.firsts
        return weights if firsts is None else np.add.reduceat(weights, firsts)

    @property
    def log_det(self) -> float:
        tied = len(self.weights) - len(self._totals)
        return self._whitener.log_det + tied * math.log(self.tie_ratio)

    def describe(self, along: str) -> str:
        where = "between neighbours" if self.by_rank else "across the median gap"
        return f"AR(1) along {along}, correlation {self.share * self.rho:.3f} {where}"

    def innovations(self, values: Floats) -> Floats:
        """A value for each row, such that they are independent with variance 1 if Σ is right."""
        means, order = self.series.merged(values, self.weights)[0], self.series.order
        sizes, roots = np.diff(self._starts), np.sqrt(self.weights[order])
        between = (self._whitener.times(means) / np.sqrt(self._totals)).repeat(sizes)
        result = np.empty(len(values))
        result[order] = roots * (
            between + (values[order] - means.repeat(sizes)) / self.tie_ratio**0.5
        )
        return result

    def precision_times(self, values: Floats) -> Floats:
        order, whitener = self.series.order, self._whitener
        columns = values.reshape(len(values), -1)[order]
        result = np.empty(columns.shape)
        if self.series.firsts is None:
            result[order] = whitener.transpose_times(whitener.times(columns))
        else:
            sizes, totals = np.diff(self._starts), self._totals[:, None]
            weights = self.weights[order, None]
            means = np.add.reduceat(weights * columns, self.series.firsts) / totals
            between = whitener.transpose_times(whitener.times(means)) / totals
            within = (columns - means.repeat(sizes, axis=0)) / self.tie_ratio
            result[order] = weights * (between.repeat(sizes, axis=0) + within)
        return result.reshape(values.shape)

    def gram(self, design: Design) -> Gram:
        """XᵀΣ⁻¹X, from the whitened rows.

        Any block of random effects must belong to whole subjects, so that whitening mixes none.
        """
        rows, effects = np.arange(design.rows)[self.series.order], design.effects
        width = design.shared_size + (len(effects.values) if effects else 0)
        step = max(_ENTRIES_AT_ONCE // max(design.raw_size, width), 64)
        count, has_ties = len(self._totals), self.series.firsts is not None
        # A factor or a line fills a strip too, so with many of them a dense row is the shorter.
        is_sparse = 2 * design.strips.values[:, 0].size < design.raw_size
        if count > step and is_sparse and self.share == 1 and not has_ties:
            return self._sparse_gram(design, rows)
        # The whitened rows are dense, so take those of a few times at once.
        sums, state = GramSums(design), np.zeros(3 * width)
        for first in range(0, count, step):
            edges, times = self._starts[first : first + step + 1], slice(first, first + step)
            some, totals = rows[edges[0] : edges[-1]], self._totals[times, None]
            shares = self.weights[some] / totals[:, 0].repeat(np.diff(edges))
            means, groups = design.part(some).run_sums(edges - edges[0], shares)
            sums.add(self._whitener.times(means, times, state), groups, 1.0)
            if has_ties:  # The scatter within ties is the whole, less that between them.
                sums.add(means * np.sqrt(totals), groups, -1 / self.tie_ratio)
        return sums.plus(design.gram(self.weights), 1 / self.tie_ratio) if has_ties else sums.gram

    def _sparse_gram(self, design: Design, rows: Indices) -> Gram:
        """Plain AR(1) noise whitens a weighted row to (rowᵢ - φᵢ·rowᵢ₋₁) / √(1 - φᵢ²)."""
        phi, roots = self._whitener.phi, self._whitener.roots
        differences = design.differenced(rows, phi * np.roll(roots, 1) / roots)
        return differences.gram(self._totals / ((1 - phi) * (1 + phi)))
