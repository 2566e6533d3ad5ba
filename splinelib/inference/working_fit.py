"""A fit as a weighted least-squares problem: its working residuals, and how to refit it.

The rule of the page "The default band" is written once, in `auto`, against this one record.
"""

import math
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, NoReturn

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference.cells import Cells, Trend, pooled_into
from splinelib.inference.correlation import LEAST_CELLS, SerialFinding
from splinelib.inference.mixture import Component
from splinelib.inference.scan import Refit, Scan, SerialRefit, components
from splinelib.inference.subjects import SubjectSeries
from splinelib.inference.variance import Covariate
from splinelib.noise.ar1 import SerialNoise
from splinelib.noise.series import MONTHS, Series
from splinelib.solvers.posterior import Points

LEAST_ROWS = 20
"""With fewer rows, neither a changing variance nor correlation is looked for."""

ROW_ORDER = "the row order"


class Ordering(NamedTuple):
    """Each row's place in an order along which the noise may be correlated."""

    name: str
    x: Floats
    series: Series


def _not_given(*_: object) -> NoReturn:
    raise TypeError("This fit does not take that step of the study.")


@dataclass(frozen=True, eq=False)
class WorkingFit:
    """What the study of the noise needs of a fit, for the rows whose weight is not zero.

    `covariates` are what the variance may depend on, and `times` the orders in which the noise may
    be correlated. `refit` takes weights and an `Ordering`, or None. `unit` is near the
    range of y, and `rounding` is the size of a residual that rounding alone could leave.
    Where `refit` is costly, `surrogate` is a similar model with which to weigh the values of ρ.
    """

    points: Points
    residuals: Floats
    weights: Floats | None
    df: float
    leverage: Callable[[], Floats]
    covariates: Mapping[str, Covariate]
    times: Mapping[str, Floats]
    unit: float
    rounding: float
    refit: Callable[[Floats | None, Ordering | None], Refit] = _not_given
    averages_lam: bool = True
    """Whether there is a λ to average the band over. An additive model says so only if it has few
    residual df; otherwise its covariance allows for the uncertainty of its λs."""
    surrogate: Callable[[Floats | None, Ordering], SerialRefit] | None = None
    most_components: int = 16
    df_along: Mapping[str, float] = field(default_factory=dict)
    """The share of `df` that is spent along each time, where that is not all of it."""
    trend: Callable[[str], Trend] = _not_given
    refit_under: Callable[[SerialFinding, Floats | None], "Mixture"] = _not_given
    """For any weights, the posterior under the noise that was found, less its features."""
    subjects: Callable[[], list[SubjectSeries]] = list
    """The series that the subjects of any random effects have."""
    refit_with: Callable[[Floats, SerialNoise], Refit] = _not_given
    """For a fit with `subjects`: its model under these weights and this noise."""
    clocks: Container[str] = ()
    """Those of `times` that hold time stamps."""
    is_curve: bool = False
    """Whether the whole fit is one curve along its one time, and not periodic."""
    is_nearly_straight: bool = False
    """Whether a criterion may have shrunk a faint bend away, which the band must leave room for."""

    @property
    def testable_times(self) -> list[str]:
        distinct = {time: self.series[time].without_near_ties.distinct for time in self.times}
        return [time for time in self.times if len(distinct[time]) >= LEAST_CELLS]

    def looks_like_time(self, time: str) -> bool:
        """It holds time stamps, or is evenly sampled, or is the only column and is not skewed."""
        series = self.series[time].without_near_ties
        gaps = series.gaps
        median = np.median(gaps)
        is_even = median <= MONTHS * gaps.min()  # in half the gaps, as readings may be missing
        if series.firsts is not None:  # A rounded measurement is even too, but unevenly filled.
            counts = np.diff(series.firsts, append=len(series.x))
            is_even &= np.median(np.abs(counts - np.median(counts))) <= np.median(counts) / 10
        is_lone = len(self.testable_times) == 1 and gaps.mean() <= 2 * median
        return bool(time in self.clocks or is_even or is_lone)

    def cells(self, time: str, weights: Floats | None) -> Cells:
        """Rows that share a value of one column among several may be a cluster, but a model does
        not pick its own clusters. So ties count only for a fit on one column."""
        series, most = self.series[time].without_near_ties, self.trend(time).most_cells
        return Cells.of(
            time, series, self.residuals, weights, self.unit, most, len(self.times) == 1
        )

    def pooled(self) -> Ordering | None:
        """For a curve on many rows, their cells. A nearly straight fit to those is the same."""
        time = next(iter(self.times), "")
        if not self.is_curve or (series := pooled_into(self.series[time])) is self.series[time]:
            return None
        return Ordering(time, series.in_row_order(), series)

    def is_busy(self, time: str) -> bool:
        """Whether the fit has under five distinct x to a df, and so could hide smooth noise."""
        return self.df_along.get(time, self.df) > max(len(self.series[time].distinct) / 5, 10)

    def ordering(self, time: str) -> Ordering:
        return Ordering(time, self.times[time], self.series[time])

    def serial_refit(self, time: str) -> SerialRefit:
        """The fit's own model, ready for AR(1) noise along this time."""
        refit = self.refit(self.weights, self.ordering(time))
        assert isinstance(refit, SerialRefit)
        return refit

    def quick_refit(self, time: str) -> SerialRefit:
        """The model with which to weigh the values of ρ."""
        if self.surrogate is None:
            return self.serial_refit(time)
        return self.surrogate(self.weights, self.ordering(time))

    @cached_property
    def series(self) -> dict[str, Series]:
        columns = {name: covariate(self.points) for name, covariate in self.covariates.items()}
        return {name: Series.along(x) for name, x in {**columns, **self.times}.items()}

    @property
    def residual_df(self) -> float:
        return len(self.residuals) - self.df

    @cached_property
    def is_exact(self) -> bool:
        return max(self.residuals.max(), -self.residuals.min()) <= self.rounding


@dataclass(frozen=True, eq=False)
class Mixture:
    """A posterior under one model of the noise, and the s.d. of a new row of weight 1."""

    components: list[Component]
    noise: float
    dof: float
    df: float = math.nan
    """The df of the refit under correlated noise, which is `fit.slow_reading`; else NaN."""


def mixture_of(fit: WorkingFit, scans: list[Scan]) -> Mixture:
    # Each component of a smoothing spline holds O(n) numbers, so large data get fewer.
    count = min(max(1_000_000 // len(fit.residuals), min(len(scans), 3)), fit.most_components)
    found = components(scans, count)
    return Mixture(found, root_mean_square(found), scans[0].refit.reml_dof)


def root_mean_square(found: list[Component]) -> float:
    return math.hypot(*(math.sqrt(c.share) * c.scale for c in found))


def rounding(y_centre: float, y_scale: float) -> float:
    """The residual that rounding alone could leave, for y within `y_scale` of `y_centre`."""
    return 1e-11 * y_scale + 1e-14 * abs(y_centre)
