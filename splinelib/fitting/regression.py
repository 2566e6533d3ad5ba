"""Regression splines: least squares on a few knots, with no penalty."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from splinelib import progress
from splinelib.arrays import Floats, extent
from splinelib.bases.bsplines import MAX_DEGREE, BSplines
from splinelib.bases.knots import quantile_breaks, read_knots, spread_breaks, with_boundary
from splinelib.bases.penalties import Penalty
from splinelib.fitting.least_squares import fit_ar1
from splinelib.inputs.columns import listed
from splinelib.inputs.data import Data, check_data
from splinelib.inputs.options import NOISES, Smoothness, check_choice, check_count
from splinelib.results.basis import BasisFit
from splinelib.results.spline import Spline
from splinelib.solvers.basis_problem import ScaledRows
from splinelib.solvers.posterior import BasisPosterior
from splinelib.solvers.reduction import Reduced
from splinelib.triangular import invert_upper, scaled_condition

# Past this condition number the coefficients would keep fewer than about four digits.
_WORST_CONDITION = 1e12


class UndeterminedError(ValueError):
    """The data cannot determine every coefficient of a regression spline."""


@progress.reported
def regression_spline(
    x: ArrayLike,
    y: ArrayLike,
    knots: ArrayLike,
    *,
    degree: int = 3,
    natural: bool = False,
    weights: ArrayLike | None = None,
    noise: str = "auto",
    missing: str = "raise",
) -> BasisFit:
    """The least-squares spline with the given knots.

    Parameters
    ----------
    x, y : array_like, shape (n,)
        As for :func:`smoothing_spline`.
    knots : int or array_like
        A count of interior knots, or their positions; at most 2,000. A count goes at quantiles
        of x, or of the distinct x where ties would leave the fit undetermined. With 0 knots the
        fit is one polynomial.
    degree : int
        The degree of the pieces, from 0 to 25.
    natural : bool
        Make f″ zero at the ends of the data and go on as a straight line; cubic only.
        Otherwise the end polynomials go on.
    weights : array_like, shape (n,), optional
    noise : {"auto", "classical", "ar1"}
        As for :func:`smoothing_spline`.
    missing : {"raise", "drop"}

    Returns
    -------
    BasisFit

    Raises
    ------
    ValueError
        If the data cannot determine the fit. The message names the knots at fault.

    Examples
    --------
    >>> import splinelib as sl
    >>> fit = sl.regression_spline([0, 1, 2, 3, 4], [0, 1, 2, 1, 0], [2], degree=1)
    >>> fit([1.5, 5]).round(6), fit.df
    (array([ 1.5, -1. ]), 3.0)
    """
    degree = check_degree(degree, natural)
    check_choice(noise, "noise", NOISES)
    fit = fit_regression(check_data(x, y, weights, missing), knots, degree, natural, noise)
    if noise != "ar1":
        return fit
    spline, unpenalized = fit._spline, Smoothness(0.0, None, None, 0)
    return fit_ar1(fit._title, fit._data, spline.basis, spline.penalty, unpenalized)[1]


def check_degree(degree: int, natural: bool) -> int:
    degree = check_count(degree, "degree", 0, MAX_DEGREE)
    if natural and degree != 3:
        raise ValueError(f"natural=True needs degree=3; got degree={degree}.")
    return degree


def fit_regression(
    data: Data, knots: ArrayLike, degree: int, natural: bool, noise: str = "auto"
) -> BasisFit:
    rows, wanted = ScaledRows(data), read_knots(knots, data.axis)

    def fit_on(breaks: Floats) -> BasisFit:
        basis = BSplines.natural(breaks) if natural else BSplines.clamped(breaks, degree)
        return _least_squares(data, rows, basis, noise)

    if not isinstance(wanted, int):
        return fit_on(with_boundary(wanted, *extent(rows.x)[:2], data.axis))
    try:
        fit = fit_on(quantile_breaks(rows.x, wanted))
        # With nearly as many knots as x, quantiles can give a fit that is only just determined.
        if len(rows.x) > 2 * fit.df or np.abs(fit._spline.coefficients).max() < 1e3:
            return fit
    except UndeterminedError:
        pass
    distinct = np.unique(rows.x)
    _check_enough(len(distinct), wanted + (2 if natural else degree + 1), wanted)
    return fit_on(spread_breaks(distinct, wanted, 0 if natural else (degree - 1) / 2))


def _check_enough(distinct: int, coefficients: int, knots: int) -> None:
    if distinct < coefficients:
        raise UndeterminedError(
            f"knots={knots} gives {coefficients} coefficients at this degree, but x has only "
            f"{distinct} distinct values. Use fewer knots, a lower degree or penalized_spline."
        )


def _least_squares(data: Data, rows: ScaledRows, basis: BSplines, noise: str) -> BasisFit:
    reduced = rows.reduce(basis)
    triangle, target, left_over = reduced.matrix, reduced.target, reduced.left_over
    if basis.constraint is not None:
        both = np.asarray(np.linalg.qr(np.column_stack([triangle, target]), mode="r"))
        triangle, target, left_over = both[:-1, :-1], both[:-1, -1], left_over + both[-1, -1] ** 2
    if np.count_nonzero(triangle.diagonal()) < len(triangle):
        raise _undetermined(data, basis, reduced)
    with np.errstate(over="ignore", invalid="ignore"):  # An overflow fails the test below.
        inverse = invert_upper(triangle)
        condition = scaled_condition(triangle, inverse)
    if not condition < _WORST_CONDITION:
        raise _undetermined(data, basis, reduced)
    coefficients = inverse.dot(target)
    return BasisFit(
        _title="natural regression spline" if basis.tails == "linear" else "regression spline",
        _data=data,
        _curve=basis.curve(coefficients, rows.y_centre, rows.y_scale),
        lam=0.0,
        df=float(basis.size),
        criterion=None,
        _residual_df=float(reduced.rows - basis.size),
        _spline=Spline(basis, Penalty(np.zeros((0, basis.size))), 0.0, coefficients),
        _posterior=BasisPosterior(basis, inverse / math.sqrt(rows.weight_unit)),
        _residual_norm=math.sqrt(left_over * rows.weight_unit) * rows.y_scale,
        noise=noise,
    )


def _undetermined(data: Data, basis: BSplines, reduced: Reduced) -> UndeterminedError:
    """Name the knots under the curves that are zero at every data point."""
    lengths = np.linalg.norm(reduced.matrix, axis=0)
    lengths[lengths == 0] = 1
    _, sizes, right = np.linalg.svd(reduced.matrix / lengths)
    invisible = right[sizes <= max(sizes[-1], 10 / _WORST_CONDITION)].T
    involved = np.linalg.norm(basis.expand(invisible), axis=1) > 1e-6
    touched = np.convolve(involved, np.ones(basis.degree + 2)) > 0
    knots = np.intersect1d(basis.t[touched], basis.breaks[1:-1])
    if len(knots) == 0:
        return UndeterminedError(
            f"x has too few distinct values for degree={basis.degree}. "
            "Use a lower degree or penalized_spline."
        )
    return UndeterminedError(
        f"The data cannot determine the fit at the knots {listed(data.axis.decode(knots), 20)}: "
        "too few distinct x lie among them. Remove or move those knots, or use penalized_spline, "
        "whose penalty bridges gaps."
    )
