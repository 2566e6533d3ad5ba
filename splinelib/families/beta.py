"""The beta family, for shares that have no trials. Chapter 22, "Choosing a family"."""

import math

import numpy as np

from splinelib.arrays import Floats
from splinelib.families.base import Expansion, Family, NewRows, weighted
from splinelib.families.densities import both_tails, logit_of_beta
from splinelib.families.links import LOGIT
from splinelib.families.response import Response
from splinelib.families.special import log_gamma, polygammas
from splinelib.inputs.data import Data

_WIDEST_ETA = 200.0
_NUDGE = 1e-5


class Beta(Family):
    """y is Beta(θμ, θ(1 - μ)), so its variance is μ(1 - μ)/(1 + θ). θ is called the precision."""

    name, title, link = "beta", "beta", LOGIT
    has_scale = False
    is_canonical = True
    separated = "shares near 0 from those near 1"
    theta: float = 1.0

    @property
    def parameters(self) -> dict[str, float]:
        return {"precision": self.theta}

    def check_support(self, data: Data) -> None:
        takes = 'family="beta" takes shares strictly between 0 and 1'
        remedy = f'{takes}, so divide percentages by 100, or use family="gamma" for amounts'
        data.refuse((data.y < 0) | (data.y > 1), "y", "out-of-range", remedy)
        remedy = f'{takes}, so use family="binomial", which allows 0 and 1 and needs no trials'
        data.refuse((data.y == 0) | (data.y == 1), "y", "zero or one", remedy)

    def check_sizes(self, sizes: Floats) -> None:
        if (sizes != 1).any():
            raise ValueError('family="beta" has no trials, so a new share has no size.')

    def variance(self, eta: Floats) -> Floats:
        return self.mean(eta) * self.mean(-eta) / (1 + self.theta)

    def repeats(self, response: Response) -> Floats | None:
        return response.weights

    def why_dispersion_is_untested(self, response: Response, dispersion: float) -> str:
        return "the family's precision is estimated"

    def deviances(self, eta: Floats, y: Floats) -> Floats:
        return np.maximum(self._losses(eta, y) - self._losses(self._best_eta(y), y), 0)

    def log_likelihood(self, eta: Floats, y: Floats, weights: Floats, dispersion: float) -> float:
        constants = math.lgamma(self.theta) - np.log(y) - np.log1p(-y)
        return float(weights @ (constants - self._losses(eta, y) / 2))

    def normalizer(self, response: Response, dispersion: float) -> float:
        return -2 * response.total_size * math.lgamma(self.theta)

    def expand(self, eta: Floats, y: Floats, weights: Floats | None) -> Expansion:
        """With Fisher's information, since the observed one may be negative."""
        value = float(weighted(self._losses(eta, y), weights).sum())
        expected, slope, information = self._moments(eta)
        scores = slope * (np.log(y / (1 - y)) - expected)
        rows = len(y) if weights is None else float(weights.sum())
        magnitude = (abs(value) + rows) / 10  # The value is a sum of large terms of one sign.
        return Expansion(
            value, magnitude, weighted(scores, weights), weighted(information, weights)
        )

    def expected_information(self, eta: Floats) -> Floats:
        return self._moments(eta)[2]

    def information_slope(self, eta: Floats, y: Floats) -> Floats:
        before, after = (self.expected_information(eta + step) for step in (-_NUDGE, _NUDGE))
        return np.log(after / before) / (2 * _NUDGE)

    def working(self, eta: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The score is linear in the log odds of y, and not in y itself."""
        found = self.expand(eta, y, None)
        return found.scores / found.information, weights * found.information

    def probabilities(
        self, eta: Floats, y: Floats, weights: Floats, dispersion: float
    ) -> tuple[Floats, Floats]:
        below = logit_of_beta(*self._shapes(eta)).below(np.log(y / (1 - y)))
        return below, below

    def prediction_limits(self, new: NewRows, level: float) -> tuple[Floats, Floats]:
        """Those of the beta distribution whose variance includes that of the fitted mean."""
        mean, shared = new.uncertain_share()
        own = np.minimum(new.dispersion / (1 + self.theta), 1)
        precision = np.maximum(1 / (shared + own * (1 - shared)) - 1, 1e-3)
        density = logit_of_beta(precision * mean, precision * (1 - mean))
        low, high = self.mean(density.quantiles(both_tails(level, len(mean))))
        return low, high

    def _shapes(self, eta: Floats) -> tuple[Floats, Floats]:
        odds = np.exp(eta.clip(-_WIDEST_ETA, _WIDEST_ETA))
        second = self.theta / (1 + odds)
        return second * odds, second

    def _losses(self, eta: Floats, y: Floats) -> Floats:
        """-2 log likelihood, less what does not depend on η."""
        a, b = self._shapes(eta)
        return 2 * (log_gamma(a) + log_gamma(b) - a * np.log(y) - b * np.log1p(-y))

    def _moments(self, eta: Floats) -> tuple[Floats, Floats, Floats]:
        """The mean of the log odds of y, the slope of θμ in η, and Fisher's information."""
        a, b = self._shapes(eta)
        (mean_a, variance_a), (mean_b, variance_b) = polygammas(a), polygammas(b)
        slope = a * b / self.theta
        return mean_a - mean_b, slope, slope * slope * (variance_a + variance_b)

    def _best_eta(self, y: Floats) -> Floats:
        """For each y alone. It lies between the log odds of y and 0."""
        wanted, eta = np.log(y / (1 - y)), np.zeros(len(y))
        for _ in range(100):  # Newton's method
            expected, slope, information = self._moments(eta)
            step = (slope * (wanted - expected) / information).clip(-1, 1)
            eta += step
            if np.abs(step).max(initial=0) < 1e-7:
                break
        return eta
