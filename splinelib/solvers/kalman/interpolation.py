"""The natural cubic interpolant. Its tridiagonal system is diagonally dominant, so unlike the
smoothing spline's banded system it is safe as it stands.

See chapter 3.
"""

from splinelib.arrays import Floats
from splinelib.compiling import compiled


@compiled
def interpolate(gaps: Floats, y: Floats, taylor: Floats) -> None:
    """Fill `taylor` as `cubic.solve` does, by solving R c = Qᵀy for half of f″."""
    n = len(y)
    ratio = reduced = slope = 0.0
    for i in range(n - 1):
        slope, before = (y[i + 1] - y[i]) / gaps[i + 1], slope
        if i > 0:
            per_pivot = 1 / (2 * (gaps[i] + gaps[i + 1]) - gaps[i] * ratio)
            ratio = gaps[i + 1] * per_pivot
            reduced = (3 * (slope - before) - gaps[i] * reduced) * per_pivot
        taylor[i, 0], taylor[i, 1], taylor[i, 2], taylor[i, 3] = y[i], slope, reduced, ratio
    last_slope = slope + gaps[n - 1] * reduced / 3
    taylor[n - 1, 0], taylor[n - 1, 1], taylor[n - 1, 2], taylor[n - 1, 3] = (
        y[n - 1],
        last_slope,
        0,
        0,
    )
    quadratic = 0.0
    for i in range(n - 2, -1, -1):
        quadratic, after = taylor[i, 2] - taylor[i, 3] * quadratic, quadratic
        taylor[i, 1] -= gaps[i + 1] * (2 * quadratic + after) * (1 / 3)
        taylor[i, 2], taylor[i, 3] = quadratic, (after - quadratic) / (3 * gaps[i + 1])
