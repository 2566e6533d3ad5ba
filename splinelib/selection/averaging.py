"""Smoothing-parameter uncertainty (chapter 8): the prior on λ, and averages over its posterior."""

import math
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Floats
from splinelib.solvers.criteria import profiled
from splinelib.solvers.demmler_reinsch import Spectrum


def lam_prior(dfs: Floats, widths: Floats) -> Floats:
    """The prior mass of each λ on a grid, from its df beyond the null space and their spacing.

    The prior is flat in log df, where the null space counts as 2 df. It is proper, needs no unit,
    and treats every basis alike.
    """
    return (widths + 1e-300) / (2 + dfs)


def lam_shares(dfs: Floats, deviances: Floats) -> Floats:
    """The posterior probability of each, given also its -2 log restricted likelihood."""
    shares = np.exp((deviances.min() - deviances) / 2) * lam_prior(dfs, np.abs(np.gradient(dfs)))
    return np.asarray(shares / shares.sum())


class Average(NamedTuple):
    """A posterior over a grid of λ, which have the probabilities `shares`.

    `means` has a column of coefficients for each λ. The rest are averages over λ: a root of the
    coefficients' covariance at a given λ, σ², and df.
    """

    shares: Floats
    means: Floats
    root: Floats
    variance: float
    df: float


def average_over_lam(
    solver: Spectrum, most_df: float = math.inf, is_variance_one: bool = False
) -> Average:
    """For a problem in its Demmler–Reinsch basis, where every λ costs next to nothing."""
    lams = np.geomspace(*solver.lam_range, 64)
    kept, (penalized_rss, log_dets) = solver.kept(lams[:, None]), solver.likelihood_terms(lams)
    misfits, variances = penalized_rss, np.ones(len(lams))
    if not is_variance_one:
        misfits, variances = profiled(misfits, solver.reml_dof), misfits / solver.reml_dof
    dfs, deviances = kept.sum(axis=1), misfits + log_dets
    deviances[:-1][dfs[:-1] > most_df] = np.inf
    shares = lam_shares(dfs - solver.null_dimension, deviances)
    seen = solver.directions * np.sqrt((shares * variances) @ kept)
    unseen = solver.unseen * math.sqrt((shares * variances) @ (1 / lams))
    means = solver.directions @ (kept * solver.coordinates).T
    root = np.hstack([seen, unseen])
    return Average(shares, means, root, float(shares @ variances), float(shares @ dfs))
