"""A varying coefficient: one column z times a smooth curve f in another (chapter 22)."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.piecewise import wrap
from splinelib.terms.basis import RawBasis, SplineBasis
from splinelib.terms.factor import Factor
from splinelib.terms.margins import FIRST_KNOTS, cubic_margin, finer_curve, mean_row, place_breaks
from splinelib.terms.rows import Rows
from splinelib.terms.spline_term import SplineTerm
from splinelib.terms.strips import Strips
from splinelib.terms.term import ModelTerm, Request, Term, View


class VaryingBasis(RawBasis):
    """B-splines in the first of two columns, times the second."""

    @cached_property
    def _splines(self) -> SplineBasis:
        return SplineBasis(self.columns[:1], self.margins)

    @property
    def size_a_group(self) -> int:
        return self._splines.size_a_group

    @property
    def arguments(self) -> tuple[int, ...]:
        return self.columns[:1]

    @property
    def strip_count(self) -> int:
        return 1

    def rows(self, x: Sequence[Floats]) -> Floats:
        return self._splines.rows(x) * x[self.columns[1]][:, None]

    def fill(self, x: Sequence[Floats], start: int, into: Strips, part: slice) -> None:
        self._splines.fill(x, start, into, part)
        into.values[0, part] *= x[self.columns[1]][:, None]

    def values(self, x: Sequence[Floats], coefficients: Floats, level: int | None) -> Floats:
        return self._splines.values(x, coefficients, level) * x[self.columns[1]]

    def partial_residuals(
        self, x: Sequence[Floats], coefficients: Floats, level: int | None, residuals: Floats
    ) -> Floats:
        """f, plus each row's part in the slope of the residuals on z. To divide them by z instead
        would blow up near 0."""
        z = x[self.columns[1]]
        return self._splines.values(x, coefficients, level) + residuals * z / np.mean(z * z)


class Varying(Term):
    """Its columns are that of the curve, and then z."""

    label = "varying coefficient"
    view = View.CURVE
    is_smooth = True

    def size_a_group(self, request: Request) -> int:
        return len(request.breaks[0]) + (0 if self.order == 2 else 2)

    def lay_out(self, request: Request, model: Sequence[Term]) -> tuple[RawBasis, list[ModelTerm]]:
        x = request.x[0]
        margin = cubic_margin(request.breaks[0], self.order, self.period is not None, x)
        transform, penalties = margin.transform, margin.eigenvalues[None]
        if any(self._leaves_slope_to(other, model) for other in model):
            # Drop the constant, and centre the rest: f is then the departure from that slope.
            centred = transform - mean_row(margin, x, request.rows.weights) @ transform
            transform, penalties = centred[:, 1:], penalties[:, 1:]
        count = int(penalties.any())
        log_units = np.full(count, margin.log_unit)
        term = ModelTerm(self.name, type(self), transform, penalties[:count], log_units)
        return VaryingBasis(margins=(margin.basis,), **request.places), [term]

    def _leaves_slope_to(self, other: Term, model: Sequence[Term]) -> bool:
        """Whether the other term already spans a constant times z."""
        if isinstance(other, Varying):
            return other.columns[1] == self.columns[1] and model.index(other) < model.index(self)
        if isinstance(other, Factor):
            return other.group == self.columns[1]
        is_spline = isinstance(other, SplineTerm) and self.columns[1] in other.columns
        return is_spline and other.period is None and other.order > 1

    def first_breaks(self, rows: Rows) -> tuple[Floats, ...]:
        name, table = self.columns[0], rows.table
        wanted = max(FIRST_KNOTS, 2 * math.ceil(min(self.df or 0, 250)))
        knots, axis = wanted if self.knots is None else self.knots, table.columns[name].axis
        return (place_breaks(rows[name], axis, knots, self.period, table.mention(name)),)

    def misfit(self, request: Request, scores: Floats) -> tuple[list[Floats], Floats]:
        (x, z), (breaks,) = request.x, request.breaks
        return [x if self.period is None else wrap(x, breaks[0], breaks[-1])], scores * z

    def finer_breaks(self, request: Request) -> tuple[tuple[Floats, ...], bool]:
        return finer_curve(self.misfit(request, request.x[1])[0][0], request.breaks[0])
