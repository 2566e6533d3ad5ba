"""The Gaussian family, whose deviance is the residual sum of squares."""

import math
from statistics import NormalDist

import numpy as np

from splinelib.arrays import Floats
from splinelib.families.base import Expansion, Family, NewRows, weighted
from splinelib.inputs.data import Data


class Gaussian(Family):
    """y has the mean η, and the variance φ = σ²."""

    name, title, link = "gaussian", "Gaussian", None
    is_least_squares = is_canonical = True

    def check_support(self, data: Data) -> None:
        """Any number will do."""

    def variance(self, eta: Floats) -> Floats:
        return np.ones(len(eta))

    def deviances(self, eta: Floats, y: Floats) -> Floats:
        return (y - eta) ** 2

    def log_likelihood(self, eta: Floats, y: Floats, weights: Floats, dispersion: float) -> float:
        """At the noise variance that maximizes it, RSS / n."""
        variance = float(weights @ (y - eta) ** 2) / len(y)
        if variance == 0:
            return math.inf
        return float(np.log(weights).sum() - len(y) * (math.log(2 * math.pi * variance) + 1)) / 2

    def expand(self, eta: Floats, y: Floats, weights: Floats | None) -> Expansion:
        residuals = y - eta
        scores = weighted(residuals, weights)
        value = float(scores @ residuals)
        return Expansion(value, value, scores, np.ones(len(y)) if weights is None else weights)

    def information_slope(self, eta: Floats, y: Floats) -> float:
        return 0.0

    def probabilities(
        self, eta: Floats, y: Floats, weights: Floats, dispersion: float
    ) -> tuple[Floats, Floats]:
        below = np.vectorize(NormalDist().cdf)((y - eta) * np.sqrt(weights / dispersion))
        return below, below

    def prediction_limits(self, new: NewRows, level: float) -> tuple[Floats, Floats]:
        sd = np.sqrt(new.error**2 + new.dispersion / new.size)
        half_width = NormalDist().inv_cdf((1 + level) / 2) * sd
        return new.eta - half_width, new.eta + half_width
