"""The Gaussian likelihood of an additive model whose noise is correlated (chapter 11)."""

from dataclasses import dataclass
from functools import cached_property

from splinelib.arrays import Floats
from splinelib.noise.base import Noise
from splinelib.solvers.irls import Likelihood, Point
from splinelib.terms.arrow import Gram


@dataclass(frozen=True, eq=False, kw_only=True)
class SerialLikelihood(Likelihood):
    """Generalized least squares."""

    noise: Noise

    @cached_property
    def flat_gram(self) -> Gram:
        return self.noise.gram(self.design)

    def evaluate(self, coefficients: Floats) -> Point:
        eta = self.design.times(coefficients)
        residuals = self.response.y - eta
        scores = self.noise.precision_times(residuals)
        value = float(residuals @ scores)
        return Point(coefficients, eta, value, 1e-10 * value, scores, self.noise.weights)
