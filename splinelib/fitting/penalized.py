"""Penalized splines: a generous basis, held in check by a penalty."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from splinelib import progress
from splinelib.families import check_family
from splinelib.families.response import check_known
from splinelib.fitting.generalized import fit_generalized
from splinelib.fitting.least_squares import fit_least_squares
from splinelib.fitting.quantile import fit_quantile
from splinelib.inputs.data import check_data_with
from splinelib.inputs.options import (
    check_criterion,
    check_fraction,
    check_noise,
    check_smoothness,
)
from splinelib.terms.layout import lay_out


@progress.reported
def penalized_spline(
    x: ArrayLike,
    y: ArrayLike,
    knots: ArrayLike | None = None,
    *,
    degree: int = 3,
    penalty: str = "difference",
    order: int = 2,
    period: object = None,
    shape: str | None = None,
    quantile: float | None = None,
    family: str = "gaussian",
    exposure: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    lam: float | None = None,
    df: float | None = None,
    criterion: str = "reml",
    blocks: int = 10,
    noise: str = "auto",
    missing: str = "raise",
) -> Any:
    """The spline on fixed knots that minimizes a loss plus λ·penalty.

    The loss is Σ wᵢ(yᵢ - f(xᵢ))², unless `quantile` or `family` replaces it. The spline goes
    on as a straight line beyond the data, unless it has a `period`.

    Parameters
    ----------
    x, y : array_like, shape (n,)
        As for :func:`smoothing_spline`.
    knots : int or array_like, optional
        A count of interior knots, or their positions; at most 2,000, or 300 with `shape`,
        `quantile` or `family`. A count is spaced evenly for the difference penalty or a
        `period`, and at quantiles of x otherwise. By default there are 36. Unless `lam` is given,
        they then move to where x is crowded, and are tripled for as long as the residuals show a
        pattern: up to 1,000, or 300 as above, or 100 for "ridge". The summary says if that cap
        was met. To repeat such a fit at a given λ, pass its `knots` too.
    degree : int
        The degree p of the pieces, at most 5. At least `order` for "curvature", and otherwise at
        least 1 and `order` - 1.
    penalty : {"difference", "curvature", "ridge"}
        What λ multiplies. "difference" is the P-spline, the sum of squared second differences of
        the B-spline coefficients; its λ does not depend on the units of x, but does on the knots.
        "curvature" is O'Sullivan's ∫f″², and its λ is that of :func:`smoothing_spline`, in the
        units of x³. "ridge" is the sum of squared coefficients of the truncated powers; its λ is
        in the units of x²ᵖ, and Ruppert, Wand and Carroll write it as λ². With a `period`, each
        sum or integral goes once around the cycle.
    order : {1, 2, 3}
        The derivative, or difference, that is penalized. As λ grows the curve tends to a constant,
        a line or a parabola. Use 3 to estimate an acceleration. Not with "ridge", which tends to
        a polynomial of degree p.
    period : float or duration, optional
        Make the curve repeat exactly. For times, a plain number counts days (of 24 hours, in
        UTC). The cycle starts with a knot at the least x, and tends to a constant as λ grows.
    shape : {"increasing", "decreasing", "convex", "concave"}, optional
        Put the B-spline coefficients of the curve, or of its slope, in order, so that it has this
        shape everywhere. λ is set as for the unconstrained curve, so flat or straight stretches
        can bring the df below `df`. Not with `period`.
    quantile : float, optional
        A level τ between 0 and 1. The loss is Σ wᵢρ(yᵢ - f(xᵢ)), where ρ(r) is τr for r > 0
        and (τ - 1)r otherwise, so λ has the units of 1/y. Not with `family`. Where x is sparse,
        an extreme level carries on the trend of the crowded part, even past every y; if x is
        skewed, fit on its logarithm.
    family : str
        One of "gaussian"; "poisson" or "negative_binomial", for counts; "binomial", for a yes or
        no, or for proportions whose `weights` are the numbers of trials; "gamma", for positive
        amounts; "tweedie", for amounts with exact zeros; and "beta", for shares with no trials.
        The loss is the deviance, the spline is the log or the log odds of the mean, and the fit
        gives the mean. The variance is φμ² for gamma, φμᵖ for Tweedie, μ(1 - μ)/(1 + θ) for beta
        and μ + μ²/θ for negative binomial data, and p or θ is estimated with λ. If Poisson
        or binomial data vary more or less than their family says, λ and the band allow for that,
        unless ``noise="classical"``. So "poisson" also fits amounts, in any unit, and "binomial"
        shares that have no trials.
        Weights on gamma or Tweedie amounts are precisions. Those on counts, on a yes or no, or on
        beta shares may count equal rows. If they are not whole numbers,
        or the rows at each x do not vary as that many would, they are taken for survey or class
        weights: their scale is then ignored, and ``fit.weights`` add up to the effective number of
        rows. With ``noise="classical"``, whole numbers always count rows.
    exposure : array_like, shape (n,), optional
        For counts and amounts: the time, area or population behind each. The fit then gives the
        rate for one unit of it, unless a prediction is given its own `exposure`.
    offset : array_like, shape (n,), optional
        With a `family`: a known part of each row's log mean or log odds. A prediction has an
        offset of 0, unless it is given its own.
    weights, lam, df, criterion, blocks, noise, missing
        As for :func:`smoothing_spline`. With `quantile` or `family` the only criterion is "reml",
        which is then an approximation: by least squares for a quantile, Laplace's for a family.
        Laplace's fails near separation, so the search then stops at about one df for each event.

    Returns
    -------
    BasisFit
        Or a :class:`MonotoneFit`, :class:`QuantileFit` or :class:`GeneralizedFit` if
        those options are used.

    Examples
    --------
    >>> import splinelib as sl
    >>> crash = sl.datasets.motorcycle()
    >>> fit = sl.penalized_spline(crash["time_ms"], crash["accel_g"], df=12)
    >>> round(fit.df, 6), len(fit.coefficients)
    (12.0, 40)
    >>> air = sl.datasets.temperature()
    >>> daily = sl.penalized_spline(air["time_est"], air["temp_f"], period=1)
    >>> daily(air["time_est"][[30, 54]]).round(1)  # 24 hours apart
    array([54.9, 54.9])
    """
    smoothness = check_smoothness(lam, df, criterion, blocks)
    distribution = check_family(family, exposure)
    by_likelihood = not distribution.is_least_squares
    if quantile is not None and by_likelihood:
        raise ValueError(
            f'quantile and family="{family}" cannot be combined: each sets the loss. Give only one.'
        )
    if check_noise(noise, smoothness) == "ar1" and (by_likelihood or quantile is not None):
        loss = f'family="{family}"' if by_likelihood else "quantile"
        raise ValueError(f'noise="ar1" is for least squares, not {loss}. Use noise="auto".')
    data, extra = check_data_with({"exposure": exposure, "offset": offset}, x, y, weights, missing)
    if by_likelihood:
        check_criterion(smoothness, f'family="{family}"')
        options = knots, degree, penalty, period, shape, order
        known = check_known(data, distribution.takes_exposure, **extra)
        return fit_generalized(data, distribution, known, options, smoothness, noise)
    if offset is not None:
        raise ValueError("offset needs a family with a link. Here, subtract it from y.")
    layout = lay_out(data.counted()[0], data.axis, knots, degree, penalty, period, shape, order)
    if quantile is not None:
        check_criterion(smoothness, "quantile")
        level = check_fraction(quantile, "quantile")
        return fit_quantile(data, layout, level, smoothness, knots is None, noise)
    return fit_least_squares(data, layout, smoothness, knots is None, noise)
