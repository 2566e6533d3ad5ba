"""A smooth curve in one column: a cubic spline with the penalty λ∫f″² (chapters 5 and 17)."""

from collections.abc import Hashable
from typing import Any

from splinelib.arrays import Floats
from splinelib.inputs.options import check_count
from splinelib.terms.margins import FIRST_KNOTS, Margin, cubic_margin, finer_curve
from splinelib.terms.rows import Rows
from splinelib.terms.spline_term import SplineTerm
from splinelib.terms.term import Request, Term, View
from splinelib.terms.varying import Varying


class Smooth(SplineTerm):
    label = "smooth"
    view = View.CURVE
    is_smooth = True

    def size_a_group(self, request: Request) -> int:
        # A natural spline has a coefficient for each break, any other two more. The constant goes.
        return len(request.breaks[0]) + (0 if self.order == 2 else 2) - 1

    def margins(self, request: Request) -> list[Margin]:
        return [cubic_margin(request.breaks[0], self.order, self.period is not None, request.x[0])]

    def first_breaks(self, rows: Rows) -> tuple[Floats, ...]:
        return self.placed_breaks(rows, FIRST_KNOTS)

    def finer_breaks(self, request: Request) -> tuple[tuple[Floats, ...], bool]:
        return finer_curve(self.folded(request)[0], request.breaks[0])


def smooth(
    column: Hashable,
    *,
    by: Hashable | None = None,
    slope: Hashable | None = None,
    period: object = None,
    knots: Any = None,
    order: int = 2,
    lam: float | None = None,
    df: float | None = None,
) -> Term:
    """A smooth curve f in one column, with the penalty λ∫f″². It is straight beyond the data.

    Parameters
    ----------
    column : str, or int if the columns have no names
    by : str, optional
        A column of labels. Each group then has its own curve and λ, under a key such as
        ``"age:sex=male"``. Each also needs its own height, so ``factor(by)`` is added if the model
        has no factor or random intercept in that column. If the model has ``smooth(column)`` too,
        that is the first group's curve, and these are the other groups' differences from it.
    slope : str, optional
        A numeric column z, for a varying coefficient: the term is z·f, so f is the slope in z at
        each value of `column`. Its key is such as ``"age:dose"``. f is not centred, and its
        `nonlinear_p_value` tests that it is constant. If another term already has a slope in z,
        such as ``linear(z)``, f is centred instead, and its `p_value` tests that. Not with `by`.
    period : float or duration, optional
        Makes the curve repeat, on evenly spaced knots. Its smoothest form is 0, not a line. After
        another term in the same column, such as a trend, its key is like ``"time (period 24)"``.
    knots : int or array_like, optional
        A count of interior knots, placed at quantiles of the distinct values and never more than
        those allow, or their positions. By default there are 18, tripled for as long as the
        residuals show a pattern along the column, up to 500; with `lam` they stay at 18.
    order : {1, 2, 3}
        The derivative that is penalized. As λ grows the term tends to 0, a line or a parabola.
    lam : float, optional
        λ in the column's own units, from 0 to infinity inclusive. By default REML chooses it.
    df : float, optional
        The term's df, in place of `lam`. It leaves out the intercept, so a line has 1.

    Examples
    --------
    >>> import splinelib as sl
    >>> chicks = sl.datasets.chick_weight()
    >>> curves = sl.smooth("time_days", by="diet")
    >>> fit = sl.additive_model(chicks, chicks["weight_g"], terms=[curves])
    >>> list(fit.terms)[:3]
    ['diet', 'time_days:diet=1', 'time_days:diet=2']
    """
    order = check_count(order, "order", 1, 3)
    if slope is not None:
        if by is not None or slope == column:
            raise ValueError(
                "slope needs a column of its own, and cannot be combined with by. For a varying "
                "coefficient in one group, make a column that is 0 in the others."
            )
        return Varying((column, slope), None, knots, period, order, lam, df).checked()
    return Smooth((column,), by, knots, period, order, lam, df).checked()
