"""The posterior of a fitted function, and the classical band that it gives (Theorem 8.1).

A solver gives a `Posterior` for noise of variance 1, whose mean is the fit. A `Band` adds the scale
of the noise, and is all that intervals, contrasts and draws use.
"""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from splinelib.arrays import Floats
from splinelib.solvers.posterior import Points, Posterior


class Band(Protocol):
    """The error of a fitted function, under some model of the noise."""

    @property
    def dof(self) -> float:
        """The error over its standard error has Student's t with so many degrees of freedom."""

    def standard_error(self, points: Points, derivative: int = 0) -> Floats: ...

    def factor(self, points: Points, derivative: int = 0) -> Floats:
        """As for `Posterior`; the length of each row is the standard error."""

    def offset(self, points: Points, derivative: int = 0) -> Floats | float:
        """The posterior mean less the fit."""

    def noise_sd(self, points: Points) -> Floats | float:
        """The standard deviation of a new row of weight 1 about the true function."""


@dataclass(frozen=True, eq=False)
class ClassicalBand:
    """Independent noise, whose variance is `scale`² over each row's weight.

    λ is taken as known, unless `posterior` already includes its uncertainty, as a model's may.
    """

    posterior: Posterior
    scale: float
    dof: float = math.inf

    def standard_error(self, points: Points, derivative: int = 0) -> Floats:
        return self.scale * np.sqrt(self.posterior.variance(points, derivative))

    def factor(self, points: Points, derivative: int = 0) -> Floats:
        return self.scale * self.posterior.factor(points, derivative)

    def offset(self, points: Points, derivative: int = 0) -> float:
        return 0.0

    def noise_sd(self, points: Points) -> float:
        return self.scale
