"""The df that AIC must add because λ was estimated (chapter 22, "Comparing models").

After Wood, Pya and Säfken (2016). The df are tr(V XᵀWX). If ρ = log λ is uncertain, V gains the
variance that this gives to the coefficients, and to a root of V itself. In a direction of which the
penalty removes the share h, the latter adds h²(1 - h)/4 times the variance of ρ. The sum is capped
at Σ h(1 - h), which makes the df tr(2S - S²) for the smoother matrix S.
"""

import math

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.selection.several_lambdas import Reml
from splinelib.solvers.criteria import profiled
from splinelib.solvers.least_squares import Solution
from splinelib.solvers.problem import Problem

_LEAST_PRECISION = 0.1
"""That of each log λ. Near an infinite λ the likelihood is flat, and would give it none."""

_STEP = 0.05


def df_for_lams(reml: Reml, solution: Solution, chosen: Array) -> float:
    """For a model with any number of λs."""
    chosen = chosen & (solution.log_lams < solution.penalties.high + 10)
    if not chosen.any() or not reml.scale(solution) > 0:
        return 0.0
    moves, gram = solution.coefficient_slopes[:, chosen], solution.quadratic.gram
    shifts = moves.T @ gram.times(moves) / reml.scale(solution)
    removed = [_removed(solution, j) for j in np.flatnonzero(chosen).tolist()]
    spreads = np.diag([h**2 @ (1 - h) / 4 for h in removed])
    penalty = solution.penalty
    cap = penalty @ solution.covariance.diagonal - solution.covariance.trace_products(penalty[None])
    hessian = reml.slopes(solution)[1][np.ix_(chosen, chosen)]
    return _added_df(hessian, shifts + spreads, cap.item())


def df_for_lam(problem: Problem, lam: float) -> float:
    """For one λ. Each of the sums over directions is a derivative of a term of the likelihood."""
    if not 0 < lam < math.inf:
        return 0.0
    rss, log_det = problem.likelihood_terms(lam * np.exp(_STEP * np.arange(-2, 3)))
    (rss_1, _, rss_3), (_, det_2, det_3) = _derivatives(rss), _derivatives(log_det)
    shift = (rss_1 - rss_3) / 6 / max(rss[2] / problem.reml_dof, 1e-300)  # Σ z²h²(1 - h)²
    hessian = _derivatives(profiled(rss, problem.reml_dof) + log_det)[1]
    return _added_df(np.array([[hessian]]), np.array([[shift + (det_2 - det_3) / 8]]), det_2)


def _added_df(hessian: Floats, per_variance: Floats, cap: float) -> float:
    """`hessian` is that of -2 log restricted likelihood in the log λs."""
    curvatures, directions = np.linalg.eigh(hessian / 2)
    covariance = directions / np.maximum(curvatures, _LEAST_PRECISION) @ directions.T
    return max(min(float(np.sum(covariance * per_variance)), cap), 0.0)


def _removed(solution: Solution, j: int) -> Floats:
    """h in each direction of penalty j. Blocks of random effects are taken one effect at a time."""
    if solution.penalties.diagonals[j, : solution.covariance.shared_size].any():
        return solution.directions(j)[0]
    return solution.parts[j] * solution.covariance.diagonal


def _derivatives(values: Floats) -> tuple[float, float, float]:
    """The first three, at the middle of five values."""
    a, b, c, d, e = values.tolist()
    return (
        (a - 8 * b + 8 * d - e) / (12 * _STEP),
        (b - 2 * c + d) / _STEP**2,
        (e - 2 * d + 2 * b - a) / (2 * _STEP**3),
    )
