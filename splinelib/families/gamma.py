"""The gamma family, for positive amounts. Chapter 22, "Choosing a family"."""

import numpy as np

from splinelib.arrays import Floats
from splinelib.families.base import Expansion, Family, NewRows, weighted
from splinelib.families.densities import both_tails, log_of_gamma
from splinelib.families.links import LOG
from splinelib.families.response import Response
from splinelib.families.special import log_gamma, polygammas
from splinelib.inputs.data import Data


class Gamma(Family):
    """y has the mean μ = exp η and the variance φμ², so its s.d. is a fixed share of its mean."""

    name, title, link = "gamma", "gamma", LOG
    is_canonical = takes_exposure = True

    def check_support(self, data: Data) -> None:
        takes = 'family="gamma" takes positive amounts'
        data.refuse(data.y < 0, "y", "negative", f'{takes}, so use family="gaussian"')
        data.refuse(data.y == 0, "y", "zero", f'{takes}, so use family="tweedie"')

    def variance(self, eta: Floats) -> Floats:
        return self.mean(2 * eta)

    def deviances(self, eta: Floats, y: Floats) -> Floats:
        log_ratios = np.log(y) - eta
        return 2 * (np.expm1(log_ratios) - log_ratios)

    def log_likelihood(self, eta: Floats, y: Floats, weights: Floats, dispersion: float) -> float:
        shapes = weights / dispersion
        at_the_mean = shapes * (np.log(shapes) - 1) - log_gamma(shapes) - np.log(y)
        return float(at_the_mean.sum() - shapes @ self.deviances(eta, y) / 2)

    def likeliest_dispersion(self, response: Response, deviance: float, guess: float) -> float:
        weights = np.ones(1) if response.weights is None else response.weights
        target = deviance / 2 / len(response.y)
        for _ in range(4):  # Newton's method. Each row's part is nearly proportional to φ.
            shapes = weights / guess
            digamma, trigamma = polygammas(shapes)
            parts = weights * (np.log(shapes) - digamma)
            slopes = weights * (shapes * trigamma - 1)  # in log φ
            guess *= (max(target, 1e-6 * parts.mean()) / parts.mean()) ** (
                parts.sum() / slopes.sum()
            )
            if guess < 1e-9 * weights.min():  # Beyond this, the parts are mostly rounding.
                break
        return guess

    def expand(self, eta: Floats, y: Floats, weights: Floats | None) -> Expansion:
        """With Fisher's information. The observed one, y/μ, gives a y near 0 a huge residual."""
        ratios = y * np.exp(-eta)
        excess = ratios - 1
        with np.errstate(divide="ignore"):  # A step too far is taken back.
            value = 2 * float(weighted(excess - np.log(ratios), weights).sum())
        scores = weighted(excess, weights)
        information = np.ones(len(y)) if weights is None else weights
        return Expansion(value, float(np.abs(scores).sum()), scores, information)

    def information_slope(self, eta: Floats, y: Floats) -> float:
        return 0.0

    def expected_information(self, eta: Floats) -> Floats:
        return np.ones(len(eta))

    def probabilities(
        self, eta: Floats, y: Floats, weights: Floats, dispersion: float
    ) -> tuple[Floats, Floats]:
        below = log_of_gamma(weights / dispersion).below(np.log(y) - eta)
        return below, below

    def prediction_limits(self, new: NewRows, level: float) -> tuple[Floats, Floats]:
        """Those of the gamma distribution whose variance includes that of the fitted mean."""
        relative_variance = new.dispersion + (1 + new.dispersion) * new.relative_variance
        logs = log_of_gamma(1 / relative_variance).quantiles(both_tails(level, len(new.eta)))
        low, high = new.size * self.mean(new.eta + logs)
        return low, high
