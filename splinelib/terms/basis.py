"""The raw functions of a term: its columns of the design, before any constraint (chapter 17).

A new basis need only give `size_a_group` and `rows`, a dense matrix. `SplineBasis` and
`GroupBasis` write their few nonzero entries directly, which is what makes large fits fast.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Array, Floats, Indices, batches
from splinelib.bases.bsplines import BSplines
from splinelib.terms.cubic_table import CubicTable
from splinelib.terms.design import Design, Transform
from splinelib.terms.strips import WIDTH, Strips, fill_products


@dataclass(frozen=True, eq=False)
class RawBasis(ABC):
    """Functions of some columns of a table, with a copy of them for each group, if it has groups.

    In every method, `x` holds all the columns of the model's table.

    Attributes
    ----------
    columns : tuple of int
        The places in the table of the columns that the functions depend on.
    margins : tuple of BSplines
        The B-splines in each of `columns`, if the functions are made of any.
    group : int or None
        The place of the column of groups.
    codes : ndarray or None
        The values of that column, sorted.
    origin : float
        For a column that only multiplies the functions, the value that counts as 0.
    """

    columns: tuple[int, ...] = ()
    margins: tuple[BSplines, ...] = ()
    group: int | None = None
    codes: Floats | None = None
    origin: float = 0.0

    @property
    @abstractmethod
    def size_a_group(self) -> int:
        """The number of functions that one group has."""

    @abstractmethod
    def rows(self, x: Sequence[Floats]) -> Floats:
        """One group's functions at each row, of shape (n, `size_a_group`)."""

    @property
    def size(self) -> int:
        return self.size_a_group * (1 if self.codes is None else len(self.codes))

    @property
    def arguments(self) -> tuple[int, ...]:
        """The places of the columns on which a user calls the fitted term."""
        return self.columns

    @property
    def levels(self) -> list[Floats]:
        """For a term that is called on labels: the codes of its levels, in each of `arguments`."""
        return [] if self.codes is None else [self.codes]

    @property
    def periods(self) -> dict[int, float]:
        """The period of each column in which the functions repeat, by its place."""
        pairs = zip(self.columns, self.margins, strict=False)
        return {place: float(np.ptp(m.breaks)) for place, m in pairs if m.tails == "periodic"}

    def groups(self, x: Sequence[Floats]) -> tuple[Indices, Array]:
        """Each row's group, and whether that is one of `codes` at all."""
        assert self.codes is not None and self.group is not None
        return find_codes(self.codes, x[self.group])

    @property
    def strip_count(self) -> int:
        return math.ceil(self.size_a_group / WIDTH)

    def fill(self, x: Sequence[Floats], start: int, into: Strips, part: slice) -> None:
        """Write the rows at x to `part` of the strips. This basis starts at raw column `start`."""
        first = np.full(len(x[0]), start)
        if self.group is not None:
            first += self.groups(x)[0] * self.size_a_group
        into.first[:, part], into.values[:, part] = Strips.of_band(first, self.rows(x))

    def values(self, x: Sequence[Floats], coefficients: Floats, level: int | None) -> Floats:
        """The functions times `coefficients`: all of them, or those of the group `level`."""
        size = len(coefficients)
        start = (level or 0) * size
        own = Transform(slice(start, start + size), slice(0, size), None)
        return Design(strips_of([self], [0], x), self.size, [own], size).times(coefficients)

    def partial_residuals(
        self, x: Sequence[Floats], coefficients: Floats, level: int | None, residuals: Floats
    ) -> Floats:
        """The points to draw about a fitted term."""
        return self.values(x, coefficients, level) + residuals


class SplineBasis(RawBasis):
    """B-splines in one column (chapter 6), or the products of those in two (chapter 10)."""

    @property
    def size_a_group(self) -> int:
        return math.prod(margin.count for margin in self.margins)

    def rows(self, x: Sequence[Floats]) -> Floats:
        one_group = SplineBasis(self.columns, self.margins)
        return strips_of([one_group], [0], x).dense(self.size_a_group)

    @property
    def strip_count(self) -> int:
        return WIDTH if len(self.margins) == 2 else 1

    @cached_property
    def _tables(self) -> list[CubicTable]:
        return [CubicTable.of(margin) for margin in self.margins]

    def fill(self, x: Sequence[Floats], start: int, into: Strips, part: slice) -> None:
        first, values = into.first[-1, part], into.values[-1, part]
        self._tables[-1].fill(x[self.columns[-1]], start, first, values)
        if self.group is not None:
            first[:] = first + self.groups(x)[0] * self.size_a_group
        if len(self.margins) == 2:
            outer, stride = self._tables[0].strip(x[self.columns[0]]), self.margins[1].count
            fill_products(outer.first[0], outer.values[0], stride, *into, part.start)

    def values(self, x: Sequence[Floats], coefficients: Floats, level: int | None) -> Floats:
        if len(self.margins) == 2:
            return super().values(x, coefficients, level)
        curve, column = self.margins[0].curve(coefficients), x[self.columns[0]]
        if level is None:
            return curve(column)
        values, rows = np.zeros(len(column)), np.flatnonzero(self.groups(x)[0] == level)
        values[rows] = curve(column[rows])
        return values


class GroupBasis(RawBasis):
    """An effect for each group, times a column if there is one. An unseen group has the effect 0.

    A subclass may give each of the G groups k effects, through `size_a_group` and `rows`. They are
    ordered as k runs of G, as `arrow` needs them to be.
    """

    @property
    def size_a_group(self) -> int:
        return 1

    def rows(self, x: Sequence[Floats]) -> Floats:
        if self.columns:
            return (x[self.columns[0]] - self.origin)[:, None]
        return np.ones((len(x[0]), 1))

    @property
    def arguments(self) -> tuple[int, ...]:
        assert self.group is not None
        return (self.group,)

    @property
    def strip_count(self) -> int:
        return self.size_a_group

    def fill(self, x: Sequence[Floats], start: int, into: Strips, part: slice) -> None:
        places, known = self.groups(x)
        runs = np.arange(0, self.size, self.size // self.size_a_group)
        into.first[:, part], into.values[:, part] = start + runs[:, None] + places, 0
        into.values[:, part, 0] = known * self.rows(x).T

    def values(self, x: Sequence[Floats], coefficients: Floats, level: int | None) -> Floats:
        places, known = self.groups(x)
        effects = coefficients.reshape(self.size_a_group, -1).take(places, axis=1)
        return np.asarray(known * np.einsum("ai,ia->i", effects, self.rows(x)))


class ConstantBasis(RawBasis):
    """The function 1, for the intercept of a model in which no term's functions sum to 1."""

    @property
    def size_a_group(self) -> int:
        return 1

    def rows(self, x: Sequence[Floats]) -> Floats:
        return np.ones((len(x[0]), 1))


def find_codes(codes: Floats, given: Floats) -> tuple[Indices, Array]:
    """The place of each given value among the sorted `codes`, and whether it is there at all."""
    last = len(codes) - 1
    if codes[-1] - codes[0] == last and not (codes % 1).any():
        places = (given - codes[0]).clip(0, last).astype(np.intp)
    else:
        places = np.minimum(codes.searchsorted(given), last)
    return places, codes[places] == given


def strips_of(bases: Sequence[RawBasis], starts: Sequence[int], x: Sequence[Floats]) -> Strips:
    """The functions of these bases at some rows. Each begins at its raw column in `starts`."""
    ends = np.cumsum([0] + [basis.strip_count for basis in bases]).tolist()
    result = Strips.empty(ends[-1], len(x[0]))
    for part in batches(len(x[0]), 16):
        rows = [column[part] for column in x]
        for basis, start, low, high in zip(bases, starts, ends, ends[1:], strict=False):
            basis.fill(rows, start, Strips(result.first[low:high], result.values[low:high]), part)
    return result
