"""The binomial family. Chapter 13, "Yes or no: the binomial spline"."""

import numpy as np

from splinelib.arrays import Floats
from splinelib.families.base import Expansion, NewRows, Tallies, weighted
from splinelib.families.counts import CountFamily, log_factorial, y_log_y
from splinelib.families.densities import logit_of_beta
from splinelib.families.links import LOGIT
from splinelib.families.prediction import share_limits
from splinelib.families.response import Response
from splinelib.inputs.data import Data


class Binomial(CountFamily):
    """y is the share of successes, and a row's weight is its number of trials."""

    name, title, link = "binomial", "binomial", LOGIT
    is_canonical = True
    separated = "the 0s from the 1s"

    def check_support(self, data: Data) -> None:
        remedy = 'family="binomial" takes 0 and 1, or proportions with their trials as weights'
        data.refuse((data.y < 0) | (data.y > 1), "y", "out-of-range", remedy)
        self._refuse_if_always(0, data)
        self._refuse_if_always(1, data)

    def check_sizes(self, sizes: Floats) -> None:
        if (sizes <= 0).any() or (sizes % 1).any():
            raise ValueError("size must be a positive whole number of trials.")

    def variance(self, eta: Floats) -> Floats:
        return self.mean(eta) * self.mean(-eta)

    def deviances(self, eta: Floats, y: Floats) -> Floats:
        return 2 * (y_log_y(y) + y_log_y(1 - y) + np.logaddexp(0, eta) - y * eta)

    def log_likelihood(self, eta: Floats, y: Floats, weights: Floats, dispersion: float) -> float:
        successes, failures = weights * y, weights * (1 - y)
        ways = log_factorial(weights) - log_factorial(successes) - log_factorial(failures)
        return float(ways.sum() + weights @ (y * eta - np.logaddexp(0, eta)))

    def expand(self, eta: Floats, y: Floats, weights: Floats | None) -> Expansion:
        # Working from the rarer outcome keeps the digits of probabilities near 0 and near 1.
        odds, misses = np.exp(-np.abs(eta)), y - (eta > 0)
        total = 1 + odds
        rarer = odds / total
        losses = np.log1p(odds) - misses * eta
        value = 2 * float(losses.sum() if weights is None else weights @ losses)
        scores = misses - np.where(eta > 0, -rarer, rarer)
        return Expansion(value, value, weighted(scores, weights), weighted(rarer / total, weights))

    def information_slope(self, eta: Floats, y: Floats) -> Floats:
        return -np.tanh(eta / 2)

    def freedom(self, sizes: Floats | float) -> Floats | float:
        return np.maximum(1 - 1 / sizes, 0)  # One trial has only the variance that its mean gives.

    def events(self, response: Response) -> float:
        """Those of the rarer outcome."""
        if response.is_counts:
            return min(response.total, response.total_size - response.total)
        return float(min((response.y > 0).sum(), (response.y < 1).sum()))

    def at_most(self, counts: Floats, eta: Floats, sizes: Floats) -> Floats:
        # At most k of m uniform values lie below μ if the next one is above, and that one is beta.
        next_is_below = logit_of_beta(counts + 1, np.maximum(sizes - counts, 1)).below(eta)
        return np.where(counts < sizes, 1 - next_is_below, 1)

    def tallies(self, response: Response) -> Tallies | None:
        if not response.is_counts:  # A rule has no residuals, from which to estimate φ.
            return None
        successes = weighted(response.y, response.weights)
        return Tallies([(1.0, successes), (0.0, response.sizes - successes)])

    def prediction_limits(self, new: NewRows, level: float) -> tuple[Floats, Floats]:
        return share_limits(new, level)
