"""The `Posterior` interface: the covariance of a fitted function, as in Theorem 8.1.

Everything is on the scale of the link. `points` are the x of a curve, or the list of columns of a
model with several, for which `derivative` is always 0.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from splinelib.arrays import Floats
from splinelib.bases.bsplines import BSplines

Points = Any
Curve = Callable[[Points, int], Floats]
"""A function of some points, and of the order of the derivative that is wanted."""


class Posterior(Protocol):
    """A solver's covariance (XᵀWX + λP)⁻¹ of the fitted function, for noise of variance 1."""

    def variance(self, points: Points, derivative: int = 0) -> Floats: ...

    def factor(self, points: Points, derivative: int = 0) -> Floats:
        """F, with a row for each point, such that F @ F.T is the covariance there."""


@dataclass(frozen=True, eq=False)
class BasisPosterior:
    """The `Posterior` of a curve whose coefficients have the covariance ``root @ root.T``."""

    basis: BSplines
    root: Floats

    @cached_property
    def _local_factors(self) -> Floats:
        return self.basis.local_factors(self.root)

    def variance(self, points: Floats, derivative: int = 0) -> Floats:
        return self.basis.variance(self._local_factors, points, derivative)

    def factor(self, points: Floats, derivative: int = 0) -> Floats:
        return self.basis.matrix(points, derivative) @ self.root
