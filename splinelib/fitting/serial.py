"""An additive model with AR(1) noise (chapters 11 and 22): which column is its time, and ρ."""

import math
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference.scan import SerialRefit, scan_lam, tie_ratio
from splinelib.inference.working_fit import ROW_ORDER
from splinelib.noise.ar1 import AR1, SerialNoise, span_in_gaps, within_tie_ratio
from splinelib.noise.series import Series
from splinelib.results.additive import AdditiveFit
from splinelib.selection import laplace
from splinelib.selection.basis_size import starting_breaks
from splinelib.selection.correlation import (
    CLEAR_GAIN,
    SPARE_POINTS,
    check_enough,
    df_under_ar1,
    first_z,
    search_both_ways,
    search_rho,
)
from splinelib.solvers.irls import Likelihood
from splinelib.solvers.least_squares import Penalties
from splinelib.solvers.serial_model import SerialLikelihood
from splinelib.terms.margins import MOST_KNOTS
from splinelib.terms.term import Request, View


@dataclass(frozen=True, eq=False)
class Time:
    """A column, or the order of the rows, and how `SerialNoise` is to treat it."""

    name: str
    series: Series
    by_rank: bool
    tie_ratio: float
    subject: str | None = None
    first_z: float | None = None
    """Within subjects, where the search for artanh ρ starts. That search also settles `by_rank`."""


def find_time(independent: AdditiveFit, asked: AR1 | None) -> Time:
    """As asked; or a column of time stamps; or else the order in which AR(1) noise gains most."""
    if asked and asked.by is not None:
        return _within_subjects(independent, asked)
    if independent._terms.blocked:
        raise ValueError(
            'noise="ar1" cannot be combined with so many random effects: it models one series. For '
            "one in each group, use noise=sl.ar1(column, by=group)."
        )
    label = independent._table.columns[asked.column].x_label if asked else None
    working = independent._working_fit(row_order=True, time=label)
    check_enough(len(working.series[label].distinct if label else working.residuals), 2)
    usable = [t for t in working.times if len(working.series[t].distinct) >= 2 + SPARE_POINTS]
    columns = [t for t in usable if t != ROW_ORDER]
    if any(abs(np.sign(np.diff(working.times[t])).mean()) == 1 for t in columns):
        usable = columns  # The order of the rows is that of a column.
    stamps = [d.x_label for d in independent._table.columns.values() if d.axis.kind == "M"]
    found = []
    for name in [label] if label else [t for t in usable if t in stamps] or usable:
        series, refit = working.series[name], working.quick_refit(name)
        rho, by_rank, gain = _best_rho(refit, series)
        if name == ROW_ORDER:  # It must clearly beat the columns, as it may be an accident.
            gain -= CLEAR_GAIN
        found.append((round(gain, 3), Time(name, series, by_rank, tie_ratio(refit, rho, by_rank))))
    return max(found, key=lambda pair: pair[0])[1]


def _within_subjects(independent: AdditiveFit, asked: AR1) -> Time:
    table, rows = independent._table, independent.weights > 0
    time, subject = table.columns[asked.column], table.columns[asked.by]
    series = Series.within(time.x[rows], subject.x[rows])
    if series.lengths.max() < 2:
        raise ValueError(
            f"No subject in {table.mention(asked.by)} has two values of "
            f"{table.mention(asked.column)}, so none has a series. Check the two columns of ar1."
        )
    if (place := independent._terms.blocked_group) is not None:
        pairs = np.unique(subject.x[rows] + 1j * table.x[place][rows])
        if len(pairs) > len(series.lengths):
            raise ValueError(
                f"Subjects in {table.mention(asked.by)} have rows in several groups of "
                f"{table.mention(list(table.columns)[place])}. With so many random effects, each "
                "series must lie within one group; give ar1 a column of subjects that does."
            )
    residuals = independent.residuals[rows] / (np.abs(independent.residuals).max() or 1)
    evidence = series, residuals, independent.weights[rows]
    return Time(
        time.x_label,
        series,
        False,
        within_tie_ratio(*evidence),
        subject.x_label,
        first_z(*evidence),
    )


def _best_rho(refit: SerialRefit, series: Series) -> tuple[float, bool, float]:
    """The likeliest ρ, whether it goes by rank, and its gain in deviance over independent noise."""

    @cache
    def profile(z: float, by_rank: bool) -> tuple[float, bool]:
        return scan_lam(refit.with_rho(math.tanh(z), by_rank)).least, True

    z, by_rank = search_both_ways(profile, series.gaps)
    return math.tanh(z), by_rank, profile(0.0, False)[0] - profile(z, by_rank)[0]


def with_knots_for(request: Request, time: Time, independent: AdditiveFit) -> Request:
    """A default smooth of the time gets the knots that a smoothing spline would use.

    On too few, a fast wave passes for correlated noise and leaves no pattern to find.
    """
    spec, place = request.spec, independent._estimate.columns[0].get(time.name)
    options = spec.group, spec.knots, spec.period, spec.lam, spec.df
    is_smooth_curve = spec.is_smooth and spec.view is View.CURVE
    if (
        time.subject
        or not is_smooth_curve
        or place is None
        or any(option is not None for option in options)
    ):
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
    noise = SerialNoise(time.series, response.sizes, 0.0, tie_ratio=time.tie_ratio)

    def choice_at(z: float, by_rank: bool) -> tuple[laplace.Choice, float]:
        trial = replace(noise, rho=math.tanh(z), by_rank=by_rank)
        serial = SerialLikelihood(design, response, likelihood.family, noise=trial)
        penalties = Penalties.beside(diagonals, serial.flat_gram.diagonal)
        choice = laplace.choose(serial, penalties, plan, start)
        return choice, choice.reml(choice.mode.solution) + trial.log_det

    @cache
    def profile(z: float, by_rank: bool) -> tuple[float, float]:
        choice, deviance = choice_at(z, by_rank)
        return deviance, choice.mode.solution.cost > plan.exact

    gaps, by_rank = time.series.gaps, time.by_rank
    if time.subject is not None:
        return choice_at(*search_both_ways(profile, gaps, time.first_z))[0]
    z = search_rho(partial(profile, by_rank=by_rank), span_in_gaps(gaps, by_rank))
    return choice_at(z, by_rank)[0]
