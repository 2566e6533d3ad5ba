"""Gaussian radial basis functions."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from splinelib import progress
from splinelib.arrays import Floats
from splinelib.bases.radial import Radial
from splinelib.fitting.surface import (
    MAX_POINTS,
    candidate_sites,
    check_surface_noise,
    fit_surface,
    settle_lam,
)
from splinelib.inputs.options import (
    Smoothness,
    check_choice,
    check_number,
    check_size,
    check_smoothness,
)
from splinelib.inputs.table import TableLike, check_table, columns_of
from splinelib.results.surface import SURFACE_CRITERIA, SurfaceFit
from splinelib.selection.search import refine_on_grid
from splinelib.solvers.surface.problem import SurfaceProblem
from splinelib.solvers.surface.sites import Sites

MAX_POINTS_TO_CHOOSE_GAMMA = 2000
MAX_BASIS_ENTRIES = 250_000_000


def gaussian_basis(points: TableLike, centres: TableLike, gamma: float) -> Floats:
    """The design matrix of the bumps exp(-γ·‖point - centre‖²).

    Parameters
    ----------
    points, centres : array_like of shape (n, p) and (m, p), dict of columns, or DataFrame
        Named columns are matched by name. One column may be given as shape (n,).
    gamma : float
        γ > 0. A bump falls to 1/e of its height at the distance 1/√γ.

    Returns
    -------
    ndarray, shape (n, m)

    Examples
    --------
    >>> import splinelib as sl
    >>> sl.gaussian_basis([[0, 0], [3, 4]], [[0, 0], [0, 1]], gamma=0.1).round(3).tolist()
    [[1.0, 0.905], [0.082, 0.165]]
    """
    radial = Radial(_check_gamma(gamma))
    count = np.size(next(iter(columns_of(centres, "centres")[0].values())))
    table = check_table(centres, "centres", np.zeros(count), None, "raise")
    x = table.read(points, "points")[0]
    check_size(len(x[0]) * count, MAX_BASIS_ENTRIES, "entries in a basis", "Use fewer centres.")
    return radial.matrix(np.column_stack(x), np.column_stack(table.x))


@progress.reported
def radial_basis_fit(
    points: TableLike,
    y: ArrayLike,
    *,
    gamma: float | None = None,
    scale: bool | None = None,
    weights: ArrayLike | None = None,
    lam: float | None = None,
    df: float | None = None,
    criterion: str = "reml",
    noise: str = "auto",
    missing: str = "raise",
) -> SurfaceFit:
    """A constant plus a Gaussian bump exp(-γr²) at each distinct point.

    With Φ the bumps' values at their own centres, the coefficients β minimize the weighted RSS
    plus λ·βᵀΦβ. Far from the data the fit returns to its constant. There may be 5,000 distinct
    points, or 2,000 if γ is to be chosen.

    Parameters
    ----------
    points : array_like of shape (n, p), dict of columns, or DataFrame
        Any number of columns; time stamps count in days.
    y : array_like, shape (n,)
    gamma : float, optional
        γ > 0, in the units of 1/x². By default `criterion` chooses it, with the bumps' width
        1/√γ between half the usual gap between neighbouring points and 8 times their extent.
    lam : float, optional
        λ from 0 to infinity (a constant) inclusive; it has no units. Wide bumps are so nearly
        dependent that λ = 0 fits only the directions that rounding leaves distinct, and `df`
        counts those; a criterion then keeps λ above about 1e-12·n, which leaves residuals in
        about the fourth digit of noise-free y. SciPy's ``RBFInterpolator`` gives the same fit
        with ``kernel="gaussian", epsilon=sqrt(gamma), smoothing=lam``.
    df : float, optional
        The wanted effective degrees of freedom, in place of `lam`. It needs `gamma`.
    criterion : {"reml", "gcv", "loocv"}
        What chooses whichever of γ and λ is not given. GCV can prefer very wide bumps that
        swing between the points; check its choice with ``fit.score("loocv")``.
    scale : bool, optional
        Distance treats all directions alike, which makes no sense for age and income. True divides
        each column by its standard deviation first, and False takes them as they stand. By
        default, if their spreads differ more than twofold, the criterion chooses between the two
        and the summary says so; but a given `lam` or `gamma` means False.
    noise : {"auto", "classical"}
        With "auto", the band allows for a variance that changes along the columns, and with few
        rows for the uncertainty in λ. It does not allow for noise correlated across the map.
    weights, missing
        As for :func:`smoothing_spline`.

    Returns
    -------
    SurfaceFit

    Examples
    --------
    >>> import splinelib as sl
    >>> fit = sl.radial_basis_fit([[0, 0], [1, 0], [0, 1]], [1, 2, 6], gamma=50, lam=0)
    >>> round(fit([0, 1]), 6), round(fit([9, 9]), 6)
    (6.0, 3.0)
    """
    check_choice(criterion, "criterion", SURFACE_CRITERIA)
    smoothness = check_smoothness(lam, df, criterion, 3)
    check_surface_noise(noise)
    if gamma is None and df is not None:
        raise ValueError(
            "df needs gamma, since the df that can be reached depend on it; give both."
        )
    table = check_table(points, "points", y, weights, missing)
    sites = Sites(table)
    if len(sites.y) < 2:
        raise ValueError("points has one distinct value in the rows that count; give at least two.")
    remedy = "Round the coordinates to a coarser grid, or fit fewer bumps from gaussian_basis."
    check_size(len(sites.y), MAX_POINTS, "distinct points for a radial basis fit", remedy)

    if gamma is None:
        what = "distinct points for choosing gamma"
        check_size(len(sites.y), MAX_POINTS_TO_CHOOSE_GAMMA, what, f"Give gamma. {remedy}")

    def problem_on(sites: Sites) -> SurfaceProblem:
        if gamma is None:
            return _with_best_gamma(sites, criterion, smoothness)
        scaled_gamma = min(_check_gamma(gamma) * sites.unit * sites.unit, 1e250)
        return SurfaceProblem(sites, Radial(scaled_gamma))

    candidates = candidate_sites(table, sites, scale, lam is not None or gamma is not None)
    return fit_surface("radial basis fit", table, candidates, problem_on, smoothness, noise)


def _check_gamma(gamma: object) -> float:
    number = check_number(gamma, "gamma")
    if not 0 < number < math.inf:
        raise ValueError(f"gamma must be positive and finite, about 1/width²; got {gamma}.")
    return number


def _log_gamma_grid(points: Floats) -> Floats:
    """From the widest bumps to the narrowest, halving the width at each step or less."""
    extent = 2 * np.linalg.norm(points - points.mean(axis=0), axis=1).max()
    to_nearest = [np.partition(((points - point) ** 2).sum(axis=1), 1)[1] for point in points]
    gap = max(np.median(np.sqrt(to_nearest)), extent * 1e-6)
    low, high = -2 * math.log(8 * extent), -2 * math.log(gap / 2)
    return np.linspace(low, high, math.ceil((high - low) / math.log(4) - 1e-6) + 1)


def _with_best_gamma(sites: Sites, criterion: str, smoothness: Smoothness) -> SurfaceProblem:
    """The best γ of a grid, refined between its neighbours. Its problem keeps its spectrum."""
    least, chosen = math.inf, SurfaceProblem(sites, Radial(1.0))

    def score(log_gamma: float) -> float:
        nonlocal least, chosen
        problem = SurfaceProblem(sites, Radial(math.exp(log_gamma)))
        found = problem.score(criterion, settle_lam(problem, smoothness)[0])
        found = math.log(min(max(found, 1e-300), 1e300))
        if found < least:
            least, chosen = found, problem
        return found

    grid = _log_gamma_grid(sites.points).tolist()
    refine_on_grid(score, grid, [score(at) for at in grid], 0.005)
    return chosen
