"""The `Noise` interface: all that generalized least squares asks of the covariance Σ.

Σ is for σ = 1, so independent rows of weight w have the variance 1/w. It is never formed.
"""

from typing import Protocol

from splinelib.arrays import Floats
from splinelib.terms.arrow import Gram
from splinelib.terms.design import Design


class Noise(Protocol):
    @property
    def weights(self) -> Floats:
        """One for each row, all positive."""

    @property
    def rho(self) -> float | None:
        """The AR(1) correlation across the median gap. A fit keeps this and the next two."""

    @property
    def by_rank(self) -> bool:
        """Whether every gap counts as the median one."""

    @property
    def tie_ratio(self) -> float:
        """The variance within tied rows, over that of their means."""

    @property
    def log_det(self) -> float:
        """log det Σ, less that for independent rows with these weights."""

    def describe(self, along: str) -> str:
        """For a summary, given the name of the order of the rows."""

    def precision_times(self, values: Floats) -> Floats:
        """Σ⁻¹ @ values in O(n), for a vector, or a matrix with a row for each row of the data."""

    def gram(self, design: Design) -> Gram:
        """XᵀΣ⁻¹X."""
