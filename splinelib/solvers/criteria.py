"""The formulas that score a λ, and what the solvers and the search for λ agree on (chapter 7)."""

import numpy as np

from splinelib.arrays import Floats, Indices

BATCH = 16
"""How many values of λ a solver scores for little more than the price of one."""

LIMIT_FACTOR = 1e30
"""This far past the range in which λ matters, a fit equals its limit to every digit."""


def gcv(rss: Floats, residual_df: Floats, rows: int, total_weight: float) -> Floats:
    # GCV = mean squared residual / (1 - df/n)²
    return rss / residual_df / residual_df * (rows * rows / total_weight)


def profiled(squares: Floats | float, count: float) -> Floats:
    """-2 log likelihood of `count` normal values with this sum of squares, at the best σ.

    A constant for each value is left out. With no values it is 0.
    """
    return np.asarray(count * np.log(np.maximum(squares, 1e-300) / (count or 1)))


def reml(penalized_rss: Floats, log_det: Floats, reml_dof: int, mean_weight: float) -> Floats:
    """The restricted likelihood, with σ profiled out, as a score in the units of y².

    `log_det` is -log det₊(I - S), and `reml_dof` is n less the df of the smoothest fit.
    """
    # REML = yᵀW(I - S)y / (n - 2) / det₊(I - S)^(1/(n - 2))
    deviance = profiled(penalized_rss, reml_dof) + log_det
    return np.exp(np.minimum(deviance / reml_dof, 600)) / mean_weight


def block_edges(distinct: int, blocks: int) -> Indices:
    """Split the sorted distinct x into runs of equal length, at most one for each x."""
    if distinct < 4:
        raise ValueError(
            f'criterion="blocked" needs at least 4 distinct x, and there are {distinct}; '
            'give lam or df, or use criterion="reml".'
        )
    blocks = min(blocks, distinct)
    return np.arange(blocks + 1) * distinct // blocks
