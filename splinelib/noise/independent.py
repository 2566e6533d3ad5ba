"""Independent noise: Σ = diag(1/w)."""

from dataclasses import dataclass

from splinelib.arrays import Floats
from splinelib.terms.arrow import Gram
from splinelib.terms.design import Design


@dataclass(frozen=True, eq=False)
class IndependentNoise:
    """A `Noise` with nothing to estimate but σ."""

    weights: Floats
    rho = None
    by_rank = False
    tie_ratio = 1.0
    log_det = 0.0

    def describe(self, along: str) -> str:
        return "independent"

    def precision_times(self, values: Floats) -> Floats:
        return (values.T * self.weights).T

    def gram(self, design: Design) -> Gram:
        return design.gram(self.weights)
