"""A family's parameter θ, chosen with λ by the same restricted likelihood.

Chapter 17, "Overdispersion", for the θ of the negative binomial. Chapter 22 has the Tweedie's power
and the beta's precision.
"""

import math
from dataclasses import replace

import numpy as np

from splinelib.arrays import Floats
from splinelib.families import Family
from splinelib.solvers.irls import Likelihood

_NUDGE = 0.002


def theta_step(
    likelihood: Likelihood, eta: Floats, variances: Floats, drift: Floats, dispersion: float
) -> tuple[float, float]:
    """The best change in log θ while η stays put, and how far it lowers the score.

    To first order, the log determinant changes by `variances` times the change in each row's
    information, plus `drift` times the change in its score.
    """
    response, family = likelihood.response, likelihood.family
    assert family.theta is not None
    low, high = map(math.log, family.theta_range)

    def score(log_theta: float) -> float:
        trial = family.with_theta(math.exp(log_theta))
        found = trial.expand(eta, response.y, response.weights)
        ratio = dispersion_ratio(likelihood, trial)
        log_det = float(variances @ found.information + drift @ found.scores) / ratio
        phi = trial.likeliest_dispersion(response, found.value, dispersion * ratio)
        return found.value / phi + trial.normalizer(response, phi) + log_det

    start = at = math.log(family.theta)
    before = least = score(at)
    for _ in range(30):  # Newton's method, on differences
        left, right = score(at - _NUDGE), score(at + _NUDGE)
        slope, curvature = (right - left) / (2 * _NUDGE), (left + right - 2 * least) / _NUDGE**2
        step = -slope / max(curvature, abs(slope) / 2, 1e-9)
        step = min(max(at + step, low), high) - at
        while not (value := score(at + step)) < least and abs(step) > 0.01:
            step /= 2
        if value < least:
            at, least = at + step, value
        if abs(step) <= 0.01:
            break
    return at - start, before - least


def dispersion_ratio(likelihood: Likelihood, other: Family) -> float:
    """The factor by which a family's scale φ changes, when its θ becomes that of `other`.

    If θ is a power of μ in the variance, the unit of φ depends on θ. So φ follows θ, to keep the
    variance at the mean of y as it was. Otherwise the search would depend on the unit of y.
    """
    family = likelihood.family
    if not family.has_scale:
        return 1.0
    eta = np.array([family.typical_eta(likelihood.response)])
    return float((family.variance(eta) / other.variance(eta))[0])


def information_shift(likelihood: Likelihood, step: float) -> float:
    """How far a step in log θ moves the log of a typical row's information."""
    families = likelihood.family, with_theta_moved(likelihood, step).family
    before, after = (family.information_per_size(likelihood.response) for family in families)
    return math.log(after / before)


def with_theta_moved(likelihood: Likelihood, step: float) -> Likelihood:
    """After a step in log θ, if the family has one."""
    family = likelihood.family
    if family.theta is None:
        return likelihood
    return replace(likelihood, family=family.with_theta(family.theta * math.exp(step)))
