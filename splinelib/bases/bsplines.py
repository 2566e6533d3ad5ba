"""A B-spline basis: its values at any x, and the curves and variances that it carries.

See chapter 6.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from splinelib.arrays import Floats, Indices, extent, power_of_two_near, writable
from splinelib.bases import kernels
from splinelib.bases.piecewise import Piecewise, locate, wrap

MAX_DEGREE = 25


@dataclass(frozen=True, eq=False)
class BSplines:
    """The B-splines of one degree on the knot sequence t.

    `tails` says how they go on beyond the boundary: "polynomial", "linear" or "periodic".
    With a `constraint` C, the basis is the combinations B·C, such as the natural splines.
    """

    t: Floats
    degree: int
    tails: str = "polynomial"
    constraint: Floats | None = None

    @classmethod
    def clamped(cls, breaks: Floats, degree: int, tails: str = "polynomial") -> "BSplines":
        """The usual basis, whose two boundary knots are repeated. `breaks` includes them."""
        t = np.empty(len(breaks) + 2 * degree)
        t[:degree], t[-degree - 1 :] = breaks[0], breaks[-1]
        t[degree : len(t) - degree] = breaks
        return cls(t, degree, tails)

    @classmethod
    def extended(cls, breaks: Floats, degree: int, tails: str = "linear") -> "BSplines":
        """Eilers and Marx's basis, whose knots go on past the boundary at the end spacing."""
        steps = np.arange(1.0, degree + 1)
        before = breaks[0] - steps[::-1] * (breaks[1] - breaks[0])
        after = breaks[-1] + steps * (breaks[-1] - breaks[-2])
        return cls(np.concatenate([before, breaks, after]), degree, tails)

    @classmethod
    def natural(cls, breaks: Floats, intercept: bool = True) -> "BSplines":
        """Cubic splines with f″ = 0 at the boundary, in the combinations that R's ns uses."""
        cubic = cls.clamped(breaks, 3, "linear")
        used = np.eye(cubic.count)[:, 0 if intercept else 1 :]
        curvatures = cubic.matrix(breaks[[0, -1]], 2, scaled=True) @ used + 0.0  # no negative zeros
        return replace(
            cubic, constraint=used @ np.linalg.qr(curvatures.T, mode="complete")[0][:, 2:]
        )

    @property
    def count(self) -> int:
        """The number of B-splines."""
        return len(self.t) - self.degree - 1

    @property
    def size(self) -> int:
        """The number of free coefficients."""
        return self.count if self.constraint is None else int(self.constraint.shape[1])

    @property
    def breaks(self) -> Floats:
        """The interior knots and the two boundary knots."""
        return self.t[self.degree : len(self.t) - self.degree]

    @property
    def unit(self) -> float:
        """The length in which `scaled` derivatives are taken, so that they cannot overflow."""
        return power_of_two_near(self.t.item(-self.degree - 1) - self.t.item(self.degree))

    def folded(self, x: Floats) -> Floats:
        """x, moved into the first period if the basis is periodic."""
        return wrap(x, self.breaks[0], self.breaks[-1]) if self.tails == "periodic" else x

    def pieces(self, x: Floats) -> Indices:
        """The piece that holds each x, which is also its first non-zero B-spline."""
        return locate(self.t[self.degree + 1 : -self.degree - 1], x)

    def rows(self, x: Floats, derivative: int = 0, scaled: bool = False) -> tuple[Indices, Floats]:
        """For each x, its first non-zero B-spline and the values of the degree + 1 from there."""
        x = self.folded(x)
        first = self.pieces(x)
        values = self.values_on(x, first, derivative)
        if self.tails == "linear" and len(x) and not self._spans(x):
            edge = np.minimum(np.maximum(x, self.breaks[0]), self.breaks[-1])
            out = (edge != x).nonzero()[0]
            values[out] = self.values_on(edge[out], first[out], derivative) * (derivative < 2)
            if derivative == 0:
                beyond = (x[out] - edge[out]) / self.unit
                values[out] += beyond[:, None] * self.values_on(edge[out], first[out], 1)
        for _ in range(0 if scaled else min(derivative, self.degree)):
            values /= self.unit
        return first, values

    def _spans(self, x: Floats) -> bool:
        low, high, _ = extent(x)
        return bool(self.t.item(self.degree) <= low and high <= self.t.item(-self.degree - 1))

    def values_on(self, x: Floats, first: Indices, derivative: int) -> Floats:
        """The B-splines of piece first[i] at x[i], or their derivatives in x / unit."""
        if derivative > self.degree:
            return np.zeros((len(x), self.degree + 1))
        values = np.empty((len(x), self.degree + 1))
        kernels.fill_values(writable(self.t), derivative, self.unit, writable(x), first, values)
        return values

    def sparse_matrix(self, x: Floats, derivative: int = 0) -> Any:
        """The B-splines, before any constraint, as a SciPy CSR array."""
        from scipy.sparse import csr_array

        first, values = self.rows(x, derivative)
        order = self.degree + 1
        index = np.int32 if values.size < 2**31 else np.int64
        columns = np.empty(values.shape, index)
        kernels.fill_columns(first, columns)
        starts = np.arange(0, values.size + 1, order, dtype=index)
        return csr_array((values.ravel(), columns.ravel(), starts), shape=(len(x), self.count))

    def matrix(self, x: Floats, derivative: int = 0, scaled: bool = False) -> Floats:
        """The dense design matrix, of shape (len(x), size)."""
        first, values = self.rows(x, derivative, scaled)
        return self.constrain(spread_rows(first, values, self.count))

    def constrain(self, columns: Floats) -> Floats:
        """From a matrix with a column for each B-spline, to one for each free coefficient."""
        return columns if self.constraint is None else columns @ self.constraint

    def expand(self, free: Floats) -> Floats:
        """From free coefficients to those of the B-splines."""
        return free if self.constraint is None else self.constraint @ free

    def curve(self, coefficients: Floats, y_centre: float = 0.0, y_scale: float = 1.0) -> Piecewise:
        """The curve ``y_centre + y_scale * matrix(x) @ coefficients``."""
        breaks = self.breaks
        if self.degree > 3:  # A long Taylor series is accurate only over a short step.
            steps = np.arange(self.degree) / self.degree
            inner = breaks[:-1, None] + np.diff(breaks)[:, None] * steps
            breaks = np.union1d(inner, breaks[-1:])
        taylor, unit = np.empty((len(breaks), self.degree + 1)), self.unit
        spline = writable(self.t), unit, writable(self.expand(coefficients))
        kernels.fill_taylor(*spline, writable(breaks), self.pieces(breaks), taylor)
        return Piecewise(breaks, taylor, unit, self.tails, y_centre, y_scale)

    def local_factors(self, factor: Floats) -> Floats:
        """Compress a covariance ``factor @ factor.T`` to a small triangle for each piece."""
        windows = np.lib.stride_tricks.sliding_window_view(self.expand(factor), self.degree + 1, 0)
        return np.asarray(np.linalg.qr(windows, mode="r"))

    def variance(self, local_factors: Floats, x: Floats, derivative: int = 0) -> Floats:
        """The variance of the curve at x, as a sum of squares, in O(1) a point."""
        first, values = self.rows(x, derivative)
        variance = np.empty(len(x))
        kernels.fill_variance(writable(local_factors), first, values, variance)
        return variance


def spread_rows(first: Indices, values: Floats, columns: int) -> Floats:
    """The dense matrix whose row i holds values[i] from column first[i] on."""
    matrix = np.zeros((len(first), columns))
    flat, start = matrix.reshape(-1), first + columns * np.arange(len(first))
    for s in range(values.shape[1]):
        flat[start + s] = values[:, s]
    return matrix
