"""What smooth, linear and tensor terms share: B-splines, groups, and identifiability (chapter 17).

Two terms in the same column would span some of the same functions. One of them keeps those, and
the other leaves them out.
"""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.bases.piecewise import wrap
from splinelib.inputs.levels import Levels
from splinelib.terms.basis import RawBasis, SplineBasis
from splinelib.terms.factor import factor
from splinelib.terms.margins import Margin, place_breaks
from splinelib.terms.rows import Rows
from splinelib.terms.term import ModelTerm, Request, Term


class SplineTerm(Term):
    """B-splines in each of its columns; with a `group`, a term and λs for each group."""

    sums_to_one = True
    is_straight: ClassVar[bool] = False
    """Whether it spans only a line in its column."""

    @abstractmethod
    def margins(self, request: Request) -> list[Margin]:
        """The splines and their penalty in each column."""

    def own_transform(
        self, request: Request, margins: Sequence[Margin], holders: Sequence["SplineTerm"]
    ) -> tuple[Floats, Floats]:
        """Its transform, less what `holders` span, and the diagonal of each of its penalties."""
        (margin,) = margins
        kept = kept_beside(margin, [other for other in holders if len(other.columns) == 1])
        return margin.transform[:, kept], margin.eigenvalues[None, kept]

    def companions(self, model: Sequence[Term]) -> list[Term]:
        """Each group needs its own height, from a factor or a random intercept."""
        return [] if self.group is None or self.has_heights_in(model) else [factor(self.group)]

    def request(self, rows: Rows) -> Request:
        if self.group is not None and not isinstance(rows.table.columns[self.group].axis, Levels):
            values, counts = np.unique(rows[self.group], return_counts=True)
            if 2 * np.count_nonzero(counts == 1) > len(values):
                raise ValueError(
                    f"by takes labels, but {rows.table.mention(self.group)} holds numbers of which "
                    "most occur only once. For a slope in it that varies, use "
                    f"smooth({self.columns[0]!r}, slope={self.group!r})."
                )
        return super().request(rows)

    def lay_out(self, request: Request, model: Sequence[Term]) -> tuple[RawBasis, list[ModelTerm]]:
        margins = self.margins(request)
        basis = SplineBasis(margins=tuple(margin.basis for margin in margins), **request.places)

        def term(first_group: bool) -> ModelTerm:
            transform, penalties = self.own_transform(
                request, margins, self._holders(model, first_group)
            )
            log_units = np.array([margin.log_unit for margin in margins])
            if not penalties.any():
                penalties, log_units = penalties[:0], log_units[:0]
            return ModelTerm(self.name, type(self), transform, penalties, log_units)

        if request.codes is None:
            return basis, [term(first_group=False)]
        labels = request.rows.table.labels(self.group, request.codes).tolist()
        first, other = term(first_group=True), term(first_group=False)
        return basis, [
            replace(
                other if level else first, name=f"{self.name}:{self.group}={label}", level=level
            )
            for level, label in enumerate(labels)
            if level or first.size
        ]

    def each_column(self, value: Any, option: str) -> list[Any]:
        """An option for each of the term's columns."""
        return [value] * len(self.columns)

    def placed_breaks(self, rows: Rows, default_knots: int) -> tuple[Floats, ...]:
        """The knots that were asked for in each column, or else this many."""
        dimensions, table = len(self.columns), rows.table
        if self.df is not None and self.df > (default_knots + 1) ** dimensions:
            # More df than the default knots can give get twice as many coefficients.
            default_knots = math.ceil((2 * min(self.df, 250)) ** (1 / dimensions))
        options = self.each_column(self.knots, "knots"), self.each_column(self.period, "period")
        breaks = []
        for name, knots, period in zip(self.columns, *options, strict=True):
            wanted, axis = default_knots if knots is None else knots, table.columns[name].axis
            breaks.append(place_breaks(rows[name], axis, wanted, period, table.mention(name)))
        return tuple(breaks)

    def misfit(self, request: Request, scores: Floats) -> tuple[list[Floats], Floats]:
        return self.folded(request), scores

    def folded(self, request: Request) -> list[Floats]:
        """Its columns, each moved into its first period if it has one."""
        periods = self.each_column(self.period, "period")
        return [
            x if period is None else wrap(x, breaks[0], breaks[-1])
            for x, period, breaks in zip(request.x, periods, request.breaks, strict=True)
        ]

    def _holders(self, model: Sequence[Term], first_group: bool) -> list["SplineTerm"]:
        """The terms that keep what they have in common with this one.

        Beside a curve that all groups share, the first group's own is dropped, and the other
        groups' become differences from it.
        """

        def holds(other: SplineTerm) -> bool:
            if other is self or not set(other.columns) & set(self.columns):
                return False
            is_surface = len(self.columns) > 1
            if not is_surface and repr(self.period) != repr(other.period):
                return False  # A trend and cycles of different lengths are different curves.
            is_earlier = model.index(other) < model.index(self)
            if len(other.columns) < len(self.columns):  # Main effects come before a surface.
                return self.group in (None, other.group) or first_group
            if other.group == self.group:  # Two curves in one column are refused as collinear.
                return is_earlier and is_surface and set(other.columns) != set(self.columns)
            return first_group and (other.group is None or is_earlier)

        return [other for other in model if isinstance(other, SplineTerm) and holds(other)]


def kept_beside(margin: Margin, holders: Sequence[SplineTerm]) -> Array:
    """Which of a margin's columns are left, beside these terms in the same column."""
    kept = np.full(len(margin.eigenvalues), all(other.is_straight for other in holders))
    kept[0] = False  # Drop the constant: the intercept, or a factor, already spans it.
    if holders and margin.eigenvalues[1] == 0:
        kept[1] = False  # Any of them spans the line.
    return kept
