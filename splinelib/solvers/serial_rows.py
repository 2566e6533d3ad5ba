"""Least squares under AR(1) noise, by whitening the rows in O(n) (chapter 11).

If neighbouring noise values have the correlation φᵢ, then (rowᵢ - φᵢ·rowᵢ₋₁) / √(1 - φᵢ²) has
independent noise of the same variance, and ordinary least squares applies to those rows.

`noise.whitener` gives the same rows, but dense. This keeps a B-spline row sparse, so that each ρ
costs O(n) whatever the number of knots.
"""

import math
from dataclasses import dataclass

import numpy as np

from splinelib.arrays import Floats, Indices
from splinelib.compiling import compiled
from splinelib.solvers.reduction import Reduced

_EPSILON = float(np.finfo(float).eps)


@compiled
def _accumulate(
    columns: Indices, values: Floats, y: Floats, phi: Floats, gram: Floats, moment: Floats
) -> float:
    """Add up XᵀX (one triangle or the other for each pair) and Xᵀy of the whitened rows."""
    width = columns.shape[1]
    at, row, squares = np.empty(2 * width, np.intp), np.empty(2 * width), 0.0
    for i in range(len(y)):
        last, link = max(i - 1, 0), phi[i - 1] if i else 0.0
        scale, used = 1 / math.sqrt((1 - link) * (1 + link)), width
        for a in range(width):
            at[a], row[a] = columns[i, a], scale * values[i, a]
            if columns[last, a] == columns[i, a]:
                row[a] -= scale * link * values[last, a]
            else:
                at[used], row[used] = columns[last, a], -scale * link * values[last, a]
                used += 1
        reading = scale * (y[i] - link * y[last])
        squares += reading * reading
        for a in range(used):
            moment[at[a]] += row[a] * reading
            gram[at[a], at[a]] += row[a] * row[a] / 2
            for b in range(a):
                gram[at[a], at[b]] += row[a] * row[b]
    return squares


@dataclass(frozen=True, eq=False)
class SerialRows:
    """The weighted rows of a sparse design, in the order of time.

    Row i holds `values[i]` in `columns[i]`. y is given as its `residuals` from the coefficients
    `start`, so that noise far smaller than the signal keeps its digits.
    """

    columns: Indices
    values: Floats
    residuals: Floats
    start: Floats

    def reduce(self, rho: float, steps: Floats) -> tuple[Reduced, float]:
        """The whitened problem, and the log determinant of the noise's correlation matrix."""
        phi = np.exp(math.log(rho) * steps) if rho > 0 else np.zeros(len(steps))
        size = len(self.start)
        gram, moment = np.zeros((size, size)), np.zeros(size)
        squares = _accumulate(self.columns, self.values, self.residuals, phi, gram, moment)
        gram += gram.T
        lengths = np.sqrt(np.maximum(np.diag(gram), 0))
        per_length = np.divide(1, lengths, out=np.zeros(size), where=lengths > 0)
        eigenvalues, vectors = np.linalg.eigh(gram * per_length * per_length[:, None])
        seen = eigenvalues > size * _EPSILON
        roots = np.sqrt(np.where(seen, eigenvalues, _EPSILON**1.5))
        matrix = roots[:, None] * vectors.T * lengths
        shift = np.where(seen, (moment * per_length) @ vectors / roots, 0)
        left_over = max(squares - float(shift @ shift), 0.0)
        reduced = Reduced(matrix, matrix @ self.start + shift, left_over, len(self.residuals))
        return reduced, float(np.log((1 - phi) * (1 + phi)).sum())
