"""Functions of the distance between two points, and matrices of their values (chapter 10)."""

import math
from dataclasses import dataclass

import numpy as np

from splinelib.arrays import Floats, writable
from splinelib.compiling import compiled

_ROWS_A_BLOCK = 128
_NEGLIGIBLE = 230.0
"""A Gaussian stops falling at exp(-230), or 1e-100. Arithmetic is slow near underflow."""


@dataclass(frozen=True)
class Radial:
    """The Gaussian exp(-γr²); or, with no `gamma`, the thin plate's r²·log(r)/8π in the plane
    and -r/8π in space."""

    gamma: float | None = None

    @property
    def at_zero(self) -> float:
        return 0.0 if self.gamma is None else 1.0

    def matrix(self, points: Floats, centres: Floats, *, upper: bool = False) -> Floats:
        """A row for each point and a column for each centre; with `upper`, only the upper triangle
        is sure to be filled."""
        points = writable(points)
        if not upper or len(points) <= _ROWS_A_BLOCK:
            return self._block(points, centres)
        values = np.empty((len(points), len(centres)))
        for start in range(0, len(points), _ROWS_A_BLOCK):
            rows = slice(start, start + _ROWS_A_BLOCK)
            values[rows, :start] = 0
            values[rows, start:] = self._block(points[rows], centres[start:])
        return values

    def _block(self, points: Floats, centres: Floats) -> Floats:
        values = np.empty((len(points), len(centres)))
        by_axis = writable(centres.T)
        if self.gamma is not None:
            _squared_distances(points, by_axis, -self.gamma, -_NEGLIGIBLE, values)
            return np.exp(values, out=values)
        _squared_distances(points, by_axis, 1.0, 1e-300, values)
        if points.shape[1] == 2:
            values *= np.log(values)
            values *= 1 / (16 * math.pi)
            return values
        return np.multiply(np.sqrt(values, out=values), -1 / (8 * math.pi), out=values)


@compiled
def _squared_distances(
    points: Floats, centres_by_axis: Floats, factor: float, least: float, out: Floats
) -> None:
    """`out` becomes `factor` times each squared distance, or `least` if that is more."""
    for i in range(len(points)):
        row = out[i]
        at, centres = points[i, 0], centres_by_axis[0]
        for k in range(len(row)):
            row[k] = (at - centres[k]) * (at - centres[k])
        for axis in range(1, points.shape[1]):
            at, centres = points[i, axis], centres_by_axis[axis]
            for k in range(len(row)):
                row[k] += (at - centres[k]) * (at - centres[k])
        for k in range(len(row)):
            row[k] = max(factor * row[k], least)
