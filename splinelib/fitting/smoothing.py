"""The smoothing spline and its limit, the natural interpolating spline (chapter 4)."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from splinelib import progress
from splinelib.inputs.columns import listed
from splinelib.inputs.data import check_data
from splinelib.inputs.options import check_count, check_noise, check_smoothness
from splinelib.results.smoothing import SmoothingFit
from splinelib.selection.correlation import choose_rho
from splinelib.selection.one_lambda import choose_lam
from splinelib.solvers.kalman.problem import SmoothingProblem


@progress.reported
def smoothing_spline(
    x: ArrayLike,
    y: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    lam: float | None = None,
    df: float | None = None,
    criterion: str = "reml",
    blocks: int = 10,
    order: int = 2,
    noise: str = "auto",
    missing: str = "raise",
) -> SmoothingFit:
    """The curve f that minimizes Σ wᵢ(yᵢ - f(xᵢ))² + λ∫f″².

    It is a natural cubic spline with a knot at each distinct x, and a straight line beyond the
    data. After sorting, time and memory grow in proportion to n.

    Parameters
    ----------
    x : array_like, shape (n,)
        Numbers, time stamps or durations, in any order and with any ties.
    y : array_like, shape (n,)
    weights : array_like, shape (n,), optional
        Non-negative, and inversely proportional to each row's noise variance. A criterion takes
        them at their word, so to leave a row out give it 0, not a tiny weight.
    lam : float, optional
        λ in the data's own units (days, for times), from 0, the interpolant, to infinity,
        the least-squares line. It multiplies the integral as written, so it has the units of
        x³, or of x to the power 2·order - 1.
    df : float, optional
        Effective degrees of freedom, from `order` to the number of distinct x. Not with `lam`.
    criterion : {"reml", "gcv", "loocv", "blocked"}
        With neither `lam` nor `df`, λ is this criterion's best over the whole range.
        "loocv" leaves out one row at a time. "blocked" leaves out runs of neighbouring x, which
        correlated noise fools less than it does the others.
    blocks : int
        How many runs "blocked" splits the distinct x into. Each should be much longer than the
        memory of the noise. The choice of λ can depend strongly on it, so try several values.
    order : {1, 2, 3}
        The derivative whose square is penalized. Order 1 gives a broken line, level beyond the
        data. Order 3 gives a quintic spline with parabolas for tails, and suits an acceleration.
        Derivatives below the order have standard errors.
    noise : {"auto", "classical", "ar1"}
        "auto" and "classical" give the same curve. The band of "classical" takes the noise to be
        independent with one variance, and λ and σ as known. That of "auto" allows for a changing
        variance and for correlation along x, where 20 or more rows show them, and for the doubt
        about λ with few rows or a nearly straight curve. The summary says what was found, and the
        book's page "The default band" gives the rule. Noise that is itself smooth passes for signal
        unless you set `lam` or `df`.

        "ar1" makes correlation part of the model: the sum of squares becomes rᵀR⁻¹r for the
        weighted residuals r, where R is ρ to the power of the distance in median gaps. REML chooses
        ρ ≥ 0, kept in ``fit.rho``, and λ too unless `lam` or `df` is given. Tied rows count as one
        reading, their mean. If the likelihood clearly prefers it, as when nearly tied x have unlike
        noise, every gap counts as one step, and the summary says so. A sharp feature can be
        mistaken for noise, and smoothed away.
    missing : {"raise", "drop"}
        What to do about rows with a missing value.

    Returns
    -------
    SmoothingFit

    Examples
    --------
    >>> import splinelib as sl
    >>> crash = sl.datasets.motorcycle()
    >>> fit = sl.smoothing_spline(crash["time_ms"], crash["accel_g"], criterion="gcv")
    >>> round(fit.df, 2), round(fit.lam, 2)
    (12.25, 18.62)
    """
    smoothness = check_smoothness(lam, df, criterion, blocks)
    order = check_count(order, "order", 1, 3)
    check_noise(noise, smoothness)
    data = check_data(x, y, weights, missing)
    problem = SmoothingProblem(data, order)
    if noise == "ar1":
        problem, (scaled_lam, lam) = choose_rho(problem, smoothness)
    else:
        scaled_lam, lam = choose_lam(problem, smoothness)
    curve, df, residual_df, rss = problem.solve(scaled_lam)
    shared = "smoothing spline", data, curve, lam, df, smoothness.criterion, residual_df
    return SmoothingFit(
        *shared, scaled_lam, rss, order, noise=noise, rho=problem.rho, _by_rank=problem.by_rank
    )


def interpolating_spline(x: ArrayLike, y: ArrayLike, *, missing: str = "raise") -> SmoothingFit:
    """The natural cubic spline through the points: the least rough curve that passes through them.

    Parameters
    ----------
    x, y : array_like, shape (n,)
        In any order. An x may repeat only with the same y.
    missing : {"raise", "drop"}
        What to do about rows with a missing value.

    Returns
    -------
    SmoothingFit

    Examples
    --------
    >>> import splinelib as sl
    >>> sl.interpolating_spline([0, 1, 2], [0, 1, 0])([0.5, 1, 3]).round(4)
    array([ 0.6875,  1.    , -1.5   ])
    """
    data = check_data(x, y, None, missing)
    problem = SmoothingProblem(data)
    if problem.tied_ss > 0:
        order = data.x.argsort()
        clash = (np.diff(data.x[order]) == 0) & (np.diff(data.y[order]) != 0)
        places = listed(np.unique(data.given_x[order[1:][clash]]))
        raise ValueError(
            f"x repeats with different y, at x = {places}, so no curve passes through every point. "
            "smoothing_spline(x, y, lam=0) passes through the mean at each x."
        )
    curve, df = problem.interpolant(), float(len(problem.knots))
    return SmoothingFit("interpolating spline", data, curve, 0.0, df, None, 0.0, 0.0, 0.0)
