"""A set of quantile curves that never cross."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from splinelib import progress
from splinelib.fitting.quantile import prepared
from splinelib.inputs.columns import as_numbers, complete
from splinelib.inputs.data import check_data
from splinelib.inputs.options import check_fraction, check_size, check_smoothness
from splinelib.results.percentiles import PercentileCurves
from splinelib.terms.layout import lay_out

MAX_CURVES = 200


@progress.reported
def percentile_curves(
    x: ArrayLike,
    y: ArrayLike,
    quantiles: ArrayLike = (0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97),
    knots: ArrayLike | None = None,
    *,
    period: object = None,
    shape: str | None = None,
    weights: ArrayLike | None = None,
    lam: float | None = None,
    df: float | None = None,
    missing: str = "raise",
) -> PercentileCurves:
    """Cubic quantile P-splines for several levels that never cross, even beyond the data.

    The median is fitted first. For each other level the penalty falls on the departure from the
    median, so the outer curves, which few rows inform, borrow its shape. Then each B-spline's
    coefficients are sorted across the levels, which changes nothing if they are in order.

    Parameters
    ----------
    x, y : array_like, shape (n,)
        As for :func:`smoothing_spline`.
    quantiles : array_like
        At most 200 rising levels, each strictly between 0 and 1.
    knots, period, shape, weights, missing
        As for :func:`penalized_spline`. The default knots grow as the median needs them.
    lam, df : float, optional
        The smoothness of the median, and of each departure from it. By default each is chosen
        as by :func:`penalized_spline`.

    Returns
    -------
    PercentileCurves

    Examples
    --------
    >>> import splinelib as sl
    >>> boys = sl.datasets.growth()
    >>> chart = sl.percentile_curves(boys["age_years"], boys["height_cm"], [0.1, 0.5, 0.9])
    >>> chart(12).round()
    array([144., 155., 164.])
    >>> chart([2, 12], derivative=1).shape  # velocities
    (2, 3)
    """
    levels, smoothness = _check_levels(quantiles), check_smoothness(lam, df, "reml", 10)
    data = check_data(x, y, weights, missing)
    layout = lay_out(data.counted()[0], data.axis, knots, 3, "difference", period, shape)
    fitter, at_cap = prepared(data, layout, smoothness, knots is None)
    median = fitter.fit(0.5)
    fits = [median if tau == 0.5 else fitter.fit(tau, median.coefficients) for tau in levels]
    ordered = np.sort([fitter.in_basis_order(fit.coefficients) for fit in fits], axis=0)
    basis, problem = fitter.layout.basis, fitter.problem
    curves = tuple(basis.curve(row, problem.y_centre, problem.y_scale) for row in ordered)
    lams, dfs = zip(*((fit.lam, fit.df) for fit in fits), strict=True)
    return PercentileCurves(data, curves, levels, lams, dfs, at_cap)


def _check_levels(quantiles: ArrayLike) -> tuple[float, ...]:
    given = np.atleast_1d(as_numbers(complete(quantiles, "quantiles"), "quantiles"))
    if given.ndim > 1 or len(given) == 0 or (np.diff(given) <= 0).any():
        raise ValueError(
            f"quantiles must be one rising list, such as [0.1, 0.5, 0.9]; got {given.tolist()}."
        )
    check_size(len(given), MAX_CURVES, "quantiles", "Interpolate between fewer curves.")
    return tuple(check_fraction(y_centre, "quantiles") for y_centre in given.tolist())
