"""Least-squares fits on a B-spline basis, free or held to a shape."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from splinelib.arrays import Floats, batches, read_only
from splinelib.inference.band import BasisPosterior, ClassicalBand
from splinelib.results import common, least_squares, linear, spline
from splinelib.results.curve import Fit
from splinelib.results.spline import Spline
from splinelib.solvers.serial_basis import SerialBasisProblem


def _problem(self: Any) -> SerialBasisProblem:
    problem = least_squares.basis_refit(self, self._data).problem
    return problem if self.rho is None else problem.with_rho(self.rho, self._by_rank)


def _precision_times_factor(self: Any, posterior: BasisPosterior) -> Floats:
    """G, for which the smoother matrix is ``posterior.factor(x) @ G.T``."""
    data = self._data
    if self.rho is None:
        return np.asarray(posterior.factor(data.x) * data.weights[:, None])
    problem: SerialBasisProblem = self._problem
    return problem.precision_times(posterior.factor(problem.series.distinct), data.x, data.weights)


def _leverage(self: Any, posterior: BasisPosterior) -> Floats:
    data = self._data
    if self.rho is None:
        return read_only(np.minimum(data.weights * posterior.variance(data.x), 1))
    leverage, root = np.zeros(len(data.x)), posterior.root
    for part in batches(root.shape[1], len(data.x)):
        some = BasisPosterior(posterior.basis, root[:, part])
        leverage += np.einsum("ij,ij->i", some.factor(data.x), _precision_times_factor(self, some))
    return read_only(leverage)


def _has_lam(self: "BasisFit | MonotoneFit") -> bool:
    return len(self._spline.penalty.root) > 0


@dataclass(frozen=True, eq=False, repr=False)
class BasisFit(Fit):
    """A regression spline or penalized spline, fitted by least squares."""

    _spline: Spline
    _posterior: BasisPosterior
    _residual_norm: float
    noise: str = "classical"
    rho: float | None = None
    _by_rank: bool = False

    knots = cached_property(spline.knots)
    coefficients = cached_property(spline.coefficients)
    design_matrix = spline.design_matrix
    penalty_matrix = spline.penalty_matrix
    sigma = cached_property(common.sigma)
    score = linear.score
    smoother_matrix = linear.smoother_matrix
    _noise_summary = least_squares.noise_summary
    _findings = cached_property(least_squares.findings)
    _band = cached_property(least_squares.band)
    _refit = least_squares.basis_refit
    _problem = cached_property(_problem)
    _has_lam = property(_has_lam)

    def _classical_band(self) -> ClassicalBand:
        # With no penalty there is no bias to allow for, and Student's t is exact.
        dof = math.inf if self._has_lam else self._residual_df
        return ClassicalBand(self._posterior, self.sigma, dof)

    @cached_property
    def leverage(self) -> Floats:
        """The diagonal of the smoother matrix, or how far each fitted value follows its own y."""
        return _leverage(self, self._posterior)

    def _score(self, criterion: str, blocks: int) -> float:
        problem = self._problem
        lams = np.array([problem.solver.bounded(self._spline.lam)])
        height = problem.rows.height
        return float(problem.scores(criterion, blocks, lams)[0]) * height * height

    def _smoother_matrix(self) -> Floats:
        curves = self._posterior.factor(self._data.x)
        return curves @ _precision_times_factor(self, self._posterior).T


@dataclass(frozen=True, eq=False, repr=False)
class MonotoneFit(Fit):
    """A least-squares fit that is held to a shape: rising, falling, convex or concave.

    Its df and leverages allow for the stretches on which the constraint binds. Its standard
    errors are those of the unconstrained curve, since it need not bind on the truth.
    """

    _spline: Spline
    _posterior: BasisPosterior
    _residual_norm: float
    _constrained_posterior: BasisPosterior
    noise: str = "classical"
    rho: float | None = None
    _by_rank: bool = False

    knots = cached_property(spline.knots)
    coefficients = cached_property(spline.coefficients)
    design_matrix = spline.design_matrix
    penalty_matrix = spline.penalty_matrix
    sigma = cached_property(common.sigma)
    _noise_summary = least_squares.noise_summary
    _findings = cached_property(least_squares.findings)
    _band = cached_property(least_squares.band)
    _refit = least_squares.basis_refit
    _problem = cached_property(_problem)
    _has_lam = property(_has_lam)

    @cached_property
    def leverage(self) -> Floats:
        """How far each fitted value follows a small change in its own y."""
        return _leverage(self, self._constrained_posterior)

    def _classical_band(self) -> ClassicalBand:
        return ClassicalBand(self._posterior, self.sigma)
