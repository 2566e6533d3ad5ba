"""A fitted smoothing spline.

It inherits `interval` from `curve.py`, and `_band` and `_findings` from `least_squares.py`.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Array, Floats, Indices, read_only
from splinelib.bases.piecewise import Piecewise, locate
from splinelib.inference.band import ClassicalBand
from splinelib.inference.curve import SmoothingEstimate
from splinelib.results.least_squares import LinearSmoother
from splinelib.solvers.kalman.problem import KalmanPosterior, SmoothingProblem


@dataclass(frozen=True, eq=False, repr=False)
class SmoothingFit(LinearSmoother):
    """A natural spline of degree 2·order - 1, with a knot at every distinct x.

    Attributes
    ----------
    order : int
        The derivative that is penalized.
    noise : str
        The account of the noise that was asked for.
    rho : float or None
        With ``noise="ar1"``, the correlation of the noise at two x that lie the median gap apart,
        or at neighbouring x if the summary says so.
    """

    _scaled_lam: float
    _scaled_rss: float
    order: int = 2

    @cached_property
    def knots(self) -> Array:
        """The distinct x of positive weight, in rising order."""
        data = self._data
        if data.given_x is data.x:
            return read_only(self._curve.breaks)
        return read_only(np.unique(data.given_x[data.weights > 0]))

    @cached_property
    def leverage(self) -> Floats:
        """The diagonal of the smoother matrix, or how far each fitted value follows its own y."""
        problem = self._problem
        leverages = problem.smooth(self._scaled_lam, problem.points[2])[1]
        knot_of_row, shares = self._shares
        return read_only(leverages[knot_of_row] * shares)

    def roughness(self) -> float:
        """The integral of the square of the penalized derivative, which is what λ multiplies."""
        return self._curve.roughness(self.order)

    @cached_property
    def _problem(self) -> SmoothingProblem:
        problem = SmoothingProblem(self._data, self.order)
        return problem if self.rho is None else problem.with_rho(self.rho, self._by_rank)

    @property
    def _shares(self) -> tuple[Indices, Floats]:
        """Each row's knot, and the row's share of the weight there."""
        problem, data = self._problem, self._data
        knot_of_row = locate(problem.knots, data.x) - 1
        return knot_of_row, data.weights / problem.weight_unit / problem.points[1][knot_of_row]

    @cached_property
    def _posterior(self) -> KalmanPosterior:
        return KalmanPosterior(self._problem, self._scaled_lam)

    def _check_derivative(self, derivative: int) -> int:
        return self._posterior.check_derivative(super()._check_derivative(derivative))

    def _classical_band(self) -> ClassicalBand:
        return ClassicalBand(self._posterior, self.sigma)

    @property
    def _estimate(self) -> SmoothingEstimate:
        return SmoothingEstimate(self._curve, self.df, self.criterion, True, self.order)

    @property
    def _solver_lam(self) -> float:
        return self._scaled_lam

    @property
    def _median_gap(self) -> float:
        return self._problem.median_gap

    @property
    def _residual_norm(self) -> float:
        return math.sqrt(self._scaled_rss * self._problem.weight_unit) * self._curve.y_scale

    @property
    def _has_band(self) -> bool:
        if self.noise == "auto" or (self.noise == "ar1" and self.criterion):
            return self._problem.rows > self.order
        return self._scaled_lam > 0 and super()._has_band

    def _details(self) -> dict[str, str]:
        return ({} if self.order == 2 else {"order": str(self.order)}) | super()._details()

    def _score(self, criterion: str, blocks: int) -> float:
        problem = self._problem
        if criterion == "reml" and self._scaled_lam == 0 and problem.tied_ss > 0:
            return math.inf
        lam = problem.bounded(self._scaled_lam)
        score = float(problem.scores(criterion, blocks, np.array([lam]))[0])
        # NaN arises only where a row left out is one of the points that fix the null space.
        return math.inf if math.isnan(score) else score * problem.y_scale * problem.y_scale

    def _smoother_matrix(self) -> Floats:
        problem, data = self._problem, self._data
        distinct = len(problem.knots)
        columns = np.empty((distinct, len(data.x)))
        for j in range(distinct):
            taylor = problem.smooth(self._scaled_lam, np.eye(1, distinct, j)[0])[0]
            columns[j] = Piecewise(problem.knots, taylor, problem.unit, problem.tails)(data.x)
        knot_of_row, shares = self._shares
        return columns[knot_of_row].T * shares
