"""A straight line in one column (chapter 17). Its coefficient is its rise over the data."""

from collections.abc import Hashable

import numpy as np

from splinelib.arrays import extent
from splinelib.bases.bsplines import BSplines
from splinelib.terms.margins import Margin
from splinelib.terms.spline_term import SplineTerm
from splinelib.terms.term import Request, Term, View


class Linear(SplineTerm):
    label = "linear"
    view = View.CURVE
    is_straight = True

    def size_a_group(self, request: Request) -> int:
        return 1

    def margins(self, request: Request) -> list[Margin]:
        basis = BSplines.clamped(np.array(extent(request.x[0])[:2]), 1, "linear")
        return [Margin(basis, np.array([[1.0, 0.0], [1.0, 1.0]]), np.zeros(2), 0.0)]


def linear(column: Hashable, *, by: Hashable | None = None) -> Term:
    """A straight line in one column, with no penalty. `by` is as for :func:`smooth`."""
    return Linear((column,), by).checked()
