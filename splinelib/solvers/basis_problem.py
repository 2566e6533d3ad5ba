"""One data set with a B-spline basis and a penalty, and its scores at any λ (chapter 7)."""

import math

import numpy as np

from splinelib.arrays import Floats, centre_and_scale, power_of_two_near
from splinelib.bases.bsplines import BSplines
from splinelib.bases.penalties import Penalty
from splinelib.bases.piecewise import Piecewise
from splinelib.inputs.data import Data
from splinelib.solvers import criteria
from splinelib.solvers.demmler_reinsch import DemmlerReinsch
from splinelib.solvers.posterior import BasisPosterior
from splinelib.solvers.reduction import GroupedRows, Reduced

_ENTRIES_AT_ONCE = 1 << 19


class ScaledRows:
    """The rows that count, with y to be measured from mid-range in a power of two near its size."""

    def __init__(self, data: Data) -> None:
        self.x, self.y, weights = data.counted()
        self.y_centre, self.y_scale = centre_and_scale(self.y)
        self.weight_unit = 1.0 if weights is None else power_of_two_near(float(weights.max()))
        self.weights = None if weights is None else weights / self.weight_unit
        self.total_weight = float(len(self.x) if self.weights is None else self.weights.sum())

    @property
    def noise_unit(self) -> float:
        return self.y_scale * math.sqrt(self.weight_unit)

    def reduce(self, basis: BSplines, rows: np.ndarray | slice = slice(None)) -> Reduced:
        weights = None if self.weights is None else self.weights[rows]
        grouped = GroupedRows(basis, self.x[rows])
        return grouped.reduce(self.y[rows], weights, self.y_centre, self.y_scale)


class BasisProblem:
    """A `Problem`, solved in the Demmler–Reinsch basis. Every penalty here spares a constant."""

    def __init__(self, rows: ScaledRows, basis: BSplines, penalty: Penalty) -> None:
        self.rows, self.basis, self.penalty = rows, basis, penalty
        self.solver = DemmlerReinsch(rows.reduce(basis), *penalty.split)
        self.df_range, self.lam_range = self.solver.df_range, self.solver.lam_range
        self.lam_unit = penalty.lam_unit * rows.weight_unit
        self._folds: dict[int, list[tuple[Reduced, DemmlerReinsch]]] = {}

    @property
    def noise_unit(self) -> float:
        return self.rows.noise_unit

    @property
    def first_grid(self) -> tuple[float, float, float]:
        return self.solver.first_grid

    def df(self, lam: float) -> float:
        return self.solver.df(lam)

    def lam_near(self, df: float) -> None:
        return None

    def posterior(self, lam: float) -> tuple[Piecewise, BasisPosterior]:
        rows, solver = self.rows, self.solver
        curve = self.basis.curve(solver.coefficients(lam), rows.y_centre, rows.y_scale)
        root = solver.covariance_factor(lam) / math.sqrt(rows.weight_unit)
        return curve, BasisPosterior(self.basis, root)

    @property
    def reml_dof(self) -> int:
        return self.solver.reml_dof

    def bounded(self, lam: float) -> float:
        return self.solver.bounded(lam)

    def likelihood_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        return self.solver.likelihood_terms(lams)

    def needs_no_curve(self) -> bool:
        rss = self.solver.residual_terms(np.array([self.solver.bounded(np.inf)]))[0][0]
        rounding = 1e-15 * (self.basis.size + abs(self.rows.y_centre) / self.rows.y_scale)
        return bool(rss <= rounding**2 * self.rows.total_weight)

    def scores(self, criterion: str, blocks: int, lams: Floats) -> Floats:
        """Scores in the scaled units of y²."""
        total_weight = self.rows.total_weight
        if criterion == "reml":
            mean_weight = total_weight / self.solver.rows
            return criteria.reml(*self.likelihood_terms(lams), self.reml_dof, mean_weight)
        if criterion == "gcv":
            return self.solver.gcv(lams, total_weight)
        if criterion == "loocv":
            return self._left_out_ss(lams) / total_weight
        return self._blocked_ss(lams, blocks) / total_weight

    def _left_out_ss(self, lams: Floats) -> Floats:
        rows, total = self.rows, np.zeros(len(lams))
        directions = self.basis.expand(self.solver.directions)
        step = _ENTRIES_AT_ONCE // max(self.basis.size, len(lams))
        for start in range(0, len(rows.x), step):
            part = slice(start, start + step)
            y = (rows.y[part] - rows.y_centre) / rows.y_scale
            root = np.ones(len(y)) if rows.weights is None else np.sqrt(rows.weights[part])
            curves = self.basis.sparse_matrix(rows.x[part]) @ directions
            total += self.solver.left_out_ss(curves * root[:, None], y * root, lams)
        return total

    def _blocked_ss(self, lams: Floats, blocks: int) -> Floats:
        if blocks not in self._folds:
            self._folds[blocks] = self._split_into(blocks)
        total = np.zeros(len(lams))
        for held_out, solver in self._folds[blocks]:
            shares = solver.kept(lams[:, None])
            fits = (shares * solver.coordinates) @ (held_out.matrix @ solver.directions).T
            total += ((held_out.target - fits) ** 2).sum(axis=1) + held_out.left_over
        return total

    def _split_into(self, blocks: int) -> list[tuple[Reduced, DemmlerReinsch]]:
        distinct = np.unique(self.rows.x)
        starts = distinct[criteria.block_edges(len(distinct), blocks)[:-1]]
        block_of_row = starts.searchsorted(self.rows.x, side="right") - 1
        folds = []
        for block in range(len(starts)):
            inside = block_of_row == block
            solver = DemmlerReinsch(self.rows.reduce(self.basis, ~inside), *self.penalty.split)
            folds.append((self.rows.reduce(self.basis, inside), solver))
        return folds
