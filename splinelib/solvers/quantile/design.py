"""A basis at the data and its penalty as banded rows, and weighted least squares on them."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Floats, Indices
from splinelib.bases.bsplines import BSplines, spread_rows
from splinelib.bases.penalties import Penalty
from splinelib.solvers.criteria import BATCH, profiled
from splinelib.solvers.quantile import givens
from splinelib.solvers.reduction import Reduced

_STEPS = np.linspace(0, 1, BATCH)
_HUNDREDFOLD = 100.0 ** np.arange(BATCH)
_NUDGE = 1e-4
_NUDGES = np.exp([-_NUDGE, _NUDGE])


def banded(matrix: Floats, width: int) -> tuple[Indices, Floats]:
    """The rows of a matrix that is zero but for a band of this width from its diagonal on."""
    rows = np.arange(len(matrix))
    first = np.minimum(rows, matrix.shape[1] - width)
    return first, matrix[rows[:, None], first[:, None] + np.arange(width)]


class Design:
    """The rows in order of their first column; row i is row `order[i]` of the data.

    Column j is coefficient `columns[j]` of the basis. A periodic basis is folded in two, as
    0, m - 1, 1, m - 2, ..., so that neighbours around the circle stay within a band.
    """

    def __init__(self, basis: BSplines, penalty: Penalty, x: Floats) -> None:
        self.basis, self.penalty, self.size = basis, penalty, basis.size
        self.columns, root, order = np.arange(self.size), penalty.root, basis.degree + 1
        first, values = basis.rows(x)
        if basis.constraint is None:
            self.width = min(max(order, self.size - len(root) + 1, 3), self.size)
            if self.width > order:
                first, values = self._moved(first, values, self.columns)
        else:
            self.columns = np.column_stack([self.columns, self.columns[::-1]]).ravel()[: self.size]
            root = np.asarray(np.linalg.qr(root[:, self.columns], mode="r"))
            self.width = min(2 * order + 1, self.size)
            places = self.columns.argsort()[np.arange(basis.count) % self.size]
            first, values = self._moved(first, values, places)
        self.order = first.astype(np.int16).argsort(kind="stable")
        self.first, self.values = first[self.order], values.take(self.order, axis=0)
        self.penalty_rows = banded(root, self.width)
        self.null_dimension, self._in_turn = self.size - len(root), np.arange(len(x))
        if self.null_dimension > 2 and len(np.unique(x)) < self.null_dimension:
            raise ValueError(
                f"x has too few distinct values to determine the {self.null_dimension} "
                "coefficients that the penalty leaves free. Use a lower degree or another penalty."
            )
        self.even_lam = len(x) / 2 / float(np.vdot(root, root) or 1.0)
        """The λ at which, with weights of 1, penalty and data weigh about alike on a B-spline."""

    def _moved(self, first: Indices, values: Floats, places: Indices) -> tuple[Indices, Floats]:
        """The rows with B-spline j in column places[j]."""
        columns = places[first[:, None] + np.arange(values.shape[1])]
        first = np.minimum(columns.min(axis=1), self.size - self.width)
        moved, rows = np.zeros((len(first), self.width)), np.arange(len(first))
        for column, value in zip(columns.T, values.T, strict=True):
            moved[rows, column - first] += value
        return first, moved

    def __call__(self, coefficients: Floats) -> Floats:
        """The curve at the rows."""
        return givens.times(self.first, self.values, coefficients)

    def in_basis_order(self, by_column: Floats) -> Floats:
        return by_column if self.basis.constraint is None else by_column[self.columns.argsort()]

    @cached_property
    def lams(self) -> Floats:
        """Values of λ from nearly the roughest fit to nearly the smoothest, for weights of 1."""
        ones, probes = np.ones(len(self.first)), self.even_lam * _HUNDREDFOLD
        log_dets = self.reduce(ones, ones).path(probes).log_dets
        # In the Demmler-Reinsch basis this is Σ log(1 + 1 / (λd)), which tends to df - least df.
        excess = log_dets - log_dets[-1]
        far = int((excess < 0.1).argmax())
        low, high = 1e-4 * self.even_lam, max(100 * probes[far] * excess[far], self.even_lam)
        return low * (high / low) ** _STEPS

    def reduce(self, z: Floats, weights: Floats) -> "LeastSquares":
        triangle = np.empty((self.size, self.width + 1))
        rss = givens.triangularize(self._in_turn, self.first, self.values, weights, z, triangle)
        return LeastSquares(self, triangle, rss, float(weights.sum()) / len(weights))


class Path(NamedTuple):
    """See `givens.penalized_path`."""

    costs: Floats
    log_dets: Floats
    coefficients: Floats


class LeastSquares:
    """Σ w·(z - Xβ)² + λβᵀPβ, reduced to a triangle."""

    def __init__(self, design: Design, triangle: Floats, rss: float, mean_weight: float) -> None:
        self.design, self.triangle, self.rss, self.mean_weight = design, triangle, rss, mean_weight

    @property
    def lams(self) -> Floats:
        return self.mean_weight * self.design.lams

    @property
    def lam_range(self) -> tuple[float, float]:
        lams = self.lams
        return float(lams[0]), float(lams[-1])

    @cached_property
    def df_range(self) -> tuple[int, int]:
        pivots = self.triangle[:, 0].tolist()
        if min(pivots) > 1e-9 * max(pivots):
            return self.design.null_dimension, len(pivots)
        return self.design.null_dimension, round(self._df(1e-18 * self._even_lam))

    @property
    def _even_lam(self) -> float:
        return self.mean_weight * self.design.even_lam

    def path(self, lams: Floats) -> Path:
        return Path(*givens.penalized_path(self.triangle, *self.design.penalty_rows, lams))

    def df(self, lam: float) -> float:
        if lam > 1e30 * self._even_lam:
            return float(self.design.null_dimension)
        return float(self.df_range[1]) if lam < 1e-18 * self._even_lam else self._df(lam)

    def _df(self, lam: float) -> float:
        """tr (XᵀWX + λP)⁻¹XᵀWX, from the slope of the log determinant against log λ."""
        before, after = self.path(lam * _NUDGES).log_dets.tolist()
        return self.design.null_dimension + max(before - after, 0) / (2 * _NUDGE)

    def reml(self, most_df: float, known_variance: bool) -> "Smooth":
        """The best of `lams` by REML. Unless `known_variance`, the weights are only relative."""
        lams, reml_dof = self.lams, len(self.design.first) - self.design.null_dimension
        costs, log_dets, coefficients = self.path(lams)
        if not known_variance:
            costs = profiled(costs + self.rss, reml_dof)
        scores, dets, step = (costs + log_dets).tolist(), log_dets.tolist(), lams[1] / lams[0]
        best, chosen_df = len(lams) - 1, float(self.design.null_dimension)
        for i in range(len(lams) - 2, -1, -1):
            below = max(i - 1, 0)
            slope = (dets[below] - dets[i + 1]) / ((i + 1 - below) * math.log(step))
            if self.design.null_dimension + slope > most_df:
                break
            if scores[i] < scores[best] - 1e-6:
                best, chosen_df = i, self.design.null_dimension + slope
        gain = scores[-1] - scores[best]
        return Smooth(coefficients[:, best].copy(), float(lams[best]), chosen_df, gain)

    def deviances(self, lams: Floats) -> Floats:
        """-2 log restricted likelihood, if the weights are one over the variances."""
        costs, log_dets, _ = self.path(lams)
        return costs + log_dets

    def coefficients(self, lam: float) -> Floats:
        lam = min(max(lam, 1e-6 * self._even_lam), 1e30 * self._even_lam)
        return self.path(np.array([lam])).coefficients.ravel()

    def dense(self) -> Reduced:
        """The same problem for the general solver, with the columns in the basis's order."""
        design, rows = self.design, self.triangle.copy()
        rows[:, 0] = 1
        rows *= np.sqrt(self.triangle[:, :1])
        matrix = spread_rows(np.arange(design.size), rows[:, :-1], design.size + design.width)
        matrix = design.in_basis_order(matrix[:, : design.size].T).T
        return Reduced(matrix, rows[:, -1], self.rss, len(design.first))


class Smooth(NamedTuple):
    """A fit chosen by REML, and its gain in 2 log restricted likelihood over the smoothest fit."""

    coefficients: Floats
    lam: float
    df: float
    gain: float
