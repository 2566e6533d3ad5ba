"""Does the variance of the noise change, and how? Step 1 of "The default band" (chapter 8)."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from splinelib.arrays import Floats, Indices
from splinelib.inputs.data import check_data
from splinelib.inputs.options import Smoothness
from splinelib.noise.series import Series
from splinelib.selection.one_lambda import choose_lam
from splinelib.solvers.kalman.problem import SmoothingProblem
from splinelib.solvers.posterior import Points

Covariate = Callable[[Points], Floats]

_LEAST_BIN = 4
_MOST_BINS = 128
_MOST_WAVES = 16
# With few rows log n is a low price for a term, so it is at least the upper 2.5% point of χ².
_LEAST_PRICE = 5.02
# A stretch with no noise at all counts as having this share of the mean variance.
_LEAST_VARIANCE = 1e-8


def price_of_parameter(count: int) -> float:
    """What one more parameter must take off the deviance of so many values (Schwarz)."""
    return max(math.log(count), _LEAST_PRICE)


def kurtosis_ratio(squares: Floats) -> float:
    """(Kurtosis - 1) / 2, but at least 1: how much more these squares vary than normal ones."""
    return max(float(squares.var() / max(squares.mean() ** 2, 1e-300)) / 2, 1.0)


def bin_starts(series: Series) -> Indices:
    return series.runs(max(min(len(series.x) // _LEAST_BIN, _MOST_BINS), 1))


def evidence_of_change(series: Series, residuals: Floats) -> float:
    """How far Schwarz's criterion favours a changing spread; below 0 it favours a constant one.

    As in Levene's test the response is |residual|, whose own variance is estimated, so that heavy
    tails are not taken for a change. It is regressed on the first k cosines of the rank of x, and
    the result is the best over k of the χ² statistic less k·log n.
    """
    sizes, starts = np.abs(residuals[series.order]), bin_starts(series)
    rows, waves = len(sizes), min(len(starts), _MOST_WAVES + 1)
    sizes -= sizes.sum() / rows
    spread = float(sizes @ sizes) / rows
    if waves < 2 or spread == 0:
        return -math.inf
    # Under AR(1) noise the sizes are about AR(1) too, with the correlation ρ², and average slowly.
    means = residuals[series.order] if series.firsts is None else series.merged(residuals, None)[0]
    rho = min(max(float(means[1:] @ means[:-1]) / max(float(means @ means), 1e-300), 0), 0.999)
    spread *= (1 + rho * rho) / (1 - rho * rho)
    counts = np.append(starts[1:], rows) - starts
    roots, ranks = np.sqrt(counts), (starts + counts / 2) * (math.pi / rows)
    cosines = np.cos(ranks[:, None] * np.arange(waves)) * roots[:, None]
    # Without ties the cosines are orthogonal as they stand.
    frame = cosines * math.sqrt(2 / rows) if series.firsts is None else np.linalg.qr(cosines)[0]
    scores = (np.add.reduceat(sizes, starts) / roots) @ frame[:, 1:]
    return float((scores * scores / spread - price_of_parameter(rows)).cumsum().max())


@dataclass(frozen=True, eq=False)
class VarianceCurve:
    """A factor of the variance, which varies along one covariate and is level beyond the data.

    `log_error_variance` is the mean sampling variance of its logarithm.
    """

    name: str
    covariate: Covariate
    positions: Floats
    logs: Floats
    log_error_variance: float

    def __call__(self, points: Points) -> Floats:
        return np.exp(np.interp(self.covariate(points), self.positions, self.logs))


@dataclass(frozen=True, eq=False)
class VarianceFunction:
    """The variance of the noise, up to a constant: a product of curves, or 1 if there are none."""

    curves: tuple[VarianceCurve, ...] = ()
    ratio: float = 1.0
    """The largest standard deviation among the rows, over the least."""

    def __str__(self) -> str:
        fold = f"{self.ratio:.1f}" if self.ratio < 9.95 else f"{self.ratio:,.0f}"
        return f"{fold}-fold with {' and '.join(curve.name for curve in self.curves)}"

    def __call__(self, points: Points) -> Floats | float:
        return math.prod((curve(points) for curve in self.curves), start=1.0)

    @property
    def dof(self) -> float:
        """Satterthwaite's degrees of freedom: the log of χ²/ν has a variance of about 2/ν."""
        return (
            2 / sum(curve.log_error_variance for curve in self.curves) if self.curves else math.inf
        )


def find_variance(
    points: Points,
    covariates: Mapping[str, Covariate],
    series: Mapping[str, Series],
    residuals: Floats,
    leverage: Callable[[], Floats],
) -> VarianceFunction:
    """The variance function that weighted residuals show, taking the clearest covariate first."""
    bar = 2 * math.log(max(len(covariates), 1))  # the price of choosing among them
    if all(evidence_of_change(series[name], residuals) <= bar for name in covariates):
        return VarianceFunction()
    residual_shares = np.maximum(1 - leverage(), 1e-12)
    curves: list[VarianceCurve] = []
    left = list(covariates)
    while left:
        evidence = [
            evidence_of_change(series[name], residuals / np.sqrt(residual_shares)) for name in left
        ]
        if max(evidence) <= bar:
            break
        name = left.pop(int(np.argmax(evidence)))
        curves.append(
            VarianceCurve(
                name, covariates[name], *_smooth(series[name], residuals, residual_shares)
            )
        )
        residuals = residuals / np.sqrt(curves[-1](points))
    factors = np.asarray(VarianceFunction(tuple(curves))(points))
    return VarianceFunction(tuple(curves), math.sqrt(factors.max() / factors.min()))


def _smooth(
    series: Series, residuals: Floats, residual_shares: Floats
) -> tuple[Floats, Floats, float]:
    """A smoothing spline, in the rank of x, through the logs of the bins' mean squares."""
    starts, rows = bin_starts(series), len(residuals)
    counts = np.diff(starts, append=rows)
    dofs = np.add.reduceat(residual_shares[series.order], starts)
    squares = np.add.reduceat(residuals[series.order] ** 2, starts)
    ratios = np.maximum(squares / dofs * (dofs.sum() / squares.sum()), _LEAST_VARIANCE)
    # The log of χ²/ν has a mean of about -1/ν.
    logs, ranks = np.log(ratios) + 1 / np.maximum(dofs, 1), starts + (counts - 1) / 2
    problem = SmoothingProblem(check_data(ranks, logs, dofs, "raise"))
    curve, df = problem.solve(choose_lam(problem, Smoothness(None, None, "reml", 10))[0])[:2]
    scatter = float(dofs @ (logs - curve(ranks)) ** 2) / max(len(ranks) - df, 1)
    positions = series.x[ranks.astype(np.intp)] / 2 + series.x[np.ceil(ranks).astype(np.intp)] / 2
    if series.x[0] < positions[0]:
        positions, ranks = np.append(series.x[0], positions), np.append(0, ranks)
    if series.x[-1] > positions[-1]:
        positions, ranks = np.append(positions, series.x[-1]), np.append(ranks, rows - 1)
    return positions, curve(ranks), df * max(scatter, 2) / float(dofs.sum())
