"""Find the λ at which a score is least over the whole range from 0 to infinity (chapter 7).

A score is a smooth function of log λ whose features are about a decade wide. So a grid finds
each dip, and a polynomial through sixteen more values finds its bottom. Scores are asked for in
batches, because the solvers compute many λ for little more than the price of one.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from splinelib.arrays import Floats
from splinelib.compiling import compiled, inlined
from splinelib.solvers.criteria import BATCH, LIMIT_FACTOR

_FLAT = 1e-11
_NODES = chebyshev.chebpts1(BATCH)
_TO_CHEBYSHEV = np.linalg.inv(chebyshev.chebvander(_NODES, BATCH - 1))
_TO_POWERS = np.column_stack(
    [np.pad(chebyshev.cheb2poly([0] * k + [1]), (0, BATCH - 1 - k)) for k in range(BATCH)]
)

Scores = Callable[[Floats], Floats]


def minimize(scores: Scores, low: float, high: float, decades: float = 0.5) -> float:
    """The λ in [0, ∞] with the least positive score; the larger λ wins a tie.

    Between `low` and `high` the fit should go from nearly its roughest to nearly its smoothest.
    The grid has a point at least every `decades` decades.
    """

    def log_scores(log_lams: Floats) -> Floats:
        return np.log(np.fmax(np.fmin(scores(np.exp(log_lams)), 1e300), 1e-300))

    start, stop = math.log(low), math.log(high)
    count = BATCH * math.ceil(((stop - start) / (decades * math.log(10)) + 1) / BATCH)
    step = (stop - start) / (count - 1)
    grid = start + step * np.arange(count)
    values = log_scores(grid)
    stride = max(step, math.log(10) / 2)
    while _falls_outward(values) and grid[0] > start - math.log(LIMIT_FACTOR):
        more = grid[0] - stride * np.arange(BATCH, 0, -1)
        grid, values = np.concatenate([more, grid]), np.concatenate([log_scores(more), values])
    while _falls_outward(values[::-1]) and grid[-1] < stop + math.log(LIMIT_FACTOR):
        more = grid[-1] + stride * np.arange(1, BATCH + 1)
        grid, values = np.concatenate([grid, more]), np.concatenate([values, log_scores(more)])

    at, value = grid.tolist(), values.tolist()
    best, least = (0.0, value[0]) if value[0] < value[-1] - _FLAT else (math.inf, value[-1])
    dips = [i for i in range(1, len(at) - 1) if value[i - 1] > value[i] <= value[i + 1]]
    for i in sorted(dips, key=value.__getitem__):
        if _floor(value[i - 1], value[i], value[i + 1]) < least - _FLAT:
            where, bottom = _descend(log_scores, at[i - 1], at[i + 1])
            if bottom < least - _FLAT:
                best, least = math.exp(where), bottom
    return best


def _falls_outward(values: Floats) -> bool:
    return bool(values[1] - values[0] > _FLAT)


def _floor(left: float, middle: float, right: float) -> float:
    """How low a dip could go, given three log scores: four times as deep as any parabola."""
    depth = (math.expm1(min(left - middle, 2)) + math.expm1(min(right - middle, 2))) / 2
    return middle + math.log1p(-depth) if depth < 1 else -math.inf


def _descend(log_scores: Scores, start: float, stop: float) -> tuple[float, float]:
    """The log λ of the bottom of a dip, and the log score there."""
    centre, radius = (start + stop) / 2, (stop - start) / 2
    while True:
        where, bottom, steep = _bottom(log_scores(centre + radius * _NODES))
        if not steep or radius < 1e-7:
            return centre + radius * where, bottom
        centre, radius = centre + radius * where, radius / 4


@compiled
def _bottom(log_values: Floats) -> tuple[float, float, bool]:
    """Where on [-1, 1] the polynomial through the scores at the nodes is least, and the log score
    there. If the scores are too steep for one polynomial: the lowest node, its log score and True.
    """
    lowest = 0
    for i in range(BATCH):
        lowest = i if log_values[i] < log_values[lowest] else lowest
    coefficients, powers = np.zeros(BATCH), np.zeros(BATCH)
    for i in range(BATCH):
        rise = log_values[i] - log_values[lowest]
        if rise >= 2:
            return _NODES[lowest], log_values[lowest], True
        excess = math.expm1(rise)
        for k in range(BATCH):
            coefficients[k] += _TO_CHEBYSHEV[k, i] * excess
    for j in range(BATCH):
        for k in range(BATCH):
            powers[k] += _TO_POWERS[k, j] * coefficients[j]
    start, drop = 0.0, math.inf
    for i in range(-100, 101):
        value = _horner(powers, i / 100)[0]
        if value < drop:
            start, drop = i / 100, value
    where = start
    for _ in range(3):  # Newton's method on the slope
        drop, slope, curvature = _horner(powers, where)
        if curvature <= 0 or abs(where - slope / curvature - start) > 0.01:
            break
        where -= slope / curvature
    return where, log_values[lowest] + math.log1p(max(drop, -0.5)), False


def window(centre: float) -> Floats:
    """The log λ, within 1 of `centre`, at which `where_slope_is` needs a function's values."""
    return centre + _NODES


def where_slope_is(wanted: float, values: Floats) -> tuple[float, float, float]:
    """How far from its window's centre a convex function has this slope, or else the nearer end,
    ±1. Then the first two derivatives there."""
    return _solve_for_slope(wanted, _TO_POWERS @ (_TO_CHEBYSHEV @ (values - values[0])))


@compiled
def _solve_for_slope(wanted: float, powers: Floats) -> tuple[float, float, float]:
    where = slope = curvature = 0.0
    for _ in range(12):  # Newton's method. The curvature changes by at most e² in a window.
        _, slope, curvature = _horner(powers, where)
        where = min(max(where - (slope - wanted) / curvature, -1.0), 1.0)
    return where, slope, curvature


def downhill_grid(
    f: Callable[[float], float], start: float, step: float, low: float, high: float
) -> list[float]:
    """Rising points about `start`, with ever longer steps until f rises or a limit is met."""
    start = min(max(start, low), high)
    grid = [start, start + step] if start + step < high else [max(start - step, low), start]
    while grid[-1] < high and f(grid[-1]) < f(grid[-2]):
        grid.append(min(grid[-1] + 1.5 * (grid[-1] - grid[-2]), high))
    while grid[0] > low and f(grid[0]) <= f(grid[1]):
        grid.insert(0, max(grid[0] - 1.5 * (grid[1] - grid[0]), low))
    return grid


def refine_on_grid(
    f: Callable[[float], float], grid: list[float], values: list[float], tolerance: float
) -> float:
    """The bottom of the lowest dip among the `values` of f. It may lie just inside an end."""
    best, last = int(np.argmin(values)), len(grid) - 1
    at, around = grid[max(best - 1, 0) : best + 2], values[max(best - 1, 0) : best + 2]
    if best in (0, last):
        inside = grid[best] + 10 * tolerance * (-1 if best else 1)
        at.insert(1, inside)
        around.insert(1, f(inside))
        if values[best] <= around[1]:
            return grid[best]
    return refine_minimum(f, at, around, tolerance)


def refine_minimum(
    f: Callable[[float], float], at: list[float], values: list[float], tolerance: float
) -> float:
    """The bottom of a dip, from three rising points of which the middle one is lowest.

    Each step goes to the vertex of their parabola, or into the wider side if that is far wider.
    """
    (a, b, c), (fa, fb, fc) = at, values
    while c - a > 3 * tolerance:
        left, right = (b - a) * (fc - fb), (c - b) * (fa - fb)
        step = ((c - b) * right - (b - a) * left) / (2 * (left + right) or 1.0)
        wider = c - b if c - b > b - a else a - b
        if abs(wider) > 20 * min(c - b, b - a):
            step = wider / 10
        x = b + (step if abs(step) >= tolerance else math.copysign(tolerance, wider))
        fx = f(x)
        if fx < fb:
            (a, fa), (c, fc) = ((b, fb), (c, fc)) if x > b else ((a, fa), (b, fb))
            b, fb = x, fx
        elif x > b:
            c, fc = x, fx
        else:
            a, fa = x, fx
    return b


@inlined
def _horner(powers: Floats, x: float) -> tuple[float, float, float]:
    """A polynomial and its first two derivatives."""
    value = slope = curvature = 0.0
    for k in range(BATCH - 1, -1, -1):
        value, slope, curvature = (
            value * x + powers[k],
            slope * x + value,
            curvature * x + 2 * slope,
        )
    return value, slope, curvature
