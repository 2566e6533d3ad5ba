"""The residuals of every kind of fit, in the one form that the checks take."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.inputs.data import Data
from splinelib.results import common

_EVENTS_A_STRETCH = 5
_MOST_STRETCHES = 100


@dataclass(frozen=True, eq=False)
class Residuals:
    """Working residuals of the rows that count, whose variance should be 1 / `weights` times σ².

    `columns` are the numeric x, `groups` the factors, and `parts` the fit's share of the working
    response along each column. `places` are the rows' positions in the input.
    """

    kind: str
    columns: dict[str, Floats]
    parts: dict[str, Floats]
    values: Floats
    weights: Floats
    leverage: Floats
    fitted: Floats
    places: Array
    df: float
    rounding: float = 0.0
    groups: dict[str, Floats] = field(default_factory=dict)
    is_table: bool = False
    deviance: Floats | None = None
    """For counts, the signed roots of the deviances, which are nearer to normal."""
    is_sorted_by_y: bool = False


def of_mean(fit: Any) -> Residuals:
    """For a fit by least squares or in a family, on one x or several."""
    data, family = fit._data, getattr(fit, "family", "gaussian")
    values, weights, fitted, deviance = fit.residuals, fit.weights, fit.fitted, None
    if family != "gaussian":
        values, weights = working(fit)
    rows = weights > 0
    if family != "gaussian":
        deviances = fit.weights[rows] * fit._family.deviances(fit._row_eta[rows], fit.y[rows])
        deviance = np.sign(values[rows]) * np.sqrt(np.maximum(deviances, 0))
    if hasattr(fit, "_curve"):
        columns, groups = {data.x_label: data.x}, {}
        # A trend that a periodic curve leaves is a pattern, and its cycles are not.
        parts = {data.x_label: fit._curve(data.x) * (fit._curve.tails != "periodic")}
    else:
        columns, groups, parts = fit._columns_for_checks()
        if hasattr(fit, "_terms"):
            fitted = _without_random_effects(fit)
    low, high = float(data.y.min()), float(data.y.max())
    return Residuals(
        kind=family,
        columns={name: x[rows] for name, x in columns.items()},
        parts={name: part[rows] for name, part in parts.items()},
        values=values[rows],
        weights=weights[rows],
        leverage=fit.leverage[rows],
        fitted=fitted[rows],
        places=_places(data)[rows],
        df=fit.df,
        rounding=common.rounding(max(-low, high), high - low) * (family == "gaussian"),
        groups={name: x[rows] for name, x in groups.items()},
        is_table=not hasattr(fit, "_curve"),
        deviance=deviance,
        is_sorted_by_y=_is_sorted_by_y(fit.y[rows], fit.residuals[rows]),
    )


def _is_sorted_by_y(y: Floats, residuals: Floats) -> bool:
    """Whether y runs through its range only a few times, or moves far less than the residuals.

    Correlated noise does neither: from row to row, y then moves by the noise's step and the fit's.
    """
    travel = np.abs(np.diff(y)).sum()
    return bool(travel <= max(3 * np.ptp(y), np.abs(np.diff(residuals)).sum() / 2))


def _without_random_effects(model: Any) -> Floats:
    """The fitted values of the population. Shrunken effects rise with the residuals by design."""
    eta = model._row_eta
    for j, term in enumerate(model._terms.terms):
        if term.kind == "random":
            eta = eta - model._term_values(j, model._table.x)
    return np.asarray(model._mean(eta))


def working(fit: Any) -> tuple[Floats, Floats]:
    """The residuals and weights of the last IRLS step. A row that carries nothing has weight 0."""
    slopes = fit._family.mean_slope(fit._row_eta)
    values = np.divide(fit.residuals, slopes, out=np.zeros(len(slopes)), where=slopes > 1e-100)
    return values, fit.weights * fit._family.expected_information(fit._row_eta) * (slopes > 1e-100)


def of_quantile(data: Data, fitted: Floats, quantile: float, df: float) -> Residuals:
    """The slope of the check loss, which has mean 0 along a true quantile curve."""
    rows = data.weights > 0
    gaps, weights = (data.y - fitted)[rows], data.weights[rows]
    on_curve = np.abs(gaps) <= 1e-7 * np.median(np.abs(gaps))
    slopes = np.where(on_curve, 0.0, quantile - (gaps < 0)) * (weights / weights.mean())
    count, label = len(gaps), data.x_label
    # Where many y are equal, the share below a quantile need not be its level.
    is_tied = np.unique(data.y[rows], return_counts=True)[1].max() > max(count / 10, 3)
    return Residuals(
        kind="tied quantile" if is_tied else "quantile",
        columns={label: data.x[rows]},
        parts={label: np.zeros(count)},
        values=slopes,
        weights=np.ones(count),
        leverage=np.zeros(count),
        fitted=fitted[rows],
        places=_places(data)[rows],
        df=df,
    )


def of_hazard(fit: Any) -> Residuals:
    """Events less those expected, in stretches of time that hold about equally many."""
    data, died = fit._data, fit._data.weights * fit._data.y
    stretches = max(min(int(np.count_nonzero(died)) // _EVENTS_A_STRETCH, _MOST_STRETCHES), 1)
    levels = np.arange(1, stretches) / stretches
    edges = np.union1d(np.quantile(data.x[died > 0], levels, method="lower"), fit._range)
    leaves = fit._integral(data.x)
    enters = leaves - fit.fitted
    if getattr(fit, "_intervals", 0):  # A rounded event came, on average, before its time.
        ends = np.union1d(data.x[died > 0], edges[0])
        before = fit._integral(ends[np.maximum(ends.searchsorted(data.x) - 1, 0)])
        step = np.maximum(leaves - np.maximum(before, enters), 1e-6)
        leaves = leaves - data.y * (step - 1 + step / np.expm1(np.minimum(step, 700)))
    totals = [data.weights @ np.clip(top, enters, leaves) for top in fit._integral(edges)]
    place = np.maximum(edges.searchsorted(data.x) - 1, 0)
    events, expected = np.bincount(place, died, len(edges) - 1), np.diff(totals)
    middles = (edges[:-1] + edges[1:]) / 2
    rows = expected > 0
    count, label = np.count_nonzero(rows), fit._data.x_label
    return Residuals(
        kind="hazard",
        columns={label: middles[rows]},
        parts={label: np.zeros(count)},
        values=events[rows] / expected[rows] - 1,
        weights=expected[rows],
        leverage=np.zeros(count),
        fitted=fit._values(middles[rows], 0),
        places=np.arange(count),
        df=fit.df,
    )


def _places(data: Data) -> Array:
    return np.arange(len(data.x)) if data.kept is None else np.flatnonzero(data.kept)
