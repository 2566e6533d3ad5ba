"""Quantile P-splines: λ from the working problem, then the exact minimizer of the check loss."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference.auto import noise_test
from splinelib.inputs.data import Data
from splinelib.inputs.options import Smoothness
from splinelib.results.quantile import QuantileFit
from splinelib.results.spline import Spline
from splinelib.selection import search
from splinelib.selection.basis_size import grown, is_limiting
from splinelib.selection.one_lambda import given_lam, lam_for_df
from splinelib.solvers.quantile.check_loss import ON_CURVE
from splinelib.solvers.quantile.design import LeastSquares
from splinelib.solvers.quantile.problem import CheckProblem
from splinelib.solvers.quantile.working import LocationScale, Working
from splinelib.solvers.shape import made_monotone
from splinelib.terms.layout import MAX_ITERATED_KNOTS, Layout

_ROWS_A_PIECE = 8
"""Fewer rows between knots could not show that the scale needs more of them."""

_ROWS_TO_KEEP_THE_PILOT = 10_000
"""The band needs the pilot again. On more rows it is refitted, to spare the fit's memory."""


class Level(NamedTuple):
    """One fitted level. `lam` is in the user's units, and the rest in the problem's."""

    coefficients: Floats
    scaled_lam: float
    lam: float
    df: float


class Quantiles:
    """Fits any levels to one data set on one basis; they share the pilot's centre and scale."""

    def __init__(self, data: Data, layout: Layout, smoothness: Smoothness) -> None:
        layout.check_iterable()
        self.layout, self.smoothness = layout, smoothness
        self.problem = CheckProblem(data, layout.basis, layout.penalty, layout.constraints)

    @cached_property
    def model(self) -> LocationScale:
        return LocationScale(self.problem)

    def fit(self, quantile: float, centre: Floats | None = None) -> Level:
        """Given the coefficients of a `centre`, the penalty falls on the departure from it."""
        problem, smoothness = self.problem, self.smoothness
        if smoothness.lam in (0, math.inf):  # The df are then a rank, which needs no pilot.
            scaled = lam = smoothness.lam
            df, guess = problem.rank_and_guess(quantile, lam)
        else:
            working = Working(self.model, quantile)
            scaled, lam = self._lam(working, centre)
            df = working.like_check_loss.df(scaled)
            if centre is None:
                guess = working.like_check_loss.coefficients(scaled)
            else:
                guess = centre + working.efficient(centre).coefficients(scaled / working.lam_factor)
        coefficients = problem.solve(quantile, scaled, guess, centre).coefficients
        if np.abs(coefficients).max() < 1e-12:  # Most y are equal, and this is their value.
            coefficients = np.zeros(len(coefficients))
        return Level(coefficients, scaled, lam, df)

    def _lam(self, working: Working, centre: Floats | None) -> tuple[float, float]:
        """λ in the problem's units and in the user's."""
        smoothness, unit = self.smoothness, self.problem.lam_unit
        if smoothness.lam is not None:
            return given_lam(smoothness.lam, unit)
        if smoothness.df is not None:
            lam = lam_for_df(working.like_check_loss, smoothness.df)
        else:
            lam = _lam_by_reml(working.efficient(centre)) * working.lam_factor
        return lam, lam * unit if 0 < lam < math.inf else lam

    def lack_of_fit(self) -> tuple[Floats | None, float]:
        """For `is_limiting`, the scores and df of the pilot's centre, or of a scale that lacks
        knots: the outer levels may wave about a flat centre."""
        model, problem, layout = self.model, self.problem, self.layout
        if model.is_exact:
            return None, 0.0
        found = model.precisions * model.noise(), model.df
        if len(problem.y) > _ROWS_A_PIECE * len(layout.breaks) and is_limiting(
            layout.folded(problem.x), layout.breaks, *model.scale_misfit
        ):
            found = model.scale_misfit
        scores = np.empty(len(problem.y))
        scores[problem.design.order] = found[0]
        return scores, found[1]

    def in_basis_order(self, coefficients: Floats) -> Floats:
        coefficients = self.problem.design.in_basis_order(coefficients)
        return made_monotone(coefficients, self.layout.direction)


def prepared(
    data: Data, layout: Layout, smoothness: Smoothness, grow: bool, noise: str = "classical"
) -> tuple[Quantiles, bool]:
    """The problem on `layout`, or if `grow` on as many knots as it needs; and if at the cap."""
    if not grow:
        return Quantiles(data, layout, smoothness), False
    return grown(
        data.counted()[0],
        layout,
        smoothness,
        MAX_ITERATED_KNOTS,
        lambda layout: Quantiles(data, layout, smoothness),
        Quantiles.lack_of_fit,
        is_noise=noise_test(noise),
    )


def fit_quantile(
    data: Data, layout: Layout, quantile: float, smoothness: Smoothness, grow: bool, noise: str
) -> QuantileFit:
    quantiles, at_cap = prepared(data, layout, smoothness, grow, noise)
    level, problem, layout = quantiles.fit(quantile), quantiles.problem, quantiles.layout
    coefficients, count = quantiles.in_basis_order(level.coefficients), len(problem.y)
    # A curve that is made to pass through every row says nothing about the noise.
    forced = not smoothness.criterion and count <= layout.basis.size
    interpolates = (
        forced and np.abs(problem.y - problem.design(level.coefficients)).max() <= ON_CURVE
    )
    fit = QuantileFit(
        _title=f"{quantile:g} quantile {layout.title}",
        _data=data,
        _curve=layout.basis.curve(coefficients, problem.y_centre, problem.y_scale),
        lam=level.lam,
        df=level.df,
        criterion=smoothness.criterion,
        _residual_df=0.0 if interpolates else count - level.df,
        _spline=Spline(layout.basis, layout.penalty, level.scaled_lam, coefficients),
        quantile=quantile,
        noise=noise,
        _at_cap=at_cap,
    )
    if "model" in vars(quantiles) and count <= _ROWS_TO_KEEP_THE_PILOT:
        vars(fit)["_pilot"] = quantiles.model
    return fit


def _lam_by_reml(problem: LeastSquares) -> float:
    """The search wants positive scores, so it gets those of `criteria.reml`: exp(deviance / n)."""
    low, high = problem.lam_range
    rows, smoothest = len(problem.design.first), problem.deviances(np.array([high]))

    def scores(lams: Floats) -> Floats:
        return np.exp(np.minimum((problem.deviances(lams.clip(low, high)) - smoothest) / rows, 600))

    lam = max(search.minimize(scores, low, high, 1.0), low)
    return lam if lam < high and scores(np.array([lam]))[0] < 1 - 1e-6 / rows else math.inf
