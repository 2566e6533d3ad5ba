"""The band from a mixture of posteriors, one for each λ and model of the noise.

The fitted curve stays as it is, and its standard error is its root mean squared distance from the
true function under the mixture. See the page "The default band".
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference.features import Features
from splinelib.inference.variance import VarianceFunction
from splinelib.solvers.posterior import Curve, Points, Posterior

# A joint factor draws on fewer components as the points grow, to bound its size.
_POINTS_TIMES_COMPONENTS = 4000


@dataclass(frozen=True, eq=False)
class Component:
    """The normal posterior at one λ and ρ, which have the probability `share`.

    Its covariance is `scale`² times that of `posterior`.
    """

    share: float
    mean: Curve
    posterior: Posterior
    scale: float

    def plus(self, features: Features, time_at: Callable[[Points], Floats]) -> "Component":
        """With the features that were set aside, and the error of their fit."""

        def mean(points: Points, derivative: int) -> Floats:
            return self.mean(points, derivative) + features(time_at(points), derivative)

        error = features.scaled(1 / self.scale)
        return replace(self, mean=mean, posterior=Sum(self.posterior, error, 1.0, time_at))


@dataclass(frozen=True, eq=False)
class Sum:
    """Two independent errors added: the second is `at` its own points, and times `ratio`."""

    first: Posterior
    second: Posterior
    ratio: float
    at: Callable[[Points], Points] = lambda points: points

    def variance(self, points: Points, derivative: int = 0) -> Floats:
        second = self.ratio**2 * self.second.variance(self.at(points), derivative)
        return self.first.variance(points, derivative) + second

    def factor(self, points: Points, derivative: int = 0) -> Floats:
        second = self.ratio * self.second.factor(self.at(points), derivative)
        return np.hstack([self.first.factor(points, derivative), second])


@dataclass(frozen=True, eq=False)
class MixtureBand:
    """The root mean squared distance from `centre` to the true function, over the components.

    A new row of weight 1 has the variance `noise`² times `variance`.
    """

    centre: Curve
    components: Sequence[Component]
    variance: VarianceFunction
    noise: float
    dof: float

    def offset(self, points: Points, derivative: int = 0) -> Floats:
        """The posterior mean less `centre`."""
        centre = self.centre(points, derivative)
        return np.asarray(
            sum(c.share * (c.mean(points, derivative) - centre) for c in self.components)
        )

    def standard_error(self, points: Points, derivative: int = 0) -> Floats:
        centre = self.centre(points, derivative)
        squares, unit = np.zeros(len(centre)), self.noise  # so that no square overflows
        for c in self.components:
            # E(centre - f)² = (centre - mean)² + variance
            squares += c.share * ((c.mean(points, derivative) - centre) / unit) ** 2
            squares += c.share * (c.scale / unit) ** 2 * c.posterior.variance(points, derivative)
        return unit * np.sqrt(squares)

    def factor(self, points: Points, derivative: int = 0) -> Floats:
        centre = self.centre(points, derivative)
        count = max(_POINTS_TIMES_COMPONENTS // max(len(centre), 1), 1)
        shares = np.array([c.share for c in self.components])
        picks = representatives(shares, count) if count < len(shares) else enumerate(shares)
        parts = []
        for index, share in picks:
            c = self.components[index]
            spread = c.scale * c.posterior.factor(points, derivative)
            parts += [share**0.5 * np.column_stack([c.mean(points, derivative) - centre, spread])]
        return with_lengths(np.hstack(parts), self.standard_error(points, derivative))

    def noise_sd(self, points: Points) -> Floats | float:
        return self.noise * np.sqrt(self.variance(points))


def representatives(shares: Floats, count: int) -> list[tuple[int, float]]:
    """At most `count` indices at even quantiles of a distribution, with the share of each."""
    cumulative = shares.cumsum()
    picks = cumulative.searchsorted((np.arange(count) + 0.5) / count * cumulative[-1])
    indices, times = np.unique(picks, return_counts=True)
    return [(int(index), float(k / count)) for index, k in zip(indices, times, strict=True)]


def with_lengths(factor: Floats, lengths: Floats) -> Floats:
    """The factor with the same correlations, and these standard errors."""
    present = np.hypot.reduce(factor, axis=1, initial=0)
    usable = (present > 0) & np.isfinite(present)
    return factor * np.divide(lengths, present, out=np.ones(len(present)), where=usable)[:, None]
