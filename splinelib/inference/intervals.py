"""Pointwise, simultaneous and prediction intervals, contrasts and draws (chapter 8)."""

import math

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference.band import Band
from splinelib.inference.student import multiplier
from splinelib.inputs.options import check_count, check_size
from splinelib.solvers.posterior import Points

KINDS = ("pointwise", "simultaneous", "prediction")
MAX_JOINT_POINTS = 5000
MAX_DRAWN_VALUES = 100_000_000

_POINTS_FOR_A_MAXIMUM = 500
_DRAWS_FOR_A_MAXIMUM = 4000


def half_width(band: Band, points: Points, derivative: int, level: float, kind: str) -> Floats:
    """How far an interval of this kind goes on each side of the fit, on the link's scale."""
    error, errors = band.standard_error(points, derivative), multiplier(level, band.dof)
    if kind == "prediction":
        error = np.hypot(error, band.noise_sd(points))
    elif kind == "simultaneous" and len(error) > 1:
        factor = band.factor(_thinned(points, len(error)), derivative)
        errors = simultaneous_multiplier(factor, band.dof, level)
    return errors * error


def simultaneous_multiplier(factor: Floats, dof: float, level: float) -> float:
    """The quantile of the largest error among the points, each counted in its standard errors."""
    sizes = np.abs(factor).max(axis=1, initial=0)
    uncertain = np.isfinite(sizes) & (sizes > 0)
    rows = factor[uncertain] / sizes[uncertain, None]
    rows /= np.linalg.norm(rows, axis=1)[:, None]
    if len(rows) < rows.shape[1]:
        rows = np.asarray(np.linalg.qr(rows.T, mode="r")).T
    largest = np.abs(errors(rows, dof, _DRAWS_FOR_A_MAXIMUM, 0)).max(axis=1, initial=0)
    return max(float(np.quantile(largest, level)), multiplier(level, dof))


def errors(factor: Floats, dof: float, count: int, seed: int | None) -> Floats:
    """`count` draws of the error at the points, one to a row."""
    count = check_count(count, "count", 1)
    check_size(count * max(factor.shape), MAX_DRAWN_VALUES, "drawn values", "Use fewer draws.")
    rng = np.random.default_rng(seed)
    drawn = rng.standard_normal((count, factor.shape[1])) @ factor.T
    return drawn if dof == math.inf else drawn / np.sqrt(rng.chisquare(dof, (count, 1)) / dof)


def check_joint(count: int) -> None:
    check_size(count, MAX_JOINT_POINTS, "points for draws or a contrast", "Use a coarser grid.")


def difference_half_width(
    factor: Floats, split: int, dof: float, level: float, kind: str
) -> Floats:
    """The half-width of an interval for the points before `split` less the points from there on."""
    difference = factor[:split] - factor[split:]
    error = np.hypot.reduce(difference, axis=1, initial=0)
    if kind == "simultaneous":
        return np.asarray(simultaneous_multiplier(difference, dof, level) * error)
    return np.asarray(multiplier(level, dof) * error)


def _thinned(points: Points, count: int) -> Points:
    """Enough of the points to find the largest error: those of a curve evenly by rank."""
    if count <= _POINTS_FOR_A_MAXIMUM:
        return points
    if isinstance(points, list):
        chosen = np.random.default_rng(0).permutation(count)[: MAX_JOINT_POINTS // 2]
        return [column[chosen] for column in points]
    return np.sort(points)[np.linspace(0, count - 1, _POINTS_FOR_A_MAXIMUM).astype(np.intp)]
