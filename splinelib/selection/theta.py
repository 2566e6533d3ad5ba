"""The θ of a negative binomial fit, chosen with λ by the same restricted likelihood."""

import math
from dataclasses import replace

from splinelib.arrays import Floats
from splinelib.families.distributions import NegativeBinomial
from splinelib.solvers.irls import Likelihood

_LOG_THETAS = math.log(1e-4), math.log(1e9)
_NUDGE = 0.002


def theta_step(
    likelihood: Likelihood, eta: Floats, variances: Floats, drift: Floats, dispersion: float
) -> tuple[float, float]:
    """The best change in log θ while η stays put, and how far it lowers the score.

    To first order, the log determinant changes by `variances` times the change in each row's
    information, plus `drift` times the change in its score.
    """
    response, family = likelihood.response, likelihood.family
    assert isinstance(family, NegativeBinomial)

    def score(log_theta: float) -> float:
        trial = NegativeBinomial(math.exp(log_theta))
        found = trial.expand(eta, response.y, response.weights)
        log_det = float(variances @ found.information + drift @ found.scores)
        return (found.value + trial.normalizer(*response.tally)) / dispersion + log_det

    start = at = math.log(family.theta)
    before = least = score(at)
    for _ in range(30):  # Newton's method, on differences
        left, right = score(at - _NUDGE), score(at + _NUDGE)
        slope, bend = (right - left) / (2 * _NUDGE), (left + right - 2 * least) / _NUDGE**2
        step = -slope / max(bend, abs(slope) / 2, 1e-9)
        step = min(max(at + step, _LOG_THETAS[0]), _LOG_THETAS[1]) - at
        while not (value := score(at + step)) < least and abs(step) > 0.01:
            step /= 2
        if value < least:
            at, least = at + step, value
        if abs(step) <= 0.01:
            break
    return at - start, before - least


def with_theta_moved(likelihood: Likelihood, step: float) -> Likelihood:
    """After a step in log θ, if the family has one."""
    family = likelihood.family
    if not isinstance(family, NegativeBinomial):
        return likelihood
    return replace(likelihood, family=NegativeBinomial(family.theta * math.exp(step)))


def normalizer(likelihood: Likelihood) -> float:
    """What must be added to a score to compare it with one at another θ."""
    family = likelihood.family
    if not isinstance(family, NegativeBinomial):
        return 0.0
    return family.normalizer(*likelihood.response.tally)
