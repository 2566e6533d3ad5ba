"""Choose ρ for AR(1) noise by REML, together with λ or beside a given λ or df (chapter 11)."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TypeVar

import numpy as np

from splinelib.arrays import Floats
from splinelib.inputs.data import Data
from splinelib.inputs.options import Smoothness
from splinelib.noise.ar1 import largest_z, span_in_gaps
from splinelib.noise.series import Series
from splinelib.selection import search
from splinelib.selection.one_lambda import choose_lam
from splinelib.solvers.kalman.problem import SmoothingProblem
from splinelib.solvers.problem import SerialProblem, reml_deviance

SPARE_POINTS = 3
"""Beyond the null space, one distinct x is needed for each of σ, λ and ρ."""

_GUIDE_ROWS, _FEWEST_FOR_A_GUIDE = 4096, 40
_FIRST_LOOK = (0.0, 0.01, 0.1, 0.3)
_GRID_STEP = 0.6
_TOLERANCE, _TOLERANCE_WITHIN = 2e-4, 5e-3
"""An error in z moves a standard error by the same share. Within subjects, each try is a refit."""

CLEAR_GAIN = 2 * math.log(20)
"""A wrong model is 20 times as likely as the right one in at most one sample of 20."""


_Problem = TypeVar("_Problem", bound=SerialProblem)
Lams = tuple[float, float]


def choose_rho(problem: _Problem, smoothness: Smoothness) -> tuple[_Problem, Lams]:
    """The problem at the best ρ, and its λ in the solver's units and the user's."""
    check_enough(len(problem.times), problem.df_range[0])

    @cache
    def at(z: float, by_rank: bool) -> tuple[float, bool, Lams]:
        """At ρ = tanh z: the deviance, whether the fit leaves residuals, and λ."""
        candidate = problem.with_rho(math.tanh(z), by_rank)
        lams = choose_lam(candidate, smoothness)
        has_residuals = lams[0] > 0 or candidate.df_range[1] < len(problem.times)
        return reml_deviance(candidate, lams[0]), has_residuals, lams

    z, by_rank = 0.0, False
    if not (problem.needs_no_curve() or problem.with_rho(0.0).needs_no_curve()):
        z, by_rank = search_both_ways(lambda z, by_rank: at(z, by_rank)[:2], np.diff(problem.times))
    return problem.with_rho(math.tanh(z), by_rank), at(z, by_rank)[2]


def df_under_ar1(data: Data) -> float:
    """The df of the smoothing spline with AR(1) noise, on a few thousand rows spread along x."""
    x, y, weights = data.counted()
    rows = x.argsort()[:: len(x) // _GUIDE_ROWS + 1]
    if len(np.unique(x[rows])) < _FEWEST_FOR_A_GUIDE:
        return 0.0
    weights = None if weights is None else weights[rows]
    sample = replace(data, x=x[rows], y=y[rows], given_weights=weights)
    by_reml = Smoothness(None, None, "reml", 0)
    problem, (lam, _) = choose_rho(SmoothingProblem(sample), by_reml)
    return problem.df(lam)


def search_both_ways(
    profile: Callable[[float, bool], tuple[float, float]], gaps: Floats, near: float | None = None
) -> tuple[float, bool]:
    """The best artanh ρ, and whether the correlation falls with each reading, not with distance.

    By distance, nearly tied readings must have nearly the same noise. One pair that does not
    would force ρ to 0, and the band would be far too narrow.
    """
    gaps = gaps[np.isfinite(gaps)]
    z = search_rho(lambda z: profile(z, False), span_in_gaps(gaps), near)
    if gaps.max() > 1.2 * gaps.min():  # Otherwise the two are all but the same, as for months.
        other = search_rho(lambda z: profile(z, True), len(gaps), near)
        if profile(other, True)[0] < profile(z, False)[0] - CLEAR_GAIN:
            return other, True
    return z, False


def search_rho(
    profile: Callable[[float], tuple[float, float]], lags: float, near: float | None = None
) -> float:
    """The best z = artanh ρ, for data that span `lags` gaps: on a grid, then in its lowest dip.

    `profile(z)` gives the deviance, and False beside it if the curve passes through every point,
    which leaves no residuals to be correlated. One series may have two dips, one for each reading
    of its wiggles. Many subjects have one, so their grid only grows downhill from a z `near` it.
    """
    top = largest_z(lags)
    if near is None:
        steps = math.ceil((top - _FIRST_LOOK[-1]) / _GRID_STEP)
        grid = [*_FIRST_LOOK, *np.linspace(_FIRST_LOOK[-1], top, steps + 1)[1:].tolist()]
    else:
        grid = search.downhill_grid(lambda z: profile(z)[0], near, _GRID_STEP / 3, 0.0, top)
    values = [profile(z)[0] for z in grid]
    best = int(np.argmin(values))
    if profile(grid[best])[1] and profile(0.0)[0] - values[best] > 1e-6:
        tolerance = _TOLERANCE if near is None else _TOLERANCE_WITHIN
        return search.refine_on_grid(lambda z: profile(z)[0], grid, values, tolerance)
    return 0.0


def first_z(series: Series, residuals: Floats, weights: Floats) -> float:
    """Where a search within subjects starts: at the correlation of neighbouring residuals."""
    means, totals, _ = series.merged(residuals, weights)
    z = means * np.sqrt(totals)
    products = (z[1:] * z[:-1])[np.isfinite(series.gaps)]
    return math.atanh(
        min(max(float(products.mean()) / max(float(np.mean(z * z)), 1e-300), 0), 0.99)
    )


def check_enough(distinct: int, null_dimension: int) -> None:
    if distinct < null_dimension + SPARE_POINTS:
        raise ValueError(
            f'noise="ar1" needs at least {null_dimension + SPARE_POINTS} distinct x, and there are '
            f'{distinct}; use noise="auto".'
        )
