"""Reduce n rows to a small least-squares problem with the same solution (chapter 6)."""

from dataclasses import dataclass

import numpy as np

from splinelib.arrays import Floats, extent, writable
from splinelib.bases import kernels
from splinelib.bases.bsplines import BSplines


@dataclass(frozen=True, eq=False)
class Reduced:
    """Σ wᵢ(yᵢ - Xᵢβ)² over `rows` rows, written as |target - matrix @ β|² + left_over.

    `blur` is the rounding error of `matrix`, in units of the usual one.
    """

    matrix: Floats
    target: Floats
    left_over: float
    rows: int
    blur: float = 1.0


class GroupedRows:
    """The x of a data set, grouped once by the piece of the basis that each falls in."""

    def __init__(self, basis: BSplines, x: Floats) -> None:
        self.basis, self.x = basis, basis.folded(x)
        self.first, self.blur = None, 1.0
        if basis.tails == "periodic":  # Phases that should tie differ by the rounding of x.
            self.blur += 8 * float(np.abs(x).max()) / basis.unit
        if extent(self.x)[2]:
            self.ends = self.x.searchsorted(basis.breaks[1:])
            self.ends[-1] = len(x)
        else:
            self.first = basis.pieces(self.x)
            self.ends = np.add.accumulate(np.bincount(self.first, minlength=len(basis.breaks) - 1))

    def reduce(
        self, y: Floats, weights: Floats | None = None, y_centre: float = 0.0, y_scale: float = 1.0
    ) -> Reduced:
        """The problem of fitting (y - y_centre) / y_scale, in O(n), for x within the boundary."""
        basis = self.basis
        x, y = writable(self.x), writable(y)
        roots = np.zeros(0) if weights is None else np.sqrt(weights)
        if self.first is not None:
            grouped = np.empty((2 if weights is None else 3, len(y)))
            kernels.group(self.first, self.ends, x, y, roots, grouped)
            x, y, roots = grouped[0], grouped[1], roots if weights is None else grouped[2]
        count = basis.count
        triangle, target = np.zeros((count, count)), np.zeros(count)
        rows = (self.ends, x, y, roots, y_centre, 1 / y_scale)
        left_over = kernels.triangularize(writable(basis.t), *rows, triangle, target)
        return Reduced(basis.constrain(triangle), target, left_over, len(y), self.blur)
