"""What every fitted curve can do."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib import progress
from splinelib.arrays import Array, Floats, batches, read_only
from splinelib.bases import calculus
from splinelib.bases.piecewise import Piecewise
from splinelib.inference import intervals
from splinelib.inference.checks import Assumptions
from splinelib.inference.student import multiplier
from splinelib.inputs.data import Data, without_missing
from splinelib.inputs.options import check_choice, check_count, check_fraction, check_number
from splinelib.plotting import Plot
from splinelib.results import plots
from splinelib.results.base import AT_CAP, OrderedFit, shaped

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from scipy.interpolate import PPoly

_CELLS_A_PIECE = 16
"""Under a link the mean is no polynomial, so each piece is searched and summed in cells."""


@dataclass(frozen=True, eq=False, repr=False)
class Fit(OrderedFit):
    """A fitted curve. Call it to evaluate it.

    A fit is immutable, owns a copy of its data, and pickles. Where x holds times, λ,
    derivatives, integrals and roughness count time in days, and time stamps without a zone are UTC.

    Attributes
    ----------
    lam : float
        The smoothing parameter λ in the data's own units; 0 for a fit with no penalty.
    df : float
        The effective degrees of freedom, which is the trace of the smoother matrix.
    criterion : str or None
        The criterion that chose λ, if one did.
    knots : ndarray
        Every distinct x for a smoothing spline, and the interior knots for other splines.

    Examples
    --------
    >>> import splinelib as sl
    >>> fit = sl.smoothing_spline([0, 1, 2, 3], [0.0, 1.0, 1.0, 0.0], lam=1.0)
    >>> round(fit(1.5), 4), round(fit.df, 4)
    (0.6912, 2.3417)
    """

    _title: str
    _data: Data
    _curve: Piecewise
    lam: float
    df: float
    criterion: str | None
    _residual_df: float
    _at_cap: bool = field(default=False, kw_only=True)

    @cached_property
    @abstractmethod
    def knots(self) -> Array: ...

    def __call__(self, x_new: ArrayLike, derivative: int = 0) -> Any:
        """The curve, or one of its derivatives, at `x_new`.

        Returns a float for one point, and otherwise an array of the shape of `x_new`; an
        (n, 1) column gives shape (n,). A derivative that jumps at a knot takes its value on the
        right there.
        """
        order = check_count(derivative, "derivative")
        x, shape = self._read(x_new)
        return shaped(self._values(x, order), shape)

    @progress.reported
    def standard_error(self, x_new: ArrayLike, derivative: int = 0) -> Any:
        """The standard error of the curve, or of its derivative, at `x_new`.

        With a penalty it is Bayesian: it allows for smoothing bias on average along the curve.
        """
        order = self._check_derivative(derivative)
        x, shape = self._read(x_new)
        return shaped(self._standard_error(x, order), shape)

    @progress.reported
    def interval(
        self, x_new: ArrayLike, level: float = 0.95, derivative: int = 0, *, kind: str = "pointwise"
    ) -> tuple[Any, Any]:
        """Lower and upper ends of an interval at `x_new`.

        Parameters
        ----------
        x_new : array_like
        level : float
        derivative : int
            Give the interval for this derivative.
        kind : {"pointwise", "simultaneous", "prediction"}
            "pointwise" holds the true curve at each point with probability `level`, on average
            along the curve. "simultaneous" holds it at all of `x_new` at once. "prediction" holds a
            new y of weight 1. About a nearly straight fit each leaves room for a faint bend, so a
            true line is held more often.
        """
        order, level = self._check_derivative(derivative), check_fraction(level, "level")
        x, shape = self._read(x_new)
        if check_choice(kind, "kind", intervals.KINDS) != "prediction":
            low, high = self._limits(x, order, level, kind)
        elif order == 0:
            low, high = self._prediction_limits(x, level)
        else:
            raise ValueError('kind="prediction" is for a new y, which has no derivative.')
        return shaped(low, shape), shaped(high, shape)

    def table(self, x_new: ArrayLike | None = None, level: float = 0.95) -> dict[str, Array]:
        """The curve, its standard error and its pointwise interval, as columns for a DataFrame.

        By default the points are those of the data, in input order.

        Examples
        --------
        >>> import splinelib as sl
        >>> hill = sl.datasets.hill()
        >>> list(sl.smoothing_spline(hill["x"], hill["y"]).table([1, 5, 9]))
        ['x', 'estimate', 'standard_error', 'lower', 'upper']
        """
        at: Any = self.x if x_new is None else x_new
        return self._tabulated(
            {self._data.x_label: at}, self(at), self.standard_error(at), self.interval(at, level)
        )

    @property
    def x(self) -> Array:
        """The x of the rows used, in input order. Zoned times are in UTC."""
        return read_only(self._data.given_x)

    @cached_property
    def fitted(self) -> Floats:
        """The curve at each row used, in input order."""
        return read_only(self._values(self._data.x, 0))

    def roots(self, value: float = 0, derivative: int = 0) -> Array:
        """The x within the data, in order, at which the curve or its derivative equals `value`.

        With ``derivative=1`` these are the peaks and troughs. A stretch on which the curve stays
        at `value` gives its two ends, and a periodic curve gives the roots of one period.

        Examples
        --------
        >>> import splinelib as sl
        >>> sl.interpolating_spline([0, 1, 2], [0, 1, 0]).roots(0.6875).round(6)
        array([0.5, 1.5])
        """
        value, order = check_number(value, "value"), check_count(derivative, "derivative")
        edges, top = self._curve.breaks, self._curve.degree - 1
        if self._link is not None:
            edges, top = calculus.subdivided(edges, _CELLS_A_PIECE), 2
        found = calculus.roots(self._values, edges, value, order, top)
        if self._curve.tails == "periodic":
            found = found[found < edges[-1]]
        return self._data.axis.decode(found)

    def integral(self, a: ArrayLike | None = None, b: ArrayLike | None = None) -> float:
        """The area under the curve from `a` to `b`, by default over the range of the data."""
        ends = [
            default if end is None else self._read_one(end, name)
            for end, name, default in zip((a, b), "ab", self._range, strict=True)
        ]
        (low, high), breaks = sorted(ends), self._curve.breaks
        area = 0.0
        if self._curve.tails == "periodic":
            period = breaks[-1] - breaks[0]
            turns, rest = divmod(high - low, period)
            low = breaks[0] + (low - breaks[0]) % period
            area, high = turns * self._area(breaks), low + rest
            breaks = np.concatenate([breaks, breaks + period])
        area += self._area(
            np.concatenate([[low], breaks[(low < breaks) & (breaks < high)], [high]])
        )
        return float(area if ends[0] <= ends[1] else -area)

    def roughness(self) -> float:
        """The integral of the squared second derivative over the range of the data."""
        return self._curve.roughness()

    def to_scipy(self, *, link: bool = False) -> PPoly:
        """The same curve, tails included, as a :class:`scipy.interpolate.PPoly`.

        For time stamps its argument is days since 1970-01-01 UTC. The mean of a count, binomial
        or hazard fit is no piecewise polynomial, so those need ``link=True``, which gives η.
        """
        if self._link is not None and not link:
            raise ValueError(
                "to_scipy() is not defined for a mean that is not a piecewise polynomial; "
                "to_scipy(link=True) gives the spline."
            )
        return self._curve.to_scipy(self._data.axis.offset)

    def plot(self, ax: Axes | None = None, *, level: float | None = 0.95) -> Axes:
        """Draw the data, the curve and its band (none if `level` is None)."""
        return self._plot(level).draw(ax)

    def _plot(self, level: float | None) -> Plot:
        grid = np.linspace(*self._range, 801)
        if len(self._curve.breaks) <= 5000:  # Narrow pieces can fall between even points.
            breaks = self._curve.breaks
            grid = np.union1d(grid, breaks[(grid[0] < breaks) & (breaks < grid[-1])])
        at = self._data.axis.decode(grid)
        plot = plots.of_data(self._plotted())
        plot.line(at, self(at), label=f"{self._title}, df = {self.df:.1f}")
        if level is not None and self._has_band:
            plot.band(at, *self.interval(at, level), label=f"{100 * level:g}% band")
            if self._has_slow_reading:
                plot.line(at, self.slow_reading(at), label="if the wiggles are noise", dashed=True)
        return plot

    def __repr__(self) -> str:
        return f"<{self._title}: n={len(self._data.x)}, df={self.df:.4g}, lam={self.lam:.4g}>"

    @property
    def _has_slow_reading(self) -> bool:
        return bool(self._findings and self._findings.correlation)

    @property
    def _met_cap(self) -> bool:
        return self._at_cap

    @property
    def _columns(self) -> list[Data]:
        return [self._data]

    def _assumptions(self) -> Assumptions:
        return replace(super()._assumptions(), curve=self._curve)

    def _check_derivative(self, derivative: int) -> int:
        """The order of a derivative whose error is asked for."""
        return check_count(derivative, "derivative")

    @property
    def _range(self) -> tuple[float, float]:
        return self._data.x.min(), self._data.x.max()

    def _details(self) -> dict[str, str]:
        lines = {"knots": f"{len(self.knots):,}" + AT_CAP * self._at_cap}
        if self.lam > 0 or self.criterion:
            chosen = f", chosen by {self.criterion}" if self.criterion else ""
            days = " (time in days)" * (self._data.axis.kind != "f")
            lines["lambda"] = f"{self.lam:.4g}{days}{chosen}"
        return lines

    def _plotted(self) -> Data:
        """The points to draw behind the curve."""
        return self._data

    def _read(self, x_new: ArrayLike, name: str = "x_new") -> tuple[Floats, tuple[int, ...]]:
        x = self._data.encode(x_new, name)
        if self._data.kept is None:
            return x if x.ndim == 1 else x.ravel(), x.shape
        (flat,), shape = without_missing([x], [self._data.x[0]])
        return flat, shape

    def _read_one(self, position: ArrayLike, name: str) -> float:
        x = self._data.axis.read(position, name)
        if x.shape:
            raise ValueError(f"{name} must be one position; got shape {x.shape}.")
        return float(x)

    def _linear_predictor(self, x: Floats) -> Floats:
        return self._curve(x)

    def _values(self, x: Floats, derivative: int) -> Floats:
        link = self._link
        if link is None:
            return self._curve(x, derivative)
        if derivative == 0:
            return link.mean(self._curve(x))
        if derivative > 3:
            raise ValueError(
                "A derivative above 3 is not defined for the mean; linear_predictor has them all."
            )
        first, second, third = link.slopes(self._curve(x))
        slope, bend, jerk = (self._curve(x, k) for k in (1, 2, 3))
        if derivative == 1:
            return first * slope
        if derivative == 2:
            return first * bend + second * slope**2
        return first * jerk + 3 * second * slope * bend + third * slope**3

    def _standard_error(self, x: Floats, derivative: int) -> Floats:
        if self._link is None:
            return self._band.standard_error(x, derivative)
        if derivative == 0:
            return self._link.slopes(self._curve(x))[0] * self._band.standard_error(x)
        error = np.empty(len(x))
        for part in batches(len(x), len(self._curve.breaks)):
            error[part] = np.linalg.norm(self._error_factor(x[part], derivative), axis=1)
        return error

    def _error_factor(self, x: Floats, derivative: int) -> Floats:
        """The band's factor for a derivative; under a link, by the delta method."""
        if self._link is None:
            return self._band.factor(x, derivative)
        if derivative > 1:
            raise ValueError(
                "The standard error of a derivative above 1 is not defined for the mean. "
                "Use derivative=0 or 1."
            )
        first, second, _ = self._link.slopes(self._curve(x))
        level, slope = self._band.factor(x), self._band.factor(x, 1)
        return np.asarray((second * self._curve(x, 1))[:, None] * level + first[:, None] * slope)

    def _limits(self, x: Floats, derivative: int, level: float, kind: str) -> tuple[Floats, Floats]:
        link, band = self._link, self._band
        if link is not None and derivative:
            errors = multiplier(level, band.dof)
            if kind == "simultaneous":
                intervals.check_joint(len(x))
                factor = self._error_factor(x, derivative)
                errors = intervals.simultaneous_multiplier(factor, band.dof, level)
            centre, error = self._values(x, derivative), self._standard_error(x, derivative)
            return centre - errors * error, centre + errors * error
        half_width = intervals.half_width(band, x, derivative, level, kind)
        centre = self._curve(x, derivative)
        low, high = centre - half_width, centre + half_width
        return self._mean(low), self._mean(high)

    def _prediction_limits(self, x: Floats, level: float) -> tuple[Floats, Floats]:
        raise ValueError(
            f'kind="prediction" is not available for a {self._title}, which does not model '
            "the spread of a new y."
        )

    def _draws(self, x: Floats, derivative: int, count: int, seed: int | None) -> Floats:
        order, band = self._check_derivative(derivative), self._band
        if order:
            factor = self._error_factor(x, order)
            return self._values(x, order) + intervals.errors(factor, band.dof, count, seed)
        eta = self._curve(x) + intervals.errors(band.factor(x), band.dof, count, seed)
        return self._mean(eta)

    def _area(self, edges: Floats) -> float:
        nodes = self._curve.degree // 2 + 1
        if self._link is not None:
            edges, nodes = calculus.subdivided(edges, _CELLS_A_PIECE), 8
        return math.fsum(calculus.cell_integrals(self._values, edges[:-1], edges[1:], nodes))
