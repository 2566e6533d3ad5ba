"""The families: for each, the deviance and its first two derivatives in the linear predictor η.

Every function here takes η with any offset already added. `weights` multiply each row's log
likelihood; None stands for all 1.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from splinelib.arrays import Floats
from splinelib.families.links import LOG, LOGIT, Link

_STIRLING_FROM = 200.0
_log_gamma = np.vectorize(math.lgamma, otypes=[float])


class Expansion(NamedTuple):
    """-2 log likelihood about some η, less a part that does not depend on η.

    For a change d in η it is about ``value - 2 scores @ d + information @ d**2``. So IRLS has the
    working weights `information`, and the working residuals ``scores / information``.
    `magnitude` is the sum of the sizes of the parts of `value`, which sets its rounding error.
    """

    value: float
    magnitude: float
    scores: Floats
    information: Floats


class Family:
    """How y is distributed about its mean."""

    name: ClassVar[str]
    title: ClassVar[str]
    link: ClassVar[Link | None]

    def expand(self, eta: Floats, y: Floats, weights: Floats | None) -> Expansion:
        raise NotImplementedError

    def information_slope(self, eta: Floats) -> Floats | float:
        """The derivative in η of the log of a row's information."""
        raise NotImplementedError

    def variance(self, eta: Floats) -> Floats:
        """The variance of a y of weight 1."""
        raise NotImplementedError

    def deviances(self, eta: Floats, y: Floats) -> Floats:
        """Each row's deviance, for a weight of 1."""
        raise NotImplementedError

    def log_likelihood(self, eta: Floats, y: Floats, weights: Floats) -> float:
        raise NotImplementedError

    def mean(self, eta: Floats) -> Floats:
        return eta if self.link is None else self.link.mean(eta)

    def mean_slope(self, eta: Floats) -> Floats:
        return np.ones(len(eta)) if self.link is None else self.link.slopes(eta)[0]

    def expected_information(self, eta: Floats) -> Floats:
        """Fisher's information about η in a row of weight 1."""
        return self.variance(eta)  # The link is canonical.

    def freedom(self, sizes: Floats | float) -> Floats | float:
        """How freely, from 0 to 1, a count of this size can show a dispersion."""
        return 0.0  # The family has a parameter of its own for the spread.


class Gaussian(Family):
    name, title, link = "gaussian", "Gaussian", None

    def expand(self, eta: Floats, y: Floats, weights: Floats | None) -> Expansion:
        residuals = y - eta
        scores = _weighted(residuals, weights)
        value = float(scores @ residuals)
        return Expansion(value, value, scores, np.ones(len(y)) if weights is None else weights)

    def variance(self, eta: Floats) -> Floats:
        return np.ones(len(eta))

    def deviances(self, eta: Floats, y: Floats) -> Floats:
        return (y - eta) ** 2

    def log_likelihood(self, eta: Floats, y: Floats, weights: Floats) -> float:
        """At the noise variance that maximizes it, RSS / n."""
        variance = float(weights @ (y - eta) ** 2) / len(y)
        if variance == 0:
            return math.inf
        return float(np.log(weights).sum() - len(y) * (math.log(2 * math.pi * variance) + 1)) / 2


class Poisson(Family):
    name, title, link = "poisson", "Poisson", LOG

    def expand(self, eta: Floats, y: Floats, weights: Floats | None) -> Expansion:
        means, counts = _weighted(np.exp(eta), weights), _weighted(y, weights)
        expected, observed = float(means.sum()), float(counts @ eta)
        return Expansion(2 * (expected - observed), expected + abs(observed), counts - means, means)

    def information_slope(self, eta: Floats) -> float:
        return 1.0

    def freedom(self, sizes: Floats | float) -> float:
        return 1.0

    def variance(self, eta: Floats) -> Floats:
        return self.mean(eta)

    def deviances(self, eta: Floats, y: Floats) -> Floats:
        return 2 * (_y_log_y(y) - y * eta - y + self.mean(eta))

    def log_likelihood(self, eta: Floats, y: Floats, weights: Floats) -> float:
        return float(weights @ (y * eta - self.mean(eta) - _log_factorial(y)))


class Binomial(Family):
    """y is the share of successes, and a row's weight is its number of trials."""

    name, title, link = "binomial", "binomial", LOGIT

    def expand(self, eta: Floats, y: Floats, weights: Floats | None) -> Expansion:
        # Working from the rarer outcome keeps the digits of probabilities near 0 and near 1.
        odds, misses = np.exp(-np.abs(eta)), y - (eta > 0)
        total = 1 + odds
        rarer = odds / total
        losses = np.log1p(odds) - misses * eta
        value = 2 * float(losses.sum() if weights is None else weights @ losses)
        scores = misses - np.where(eta > 0, -rarer, rarer)
        return Expansion(
            value, value, _weighted(scores, weights), _weighted(rarer / total, weights)
        )

    def information_slope(self, eta: Floats) -> Floats:
        return -np.tanh(eta / 2)

    def freedom(self, sizes: Floats | float) -> Floats | float:
        return np.maximum(1 - 1 / sizes, 0)  # One trial has only the variance that its mean gives.

    def variance(self, eta: Floats) -> Floats:
        return self.mean(eta) * self.mean(-eta)

    def deviances(self, eta: Floats, y: Floats) -> Floats:
        return 2 * (_y_log_y(y) + _y_log_y(1 - y) + np.logaddexp(0, eta) - y * eta)

    def log_likelihood(self, eta: Floats, y: Floats, weights: Floats) -> float:
        successes, failures = weights * y, weights * (1 - y)
        ways = _log_factorial(weights) - _log_factorial(successes) - _log_factorial(failures)
        return float(ways.sum() + weights @ (y * eta - np.logaddexp(0, eta)))


@dataclass(frozen=True)
class NegativeBinomial(Family):
    """Counts of variance μ + μ²/θ. As θ grows they become Poisson."""

    theta: float
    name, title, link = "negative_binomial", "negative binomial", LOG

    def expand(self, eta: Floats, y: Floats, weights: Floats | None) -> Expansion:
        """With the observed information, which is positive too, so that IRLS is Newton's method."""
        means = np.exp(eta)
        ratios, sizes = means / self.theta, y + self.theta
        shrink = 1 / (1 + ratios)
        expected = float(_weighted(sizes, weights) @ np.log1p(ratios))
        observed = float(_weighted(y, weights) @ eta)
        return Expansion(
            2 * (expected - observed),
            expected + abs(observed),
            _weighted((y - means) * shrink, weights),
            _weighted(sizes * ratios * shrink * shrink, weights),
        )

    def normalizer(self, counts: Floats, frequencies: Floats) -> float:
        """The part of -2 log likelihood that `expand` leaves out and that depends on θ."""
        return -2 * float(frequencies @ self._log_rising(counts))

    def information_slope(self, eta: Floats) -> Floats:
        return -np.tanh((eta - math.log(self.theta)) / 2)

    def variance(self, eta: Floats) -> Floats:
        means = self.mean(eta)
        return means * (1 + means / self.theta)

    def expected_information(self, eta: Floats) -> Floats:
        means = self.mean(eta)
        return means / (1 + means / self.theta)

    def deviances(self, eta: Floats, y: Floats) -> Floats:
        ratios = np.log1p(y / self.theta) - np.log1p(self.mean(eta) / self.theta)
        return 2 * (_y_log_y(y) - y * eta - (y + self.theta) * ratios)

    def log_likelihood(self, eta: Floats, y: Floats, weights: Floats) -> float:
        counts, place = np.unique(y, return_inverse=True)
        constants = (self._log_rising(counts) - _log_gamma(counts + 1))[place]
        return float(weights @ constants) - self.expand(eta, y, weights).value / 2

    def _log_rising(self, y: Floats) -> Floats:
        """log Γ(y + θ) - log Γ(θ) - y log θ, which tends to 0 as θ grows."""
        theta, top = self.theta, y + self.theta
        if theta < _STIRLING_FROM:
            return np.asarray(_log_gamma(top) - math.lgamma(theta) - y * math.log(theta))
        series = (1 / top - 1 / theta) / 12 - (top**-3 - theta**-3) / 360
        return (top - 0.5) * np.log1p(y / theta) - y + series


FAMILIES = ("gaussian", "poisson", "binomial", "negative_binomial")


def family_named(name: str, theta: float | None = None) -> Family:
    """The family, with θ = 1 as a first guess if it has a θ and none is given."""
    if name == "negative_binomial":
        return NegativeBinomial(1.0 if theta is None else theta)
    return {"gaussian": Gaussian, "poisson": Poisson, "binomial": Binomial}[name]()


def _weighted(values: Floats, weights: Floats | None) -> Floats:
    return values if weights is None else values * weights


def _y_log_y(y: Floats) -> Floats:
    return y * np.log(np.where(y > 0, y, 1))


def _log_factorial(y: Floats) -> Floats:
    distinct, place = np.unique(y, return_inverse=True)
    return np.asarray(_log_gamma(distinct + 1)[place])
