"""The Poisson family. Chapter 13, "A Poisson spline from scratch"."""

import numpy as np

from splinelib.arrays import Floats
from splinelib.families.base import Expansion, NewRows, Tallies, weighted
from splinelib.families.counts import CountFamily, log_factorial, y_log_y
from splinelib.families.densities import log_of_gamma
from splinelib.families.links import LOG
from splinelib.families.prediction import count_limits
from splinelib.families.response import Response


class Poisson(CountFamily):
    """Counts of mean and variance μ = exp η."""

    name, title, link = "poisson", "Poisson", LOG
    is_canonical = takes_exposure = zeros_bound_mean = True

    def variance(self, eta: Floats) -> Floats:
        return self.mean(eta)

    def deviances(self, eta: Floats, y: Floats) -> Floats:
        return 2 * (y_log_y(y) - y * eta - y + self.mean(eta))

    def log_likelihood(self, eta: Floats, y: Floats, weights: Floats, dispersion: float) -> float:
        return float(weights @ (y * eta - self.mean(eta) - log_factorial(y)))

    def expand(self, eta: Floats, y: Floats, weights: Floats | None) -> Expansion:
        means, counts = weighted(np.exp(eta), weights), weighted(y, weights)
        expected, observed = float(means.sum()), float(counts @ eta)
        return Expansion(2 * (expected - observed), expected + abs(observed), counts - means, means)

    def information_slope(self, eta: Floats, y: Floats) -> float:
        return 1.0

    def freedom(self, sizes: Floats | float) -> float:
        return 1.0

    def tallies(self, response: Response) -> Tallies | None:
        """Rows with events are tallied apart, or a spike could hide between a rule's nodes."""
        if not response.is_counts:  # A rule has no residuals, from which to estimate φ.
            return None
        events = weighted(response.y, response.weights)
        eventful = response.sizes * (events > 0)
        return Tallies([(0.0, eventful), (0.0, response.sizes - eventful)], events)

    def highest_mean(self, eta: Floats, sizes: Floats, weights: Floats, z: float) -> Floats:
        means = np.exp(eta)
        return np.asarray(means + z * np.sqrt(means / sizes) + z * z / (2 * sizes))

    def at_most(self, counts: Floats, eta: Floats, sizes: Floats) -> Floats:
        # At most k events fall in a time μ if event k + 1 comes later, and its time is gamma.
        return 1 - log_of_gamma(counts + 1).below(eta + np.log(sizes / (counts + 1)))

    def prediction_limits(self, new: NewRows, level: float) -> tuple[Floats, Floats]:
        return count_limits(new, np.inf, level)
