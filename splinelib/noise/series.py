"""Values in the order of x, with tied rows taken together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Array, Floats, Indices, extent

_NEARLY_TIED = 1e-3
MONTHS = 31.5 / 28
"""Gaps that differ by no more than this factor count as even, as calendar months do."""


@dataclass(frozen=True, eq=False)
class Series:
    """An ordering of the rows. `firsts` is where each run of tied x starts; None with no ties.

    With several subjects the order is by subject and then by x. `restarts` then marks the gaps
    between distinct points at which a new subject begins.
    """

    order: Indices | slice
    x: Floats
    firsts: Indices | None
    restarts: Array | None = None

    @classmethod
    def along(cls, x: Floats) -> "Series":
        order: Indices | slice = slice(None) if extent(x)[2] else x.argsort()
        x = x[order]
        rises = x[1:] > x[:-1]
        return cls(order, x, None if rises.all() else np.flatnonzero(np.append(True, rises)))

    @classmethod
    def within(cls, x: Floats, subjects: Floats) -> "Series":
        order = np.lexsort((x, subjects))
        x, is_other = x[order], np.diff(subjects[order]) != 0
        moves = is_other | (x[1:] > x[:-1])
        firsts = None if moves.all() else np.flatnonzero(np.append(True, moves))
        return cls(order, x, firsts, is_other[moves])

    @cached_property
    def gaps(self) -> Floats:
        """From each distinct x to the next; infinity if that is another subject's."""
        gaps = np.diff(self.distinct)
        return gaps if self.restarts is None else np.where(self.restarts, np.inf, gaps)

    @cached_property
    def lengths(self) -> Indices:
        """How many distinct x each subject has."""
        return np.diff(np.flatnonzero(np.isinf(np.pad(self.gaps, 1, constant_values=np.inf))))

    @cached_property
    def distinct(self) -> Floats:
        return self.x if self.firsts is None else self.x[self.firsts]

    @property
    def is_even(self) -> bool:
        """Whether the distinct x are equally spaced, as nearly as calendar months are."""
        gaps = np.diff(self.distinct)
        return bool(gaps.max() <= MONTHS * gaps.min())

    def cuts(self, count: int) -> Indices:
        """The `count` - 1 places that split the rows most evenly without splitting a tie.

        They are counted from the nearer end, so that reversing x mirrors them.
        """
        rows, k = len(self.x), np.arange(1, count)
        is_left = 2 * k <= count
        from_end = np.where(is_left, k, count - k) * rows // count
        cuts = np.where(is_left, from_end, rows - from_end)
        if self.firsts is None:
            return cuts
        allowed = np.append(self.firsts, rows)
        above = allowed.searchsorted(cuts)
        high, low = allowed[above], allowed[np.maximum(above - 1, 0)]
        return np.where(cuts - low < high - cuts + is_left, low, high)

    def runs(self, count: int) -> Indices:
        """Where each of about `count` runs starts. They are of like length, and split no tie."""
        starts = np.unique(np.append(0, self.cuts(count | 1)))  # An odd count has no middle cut.
        return starts[starts < len(self.x)]

    def pooled(self, starts: Indices) -> "Series":
        """The same order, with the rows of each run moved to their mean x."""
        if len(starts) == len(self.distinct):
            return self
        sizes, firsts = np.diff(starts, append=len(self.x)), self.x[starts]
        means = firsts + np.add.reduceat(self.x - firsts.repeat(sizes), starts) / sizes
        return Series(self.order, means.repeat(sizes), starts)

    @cached_property
    def without_near_ties(self) -> "Series":
        """With x taken as tied where they are under a thousandth of the mean gap apart."""
        apart = np.diff(self.x) > _NEARLY_TIED * (self.x[-1] - self.x[0]) / len(self.x)
        return self if apart.all() else self.pooled(np.flatnonzero(np.append(True, apart)))

    def in_row_order(self) -> Floats:
        """Each row's x."""
        x = np.empty(len(self.x))
        x[self.order] = self.x
        return x

    def merged(self, values: Floats, weights: Floats | None) -> tuple[Floats, Floats, float]:
        """The mean and total weight at each distinct x, and the sum of squares within ties."""
        values = values[self.order]
        weights = np.ones(len(values)) if weights is None else weights[self.order]
        if self.firsts is None:
            return values, weights, 0.0
        sizes = np.diff(self.firsts, append=len(values))
        totals = np.add.reduceat(weights, self.firsts)
        means = np.add.reduceat(weights * values, self.firsts) / totals
        return means, totals, float(weights @ (values - means.repeat(sizes)) ** 2)
