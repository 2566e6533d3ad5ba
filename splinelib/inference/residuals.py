"""The residuals of every kind of fit, in the one form that the checks take."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.inference.diagnostics import Check
from splinelib.inputs.data import Data


class Columns(NamedTuple):
    """What residuals are tested against, at all the rows. See `Residuals`."""

    numeric: dict[str, Floats]
    groups: dict[str, Floats]
    parts: dict[str, Floats]
    fitted: Floats
    is_table: bool = True


@dataclass(frozen=True, eq=False)
class Residuals:
    """Working residuals of the rows that count, whose variance should be 1 / `weights` times σ².

    `columns` are the numeric x, `groups` the factors, and `parts` the fit's share of the working
    response along each column. `places` are the rows' positions in the input.
    """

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
    """For counts, the signed roots of deviance / dispersion, which are nearer to normal."""
    family_title: str = ""
    spread: Check | None = None
    """For counts, the verdict on the dispersion, where the fit has already settled it."""
    is_sorted_by_y: bool = False
    is_least_squares: bool = False
    are_events: bool = False
    """Whether each is the excess of events in a stretch of time, and no row of the data."""
    are_tied_signs: bool = False
    """Whether they are those of a quantile curve, among many equal y."""

    @property
    def residual_shares(self) -> Floats:
        """1 - leverage: the share of a row's variance that is left in its residual."""
        return np.maximum(1 - self.leverage, 1e-12)


def is_sorted_by_y(y: Floats, residuals: Floats) -> bool:
    """Whether y runs through its range only a few times, or moves far less than the residuals.

    Correlated noise does neither: from row to row, y then moves by the noise's step and the fit's.
    """
    travel = np.abs(np.diff(y)).sum()
    return bool(travel <= max(3 * np.ptp(y), np.abs(np.diff(residuals)).sum() / 2))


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
        are_tied_signs=bool(is_tied),
        columns={label: data.x[rows]},
        parts={label: np.zeros(count)},
        values=slopes,
        weights=np.ones(count),
        leverage=np.zeros(count),
        fitted=fitted[rows],
        places=places_in_input(data)[rows],
        df=df,
    )


def places_in_input(data: Data) -> Array:
    return np.arange(len(data.x)) if data.kept is None else np.flatnonzero(data.kept)
