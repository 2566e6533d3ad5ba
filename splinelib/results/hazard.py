"""A fitted hazard."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Floats, read_only
from splinelib.bases.calculus import cell_integrals
from splinelib.families.links import LOG, Link
from splinelib.inference.band import Band, ClassicalBand
from splinelib.inference.residuals import Residuals
from splinelib.inputs.data import Data
from splinelib.results.base import shaped
from splinelib.results.spline import LinkedSplineFit
from splinelib.solvers.follow_up import FollowUp
from splinelib.solvers.posterior import BasisPosterior
from splinelib.solvers.quadrature import FINE_CELLS, graded_cells

_EVENTS_A_STRETCH = 5
_MOST_STRETCHES = 100


@dataclass(frozen=True, eq=False, repr=False)
class HazardFit(LinkedSplineFit):
    """A fitted hazard. Calling it gives the rate of events among those still at risk.

    `x` holds the times and `y` the events. `fitted` is each row's cumulative hazard while it was
    followed, its expected number of events, so `residuals` are martingale residuals. Durations
    count in days. With delayed entry the curve starts at the earliest entry, and survival is
    among those alive then.
    """

    _posterior: BasisPosterior
    noise: str = "classical"
    _entry: Floats | None = None
    _intervals: int = 0
    """How many intervals the events were rounded into, or 0 if their times are exact."""

    family = "poisson"

    def cumulative_hazard(self, times: ArrayLike) -> Any:
        """The integral of the hazard H(t), from the start to each time; 0 before the start."""
        x, shape = self._read(times, "times")
        return shaped(self._integral(x), shape)

    def survival(self, times: ArrayLike) -> Any:
        """S(t), the probability of having had no event by each time."""
        return np.exp(-self.cumulative_hazard(times))

    @cached_property
    def fitted(self) -> Floats:
        """The cumulative hazard from each row's entry to its time."""
        before = 0 if self._entry is None else self._integral(self._entry)
        return read_only(self._integral(self._data.x) - before)

    @property
    def _link(self) -> Link:
        return LOG

    @cached_property
    def _band(self) -> Band:
        return ClassicalBand(self._posterior, 1.0)

    @property
    def _has_band(self) -> bool:
        return True

    def _noise_summary(self) -> dict[str, str]:
        rounded = f", at times rounded into {self._intervals:,} intervals" * (self._intervals > 0)
        return {"events": f"{self._data.weights @ self._data.y:,.10g}{rounded}"}

    def _residuals_to_check(self) -> Residuals:
        """Events less those expected, in stretches of time that hold about equally many."""
        data, died = self._data, self._data.weights * self._data.y
        stretches = max(min(int(np.count_nonzero(died)) // _EVENTS_A_STRETCH, _MOST_STRETCHES), 1)
        levels = np.arange(1, stretches) / stretches
        edges = np.union1d(np.quantile(data.x[died > 0], levels, method="lower"), self._range)
        leaves = self._integral(data.x)
        enters = leaves - self.fitted
        if self._intervals:  # A rounded event came, on average, before its time.
            ends = np.union1d(data.x[died > 0], edges[0])
            before = self._integral(ends[np.maximum(ends.searchsorted(data.x) - 1, 0)])
            step = np.maximum(leaves - np.maximum(before, enters), 1e-6)
            leaves = leaves - data.y * (step - 1 + step / np.expm1(np.minimum(step, 700)))
        totals = [data.weights @ np.clip(top, enters, leaves) for top in self._integral(edges)]
        place = np.maximum(edges.searchsorted(data.x) - 1, 0)
        events, expected = np.bincount(place, died, len(edges) - 1), np.diff(totals)
        middles = (edges[:-1] + edges[1:]) / 2
        rows = expected > 0
        count, label = np.count_nonzero(rows), self._data.x_label
        return Residuals(
            are_events=True,
            columns={label: middles[rows]},
            parts={label: np.zeros(count)},
            values=events[rows] / expected[rows] - 1,
            weights=expected[rows],
            leverage=np.zeros(count),
            fitted=self._values(middles[rows], 0),
            places=np.arange(count),
            df=self.df,
        )

    def _plotted(self) -> Data:
        """Crude rates, each over a stretch of time that holds about as many events as the rest."""
        data = self._data
        deaths, entry = data.weights * data.y, 0 * data.x if self._entry is None else self._entry
        rows = data.weights > 0
        follow_up = FollowUp(data.x[rows], data.y[rows], data.weights[rows], entry[rows])
        levels = np.linspace(0, 1, min(int(np.sqrt(np.count_nonzero(deaths))), 50) + 1)[1:-1]
        edges = np.union1d(np.quantile(data.x[deaths > 0], levels), self._range)
        if follow_up.intervals is not None:  # No stretch may split an interval.
            ends = follow_up.intervals.ends
            inner = ends[np.minimum(ends.searchsorted(edges[1:-1]), len(ends) - 1)]
            edges = np.union1d(inner, self._range)
        nodes, masses = follow_up.rule(edges)
        at_risk = np.histogram(nodes, edges, weights=masses)[0]
        events = np.histogram(follow_up.event_times, edges, weights=follow_up.events)[0]
        rates = np.divide(events, at_risk, out=np.full(len(events), np.nan), where=at_risk > 0)
        middles = (edges[:-1] + edges[1:]) / 2
        return replace(data, x=middles, given_x=data.axis.decode(middles), y=rates)

    @property
    def _range(self) -> tuple[float, float]:
        return float(self._curve.breaks[0]), float(self._curve.breaks[-1])

    def _integral(self, times: Floats) -> Floats:
        edges = graded_cells(self._spline.basis.breaks, FINE_CELLS)
        inside = np.clip(times, edges[0], edges[-1])
        cells = edges.searchsorted(inside, side="right") - 1
        before = np.concatenate([[0], self._between(edges[:-1], edges[1:]).cumsum()])
        # Beyond the data the log hazard is a line, so the integral has a closed form.
        beyond, slope = np.maximum(times - edges[-1], 0), self._curve(edges[-1:], 1)[0]
        with np.errstate(over="ignore"):
            tail = np.expm1(slope * beyond) / slope if slope else beyond
        tail = np.where(beyond > 0, tail * self._values(edges[-1:], 0), 0)
        within = before[cells] + self._between(edges[cells], inside)
        return np.asarray(np.minimum(within, np.append(before[1:], np.inf)[cells]) + tail)

    def _between(self, starts: Floats, ends: Floats) -> Floats:
        return cell_integrals(self._values, starts, ends, 4)
