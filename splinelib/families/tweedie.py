"""The Tweedie family, for amounts with exact zeros. Chapter 22, "Choosing a family".

y is the sum of a Poisson number of gamma amounts, each of shape α = (2 - p)/(p - 1). The mean of
that number is m = wμ²⁻ᵖ / (φ(2 - p)), so y is 0 with the probability exp(-m).
"""

import math

import numpy as np

from splinelib.arrays import Floats
from splinelib.compiling import compiled
from splinelib.families.base import Expansion, Family, NewRows, weighted
from splinelib.families.densities import Density, both_tails
from splinelib.families.links import LOG
from splinelib.families.response import Response
from splinelib.inputs.data import Data

_NEGLIGIBLE = 36.0
_NORMAL_FROM = 1e7
"""With a greater mean number of amounts, Stirling's formula is more exact than the series."""

_TABLE_SIZE = 8192


class Tweedie(Family):
    """y has the mean μ = exp η and the variance φμᵖ. Its θ is the power p, between 1 and 2."""

    name, title, link = "tweedie", "Tweedie", LOG
    is_canonical = takes_exposure = True
    theta: float = 1.5
    theta_range = 1.1, 1.99  # Nearer 1, the density is a comb, and the likelihood has false peaks.

    @property
    def parameters(self) -> dict[str, float]:
        return {"power": self.theta}

    def check_support(self, data: Data) -> None:
        remedy = 'family="tweedie" takes zero or positive amounts, so use family="gaussian"'
        data.refuse(data.y < 0, "y", "negative", remedy)
        self._refuse_if_always(0, data)

    def variance(self, eta: Floats) -> Floats:
        return self.mean(self.theta * eta)

    def deviances(self, eta: Floats, y: Floats) -> Floats:
        return self.expected_information(eta) * self._relative_deviances(self._ratios(eta, y))

    def expand(self, eta: Floats, y: Floats, weights: Floats | None) -> Expansion:
        """With Fisher's information, as for the gamma family."""
        information, ratios = (
            weighted(self.expected_information(eta), weights),
            self._ratios(eta, y),
        )
        value = float(information @ self._relative_deviances(ratios))
        return Expansion(
            value, float(information.sum()) / 10, information * (ratios - 1), information
        )

    def _ratios(self, eta: Floats, y: Floats) -> Floats:
        """y/μ, which is 0 for a zero however small μ is."""
        return y * self.mean(np.minimum(-eta, 700))

    def _relative_deviances(self, ratios: Floats) -> Floats:
        a, b = self.theta - 1, 2 - self.theta
        return 2 * (ratios / a + 1 / b - ratios**b / (a * b))

    def information_slope(self, eta: Floats, y: Floats) -> float:
        return 2 - self.theta

    def expected_information(self, eta: Floats) -> Floats:
        return self.mean((2 - self.theta) * eta)

    def events(self, response: Response) -> float:
        return float(np.count_nonzero(response.y))

    # The likelihood is that of each y at μ = y, less its deviance over 2φ.

    def log_likelihood(self, eta: Floats, y: Floats, weights: Floats, dispersion: float) -> float:
        log_y, log_weights = np.log(y[y > 0]), np.log(weights[y > 0])
        saturated = self._series(self._log_count(log_y, log_weights, dispersion))[0] - log_y
        return float(saturated.sum() - weights @ self.deviances(eta, y) / (2 * dispersion))

    def normalizer(self, response: Response, dispersion: float) -> float:
        log_y, log_weights, rows = response.log_bins
        return -2 * float(rows @ self._series(self._log_count(log_y, log_weights, dispersion))[0])

    def likeliest_dispersion(self, response: Response, deviance: float, guess: float) -> float:
        log_y, log_weights, rows = response.log_bins
        for _ in range(30):  # Newton's method, on the log of the two sides of the score equation
            _, slope, curvature = self._series(self._log_count(log_y, log_weights, guess)) @ rows
            excess = math.log(max(deviance / guess, 1e-300) / max(2 * slope, 1e-300))
            step = excess / max(1 - curvature / max(slope, 1e-300), 0.3)
            guess *= math.exp(min(max(step, -1), 1))
            if abs(step) < 1e-3:
                break
        return guess

    def _log_count(self, eta: Floats, log_weights: Floats, dispersion: Floats | float) -> Floats:
        """log m."""
        return (2 - self.theta) * eta + log_weights - np.log(dispersion * (2 - self.theta))

    def _series(self, log_counts: Floats) -> Floats:
        out = np.empty((3, len(log_counts)))
        _sum_series(log_counts, (2 - self.theta) / (self.theta - 1), out)
        return out

    # The distribution function.

    def probabilities(
        self, eta: Floats, y: Floats, weights: Floats, dispersion: float
    ) -> tuple[Floats, Floats]:
        log_counts = self._log_count(eta, np.log(weights), dispersion)
        zero = np.exp(-np.exp(log_counts))
        positive = self._log_of_positive(log_counts).below(np.log(np.where(y > 0, y, 1)) - eta)
        below = np.where(y > 0, zero + (1 - zero) * positive, 0)
        return below, np.maximum(below, zero)

    def prediction_limits(self, new: NewRows, level: float) -> tuple[Floats, Floats]:
        """Those of the Tweedie distribution whose variance includes that of the fitted mean."""
        eta, power = (new.eta + np.log(new.size)).clip(-200, 200), self.theta
        own = new.dispersion * np.exp((power - 2) * eta)  # the variance of y/μ
        counts = 1 / ((2 - power) * (own + (1 + own) * new.relative_variance))
        tails = (both_tails(level, len(eta)) - np.exp(-counts)) / -np.expm1(-counts)
        logs = self._log_of_positive(np.log(counts)).quantiles(tails.clip(0))
        low, high = np.where(tails > 0, self.mean(eta + logs), 0)
        return low, high

    def _log_of_positive(self, log_counts: Floats) -> Density:
        """The distribution of log(y/μ), given that y is not 0."""
        a, b, counts = self.theta - 1, 2 - self.theta, np.exp(log_counts)
        # The series is tabulated where it bends. Beyond the table it is straight in log m.
        table = np.linspace(-_NEGLIGIBLE * a, math.log(_NORMAL_FROM), _TABLE_SIZE)
        series = self._series(table)[0]

        def log_density(z: Floats, rows: slice) -> Floats:
            z = z.clip(-1e4, 500)
            at = log_counts[rows, None] + b * z
            beyond = np.minimum(at - table[0], 0) / a + np.maximum(at - table[-1], 0) / 2
            half_deviance = counts[rows, None] * (b * np.expm1(z) - np.expm1(b * z)) / a
            return np.interp(at, table, series) + beyond - half_deviance

        spread = np.minimum((b * counts) ** -0.5, min(math.sqrt(a / b), 1))
        return Density(-np.log(-np.expm1(-counts)), spread, log_density)


@compiled
def _sum_series(log_counts: Floats, shape: float, out: Floats) -> None:
    """The log density of log y at μ = y, and its first two derivatives in log m.

    It is a sum over the number j of amounts, whose terms form a bell about j = m (Dunn and Smyth,
    2005). Where the bell is wide, every few terms are enough to find its area.
    """
    for i in range(len(log_counts)):
        count = math.exp(log_counts[i])
        if count > _NORMAL_FROM:
            variance = (1 + shape) / shape / count
            out[0, i], out[1, i], out[2, i] = -math.log(2 * math.pi * variance) / 2, 0.5, 0.0
            continue
        rate = (1 + shape) * log_counts[i] + shape * math.log(shape)
        middle, stride = max(round(count), 1), max(int(math.sqrt(count / (1 + shape)) / 3), 1)
        top = middle * rate - math.lgamma(middle + 1) - math.lgamma(middle * shape)
        total, first, second = 1.0, 0.0, 0.0
        for step in (-stride, stride):
            j = middle + step
            while j >= 1:
                fall = j * rate - math.lgamma(j + 1) - math.lgamma(j * shape) - top
                if fall < -_NEGLIGIBLE:
                    break
                term, away = math.exp(fall), j - middle
                total, first, second = total + term, first + term * away, second + term * away**2
                j += step
        mean, variance = first / total, second / total - (first / total) ** 2
        out[0, i] = top + math.log(total * stride) - (1 + shape) * count
        out[1, i] = (1 + shape) * (middle - count + mean)
        out[2, i] = (1 + shape) * ((1 + shape) * variance - count)
