"""Intervals for a new count or share of trials, given a normal distribution for its η.

The family's own variance and the uncertainty of η are pooled in the negative binomial or
beta-binomial distribution with the same mean and variance. Those cannot vary less than the family
does, so for underdispersed counts the limits are wide. A quasi-likelihood fit to amounts has the
mean and variance of counts of lumps of size φ, and gets their limits.
"""

from statistics import NormalDist

import numpy as np

from splinelib.arrays import Floats, batches
from splinelib.families.base import NewRows
from splinelib.families.links import LOG

_LARGEST_SUMMED = 4096


def count_limits(new: NewRows, theta: float, level: float) -> tuple[Floats, Floats]:
    """For a count of variance μ + μ²/θ, on the exposure `new.size`."""
    if new.is_quasi:
        lump = new.dispersion
        lumps = NewRows(new.eta, new.error, new.size / lump)
        low, high = count_limits(lumps, theta / float(np.mean(lump)), level)
        return low * lump, high * lump
    # The mean is kept at the fit: the log-normal's own is useless where zeros leave η loose.
    mean = (new.size * LOG.mean(new.eta)).clip(1e-100, 1e100)
    clumping = (1 + 1 / theta) * (1 + new.relative_variance) - 1
    excess = new.dispersion - 1 + mean * clumping
    return _negative_binomial(mean, np.maximum(excess, 1e-12), (1 - level) / 2)


def share_limits(new: NewRows, level: float) -> tuple[Floats, Floats]:
    """For the share of successes in `new.size` trials."""
    if new.is_quasi:
        new = NewRows(new.eta, new.error, np.maximum(np.floor(new.size / new.dispersion), 1))
    # Two trials are correlated through their unknown η, and through overdispersion.
    chance, shared = new.uncertain_share()
    extra = (new.dispersion - 1) / np.maximum(new.size - 1, 1)
    low, high = _beta_binomial(chance, shared + extra * (1 - shared), new.size, (1 - level) / 2)
    return low / new.size, high / new.size


def _negative_binomial(mean: Floats, excess: Floats, tail: float) -> tuple[Floats, Floats]:
    """Quantiles of counts whose variance is mean·(1 + excess)."""
    # Wilson and Hilferty's gamma quantiles serve for counts too large to sum over.
    variance, z = (1 + excess) / (9 * mean), NormalDist().inv_cdf(1 - tail)
    low, high = (
        np.rint(mean * (1 - variance + sign * z * np.sqrt(variance)).clip(0) ** 3)
        for sign in (-1, 1)
    )
    rows = np.flatnonzero(high < _LARGEST_SUMMED / 2)
    top = np.minimum(mean + np.sqrt(mean * (1 + excess) / tail), _LARGEST_SUMMED)  # by Cantelli
    for part in (rows[batch] for batch in batches(len(rows), _LARGEST_SUMMED // 8)):
        m, e, k = mean[part, None], excess[part, None], np.arange(top[part].max() + 1)
        steps = np.log((m + k * e) / ((k + 1) * (1 + e)))
        low[part], high[part] = _quantiles(-m * np.log1p(e) / e, steps, tail)
    return low, high


def _beta_binomial(
    chance: Floats, correlation: Floats, trials: Floats, tail: float
) -> tuple[Floats, Floats]:
    correlation = correlation.clip(0, 1 - 1e-9)
    spread = np.sqrt(trials * chance * (1 - chance) * (1 + (trials - 1) * correlation))
    z, mean = NormalDist().inv_cdf(1 - tail), trials * chance
    skew = (z * z - 1) / 6 * (1 - 2 * chance) * (1 + 2 * trials * correlation) / (1 + correlation)
    low, high = (np.rint(mean + skew + sign * z * spread).clip(0, trials) for sign in (-1, 1))
    rows = np.flatnonzero(trials <= _LARGEST_SUMMED)  # The rest keep Cornish and Fisher's limits.
    for part in (rows[batch] for batch in batches(len(rows), _LARGEST_SUMMED // 8)):
        p, m, k = chance[part, None], trials[part, None], np.arange(trials[part].max())
        g, left = correlation[part, None] / (1 - correlation[part, None]), (m - k).clip(1)
        first = ((k < m) * np.log((1 - p + k * g) / (1 + k * g))).sum(axis=1, keepdims=True)
        steps = np.log(left * (p + k * g) / ((k + 1) * (1 - p + (left - 1) * g)))
        low[part], high[part] = _quantiles(first, np.where(k < m, steps, -np.inf), tail)
    return low, np.minimum(high, trials)


def _quantiles(first: Floats, steps: Floats, tail: float) -> tuple[Floats, Floats]:
    """From log P(0), and the steps log P(k + 1) - log P(k), with a row for each distribution."""
    below = np.exp(np.hstack([first, steps]).cumsum(axis=1)).cumsum(axis=1)
    return (below < tail).sum(axis=1), (below < 1 - tail).sum(axis=1)
