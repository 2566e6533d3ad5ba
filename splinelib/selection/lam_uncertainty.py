"""Smoothing-parameter uncertainty: the error that comes from estimating λ (chapter 8)."""

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.selection.averaging import lam_shares
from splinelib.selection.several_lambdas import Reml
from splinelib.solvers.least_squares import Solution

MATTERS_BELOW_DF = 3.0
_WIDEST_LOG_STEP = 20.0
"""Further than this below the present log λ, the change in V would be lost to rounding."""


def lam_uncertainty_root(
    reml: Reml, solution: Solution, chosen: Array, below_df: float = MATTERS_BELOW_DF
) -> Floats:
    """Further columns for the root of V, for the uncertainty in the `chosen` λs.

    A term that REML has shrunk to its null space has a band with no room for curvature, though the
    data seldom rule a little out. So each λ in turn is varied over its posterior, and the mean
    square error that this adds is kept. Once a term has a few edf beyond its null space, its
    Bayesian band covers as it should, so the addition fades out at `below_df` of them.
    """
    penalties, extras = solution.penalties, [np.zeros((len(solution.coefficients), 0))]
    shares = solution.parts / np.where(penalties.penalized, solution.penalty, 1)
    fading = 1 - (shares * solution.edf).sum(axis=1) / below_df
    shared = penalties.diagonals[:, : solution.covariance.shared_size].any(axis=1)
    uncertain = np.flatnonzero(chosen & shared & (fading > 0)).tolist()
    if (solution.log_lams > penalties.high)[uncertain].any():
        finite = np.where(chosen, np.minimum(solution.log_lams, penalties.high), solution.log_lams)
        solution = Solution(solution.quadratic, penalties, finite)
    for j in uncertain:
        low = max(penalties.low[j], solution.log_lams[j] - _WIDEST_LOG_STEP)
        grid = np.linspace(low, penalties.high[j] + 2, 48)
        removed, directions = solution.directions(j)
        ratios, roots = np.exp(grid - solution.log_lams[j])[:, None], np.sqrt(removed.clip(1e-12))
        shrinks = (ratios - 1) / (1 - removed + ratios * removed)
        dfs = ((1 - removed) / (1 - removed + ratios * removed)).sum(axis=1)
        masses = lam_shares(dfs, reml.along(solution, j, grid))
        shifts = (
            shrinks * (solution.coefficients @ directions) * roots / np.sqrt(reml.scale(solution))
        )
        added = (shifts.T * masses) @ shifts - np.diag(masses @ shrinks * removed)
        eigenvalues, vectors = np.linalg.eigh(added)
        gains = vectors[:, eigenvalues > 1e-4] * np.sqrt(
            fading[j] * eigenvalues[eigenvalues > 1e-4]
        )
        extras.append(solution.covariance.times(directions / roots @ gains))
    return np.hstack(extras)
