"""The thin-plate spline: the smoothing spline of a map (Theorem 10.4)."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from splinelib import progress
from splinelib.bases.radial import Radial
from splinelib.fitting.surface import MAX_POINTS, candidate_sites, check_surface_noise, fit_surface
from splinelib.inputs.options import check_choice, check_size, check_smoothness
from splinelib.inputs.table import TableLike, check_table
from splinelib.results.surface import SURFACE_CRITERIA, SurfaceFit
from splinelib.solvers.surface.problem import SurfaceProblem
from splinelib.solvers.surface.sites import Sites


@progress.reported
def thin_plate_spline(
    points: TableLike,
    y: ArrayLike,
    *,
    scale: bool | None = None,
    weights: ArrayLike | None = None,
    lam: float | None = None,
    df: float | None = None,
    criterion: str = "reml",
    noise: str = "auto",
    missing: str = "raise",
) -> SurfaceFit:
    """The surface that minimizes Σ wᵢ(yᵢ - f(uᵢ, vᵢ))² + λ∬(f_uu² + 2f_uv² + f_vv²).

    This is the exact minimizer, with a radial function at each of at most 5,000 distinct
    points. Time grows as the cube of their number. Repeated points cost nothing more.

    Parameters
    ----------
    points : array_like of shape (n, 2) or (n, 3), dict of columns, or DataFrame
        The origin does not matter, and time stamps count in days. They may not all lie on one
        line (in three columns, on one plane).
    y : array_like, shape (n,)
    lam : float, optional
        λ in the data's own units, from 0 (interpolation) to infinity (the least-squares plane)
        inclusive. SciPy's ``RBFInterpolator`` gives the same surface on a map with
        ``smoothing=8 * pi * lam``. At λ = 0, points closer than about a millionth of the map's
        width act as one, at their mean y.
    df : float, optional
        The wanted effective degrees of freedom, in place of `lam`; a plane on a map has 3.
    criterion : {"reml", "gcv", "loocv"}
        What chooses λ if neither is given.
    scale : bool, optional
        Distance treats all directions alike, which makes no sense for age and income. True divides
        each column by its standard deviation first, leaving out far values that would double it.
        False takes the columns as they stand. By default, if their spreads differ more than
        twofold, the criterion chooses between the two and the summary says so; but a given `lam`
        means False.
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
    >>> corners = [[0, 0], [1, 0], [0, 1], [1, 1]]
    >>> fit = sl.thin_plate_spline(corners, [0, 0, 0, 1], lam=0)
    >>> round(fit([0.5, 0.5]), 6), round(fit.df, 6)
    (0.25, 4.0)
    """
    check_choice(criterion, "criterion", SURFACE_CRITERIA)
    smoothness = check_smoothness(lam, df, criterion, 3)
    check_surface_noise(noise)
    table = check_table(points, "points", y, weights, missing)
    columns = len(table.columns)
    if columns not in (2, 3):
        raise ValueError(
            f"points must have two or three columns; got {columns}. For one, smoothing_spline is "
            "the same spline; for more, use additive_model or radial_basis_fit."
        )
    sites = Sites(table)
    check_size(
        len(sites.y),
        MAX_POINTS,
        "distinct points for a thin-plate spline",
        "Round the coordinates to a coarser grid: rows at the same point count as one.",
    )
    candidates = candidate_sites(table, sites, scale, lam is not None)
    _check_not_flat(candidates[-1])
    candidates = [sites for sites in candidates[:-1] if not _is_flat(sites)] + candidates[-1:]
    fit = fit_surface(
        "thin-plate spline",
        table,
        candidates,
        lambda on: SurfaceProblem(on, Radial()),
        smoothness,
        noise,
    )
    problem = fit._problem
    if fit.criterion and fit._scaled_lam <= problem.least_lam and problem.unresolved > fit.df:
        raise ValueError(
            "points are so tightly clustered, for the width of the map, that rounding hides the "
            f"detail that {criterion} asks for. Look for a mistyped coordinate, or fit each "
            "cluster alone."
        )
    return fit


def _is_flat(sites: Sites) -> bool:
    count, columns = sites.points.shape
    spreads = np.linalg.svd(sites.points - sites.points.sum(axis=0) / count, compute_uv=False)
    # Far from the origin, the rounding of the coordinates alone gives a line some width.
    rounding = 1e-10 + 1e-15 * sites.offset
    return bool(count <= columns or spreads[-1] <= rounding * count**0.5)


def _check_not_flat(sites: Sites) -> None:
    count, columns = sites.points.shape
    if _is_flat(sites):
        shape = "collinear: they lie on one line" if columns == 2 else "coplanar"
        raise ValueError(
            f"points are {shape} ({count} distinct in the rows that count), so nothing determines "
            "the slope across it. Add a point off it, check that the columns share a unit, or "
            "drop a column; for one column use smoothing_spline."
        )
