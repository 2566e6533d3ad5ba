"""The top of a model's band for counts, held to what the zero counts allow.

A band takes the log likelihood for a parabola in η. Among zeros it is flat below and a wall above,
so the parabola lets the mean rise to any height. Each zero count puts its wall back. (A curve
in one x can simply join the walls up.)
"""

from typing import Any

import numpy as np

from splinelib.arrays import Array, Floats, batches
from splinelib.inference.student import multiplier

_MOST_WALLS = 5000


def loose_zeros(fit: Any) -> Array:
    """The rows with no events whose η has a standard error over 1."""
    if not fit._family.zeros_bound_mean:
        return np.zeros(0, np.intp)
    rows = np.flatnonzero((fit.y == 0) & (fit.weights > 0) & np.isfinite(fit._row_eta))
    rows = (
        rows[fit._band.standard_error([x[rows] for x in fit._table.x]) > 1] if len(rows) else rows
    )
    return rows[:: len(rows) // _MOST_WALLS + 1]


def ceiling(fit: Any, rows: Array, points: list[Floats], level: float) -> Floats:
    """A bound on the top of the pointwise band at `points`, from the walls of those `rows`."""
    z, tops = multiplier(level, fit._band.dof), np.empty(len(points[0]))
    room = _room(fit, rows, z * z * fit._dispersion)
    for part in batches(len(tops), len(rows)):
        columns = zip(fit._table.x, points, strict=True)
        factor = fit._band.factor([np.append(x[rows], new[part]) for x, new in columns])
        errors = np.maximum(np.linalg.norm(factor, axis=1), 1e-300)
        walls, own = np.split(factor / errors[:, None], [len(rows)])
        # In standard errors: a point may rise by z, but a row correlated with it only to its wall.
        rho, wall = (own @ walls.T).clip(-1, 1), np.minimum(room / errors[: len(rows)], z)
        rise = np.where(
            rho * z > wall, rho * wall + np.sqrt((1 - rho**2) * (z**2 - wall**2)), np.inf
        )
        tops[part] = rise.min(axis=1) * errors[len(rows) :]
    return np.asarray(fit._family.mean(fit._linear_predictor(points) + tops))


def _room(fit: Any, rows: Array, limit: float) -> Floats:
    """How far each row's η can rise before its deviance is `limit` above its tangent."""
    family, eta, zeros = fit._family, fit._row_eta[rows], np.zeros(len(rows))
    deviances, scores = family.deviances(eta, zeros), family.expand(eta, zeros, None).scores
    low, high = zeros, np.maximum(-eta, 0) + 100
    for _ in range(40):  # bisection
        rise = (low + high) / 2
        excess = family.deviances(eta + rise, zeros) - deviances + 2 * scores * rise
        beyond = fit.weights[rows] * excess > limit
        low, high = np.where(beyond, low, rise), np.where(beyond, rise, high)
    return high
