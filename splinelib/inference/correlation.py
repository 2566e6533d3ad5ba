"""Are a series' wiggles signal, or correlated noise? Step 2 of "The default band".

Three kinds of model compete, by their deviance: -2 log restricted likelihood.

    independent   a spline, and independent noise
    correlated    a spline, AR(1) noise, and perhaps independent errors beside it
    smooth        a smooth stationary signal, and independent noise

Cycles, peaks and steps are first set aside. The noise is then called correlated if that model
beats the first clearly, and does not lose clearly to the third.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference import features
from splinelib.inference.cells import Cells, Trend
from splinelib.inference.features import Features, Shape
from splinelib.inference.mixture import representatives
from splinelib.inference.scan import least_deviance
from splinelib.inference.variance import kurtosis_ratio, price_of_parameter
from splinelib.noise.whitener import Whitener
from splinelib.solvers.criteria import BATCH, profiled
from splinelib.solvers.kalman.noise_filter import likelihood_terms

CLEAR = 2.71
"""The 5% point of a likelihood-ratio test whose null value lies on a boundary."""

LEAST_CELLS = 20
SHARES = (0.25, 0.6, 0.85)
_MOST_FEATURES = 6
_SMOOTH_GAPS = 3.0
"""A signal is smooth if it takes this many gaps to turn. Anything quicker may as well be noise."""


class NoiseModel(NamedTuple):
    """A `share` of the noise is AR(1): its correlation at d median gaps is exp(-d/memory).

    `variance` is that of a cell of the mean weight.
    """

    memory: float = 1.0
    share: float = 0.0
    variance: float = 1.0

    @property
    def rho(self) -> float:
        """Of the AR(1) part, across the median gap."""
        return math.exp(-1 / self.memory)

    def correlations(self, steps: Floats) -> Floats:
        """Of the AR(1) part, across the gap before each cell."""
        return np.append(0.0, np.exp(-np.diff(steps) / self.memory))


@dataclass(frozen=True, eq=False)
class SerialFinding:
    """How a series departs from a spline plus independent noise.

    `best` is the likeliest model of the noise, and `df` about that of the spline beside it.
    `models` stand for the posterior, each with its probability. `gain` is the fall in deviance,
    after any price; it is 0 if all that was found is `features` which the fit misses.
    """

    cells: Cells
    best: NoiseModel
    df: float
    models: list[tuple[NoiseModel, float]]
    gain: float
    features: Features | None
    is_missed: bool

    @property
    def is_correlated(self) -> bool:
        return self.gain > 0

    @property
    def time(self) -> str:
        return self.cells.name

    @property
    def rho(self) -> float:
        """The correlation of the noise in neighbouring cells."""
        return self.best.share * self.best.rho

    def features_at(self, x: Floats) -> Floats | float:
        return self.features(x) if self.features else 0.0

    def row_variance(self, between: float) -> float:
        """A row's variance is its cell's share of `between`, plus its own about the cell's mean."""
        cells, count = self.cells, len(self.cells.x)
        return (between * count + cells.within_ss) / (count + cells.within_df)

    def __str__(self) -> str:
        if not self.is_correlated:
            return f"the curve misses {self.features} along {self.time}"
        rows, count = len(self.cells.series.x), len(self.cells.x)
        if not self.best.share:
            return f"rows close in {self.time} err together"
        runs = f" between means of {rows / count:,.0f} rows" * (rows >= 1.5 * count)
        return f"correlated along {self.time} (rho {self.rho:.2f}{runs})"


@dataclass(frozen=True, eq=False)
class Comparison:
    """The models on their grids, for the values `y` at the cells. Distances are in median gaps."""

    cells: Cells
    y: Floats
    most_df: float

    @cached_property
    def price(self) -> float:
        return price_of_parameter(len(self.y))

    @cached_property
    def models(self) -> list[NoiseModel]:
        """Independent noise, then AR(1) alone, then AR(1) with errors."""
        longest = len(self.y)
        alone = [NoiseModel(memory, 1.0) for memory in _rising(0.4, 1.5, longest)]
        mixed = [NoiseModel(m, share) for share in SHARES for m in _rising(2, 2, longest)]
        return [NoiseModel(), *alone, *mixed]

    @cached_property
    def dfs(self) -> Floats:
        """The λs are those for which the equivalent kernel gives 1 + these df."""
        return np.geomspace(1, min(max(self.most_df - 1, 1), 2 * len(self.y)), BATCH)

    @cached_property
    def flexibilities(self) -> Floats:
        """q = 1/λ, from df ≈ 1 + n·q^¼ / √8 on even x with weights near 1."""
        return (math.sqrt(8) * self.dfs / len(self.y)) ** 4

    @cached_property
    def _weights(self) -> Floats:
        return self.cells.weights / self.cells.weights.mean()

    def terms(self, models: Floats, q: Floats) -> tuple[Floats, Floats]:
        """The deviances and the estimates of σ²."""
        rss, log_det = likelihood_terms(self.cells.steps, self._weights, self.y, models, q)
        return profiled(rss, len(self.y) - 2) + log_det, np.maximum(rss, 1e-300) / (len(self.y) - 2)

    @cached_property
    def _prices(self) -> Floats:
        return np.array([self.price * (0 < model.share < 1) for model in self.models])

    @cached_property
    def _grid(self) -> tuple[Floats, Floats]:
        models = np.array([(1 / model.memory, model.share, 0.0) for model in self.models])
        deviances, variances = self.terms(models, self.flexibilities)
        return deviances + self._prices[:, None], variances

    @cached_property
    def deviances(self) -> Floats:
        """Each model's, at its best λ and with the price of any errors."""
        return least_deviance(self._grid[0])

    @cached_property
    def best(self) -> tuple[int, int]:
        """The places of the likeliest model and λ."""
        model = int(self.deviances.argmin())
        return model, int(self._grid[0][model].argmin())

    @property
    def gain(self) -> float:
        """Of correlated noise over independent. Rows that err together in a cell count too."""
        gain = float(self.deviances[0] - self.deviances[1:].min())
        count, reml_dof = self.cells.within_df, len(self.y) - 2
        within = self.cells.within_ss / self.cells.weights.mean()
        deviances, variances = (table[0] for table in self._grid)
        if not (count and within > 0 and variances[deviances.argmin()] > within / count):
            return gain
        between = variances * reml_dof
        together = deviances - profiled(between, reml_dof)
        together += profiled(between + within, reml_dof + count)
        apart = self.deviances.min() + profiled(np.array(within), count) + self.price
        return max(gain, float(least_deviance(together) - apart))

    def is_smooth(self, margin: float = CLEAR) -> bool:
        """Whether a smooth signal in independent noise beats the others by this margin."""
        scales = _rising(_SMOOTH_GAPS, 1.5, len(self.y))
        models = np.array([(0.0, 0.0, 1 / scale) for scale in scales])
        deviances = least_deviance(self.terms(models, np.geomspace(0.1, 1e5, BATCH))[0])
        return bool(deviances.min() < (self.deviances - self._prices).min() - margin)

    def posterior(self) -> list[tuple[NoiseModel, float]]:
        """The models at the 1/6, 3/6 and 5/6 points of the posterior of the long-run variance."""
        (deviances, variances), (memories, shares, _) = self._grid, np.array(self.models[1:]).T
        masses, rho = np.exp((deviances.min() - deviances[1:]) / 2), np.exp(-1 / memories)
        variances = variances[1:][np.arange(len(rho)), masses.argmax(axis=1)]
        rising = (variances * (1 + 2 * shares * rho / (1 - rho))).argsort()
        priors = rho / memories  # flat in ρ, on a grid that is even in log memory
        picks = representatives((masses.sum(axis=1) * priors)[rising], 3)
        models = list(map(NoiseModel, memories[rising], shares[rising], variances[rising]))
        return [(models[j], probability) for j, probability in picks]

    @property
    def sigma(self) -> float:
        return math.sqrt(self._grid[1][self.best])

    @cached_property
    def whitener(self) -> Whitener:
        """Of the likeliest model, with its spline."""
        model, steps = self.models[self.best[0]], self.cells.steps
        gaps, q = np.diff(steps, prepend=0), self.flexibilities[self.best[1]]
        return Whitener(gaps, np.sqrt(self._weights), model.correlations(steps), model.share, q)


def search_price(count: int) -> float:
    """The penalty on the deviance for a feature: Schwarz's for its height, centre and width, and
    for one parameter more because it was searched for."""
    return 4 * price_of_parameter(count)


def _cycle_price(count: int) -> float:
    """The 1% point of χ² on 2 df, with Bonferroni's allowance for the count/2 frequencies."""
    return 2 * math.log(count / 2 / 0.01)


def find_correlation(cells: Cells, trend: Trend, bar: float = CLEAR) -> SerialFinding | None:
    """None if the noise is independent, and the fit follows all the signal that was found."""
    if _weights_follow_y(cells):
        return None
    y = _without_line(cells, cells.residuals + cells.means(trend.values))
    whole = Comparison(cells, y, trend.most_df)
    comparison, found = _set_features_aside(whole) if trend.is_curve else (whole, None)
    is_missed = found is not None and _is_missed(found, cells)
    if is_missed and not trend.is_chosen:  # To whoever asks for a stiff curve, the rest is noise.
        comparison, found, is_missed = whole, None, False
    gain, (place, lam) = comparison.gain, comparison.best
    asked_bar = bar
    # AR(1) noise could gain just by excusing an outlier at a wide gap.
    if not cells.series.is_even:
        bar *= kurtosis_ratio(cells.weights * cells.residuals**2)
    if comparison.dfs[lam] >= 2 * len(y):  # Even beside the noise, the spline interpolates.
        return None
    if gain <= bar or (place and trend.is_curve and trend.is_chosen and comparison.is_smooth()):
        if trend.is_chosen and not is_missed and _is_held_stiff(cells):
            stiff = trend._replace(most_df=trend.size, is_chosen=False)
            return find_correlation(cells, stiff, asked_bar)
        # A peak that the fit misses may be no more than a few outliers.
        if not (found and is_missed) or all(shape.kind == "peak" for shape in found.shapes):
            return None
        gain, place = 0.0, 0
    best = comparison.models[place]._replace(variance=comparison.sigma**2)
    models = comparison.posterior() if place else [(best, 1.0)]
    found = found and found.scaled(cells.unit)
    return SerialFinding(cells, best, 1 + comparison.dfs[lam], models, gain, found, is_missed)


def is_only_noise(cells: Cells) -> bool:
    """Whether the residuals are correlated noise, and hold no smooth signal or feature."""
    comparison = Comparison(cells, _without_line(cells, cells.residuals), math.inf)
    if comparison.gain <= CLEAR or comparison.is_smooth(-CLEAR):
        return False
    # Knots that chase noise ruin a forecast, so features must be far beyond chance to get them.
    after = _set_features_aside(comparison)[0]
    return bool(comparison.deviances.min() - after.deviances.min() < 2 * search_price(len(cells.x)))


def rules_out(rho: float, cells: Cells, trend: Trend) -> bool:
    """Whether independent noise is clearly likelier than AR(1) noise with this ρ."""
    y = _without_line(cells, cells.residuals + cells.means(trend.values))
    comparison = Comparison(cells, y, trend.most_df)
    models = np.array([(1.0, 0.0, 0.0), (-math.log(rho), 1.0, 0.0)])
    independent, correlated = least_deviance(comparison.terms(models, comparison.flexibilities)[0])
    return bool(correlated - independent > CLEAR)


def _set_features_aside(comparison: Comparison) -> tuple[Comparison, Features | None]:
    """Add the strongest shape, for as long as it lowers the least deviance by its price."""
    y, found = comparison.y, None
    shapes: tuple[Shape, ...] = ()
    while len(shapes) < _MOST_FEATURES:
        shape = _strongest_beside(shapes, comparison, y)
        trial = _fitted((*shapes, shape), comparison, y)
        after = replace(comparison, y=y - trial(comparison.cells.x))
        price = _cycle_price(len(y)) if shape.kind == "cycle" else search_price(len(y))
        if comparison.deviances.min() - after.deviances.min() < price:
            break
        comparison, found, shapes = after, _fitted(trial.shapes, after, y), trial.shapes
    return comparison, found


def _strongest_beside(shapes: tuple[Shape, ...], comparison: Comparison, y: Floats) -> Shape:
    x, whitener = comparison.cells.x, comparison.whitener
    known = np.linalg.qr(whitener.times(_design(shapes, x)))[0]

    def whiten(columns: Floats) -> Floats:
        whitened = whitener.times(columns)
        return np.asarray(whitened - known @ (known.T @ whitened))

    residuals = whiten(y)
    candidates = features.candidates(x, whitener.transpose_times(residuals))
    return features.strongest(candidates, x, whiten, residuals)


def _fitted(shapes: tuple[Shape, ...], comparison: Comparison, y: Floats) -> Features:
    """By generalized least squares, beside the line and the spline."""
    cells, whitener = comparison.cells, comparison.whitener
    design = _design(shapes, cells.x)
    whitened = whitener.times(design)
    lengths = np.linalg.norm(whitened, axis=0) + 1e-300
    solver = (np.linalg.pinv(whitened / lengths, 1e-4) / lengths[:, None])[2:]
    means = np.average(design[:, 2:], axis=0, weights=cells.weights)
    root = comparison.sigma * np.asarray(np.linalg.qr(solver.T, mode="r")).T
    return Features(shapes, means, solver @ whitener.times(y), root)


def _is_missed(found: Features, cells: Cells) -> bool:
    """Whether the features could be found again in the residuals. No spline follows a step."""
    roots = np.sqrt(cells.weights / cells.weights.mean())
    is_left = _is_explained(roots * cells.residuals, roots * found(cells.x))
    return is_left or all(shape.kind == "step" for shape in found.shapes)


def _is_held_stiff(cells: Cells) -> bool:
    """Whether the fit leaves strongly correlated residuals, as when it has too few knots."""
    z = np.sqrt(cells.weights / cells.weights.mean()) * cells.residuals
    return bool(z[1:] @ z[:-1] > 0) and _is_explained(z[1:], z[:-1])


def _weights_follow_y(cells: Cells) -> bool:
    """As in a case-control sample. The weights then predict the noise, which no model here has."""
    roots = np.sqrt(cells.weights / cells.weights.mean())
    return _is_explained(np.diff(roots * cells.residuals), np.diff(roots))


def _is_explained(z: Floats, column: Floats) -> bool:
    """Whether regression on the column lowers the deviance of z by the price of a search."""
    share = float(column @ z) ** 2 / max(float(column @ column) * float(z @ z), 1e-300)
    return -len(z) * math.log(max(1 - share, 1e-300)) > search_price(len(z))


def _design(shapes: tuple[Shape, ...], x: Floats) -> Floats:
    line = np.array([np.ones(len(x)), (x - x[0]) / (x[-1] - x[0])]).T
    return np.hstack([line, features.all_columns(shapes, x)]) if shapes else line


def _without_line(cells: Cells, y: Floats) -> Floats:
    """No model is changed by this, but a steep line would cost the filter its digits."""
    x, y = cells.steps - cells.steps.mean(), y - y.mean()
    return np.asarray(y - x * (x @ y) / (x @ x))


def _rising(start: float, factor: float, stop: float) -> list[float]:
    return [start * factor**k for k in range(int(math.log(stop / start, factor)) + 1)]
