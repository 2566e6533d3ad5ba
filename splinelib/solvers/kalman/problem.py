"""One data set, sorted, merged and scaled for the filter, and its scores at any λ."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from splinelib.arrays import Floats, Indices, centre_and_scale, extent, power_of_two_near, writable
from splinelib.bases.piecewise import Piecewise, locate
from splinelib.inputs.data import Data
from splinelib.solvers import criteria
from splinelib.solvers.kalman import blocked, chain, cubic, general, steps
from splinelib.solvers.kalman.interpolation import interpolate
from splinelib.solvers.kalman.outline import Outline, outline

# The products in the filter stay within the range of floats down to here.
_SMALLEST_LAM = 1e-140
_SMALLEST_WEIGHT = 1e-60
_TAILS = {1: "constant", 2: "linear", 3: "quadratic"}


def _padded_gaps(x: Floats, unit: float) -> Floats:
    gaps = np.zeros(len(x) + 1)
    np.subtract(x[1:], x[:-1], out=gaps[1:-1])
    gaps /= unit
    return gaps


class SmoothingProblem:
    """A `SerialProblem`, solved in O(n) by the Kalman filter of chapter 20.

    Tied rows count as one point with their total weight and mean y, which changes no fit.
    x, y and the weights are measured in powers of two near their sizes, and y from mid-range.
    `order` is the derivative that is penalized. The noise is independent, until `with_rho`.
    `points` holds the gaps in x, the weights and y after merging, and `row_points` those before.
    `tied_ss` is the weighted sum of squares within ties. λ times `lam_unit` is the user's λ.
    """

    rho: float | None = None
    by_rank = False

    def __init__(self, data: Data, order: int = 2) -> None:
        x, y, w = data.counted()
        if not extent(x)[2]:
            rising = x.argsort()
            x, y, w = x.take(rising), y.take(rising), None if w is None else w.take(rising)
        self.order, self.rows = order, len(x)
        self.span = float(x[-1]) - float(x[0])
        self.unit = power_of_two_near(self.span)
        self.y_centre, self.y_scale = centre_and_scale(y)
        self.weight_unit = 1.0 if w is None else power_of_two_near(float(w.max()))
        self.lam_unit = math.prod([self.weight_unit] + [self.unit] * (2 * order - 1))
        y = y - self.y_centre
        y /= self.y_scale
        w = np.ones(len(x)) if w is None else np.maximum(w / self.weight_unit, _SMALLEST_WEIGHT)
        gaps = _padded_gaps(x, self.unit)
        self.row_points = (gaps, w, y)
        self.tied_ss = 0.0
        if np.count_nonzero(gaps) < len(x) - 1:
            firsts = np.concatenate([[0], np.flatnonzero(gaps)])
            sizes = np.diff(firsts, append=len(x))
            # Measured from its first row, a tie with equal y has exactly that mean.
            excess = y - y[firsts].repeat(sizes)
            total = np.add.reduceat(w, firsts)
            mean_excess = np.add.reduceat(w * excess, firsts) / total
            self.tied_ss = float(np.sum(w * (excess - mean_excess.repeat(sizes)) ** 2))
            x, w, y = x[firsts], total, y[firsts] + mean_excess
            gaps = _padded_gaps(x, self.unit)
        if len(x) < order:
            raise ValueError(
                f"order={order} needs at least {order} distinct x, and there are {len(x)}; "
                "use a lower order."
            )
        self.knots = x
        self.points = (gaps, w, y)
        self.df_range = (order, len(x))

    def with_rho(self, rho: float, by_rank: bool = False) -> "SmoothingProblem":
        _ = self._outline, self._polynomial, self.median_gap  # so that the copies share these
        other = copy.copy(self)
        other.rho, other.by_rank, other.rows, other.tied_ss = rho, by_rank, len(self.knots), 0.0
        other.row_points, other.decays = self.points, np.ones(len(self.knots) + 1)
        if rho > 0:
            lags = 1.0 if by_rank else self.points[0][1:-1] * (self.unit / self.median_gap)
            other.decays[1:-1] = np.maximum(-np.expm1(lags * math.log(rho)), 1e-40)
        return other

    @property
    def times(self) -> Floats:
        return self.knots

    @property
    def reml_dof(self) -> int:
        return self.rows - self.order

    @cached_property
    def median_gap(self) -> float:
        """The median distance between neighbouring distinct x, in the data's units."""
        return float(np.median(self.points[0][1:-1])) * self.unit

    @cached_property
    def decays(self) -> Floats:
        """1 less the noise's correlation across each gap."""
        return np.ones(len(self.knots) + 1)

    @property
    def model(self) -> tuple[Floats, bool, general.Order]:
        """The noise and the penalty, as the general kernels take them."""
        return self.decays, bool(self.rho), (0,) * self.order

    @property
    def _is_cubic(self) -> bool:
        return self.order == 2 and not self.rho

    @property
    def _kernels(self) -> Any:
        return cubic if self._is_cubic else general

    @property
    def _last_arguments(self) -> tuple[Any, ...]:
        return () if self._is_cubic else self.model

    @cached_property
    def _outline(self) -> Outline:
        return Outline(*outline(writable(self.knots), 1 / self.unit, *self.points))

    @cached_property
    def _polynomial(self) -> tuple[float, float]:
        """`general.likelihood_terms` at λ = ∞, for independent noise."""
        out, model = np.empty((1, 3)), (np.ones(len(self.knots) + 1), False, (0,) * self.order)
        general.likelihood_terms(*self.points, np.zeros(1), out, *model)
        return float(out[0, 0]), float(out[0, 1])

    @property
    def lam_range(self) -> tuple[float, float]:
        # For order 2, the penalty's non-zero eigenvalues lie between 48 / (total weight · span³)
        # and 36 / (softest · least weight). The other orders' bounds scale likewise.
        outline, power = self._outline, 2 * self.order - 1
        if self.order == 1:
            low = float(self.points[0][1:-1].min()) / 400
        else:
            low = outline.softest / 3600 if self.order == 2 else outline.softest ** (5 / 3) / 1e5
        high = 10 * outline.total_weight * (self.span / self.unit) ** power
        return max(low * outline.least_weight, _SMALLEST_LAM), high

    @property
    def first_grid(self) -> tuple[float, float, float]:
        low, high = self.lam_range
        if self.rho:  # This search runs once for each ρ, so it is coarser. It can still go lower.
            return max(low, self.lam_near(len(self.knots))), high, 1.0
        # Large data have one broad dip in the score; a closer look is cheap on small data.
        # df goes like λ to the power -1/(2·order), so a higher order has broader dips still.
        return low, high, 0.4 if len(self.knots) <= 2000 else max(self.order / 2, 1.0)

    @property
    def noise_unit(self) -> float:
        return self.y_scale * math.sqrt(self.weight_unit)

    def lam_near(self, df: float) -> float:
        """Roughly the λ that gives this df, from the equivalent kernel."""
        # df ≈ m/2 + ∫(weight per unit of x / λ)^(1/2m) dx / (2m·sin(π/2m))
        root, rho = 1 / (2 * self.order), self.rho or 0.0
        stride = max(len(self.knots) // 32, 1)
        marks = self.knots[::stride]
        widths = (marks[1:] - marks[:-1]) / self.unit
        weight = self._outline.total_weight * (1 - rho) / (1 + rho) / len(widths)
        integral = float((widths ** (1 - root)).sum()) * root / math.sin(math.pi * root)
        return weight * (integral / (df - self.order / 2)) ** (2 * self.order)

    def bounded(self, lam: float) -> float:
        return 1 / max(self.flexibility(lam), 1e-300)

    def flexibility(self, lam: float) -> float:
        """q = 1/λ. For λ = 0, a λ so small that it gives the limit to every digit."""
        return 1 / max(lam or self.lam_range[0] / criteria.LIMIT_FACTOR, _SMALLEST_LAM)

    def smooth(self, lam: float, y: Floats) -> tuple[Floats, Floats, tuple[float, float, float]]:
        """For any y at the knots: Taylor coefficients, leverages, and df, n - df and the RSS."""
        gaps, w, _ = self.points
        taylor, leverages = np.empty((len(w), 2 * self.order)), np.empty(len(w))
        q = self.flexibility(lam)
        return (
            taylor,
            leverages,
            self._kernels.solve(gaps, w, y, q, taylor, leverages, *self._last_arguments),
        )

    def solve(self, lam: float) -> tuple[Piecewise, float, float, float]:
        """The curve, df, n - df and the scaled RSS, which is whitened if the noise is AR(1)."""
        distinct = len(self.knots)
        taylor, _, (df, residual_df, rss) = self.smooth(lam, self.points[2])
        if lam == math.inf or distinct == self.order:
            df, residual_df = float(self.order), float(distinct - self.order)
        elif lam == 0:
            df = float(distinct)
        return self._curve(taylor), df, residual_df + (self.rows - distinct), rss + self.tied_ss

    def posterior(self, lam: float) -> tuple[Piecewise, "KalmanPosterior"]:
        return self.solve(lam)[0], KalmanPosterior(self, lam)

    def interpolant(self) -> Piecewise:
        taylor = np.empty((len(self.knots), 4))
        interpolate(self.points[0], self.points[2], taylor)
        return self._curve(taylor)

    def _curve(self, taylor: Floats) -> Piecewise:
        return Piecewise(self.knots, taylor, self.unit, self.tails, self.y_centre, self.y_scale)

    @property
    def tails(self) -> str:
        return _TAILS[self.order]

    def df(self, lam: float) -> float:
        return self.solve(lam)[1]

    def filters(self, lam: float) -> tuple[float, Floats, Floats]:
        """q, and the forward and backward filters on each side of each gap."""
        q, size = self.flexibility(lam), 5 if self._is_cubic else steps.SIZES[self.order]
        lefts, rights = np.empty((2, size * (len(self.knots) + 1)))
        self._kernels.run_filters(*self.points, q, lefts, rights, *self._last_arguments)
        return q, lefts, rights

    def variance_at(
        self, filters: tuple[float, Floats, Floats], x: Floats, before: Indices, derivative: int
    ) -> Floats:
        """In the solver's units. `before` counts the knots at or left of each x."""
        out, knots, x = np.empty(len(x)), writable(self.knots), writable(x)
        self._kernels.variance_at(
            knots, 1 / self.unit, *filters, x, before, derivative, out, *self._last_arguments
        )
        return out

    def needs_no_curve(self) -> bool:
        offset = max(-float(self.knots[0]), float(self.knots[-1])) / self.span
        rounding = 1e-15 * (2 + abs(self.y_centre) / self.y_scale + offset / 4)
        rss = self._outline.line_rss
        if self.order != 2:  # The filter makes one pass, so its rounding grows with n.
            rss, rounding = self._polynomial[0], rounding * math.sqrt(len(self.knots))
        return rss + self.tied_ss <= min(rounding, 1e-9) ** 2 * self._outline.total_weight

    def likelihood_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        cost, log_det, _ = self._in_batches(self._kernels.likelihood_terms, self.points, lams)
        if self._is_cubic:
            return cost + self.tied_ss, log_det - self._outline.line_log_det
        # log det R = Σ log(1 - φ²)
        noise_log_det = np.log(self.decays * (2 - self.decays)).sum() if self.rho else 0.0
        return cost + self.tied_ss, log_det + (noise_log_det - self._polynomial[1])

    def scores(self, criterion: str, blocks: int, lams: Floats) -> Floats:
        """Scores in the scaled units of y². With AR(1) noise, only "reml" is defined."""
        weight = self._outline.total_weight
        if criterion == "reml":
            return criteria.reml(*self.likelihood_terms(lams), self.reml_dof, weight / self.rows)
        if criterion == "blocked":
            edges = criteria.block_edges(len(self.knots), blocks)
            if len(self.knots) - max((edges[1:] - edges[:-1]).tolist()) < self.order:
                raise ValueError(
                    f'criterion="blocked" leaves fewer than order={self.order} distinct x to fit; '
                    'use more blocks, or criterion="reml".'
                )
            q = 1 / np.maximum(lams, _SMALLEST_LAM)
            squares = blocked.held_out_squares(*self.points, q, edges, (0,) * self.order)
            return (squares + self.tied_ss) / weight
        kernel = self._kernels.residual_terms
        if criterion == "loocv":  # One row is left out at a time, so ties stay unmerged.
            return self._in_batches(kernel, self.row_points, lams)[2] / weight
        rss, residual_df, _ = self._in_batches(kernel, self.points, lams)
        if self.rows > len(self.knots):
            rss, residual_df = rss + self.tied_ss, residual_df + (self.rows - len(self.knots))
        return criteria.gcv(rss, residual_df, self.rows, weight)

    def _in_batches(
        self, kernel: Callable[..., None], points: tuple[Floats, Floats, Floats], lams: Floats
    ) -> Floats:
        q, out = 1 / np.maximum(lams, _SMALLEST_LAM), np.empty((len(lams), 3))
        for start in range(0, len(q), criteria.BATCH):
            batch = slice(start, start + criteria.BATCH)
            kernel(*points, q[batch], out[batch], *self._last_arguments)
        return out.T


@dataclass(frozen=True, eq=False)
class KalmanPosterior:
    """The `Posterior` at the solver's λ (chapters 8 and 20)."""

    problem: SmoothingProblem
    lam: float

    @cached_property
    def _filters(self) -> tuple[float, Floats, Floats]:
        return self.problem.filters(self.lam)

    def variance(self, points: Floats, derivative: int = 0) -> Floats:
        problem, scale = self.problem, self._scale(derivative)
        gap = locate(problem.knots, points)
        variance = problem.variance_at(self._filters, points, gap, derivative)
        if self._is_unbounded:
            variance[(points != problem.knots[gap - 1]) | (derivative > 0)] = math.inf
        return variance * scale * scale

    def factor(self, points: Floats, derivative: int = 0) -> Floats:
        problem, scale = self.problem, self._scale(derivative)
        x, places = np.unique(points, return_inverse=True)
        if self._is_unbounded or not len(x):
            return np.diag(np.sqrt(self.variance(x, derivative)))[places]
        knots, q = writable(problem.knots), problem.flexibility(self.lam)
        w, before = problem.points[1], locate(knots, x)
        factor = chain.factor(knots, problem.unit, w, q, x, before, derivative, *problem.model)
        factor *= scale
        return factor if np.array_equal(x, points) else factor[places]

    @property
    def _is_unbounded(self) -> bool:
        """With noise but no penalty, nothing holds the curve between the knots."""
        return self.lam == 0 and self.problem.tied_ss > 0

    def check_derivative(self, derivative: int) -> int:
        problem = self.problem
        if derivative >= problem.order:
            remedy = f"order={derivative + 1} or " * (derivative < 3)
            raise ValueError(
                f"derivative must be {('0', '0 or 1', '0, 1 or 2')[problem.order - 1]} for the "
                f"standard error of a smoothing spline of order {problem.order}: under its model "
                f"f{'′″‴'[problem.order - 1]} is white noise. Use {remedy}penalized_spline."
            )
        return derivative

    def _scale(self, derivative: int) -> float:
        """What turns the solver's standard error of a derivative into the user's."""
        problem = self.problem
        return math.prod([1 / math.sqrt(problem.weight_unit)] + [1 / problem.unit] * derivative)
