"""Least-squares fits on a B-spline basis, free or held to a shape."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Floats, batches, read_only
from splinelib.inference.band import ClassicalBand
from splinelib.inference.curve import BasisEstimate
from splinelib.noise.ar1 import SerialNoise
from splinelib.noise.base import Noise
from splinelib.noise.independent import IndependentNoise
from splinelib.results.least_squares import LeastSquaresCurve, LinearSmoother
from splinelib.results.spline import SplineFit
from splinelib.solvers.posterior import BasisPosterior
from splinelib.solvers.serial_basis import SerialBasisProblem


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquaresSpline(LeastSquaresCurve, SplineFit):
    """What the free fit and the fit of a given shape share."""

    _posterior: BasisPosterior
    _residual_norm: float

    @property
    def _estimate(self) -> BasisEstimate:
        basis, penalty = self._spline.basis, self._spline.penalty
        has_lam = len(penalty.root) > 0
        return BasisEstimate(self._curve, self.df, self.criterion, has_lam, basis, penalty)

    @cached_property
    def _problem(self) -> SerialBasisProblem:
        problem = self._estimate.problem(self._data)
        return problem if self.rho is None else problem.with_rho(self.rho, self._by_rank)

    @property
    def _solver_lam(self) -> float:
        return self._spline.lam

    @property
    def _median_gap(self) -> float:
        return self._problem.median_gap

    @cached_property
    def _noise_model(self) -> Noise:
        """For the rows whose weight is not zero."""
        weights = self._data.weights[self._data.weights > 0]
        if self.rho is None:
            return IndependentNoise(weights)
        return SerialNoise(self._problem.series, weights, self.rho, self._by_rank)

    def _precision_times_factor(self, posterior: BasisPosterior) -> Floats:
        """G, for which the smoother matrix is ``posterior.factor(x) @ G.T``."""
        x, counted = self._data.x, self._data.weights > 0
        factor = posterior.factor(x)
        product = np.zeros(factor.shape)
        product[counted] = self._noise_model.precision_times(factor[counted])
        return product

    def _leverage(self, posterior: BasisPosterior) -> Floats:
        data = self._data
        if self.rho is None:
            return read_only(np.minimum(data.weights * posterior.variance(data.x), 1))
        leverage, root = np.zeros(len(data.x)), posterior.root
        for part in batches(root.shape[1], len(data.x)):
            some = BasisPosterior(posterior.basis, root[:, part])
            leverage += np.einsum(
                "ij,ij->i", some.factor(data.x), self._precision_times_factor(some)
            )
        return read_only(leverage)


@dataclass(frozen=True, eq=False, repr=False)
class BasisFit(LinearSmoother, LeastSquaresSpline):
    """A regression spline or penalized spline, fitted by least squares."""

    @cached_property
    def leverage(self) -> Floats:
        """The diagonal of the smoother matrix, or how far each fitted value follows its own y."""
        return self._leverage(self._posterior)

    def _classical_band(self) -> ClassicalBand:
        # With no penalty there is no bias to allow for, and Student's t is exact.
        dof = math.inf if self._estimate.has_lam else self._residual_df
        return ClassicalBand(self._posterior, self.sigma, dof)

    def _score(self, criterion: str, blocks: int) -> float:
        problem = self._problem
        lams = np.array([problem.bounded(self._spline.lam)])
        y_scale = problem.rows.y_scale
        return float(problem.scores(criterion, blocks, lams)[0]) * y_scale * y_scale

    def _smoother_matrix(self) -> Floats:
        curves = self._posterior.factor(self._data.x)
        return curves @ self._precision_times_factor(self._posterior).T


@dataclass(frozen=True, eq=False, repr=False)
class MonotoneFit(LeastSquaresSpline):
    """A least-squares fit that is held to a shape: rising, falling, convex or concave.

    Its df and leverages allow for the stretches on which the constraint binds. Its standard
    errors are those of the unconstrained curve, since it need not bind on the truth.
    """

    _constrained_posterior: BasisPosterior

    @cached_property
    def leverage(self) -> Floats:
        """How far each fitted value follows a small change in its own y."""
        return self._leverage(self._constrained_posterior)

    def _classical_band(self) -> ClassicalBand:
        return ClassicalBand(self._posterior, self.sigma)
