"""The posterior of a fitted function, and the classical band that it gives (Theorem 8.1).

A solver gives a `Posterior` for noise of variance 1, whose mean is the fit. A `Band` adds the scale
of the noise, and is all that intervals, contrasts and draws use.

Everything here is on the scale of the link. `points` are the x of a curve, or the list of columns
of a model with several, for which `derivative` is always 0.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.bsplines import BSplines

Points = Any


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
