"""The least-squares problem that stands in for the check loss, and sets λ, the df and the band.

Let g be a pilot curve near the true τ quantile, and s the sparsity: one over the density of y
there. The working response z = g + s·(τ - [y < g]) then has the true quantile as its mean, to
first order, and the variance τ(1 - τ)s². This is Bahadur's representation. The check loss acts
like least squares on z with the weights 1 / (2s).

Few rows lie beyond an extreme quantile, so the pilot borrows from all of them: it is a robust
centre plus a multiple of a robust scale, corrected where the data contradict that model.

See chapter 12.
"""

import math
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.solvers.quantile.check_loss import ON_CURVE
from splinelib.solvers.quantile.design import LeastSquares, Smooth
from splinelib.solvers.quantile.problem import CheckProblem, middle

_NORMAL = NormalDist()
_MAX_ROUNDS = 12
_HUBER = 3.0
"""A residual is cut off at this many scales, which for normal noise is about two s.d."""

_TENFOLD = 10.0
_ROWS_FOR_A_TREND = 20


class Ties(NamedTuple):
    """The `step` to which y is rounded, or 0, and which rows are on no `atom`, like rain's 0."""

    step: float
    continuous: Array | None


def find_ties(y: Floats) -> Ties:
    ordered = np.sort(y)
    changes = np.flatnonzero(ordered[1:] != ordered[:-1])
    if len(changes) == len(y) - 1 or len(changes) == 0:
        return Ties(0.0, None)
    ends = np.append(changes, len(y) - 1)
    values, counts = ordered[ends], np.diff(ends, prepend=-1)
    neighbours = np.maximum(np.append(counts[1:], 0), np.append(0, counts[:-1]))
    atoms = counts >= _TENFOLD * neighbours
    rest = counts[~atoms]
    rounded = 2 * rest[rest > 1].sum() >= rest.sum() and np.count_nonzero(counts > 1) > 1
    continuous = ~np.isin(y, values[atoms]) if atoms.any() and rest.sum() >= _TENFOLD else None
    return Ties(middle(np.diff(values)) if rounded else 0.0, continuous)


class LocationScale:
    """y as centre + scale·noise: two P-splines, fitted in turn by Huber's method and REML."""

    def __init__(self, problem: CheckProblem) -> None:
        self.problem, self.design, y = problem, problem.design, problem.y
        step, self.continuous = find_ties(problem.given_y)
        self.step, count = step / problem.y_scale, len(y)
        if step:  # Jittering gives rounded y a density. Multiples of the golden ratio do it evenly.
            shares = np.arange(1, count + 1) * (math.sqrt(5) - 1) / 2 % 1
            y = y.copy()
            y[np.lexsort((problem.weights, y, problem.x))] += self.step * (shares - 0.5)
        self.y, weights = y, problem.weights
        self.precisions = weights * (count / float(weights @ weights))
        """Weights rescaled to sum to Kish's effective number of rows."""
        self._measured = self.precisions
        if self.continuous is not None:  # An atom says nothing of the spread of the other rows.
            self._measured = self.precisions * np.where(self.continuous, 1, 1e-9)
        self.centre, self.scale = np.zeros(count), np.ones(count)
        for done in range(_MAX_ROUNDS):
            half_width, last = _HUBER * self.scale, self.centre
            z = last + np.minimum(np.maximum(y - last, -half_width), half_width)
            smooth = self.smooth(z, self.precisions / (self.scale * self.scale))
            self.coefficients, self.df = smooth.coefficients, smooth.df
            self.centre = self.design(self.coefficients)
            moves = (self.centre - last) / self.scale
            # A move within the centre's own standard error is no progress.
            if done and moves @ moves < 2 * smooth.df and self._settled:
                break
            self._rescale()
        self.is_exact = bool(np.abs(y - self.centre).max() <= ON_CURVE)

    def smooth(self, z: Floats, weights: Floats, known_variance: bool = False) -> Smooth:
        """At least half of the degrees of freedom are left for the residuals."""
        return self.design.reduce(z, weights).reml(len(z) / 2 + 1, known_variance)

    @cached_property
    def scale_curve(self) -> tuple[Floats, Floats]:
        """The scale against x, in order."""
        x = self.design.basis.folded(self.problem.x)
        order = x.argsort()
        return x[order], self.scale[order]

    def noise(self) -> Floats:
        """Each row's residual in units of the scale, cut off as in the fit."""
        noise = (self.y - self.centre) / self.scale
        return np.minimum(np.maximum(noise, -_HUBER), _HUBER)

    def _rescale(self) -> None:
        """Smooth the logs of the residuals' sizes, cut off tenfold on each side of the scale."""
        count = len(self.y)
        sizes = np.abs(self.y - self.centre) * math.sqrt(count / max(count - self.df, 1))
        ratios = sizes / self.scale
        typical = middle(ratios if self.continuous is None else ratios[self.continuous])
        last = np.maximum(self.scale * typical, ON_CURVE)
        logs = np.log(np.minimum(np.maximum(sizes, last / _TENFOLD), last * _TENFOLD))
        if self._measured.sum() < _ROWS_FOR_A_TREND:
            smooth, df = np.full(count, np.average(logs, weights=self._measured)), 1.0
        else:  # Cut off so, the log of a size has a variance of about 1 for any usual noise.
            found = self.smooth(logs, self._measured, True)
            smooth, df = self.design(found.coefficients), found.df
        self.scale_misfit = self._measured * (logs - smooth), df
        """The weighted residuals of this smooth, and its df."""
        # The centre can pass through lonely rows, which would then shrink their own scale to 0.
        rank = min(math.ceil(2 * self.df), count // 4)
        least = max(np.partition(smooth, rank)[rank] - math.log(_TENFOLD), logs.min())
        self.scale = np.exp(np.minimum(np.maximum(smooth, least), logs.max()))
        changes = self.scale / last
        self._settled = bool(changes.max() < _TENFOLD / 3 and changes.min() > 3 / _TENFOLD)


class Working:
    """The working response `z` for one level, and its `sparsity` at each row.

    `shift` is how many scales above the centre this level lies, overall.
    """

    def __init__(self, model: LocationScale, quantile: float) -> None:
        self.model, self.quantile, problem = model, quantile, model.problem
        design, y, count = model.design, model.y, len(model.y)
        noise = (y - model.centre) / model.scale
        self.shift = _quantile(noise, problem.weights if problem.is_weighted else None, quantile)
        base = pilot = model.centre + self.shift * model.scale
        slopes, last_df = (quantile - (y < pilot)) * (not model.is_exact), 0.0
        has_atom = model.continuous is not None
        if has_atom:  # An atom does not move with the centre and the scale.
            base = np.zeros(count)
        for done in range(_MAX_ROUNDS):
            self._linearize(pilot, slopes)
            departure = design.reduce(self.z - base, self.precisions)
            smooth = departure.reml(count / 2 + 1, True)
            moves = (base + design(smooth.coefficients) - pilot) ** 2 @ self.precisions
            # Schwarz's rule: a correction must gain log n for each degree of freedom.
            needed = moves > smooth.df * math.log(count) or (has_atom and not done)
            if not needed or smooth.df < 1.05 * last_df:  # It has stopped gaining detail.
                break
            lam, last_df = smooth.lam * self.lam_factor, smooth.df
            exact = problem.solve_freely(y - base, quantile, lam, smooth.coefficients)
            pilot = base + design(exact.coefficients)
            slopes = exact.duals / problem.weights

    def _linearize(self, pilot: Floats, slopes: Floats) -> None:
        model, variance = self.model, self.quantile * (1 - self.quantile)
        self.sparsity, self.dof = _sparsity(model, model.y - pilot, self.quantile)
        self.slopes, self.z = slopes, pilot + self.sparsity * slopes
        self.precisions = model.precisions / (variance * self.sparsity * self.sparsity)
        weights = model.problem.weights
        typical = len(weights) / float(weights @ (1 / self.sparsity))
        self.lam_factor = variance * typical / 2 * float(weights @ weights) / len(weights)
        """The check loss's λ for a λ of 1 in `efficient`: it matches their mean weights."""

    def efficient(self, centre: Floats | None = None) -> LeastSquares:
        """z, less any `centre`, weighted by its precision. REML and the band use this."""
        design = self.model.design
        return design.reduce(self.z if centre is None else self.z - design(centre), self.precisions)

    @cached_property
    def like_check_loss(self) -> LeastSquares:
        """z with the weights that the check loss gives it. The df use this."""
        return self.model.design.reduce(self.z, self.model.problem.weights / (2 * self.sparsity))


def _quantile(values: Floats, weights: Floats | None, quantile: float) -> float:
    """Midway between the two values on each side of this level."""
    if weights is None:
        ordered, rank = np.sort(values), round(quantile * len(values))
    else:
        order = values.argsort()
        ordered, totals = values[order], weights[order].cumsum() - weights[order] / 2
        rank = int(totals.searchsorted(quantile * len(values) * (1 + 1e-12)))
    rank = min(max(rank, 1), len(values) - 1)
    return float(ordered[rank - 1] + ordered[rank]) / 2


def _sparsity(model: LocationScale, residuals: Floats, quantile: float) -> tuple[Floats, float]:
    """The sparsity at each row, and the degrees of freedom of that estimate.

    It is Siddiqui's difference quotient of the ordered residuals over Hall and Sheather's window.
    The quotient is taken against normal scores, so a wide window is no bias for normal noise.
    """
    noise, counts = residuals / model.scale, np.abs(residuals) > ON_CURVE / 10
    if model.continuous is not None:
        counts &= model.continuous
    ordered = np.sort(noise[counts])
    count, below = len(ordered), int(ordered.searchsorted(0))
    if count < 2:
        return model.scale, 2.0
    score = _NORMAL.inv_cdf(min(max(below, 0.5), count - 0.5) / count)
    half_width = (1.96**2 * 1.5 / (2 * score * score + 1) / _NORMAL.pdf(score) / count) ** (1 / 3)
    low, high = (round(count * _NORMAL.cdf(score + side * half_width) - 0.5) for side in (-1, 1))
    low, high = max(min(low, below - 2, count - 4), 0), min(max(high, below + 1, 3), count - 1)
    scores = [_NORMAL.inv_cdf((rank + 0.625) / (count + 0.25)) for rank in (low, high)]  # Blom
    width = max(ordered[high], 0) - min(ordered[low], 0)
    sparsity = width / (scores[1] - scores[0]) / _NORMAL.pdf(score) * model.scale
    near = (min(ordered[low], 0) - ON_CURVE <= noise) & (noise <= max(ordered[high], 0) + ON_CURVE)
    # Where the curve rests on an atom its error is small but not normal, since it may have to
    # leave the atom. So those rows are given the density that is usual elsewhere.
    resting = np.zeros(len(near), bool) if model.continuous is None else near & ~model.continuous
    if model.continuous is not None:
        sparsity *= np.count_nonzero(~resting) / np.count_nonzero(model.continuous)
    if high - low >= _ROWS_FOR_A_TREND:
        sparsity /= _relative_density(model, near & counts, resting)
    # A sum of k spacings is like χ² with 2k degrees of freedom, and its square like one with k/2.
    return np.maximum(sparsity, ON_CURVE), max((high - low) / 2, 2.0)


def _relative_density(model: LocationScale, inside: Array, resting: Array) -> Floats | float:
    """How the share of rows in the window changes with x, if it does: a Poisson P-spline."""
    count = len(inside)
    share = float(model.precisions @ inside) / float(model.precisions @ ~resting)
    ratios, logs = inside / share + resting, np.zeros(count)
    weights = model.precisions * (share / max(1 - share, 0.5))
    for done in range(3):
        means = np.exp(logs)
        smooth = model.smooth(logs + ratios / means - 1, weights * means, True)
        logs = model.design(smooth.coefficients)
        if not done and logs * logs @ weights < smooth.df * math.log(count):
            return 1.0
        logs = np.minimum(np.maximum(logs, -math.log(_TENFOLD)), -math.log(share))
    return np.asarray(np.exp(logs))
