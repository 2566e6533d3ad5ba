"""An additive model with ``noise="ar1"`` (chapter 11): which column is its time, and ρ."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference.scan import SerialRefit, scan_lam, tie_ratio
from splinelib.inference.working_fit import ROW_ORDER
from splinelib.noise.ar1 import SerialNoise, span_in_gaps
from splinelib.noise.series import Series
from splinelib.results.additive import AdditiveFit
from splinelib.selection import laplace
from splinelib.selection.basis_size import starting_breaks
from splinelib.selection.correlation import (
    CLEAR_GAIN,
    SPARE_POINTS,
    check_enough,
    df_under_ar1,
    search_both_ways,
    search_rho,
)
from splinelib.solvers.irls import Likelihood
from splinelib.solvers.least_squares import Penalties
from splinelib.solvers.serial_model import SerialLikelihood
from splinelib.terms.smooth import MOST_KNOTS
from splinelib.terms.term import Request, View


@dataclass(frozen=True, eq=False)
class Time:
    """A column, or the order of the rows, and how `SerialNoise` is to treat it."""

    name: str
    series: Series
    by_rank: bool
    tie_ratio: float


def find_time(independent: AdditiveFit) -> Time:
    """A column of time stamps; failing that, the order in which AR(1) noise gains most."""
    if independent._terms.blocked:
        raise ValueError(
            'noise="ar1" cannot be combined with so many random effects: it models one series, not '
            'one for each group. Use noise="auto".'
        )
    working = independent._working_fit(row_order=True)
    check_enough(len(working.residuals), 2)
    usable = [t for t in working.times if len(working.series[t].distinct) >= 2 + SPARE_POINTS]
    columns = [t for t in usable if t != ROW_ORDER]
    if any(abs(np.sign(np.diff(working.times[t])).mean()) == 1 for t in columns):
        usable = columns  # The order of the rows is that of a column.
    stamps = [d.x_label for d in independent._table.columns.values() if d.axis.kind == "M"]
    found = []
    for name in [t for t in usable if t in stamps] or usable:
        series, refit = working.series[name], working.quick_refit(name)
        rho, by_rank, gain = _best_rho(refit, series)
        if name == ROW_ORDER:  # It must clearly beat the columns, as it may be an accident.
            gain -= CLEAR_GAIN
        found.append((round(gain, 3), Time(name, series, by_rank, tie_ratio(refit, rho, by_rank))))
    return max(found, key=lambda pair: pair[0])[1]


def _best_rho(refit: SerialRefit, series: Series) -> tuple[float, bool, float]:
    """The likeliest ρ, whether it goes by rank, and its gain in deviance over independent noise."""

    @cache
    def profile(z: float, by_rank: bool) -> tuple[float, bool]:
        return scan_lam(refit.with_rho(math.tanh(z), by_rank)).least, True

    z, by_rank = search_both_ways(profile, series.distinct)
    return math.tanh(z), by_rank, profile(0.0, False)[0] - profile(z, by_rank)[0]


def with_knots_for(request: Request, time: Time, independent: AdditiveFit) -> Request:
    """A default smooth of the time gets the knots that a smoothing spline would use.

    On too few, a fast wave passes for correlated noise and leaves no pattern to find.
    """
    spec, place = request.spec, independent._estimate.columns[0].get(time.name)
    options = spec.group, spec.knots, spec.period, spec.lam, spec.df
    is_smooth_curve = spec.is_smooth and spec.view is View.CURVE
    if not is_smooth_curve or place is None or any(option is not None for option in options):
        return request
    name = independent.columns[place]
    if spec.columns != (name,):
        return request
    partial = independent.residuals + independent._estimate.part_along(place)[0]
    data = replace(independent._table.columns[name], y=partial)
    breaks = starting_breaks(data.counted()[0], request.breaks[0], df_under_ar1(data), MOST_KNOTS)
    return replace(request, breaks=(breaks,)) if len(breaks) > len(request.breaks[0]) else request


def choose_with_rho(
    likelihood: Likelihood, plan: laplace.Plan, start: Floats, diagonals: Floats, time: Time
) -> laplace.Choice:
    """The planned λs and the ρ that REML chooses together."""
    design, response = likelihood.design, likelihood.response
    noise = SerialNoise(time.series, response.sizes, 0.0, time.by_rank, time.tie_ratio)

    def choice_at(z: float) -> tuple[laplace.Choice, float]:
        trial = replace(noise, rho=math.tanh(z))
        serial = SerialLikelihood(design, response, likelihood.family, noise=trial)
        penalties = Penalties.beside(diagonals, serial.flat_gram.diagonal)
        choice = laplace.choose(serial, penalties, plan, start)
        return choice, choice.reml(choice.mode.solution) + trial.log_det

    @cache
    def profile(z: float) -> tuple[float, float]:
        choice, deviance = choice_at(z)
        return deviance, choice.mode.solution.cost > plan.exact

    return choice_at(search_rho(profile, span_in_gaps(time.series.distinct, time.by_rank)))[0]
