"""A set of quantile curves that never cross."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Array, Floats, read_only
from splinelib.bases.piecewise import Piecewise
from splinelib.inference.checks import Assumptions, examine
from splinelib.inference.residuals import of_quantile
from splinelib.inputs.data import Data
from splinelib.inputs.options import check_count
from splinelib.results import plots
from splinelib.results.base import AT_CAP, Savable
from splinelib.results.checks import Checks, report

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class PercentileCurves(Savable):
    """Quantile curves in order. Call it for an array with one column for each level.

    Attributes
    ----------
    quantiles : tuple of float
        The levels, rising.
    lam, df : tuple of float
        For each level. Away from the median they describe the curve's departure from the median.
    """

    _data: Data
    _curves: tuple[Piecewise, ...]
    quantiles: tuple[float, ...]
    lam: tuple[float, ...]
    df: tuple[float, ...]
    _at_cap: bool = False

    def __call__(self, x_new: ArrayLike, derivative: int = 0) -> Floats:
        """The curves or their derivatives, in the shape of `x_new` and then an axis of levels."""
        x = self._data.axis.read(x_new, "x_new")
        values = self._values(x.ravel(), check_count(derivative, "derivative"))
        return values.reshape(*x.shape, len(self.quantiles))

    @property
    def knots(self) -> Array:
        """The interior knots, which all the curves share."""
        return read_only(self._data.axis.decode(self._curves[0].breaks)[1:-1])

    @property
    def shares(self) -> Floats:
        """The weighted share of the rows below each curve. A row on the curve counts half."""
        data, shares = self._data, []
        for curve in self._curves:
            residuals = data.y - curve(data.x)
            sides = np.sign(residuals) * (np.abs(residuals) > 1e-7 * curve.y_scale)
            shares.append(np.average((1 - sides) / 2, weights=data.weights))
        return np.array(shares)

    def check(self) -> Checks:
        """As :meth:`Fit.check`, with a check for a pattern at each level, and a plot of the
        middle."""
        data, found, middle = self._data, [], len(self.quantiles) // 2
        fitted = self._values(data.x, 0)
        for j, level in enumerate(self.quantiles):
            # Each df describes a departure from the median, so it is no guide to the residuals.
            rows = of_quantile(data, fitted[:, j], level, 1.0)
            (pattern, *others), z = examine(rows, Assumptions(), correlation=j == middle)
            found.append(replace(pattern, name=f"pattern at {level:g}"))
            if j == middle:
                of_middle = others, z, rows
        others, z, rows = of_middle
        return report("percentile curves", found + others, z, rows, [data])

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the data and the curves."""
        data = self._data
        grid = np.union1d(np.linspace(data.x.min(), data.x.max(), 801), self._curves[0].breaks)
        grid = grid[grid <= data.x.max()]
        plot, at, curves = plots.of_data(data), data.axis.decode(grid), self._values(grid).T
        for level, curve in zip(self.quantiles[::-1], curves[::-1], strict=True):  # the top first
            plot.line(at, curve, label=f"{100 * level:g}%")
        return plot.draw(ax)

    def __str__(self) -> str:
        lines = [f"Percentile curves, {len(self._data.x):,} rows", "  level   below      df"]
        for level, share, df in zip(self.quantiles, self.shares, self.df, strict=True):
            lines.append(f"  {100 * level:4g}%  {share:6.1%}  {df:6.1f}")
        if self._at_cap:
            lines.append(f"  {len(self.knots)} knots{AT_CAP}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<percentile curves: n={len(self._data.x)}, quantiles={self.quantiles}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _values(self, x: Floats, derivative: int = 0) -> Floats:
        # Ordered coefficients keep the curves in order over the data. Beyond, their straight
        # tails may meet, and there they swap.
        values = np.column_stack([curve(x) for curve in self._curves])
        if derivative == 0:
            return np.sort(values, axis=1)
        slopes = np.column_stack([curve(x, derivative) for curve in self._curves])
        breaks = self._curves[0].breaks
        beyond = (x < breaks[0]) | (x > breaks[-1])
        order = values[beyond].argsort(axis=1, kind="stable")
        slopes[beyond] = np.take_along_axis(slopes[beyond], order, axis=1)
        return slopes
