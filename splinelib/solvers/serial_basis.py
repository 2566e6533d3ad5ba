"""A B-spline basis and a penalty under AR(1) noise, by generalized least squares (chapter 11)."""

import copy
from functools import cached_property

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.bsplines import BSplines
from splinelib.bases.penalties import Penalty
from splinelib.noise.ar1 import steps_between
from splinelib.noise.series import Series
from splinelib.solvers import criteria
from splinelib.solvers.basis_problem import BasisProblem, ScaledRows
from splinelib.solvers.demmler_reinsch import DemmlerReinsch
from splinelib.solvers.reduction import Reduced
from splinelib.solvers.serial_rows import SerialRows


class SerialBasisProblem(BasisProblem):
    """A `SerialProblem`. The noise is independent, until `with_rho`."""

    rho: float | None = None
    by_rank = False
    _log_det: float

    def __init__(self, rows: ScaledRows, basis: BSplines, penalty: Penalty) -> None:
        self.rows, self.basis, self.penalty = rows, basis, penalty
        self.lam_unit, self._folds = penalty.lam_unit * rows.weight_unit, {}
        self._decompose(rows.reduce(basis), 0.0)
        self._line_log_det = self._log_det
        self._log_det = 0.0

    def _decompose(self, reduced: Reduced, noise_log_det: float) -> None:
        null_space, range_space = self.penalty.split
        self.solver = DemmlerReinsch(reduced, null_space, range_space)
        self.df_range, self.lam_range = self.solver.df_range, self.solver.lam_range
        pivots = np.diag(np.linalg.qr(reduced.matrix @ null_space, mode="r"))
        self._log_det = noise_log_det + 2 * float(np.log(np.abs(pivots)).sum())

    @cached_property
    def series(self) -> Series:
        return Series.along(self.rows.x)

    @property
    def times(self) -> Floats:
        return self.series.distinct

    @cached_property
    def _merged(self) -> tuple[SerialRows, float]:
        """One row for each distinct x, and the sum of squares within ties."""
        rows, basis, solver = self.rows, self.basis, self.solver
        means, totals, within = self.series.merged(
            (rows.y - rows.y_centre) / rows.y_scale, rows.weights
        )
        lams = np.geomspace(*self.lam_range, criteria.BATCH)
        lam = float(lams[solver.reml(lams, rows.total_weight).argmin()])
        start = basis.expand(solver.coefficients(lam))
        first, values = basis.rows(self.series.distinct)
        columns, roots = first[:, None] + np.arange(basis.degree + 1), np.sqrt(totals)
        residuals = means - np.einsum("ij,ij->i", values, start[columns])
        return SerialRows(columns, values * roots[:, None], residuals * roots, start), within

    @property
    def tied_ss(self) -> float:
        return self._merged[1] if self.rho is None else 0.0

    @cached_property
    def median_gap(self) -> float:
        return float(np.median(np.diff(self.series.distinct)))

    @cached_property
    def _steps(self) -> Floats:
        return steps_between(self.series.gaps)

    def with_rho(self, rho: float, by_rank: bool = False) -> "SerialBasisProblem":
        serial, steps = self._merged[0], self._steps
        whitened, log_det = serial.reduce(rho, np.ones(len(steps)) if by_rank else steps)
        matrix = self.basis.constrain(whitened.matrix)
        other = copy.copy(self)
        other.rho, other.by_rank = rho, by_rank
        other._decompose(
            Reduced(matrix, whitened.target, whitened.left_over, whitened.rows),
            log_det - self._line_log_det,
        )
        return other

    def likelihood_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        cost, log_det = self.solver.likelihood_terms(lams)
        return cost, log_det + self._log_det
