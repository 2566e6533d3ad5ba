"""The negative binomial family. Chapter 17, "Overdispersion"."""

import math

import numpy as np

from splinelib.arrays import Floats
from splinelib.families.base import Expansion, NewRows, weighted
from splinelib.families.counts import CountFamily, y_log_y
from splinelib.families.densities import logit_of_beta
from splinelib.families.links import LOG
from splinelib.families.poisson import Poisson
from splinelib.families.prediction import count_limits
from splinelib.families.response import Response
from splinelib.families.special import log_gamma

_STIRLING_FROM = 200.0


class NegativeBinomial(CountFamily):
    """Counts of variance μ + μ²/θ. As θ grows they become Poisson."""

    name, title, link = "negative_binomial", "negative binomial", LOG
    takes_exposure = zeros_bound_mean = True
    theta: float

    def __init__(self, theta: float = 1.0) -> None:
        self.theta = theta

    def variance(self, eta: Floats) -> Floats:
        means = self.mean(eta)
        return means * (1 + means / self.theta)

    def deviances(self, eta: Floats, y: Floats) -> Floats:
        ratios = np.log1p(y / self.theta) - np.log1p(self.mean(eta) / self.theta)
        return 2 * (y_log_y(y) - y * eta - (y + self.theta) * ratios)

    def log_likelihood(self, eta: Floats, y: Floats, weights: Floats, dispersion: float) -> float:
        counts, place = np.unique(y, return_inverse=True)
        constants = (self._log_rising(counts) - log_gamma(counts + 1))[place]
        return float(weights @ constants) - self.expand(eta, y, weights).value / 2

    def expand(self, eta: Floats, y: Floats, weights: Floats | None) -> Expansion:
        """With the observed information, which is positive too, so that IRLS is Newton's method."""
        means = np.exp(eta)
        ratios, sizes = means / self.theta, y + self.theta
        shrink = 1 / (1 + ratios)
        expected = float(weighted(sizes, weights) @ np.log1p(ratios))
        observed = float(weighted(y, weights) @ eta)
        return Expansion(
            2 * (expected - observed),
            expected + abs(observed),
            weighted((y - means) * shrink, weights),
            weighted(sizes * ratios * shrink * shrink, weights),
        )

    def information_slope(self, eta: Floats, y: Floats) -> Floats:
        return -np.tanh((eta - math.log(self.theta)) / 2)

    def expected_information(self, eta: Floats) -> Floats:
        means = self.mean(eta)
        return means / (1 + means / self.theta)

    def typical_information(self, eta: float) -> float:
        return Poisson().typical_information(eta)  # the most that any θ gives

    def freedom(self, sizes: Floats | float) -> float:
        return 0.0  # θ already accounts for the spread.

    def normalizer(self, response: Response, dispersion: float) -> float:
        counts, frequencies = response.tally
        return -2 * float(frequencies @ self._log_rising(counts)) / dispersion

    def highest_mean(self, eta: Floats, sizes: Floats, weights: Floats, z: float) -> Floats:
        """The deviance of a zero is 2θ log(1 + μ/θ), where Poisson's is 2μ."""
        theta, poisson = (
            self.theta * weights / sizes,
            Poisson().highest_mean(eta, sizes, weights, z),
        )
        return np.asarray(theta * np.expm1(np.minimum(poisson / theta, 500)))

    def at_most(self, counts: Floats, eta: Floats, sizes: Floats) -> Floats:
        # A rate on a size w is the mean of w counts, whose sum has w times the μ and the θ.
        return logit_of_beta(sizes * self.theta, counts + 1).below(math.log(self.theta) - eta)

    def prediction_limits(self, new: NewRows, level: float) -> tuple[Floats, Floats]:
        return count_limits(new, self.theta, level)

    def _log_rising(self, y: Floats) -> Floats:
        """log Γ(y + θ) - log Γ(θ) - y log θ, which tends to 0 as θ grows."""
        theta, top = self.theta, y + self.theta
        if theta < _STIRLING_FROM:
            return np.asarray(log_gamma(top) - math.lgamma(theta) - y * math.log(theta))
        series = (1 / top - 1 / theta) / 12 - (top**-3 - theta**-3) / 360
        return (top - 0.5) * np.log1p(y / theta) - y + series
