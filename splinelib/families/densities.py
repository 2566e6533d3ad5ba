"""Probabilities and quantiles of continuous distributions, by integrating their densities.

Each distribution is that of z = centre + spread·sinh t, on an even grid of t. That puts most points
near the mode and still reaches far into both tails. The results have about six digits.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Floats, batches

_GRID, _STEP = np.linspace(-10, 10, 801, retstep=True)


class Density(NamedTuple):
    """A distribution for each row, with its peak near `centre`, and about `spread` wide there.

    `log_density(z, rows)` has a row of z for each of `rows`, and may omit a constant for each.
    """

    centre: Floats
    spread: Floats
    log_density: Callable[[Floats, slice], Floats]

    def below(self, z: Floats) -> Floats:
        """The probability of a value below z, for each row."""
        t = np.arcsinh((z - self.centre) / self.spread).clip(_GRID[0], _GRID[-1])
        places, result = (t - _GRID[0]) / _STEP, np.empty(len(z))
        cells = np.minimum(places.astype(np.intp), len(_GRID) - 2)
        for rows, cumulative, masses in self._tables():
            result[rows] = _in_cell(cumulative, masses, cells[rows])((places - cells)[rows])[0]
        return result.clip(0, 1)

    def quantiles(self, probabilities: Floats) -> Floats:
        """For probabilities with a column for each row."""
        t = np.empty(probabilities.shape)
        for rows, cumulative, masses in self._tables():
            for k, wanted in enumerate(probabilities[:, rows]):
                cells = (cumulative[:, 1:-1] < wanted[:, None]).sum(axis=1)
                cubic, u = _in_cell(cumulative, masses, cells), np.full(len(cells), 0.5)
                for _ in range(6):  # Newton's method
                    value, slope = cubic(u)
                    u = (u - (value - wanted) / np.maximum(slope, 1e-300)).clip(0, 1)
                t[k, rows] = _GRID[cells] + _STEP * u
        return self.centre + self.spread * np.sinh(t)

    def _tables(self) -> Iterator[tuple[slice, Floats, Floats]]:
        """For some rows at a time: the distribution function on the grid, and its slope a step."""
        for rows in batches(len(self.centre), len(_GRID)):
            z = self.centre[rows, None] + self.spread[rows, None] * np.sinh(_GRID)
            with np.errstate(over="ignore"):
                logs = self.log_density(z, rows)
            masses = np.exp(logs - logs.max(axis=1, keepdims=True)) * np.cosh(_GRID)
            masses /= masses.sum(axis=1, keepdims=True)
            # The trapezium rule, with Euler and Maclaurin's correction for its open end.
            yield (
                rows,
                masses.cumsum(axis=1) - masses / 2 - np.gradient(masses, axis=1) / 12,
                masses,
            )


def _in_cell(
    cumulative: Floats, masses: Floats, cells: np.ndarray
) -> Callable[[Floats], tuple[Floats, Floats]]:
    """The cubic with the right values and slopes at the ends of each row's cell, and its slope."""
    rows = np.arange(len(cells))
    start, first, last = cumulative[rows, cells], masses[rows, cells], masses[rows, cells + 1]
    rise = cumulative[rows, cells + 1] - start
    a, b = 3 * rise - 2 * first - last, first + last - 2 * rise
    return lambda u: (start + u * (first + u * (a + u * b)), first + u * (2 * a + 3 * u * b))


def log_of_gamma(shape: Floats) -> Density:
    """The distribution of log y, where y has a gamma distribution with this shape and mean 1."""
    return Density(
        np.zeros(len(shape)),
        np.minimum(shape**-0.5, 1),
        lambda z, rows: shape[rows, None] * (z - np.expm1(z)),
    )


def logit_of_beta(a: Floats, b: Floats) -> Density:
    """The distribution of the log odds of y, where y has the distribution Beta(a, b)."""
    return Density(
        np.log(a / b),
        np.minimum(np.sqrt(1 / a + 1 / b), 1),
        lambda z, rows: -a[rows, None] * np.logaddexp(0, -z) - b[rows, None] * np.logaddexp(0, z),
    )


def both_tails(level: float, rows: int) -> Floats:
    """The probabilities below the two ends of an equal-tailed interval, for each row."""
    return np.array([[(1 - level) / 2], [(1 + level) / 2]]).repeat(rows, axis=1)
