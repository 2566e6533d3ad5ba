"""Proposition 17.3: the restricted likelihood ratio test of a term, or of its penalized part.

In the Demmler–Reinsch basis a term's standardized coordinates zⱼ are independent standard normals
if it is zero, and have the variances 1 + sⱼ/λ if not; sⱼ is the information in direction j. So

    statistic = Σ (null space z)² + max over λ of Σ [zⱼ²·sⱼ/(sⱼ + λ) - log(1 + sⱼ/λ)].

Its null distribution is simulated from that formula, after Crainiceanu and Ruppert (2004). The
maximum is taken in each draw too, so the test allows for λ having been chosen.
"""

import math

import numpy as np

from splinelib.arrays import Floats, batches

_DRAWS = 10_000
_FEWEST_BEYOND = 100
"""Past so many draws, the tail is carried on in the shape of an F distribution's."""

_DISTANCES = np.exp(np.arange(-36, 10, 0.1))


def f_tail(statistic: float, count: float, dof: float) -> float:
    """The chance that χ² on `count` df, over an estimated variance on `dof`, passes `statistic`.

    It needs no SciPy, so that a model prints in a browser. The density of u = log(statistic/count)
    falls away from u = 0 on both sides, and is integrated outwards by the trapezium rule.
    """
    if not 0 < statistic < math.inf:
        return math.nan if math.isnan(statistic) else float(statistic <= 0)

    def area(u: Floats) -> float:
        with np.errstate(over="ignore", divide="ignore"):
            rise = np.expm1(u)
            if dof < math.inf:
                share = count / (count + dof)
                rise = np.where(u < 700, np.log1p(share * rise), u + math.log(share)) / share
            return float(_DISTANCES @ np.exp(count / 2 * (u - rise)))

    u, whole = math.log(statistic / count), area(_DISTANCES) + area(-_DISTANCES)
    return area(u + _DISTANCES) / whole if u > 0 else 1 - area(u - _DISTANCES) / whole


def p_value(unpenalized: Floats, penalized: Floats, information: Floats, dof: float) -> float:
    """The p-value from coordinates z in the null space and in the range space."""
    count, wald = len(unpenalized), float(unpenalized @ unpenalized)
    if len(penalized) == 0:
        return f_tail(wald, count, dof) if count else math.nan
    steps = math.ceil(math.log(1e3 * information.max() / information.min()))
    lams = np.geomspace(information.min() / 10, 100 * information.max(), steps + 1)
    shares = information[:, None] / (information[:, None] + lams)
    log_dets = np.log1p(information[:, None] / lams).sum(axis=0)
    statistic = wald + max(float((penalized**2 @ shares - log_dets).max()), 0.0)

    rng, null = np.random.default_rng(0), np.empty(_DRAWS)
    for part in batches(_DRAWS, len(penalized) + count):
        squares = rng.standard_normal((len(null[part]), len(penalized) + count)) ** 2
        if dof < math.inf:
            squares *= dof / rng.chisquare(dof, (len(squares), 1))
        gains = (squares[:, count:] @ shares - log_dets).max(axis=1)
        null[part] = squares[:, :count].sum(axis=1) + np.maximum(gains, 0)
    anchor = float(np.partition(null, -_FEWEST_BEYOND)[-_FEWEST_BEYOND])
    if statistic <= anchor:
        return float(np.mean(null >= statistic))
    fall = f_tail(statistic, count + 1, dof) / f_tail(anchor, count + 1, dof)
    return _FEWEST_BEYOND / _DRAWS * fall
