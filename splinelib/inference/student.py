"""Quantiles of Student's t. They need no SciPy, so that bands also work in a browser."""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from splinelib.arrays import Floats


@lru_cache(1)
def _gauss_legendre() -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(48)


@lru_cache(256)
def multiplier(level: float, dof: float = math.inf) -> float:
    """How many standard errors reach out to an interval of this level.

    With t = √dof·sinh u, the density of u is in proportion to cosh(u)^(-dof). The log of its tail
    is concave, so Newton's method converges from the normal quantile.
    """
    z = -NormalDist().inv_cdf((1 - level) / 2)
    if dof > 1e5:  # Fisher's expansion is exact to rounding here.
        return z + (z**3 + z) / (4 * dof) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * dof * dof)
    if dof < 0.25:  # The 95% multiplier is already past 40,000.
        return math.inf
    nodes, weights = _gauss_legendre()

    def tail_over_density(u: float) -> float:
        half = (math.acosh(math.cosh(u) * math.exp(37 / dof)) - u) / 2
        falls = np.log1p(np.sinh(u + half * (nodes + 1)) ** 2) - math.log1p(math.sinh(u) ** 2)
        return half * float(weights @ np.exp(-dof / 2 * falls))

    u, wanted = math.asinh(z / math.sqrt(dof)), math.log((1 - level) * tail_over_density(0.0))
    for _ in range(50):
        ratio = tail_over_density(u)
        step = ratio * (math.log(ratio) - dof / 2 * math.log1p(math.sinh(u) ** 2) - wanted)
        u += step
        if abs(step) <= 1e-9 * u:
            break
    return math.sqrt(dof) * math.sinh(u)
