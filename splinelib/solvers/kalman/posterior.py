"""The covariance of a smoothing spline (chapters 8 and 20)."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Floats, writable
from splinelib.bases.piecewise import locate
from splinelib.solvers.kalman import chain
from splinelib.solvers.kalman.problem import SmoothingProblem


@dataclass(frozen=True, eq=False)
class KalmanPosterior:
    """The `Posterior` at the solver's λ."""

    problem: SmoothingProblem
    lam: float

    @cached_property
    def _filters(self) -> tuple[float, Floats, Floats]:
        return self.problem.filters(self.lam)

    def variance(self, points: Floats, derivative: int = 0) -> Floats:
        problem, scale = self.problem, self._scale(derivative)
        gap = locate(problem.knots, points)
        variance = problem.variance_at(self._filters, points, gap, derivative)
        if self._is_unbounded:
            variance[(points != problem.knots[gap - 1]) | (derivative > 0)] = math.inf
        return variance * scale * scale

    def factor(self, points: Floats, derivative: int = 0) -> Floats:
        problem, scale = self.problem, self._scale(derivative)
        x, places = np.unique(points, return_inverse=True)
        if self._is_unbounded or not len(x):
            return np.diag(np.sqrt(self.variance(x, derivative)))[places]
        knots, q = writable(problem.knots), problem.flexibility(self.lam)
        w, before = problem.points[1], locate(knots, x)
        factor = chain.factor(knots, problem.unit, w, q, x, before, derivative, *problem.model)
        factor *= scale
        return factor if np.array_equal(x, points) else factor[places]

    @property
    def _is_unbounded(self) -> bool:
        """With noise but no penalty, nothing holds the curve between the knots."""
        return self.lam == 0 and self.problem.tied_ss > 0

    def check_derivative(self, derivative: int) -> int:
        problem = self.problem
        if derivative >= problem.order:
            remedy = f"order={derivative + 1} or " * (derivative < 3)
            raise ValueError(
                f"derivative must be {('0', '0 or 1', '0, 1 or 2')[problem.order - 1]} for the "
                f"standard error of a smoothing spline of order {problem.order}: under its model "
                f"f{'′″‴'[problem.order - 1]} is white noise. Use {remedy}penalized_spline."
            )
        return derivative

    def _scale(self, derivative: int) -> float:
        """What turns the solver's standard error of a derivative into the user's."""
        problem = self.problem
        return math.prod([1 / math.sqrt(problem.weight_unit)] + [1 / problem.unit] * derivative)
