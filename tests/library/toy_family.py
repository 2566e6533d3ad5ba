"""A family from outside the package. It is no count, has a scale, and its link is not canonical."""

import numpy as np
from scipy import special, stats

from splinelib.families.base import Expansion, Family, weighted
from splinelib.families.links import LOG


def inverse_gaussian(mean, dispersion):
    return stats.invgauss(mean * dispersion, scale=1 / dispersion)


class InverseGaussian(Family):
    """Positive amounts of variance φμ³."""

    name, title, link = "inverse_gaussian", "inverse Gaussian", LOG

    def check_support(self, data):
        data.refuse(data.y <= 0, "y", "non-positive", "this family takes positive amounts")

    def variance(self, eta):
        return self.mean(eta) ** 3

    def deviances(self, eta, y):
        return (y / self.mean(eta) - 1) ** 2 / y

    def log_likelihood(self, eta, y, weights, dispersion):
        return float(inverse_gaussian(self.mean(eta), dispersion / weights).logpdf(y).sum())

    def expand(self, eta, y, weights):
        information = weighted(np.exp(-eta), weights)  # Fisher's; the observed may be negative.
        value = float(weighted(self.deviances(eta, y), weights).sum())
        return Expansion(value, value, information * (y * np.exp(-eta) - 1), information)

    def information_slope(self, eta, y):
        return -1.0

    def prediction_limits(self, new, level):
        mean = self.mean(new.eta)
        pooled = inverse_gaussian(mean, new.dispersion / new.size + new.error**2 / mean)
        return pooled.ppf((1 - level) / 2), pooled.ppf((1 + level) / 2)


class PowerVariance(InverseGaussian):
    """The variance φμ^θ, by extended quasi-likelihood. The unit of its φ depends on its θ.

    It is the inverse Gaussian at θ = 3, and is only fit for testing the search for θ.
    """

    name, theta, theta_range = "power_variance", 2.5, (2.1, 5)

    def variance(self, eta):
        return self.mean(eta) ** self.theta

    def deviances(self, eta, y):
        a, b, ratio = self.theta - 1, self.theta - 2, y / self.mean(eta)
        return 2 * y**-b * ((ratio**a - 1) / a - (ratio**b - 1) / b)

    def expand(self, eta, y, weights):
        information = weighted(self.expected_information(eta), weights)
        value = float(weighted(self.deviances(eta, y), weights).sum())
        return Expansion(value, value, information * (y * np.exp(-eta) - 1), information)

    def information_slope(self, eta, y):
        return 2 - self.theta

    def normalizer(self, response, dispersion):
        return float(np.log(dispersion * response.y**self.theta).sum())


class Tweedie:
    """A reference like SciPy's distributions: a Poisson number of gamma amounts, summed in full."""

    def __init__(self, mean, dispersion, power):
        self.count = mean ** (2 - power) / (dispersion * (2 - power))
        self.shape, self.scale = (
            (2 - power) / (power - 1),
            dispersion * (power - 1) * mean ** (power - 1),
        )

    def _parts(self):
        j = np.arange(1, 2 * np.max(self.count) + 200)[:, None]
        return stats.poisson.logpmf(j, self.count), stats.gamma(j * self.shape, scale=self.scale)

    def mean(self):
        return self.count * self.shape * self.scale

    def var(self):
        return self.mean() * (1 + self.shape) * self.scale

    def support(self):
        return 0, np.inf

    def rvs(self, random_state):
        rng = np.random.default_rng(random_state)
        return rng.gamma(rng.poisson(self.count) * self.shape, self.scale)

    def logpdf(self, y):
        chances, amounts = self._parts()
        positive = special.logsumexp(chances + amounts.logpdf(np.where(y > 0, y, 1)), axis=0)
        return np.where(y > 0, positive, -self.count)

    def cdf(self, y):
        chances, amounts = self._parts()
        return np.exp(-self.count) + (np.exp(chances) * amounts.cdf(y)).sum(axis=0)

    def ppf(self, rows_of_chances):
        limits = []
        for chance in np.ravel(rows_of_chances):
            low, high = 0 * self.count, 100 * self.mean()
            for _ in range(50):
                is_below = self.cdf(middle := (low + high) / 2) < chance
                low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
            limits.append(low)
        return np.array(limits)
