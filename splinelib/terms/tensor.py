"""A surface in two columns: the tensor product of two spline bases (chapters 10 and 17)."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from splinelib.arrays import Floats
from splinelib.terms.margins import Margin, cubic_margin, mean_row
from splinelib.terms.rows import Rows
from splinelib.terms.spline_term import SplineTerm, kept_beside
from splinelib.terms.term import Request, Term, View

FIRST_KNOTS, FINER_KNOTS = 3, (8, 16)


class Tensor(SplineTerm):
    label = "tensor"
    view = View.SURFACE
    is_smooth = True

    def each_column(self, value: Any, option: str) -> list[Any]:
        """An option for each column, from one value or a pair."""
        if not isinstance(value, list | tuple) and np.ndim(value) == 0:
            return [value, value]
        if len(value) != 2:
            raise ValueError(
                f"{option} for the tensor product {self.name!r} has {len(value)} entries; give one "
                "value, or a pair with one for each column."
            )
        return list(value)

    def each_lam(self, lam: Any) -> list[Any]:
        return self.each_column(lam, "lam")

    def size_a_group(self, request: Request) -> int:
        return math.prod(len(breaks) + 2 for breaks in request.breaks) - 1

    def margins(self, request: Request) -> list[Margin]:
        pairs = zip(request.breaks, self.each_column(self.period, "period"), strict=True)
        return [cubic_margin(breaks, self.order, period is not None) for breaks, period in pairs]

    def own_transform(
        self, request: Request, margins: Sequence[Margin], holders: Sequence[SplineTerm]
    ) -> tuple[Floats, Floats]:
        """The products of the margins' columns. Those with a constant are the main effects."""
        transform = [margin.transform for margin in margins]
        kept = np.ones((transform[0].shape[1], transform[1].shape[1]), bool)
        for k, name in enumerate(self.columns):
            in_column = [other for other in holders if name in other.columns]
            (kept if k else kept.T)[0] &= kept_beside(margins[k], in_column)
            if in_column:
                # What is left then averages to 0 over the other column, as an interaction should.
                row = mean_row(margins[1 - k], request.x[1 - k], request.rows.weights)
                transform[1 - k] = transform[1 - k] - np.append(0, (row @ transform[1 - k])[1:])
        if any(set(other.columns) == set(self.columns) for other in holders):
            kept[:] = False
        penalties = np.meshgrid(margins[0].eigenvalues, margins[1].eigenvalues, indexing="ij")
        products = np.asarray(np.kron(*transform), float)
        return products[:, kept.ravel()], np.array([part[kept] for part in penalties])

    def first_breaks(self, rows: Rows) -> tuple[Floats, ...]:
        return self.placed_breaks(rows, FIRST_KNOTS)

    def on_many_rows(self) -> Term:
        may_grow = self.knots is None and self.lam is None and self.df is None
        return replace(self, knots=FINER_KNOTS[0]) if may_grow else self

    def finer_breaks(self, request: Request) -> tuple[tuple[Floats, ...], bool]:
        count = max(len(breaks) for breaks in request.breaks) - 2
        if count >= FINER_KNOTS[-1]:
            return request.breaks, True
        wanted = next(knots for knots in FINER_KNOTS if knots > count)
        return replace(self, knots=wanted).first_breaks(request.rows), False


def tensor(
    first: Hashable,
    second: Hashable,
    *,
    by: Hashable | None = None,
    period: Any = None,
    knots: Any = None,
    lam: Any = None,
    df: float | None = None,
) -> Term:
    """A smooth surface in two columns, with a λ for each, so their units do not matter.

    It is the tensor product of two cubic B-spline bases, under the key ``"first:second"``. Each λ
    multiplies ∫f″² along its own column, summed over the other column's B-splines. If a column has
    a :func:`smooth` of its own, that main effect is left out: with both, this is the interaction.

    Parameters
    ----------
    first, second : str, or int if the columns have no names
    by : str, optional
        As for :func:`smooth`.
    period, knots, lam : one value, or a pair with one for each column
        As for :func:`smooth`. By default each column has 3 interior knots, then 8 or 16 if the
        residuals show a pattern.
    df : float, optional
        The term's df, in place of `lam`. The two directions are then smoothed alike.
    """
    if first == second:
        raise ValueError(f"A tensor product needs two different columns; got {first!r} twice.")
    return Tensor((first, second), by, knots, period, 2, lam, df).checked()
