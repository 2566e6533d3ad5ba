"""The exact minimizer of check loss plus a penalty, in time linear in n (chapter 12).

Far from the curve a row matters only through the side that it is on. So wild values are pulled in,
and on large data the far rows of each piece are pooled into one row above and one below (Portnoy
and Koenker's preprocessing). If the sides still hold afterwards, the minimizer has not changed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Array, Floats, Indices
from splinelib.compiling import compiled
from splinelib.solvers.quantile.givens import times
from splinelib.solvers.quantile.interior import minimize_kinked

ON_CURVE = 1e-8
"""A smaller residual, in units of the spread of y, counts as zero."""

EXACT, ROUGH = 1e-14, 1e-3
"""Tolerances for the duality gap: for an answer, and for a guess."""

_WILD = 1e3
_THINNING = 4
_ROWS_A_COLUMN = 40


class Kinks(NamedTuple):
    """Rows that cost high·r if the residual r is positive, and low·r if not."""

    first: Indices
    values: Floats
    y: Floats
    low: Floats
    high: Floats

    def take(self, rows: Indices) -> "Kinks":
        return Kinks(*(column.take(rows, axis=0) for column in self))  # type: ignore[arg-type]

    def residuals(self, coefficients: Floats) -> Floats:
        return self.y - times(self.first, self.values, coefficients)


class Squares(NamedTuple):
    """Rows that cost lam·r²."""

    first: Indices
    values: Floats
    y: Floats
    lam: float


class Solution(NamedTuple):
    """The coefficients, and the slope of each row's cost there."""

    coefficients: Floats
    duals: Floats


def minimize_check_loss(
    rows: Kinks,
    limits: Sequence[Kinks],
    penalty: Squares,
    size: int,
    guess: Floats | None = None,
    tolerance: float = EXACT,
) -> Solution:
    """`rows` are in order of `first`, with y of a typical size near 1.

    `limits` are further rows, which are never pooled. `guess` affects only the time taken.
    """
    many = len(rows.y) > _ROWS_A_COLUMN * size
    if guess is None and many:
        sample = rows.take(np.arange(0, len(rows.y), _THINNING))
        lighter = penalty._replace(lam=penalty.lam / _THINNING)
        guess = minimize_check_loss(sample, limits, lighter, size, None, ROUGH).coefficients
    guess, half_width = np.zeros(size) if guess is None else guess, _WILD
    while True:
        # The unknown is now the change from the guess.
        residuals = rows.residuals(guess)
        tame = Kinks(
            *rows[:2], np.minimum(np.maximum(residuals, -half_width), half_width), *rows[3:]
        )
        held = [limit._replace(y=limit.residuals(guess)) for limit in limits]
        squares = Squares(*penalty[:2], penalty.y - times(*penalty[:2], guess), penalty.lam)
        solution = _solve_by_pooling(tame, held, squares, size, tolerance) if many else None
        solution = solution or _solve([tame, *held], squares, size, tolerance)
        if solution is None and np.abs(residuals).max() > _WILD**3:
            raise ValueError(
                "The quantile fit did not converge: at this level the curve must follow values of "
                "y that are a thousand million times too large. Are they codes for missing values?"
            )
        if solution is None:
            raise ValueError(
                "The quantile fit did not converge: the data barely determine so flexible a "
                "curve. Give a larger lam or fewer knots."
            )
        guess, wild = guess + solution.coefficients, (tame.y != residuals).nonzero()[0]
        if (
            not len(wild)
            or (tame.residuals(solution.coefficients) * tame.y)[wild].min() > half_width
        ):
            return Solution(guess, solution.duals[: len(rows.y)])
        half_width, tolerance = half_width * _WILD, tolerance * (_WILD if half_width > _WILD else 1)


def _solve(
    parts: Sequence[Kinks], penalty: Squares, size: int, tolerance: float
) -> Solution | None:
    firsts, bands, ys, lows, highs = zip(*parts, strict=True)
    first, y = np.concatenate((*firsts, penalty.first)), np.concatenate((*ys, penalty.y))
    values = np.concatenate((*bands, penalty.values))
    low, high = np.concatenate(lows), np.concatenate(highs)
    order, solution = first.argsort(kind="stable"), Solution(np.zeros(size), np.empty(len(low)))
    done = minimize_kinked(order, first, values, y, low, high, penalty.lam, tolerance, *solution)
    return solution if done else None


def _solve_by_pooling(
    rows: Kinks, limits: Sequence[Kinks], penalty: Squares, size: int, tolerance: float
) -> Solution | None:
    """The solution, or None if so many rows must be kept apart that pooling saves nothing."""
    above, half_width = rows.y > 0, 4.0
    # The leading bits of a float are its logarithm, here to a quarter of an octave.
    sizes = np.maximum(np.abs(rows.y), ON_CURVE).view(np.int64) >> 50
    sizes = np.minimum(sizes - sizes.min(), 255)
    near = _nearest(rows.first, sizes, half_width)
    while not near.all():
        kept, sums = np.flatnonzero(near), np.zeros((2 * size, rows.values.shape[1] + 3))
        _add_far_rows(*rows, near, sums)
        used = np.flatnonzero(sums[:, -1])
        low, high = sums[used, -2], sums[used, -1]
        pooled = Kinks(used // 2, sums[used, :-3] / high[:, None], sums[used, -3] / high, low, high)
        solution = _solve([rows.take(kept), pooled, *limits], penalty, size, tolerance)
        if solution:
            crossed = ((rows.residuals(solution.coefficients) > 0) != above) & ~near
            if not crossed.any() or (tolerance == ROUGH and crossed.sum() < 0.01 * len(kept)):
                duals = np.where(above, rows.high, rows.low)
                duals[kept] = solution.duals[: len(kept)]
                return Solution(solution.coefficients, duals)
            if 4 * np.count_nonzero(crossed) < len(kept):
                near |= crossed
                continue
        half_width *= 2  # The guess was too far out for so narrow a band.
        near |= _nearest(rows.first, sizes, half_width)
    return None


def _nearest(groups: Indices, sizes: Indices, half_width: float) -> Array:
    """A mask of about the half_width·√count smallest rows of each group. `sizes` are below 256."""
    counts = np.bincount(256 * groups + sizes, minlength=256 * (groups[-1] + 1))
    counts = counts.reshape(-1, 256).cumsum(axis=1)
    return sizes <= (counts < half_width * np.sqrt(counts[:, -1:])).sum(axis=1)[groups]


@compiled
def _add_far_rows(
    first: Indices, values: Floats, y: Floats, low: Floats, high: Floats, near: Array, sums: Floats
) -> None:
    """For each piece and side, the weighted sums of the values and of y, and those of the costs."""
    width = values.shape[1]
    for i in range(len(first)):
        if not near[i]:
            j = np.uintp(2 * first[i] + (y[i] > 0))
            for s in range(width):
                sums[j, s] += high[i] * values[i, s]
            sums[j, width] += high[i] * y[i]
            sums[j, width + 1] += low[i]
            sums[j, width + 2] += high[i]
