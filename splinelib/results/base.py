"""What every fit can do, and the few base classes from which each kind of fit is put together.

    Result              the rows, draws, contrasts, checks and the summary
      OrderedFit        a fit whose noise may be correlated along some order of the rows
        Fit             evaluation and `interval` on one x (curve.py)
      TableFit          evaluation and `interval` on several x (table.py)
      MeanFit           a fit to the mean of y (mean.py): by least squares, or in a family

A class inherits only what it can do. The statistics are in `splinelib.inference`.
"""

from __future__ import annotations

import math
import os
from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from splinelib import progress
from splinelib.arrays import Array, Floats, read_only
from splinelib.families.links import Link
from splinelib.inference import intervals
from splinelib.inference.auto import Findings
from splinelib.inference.band import Band
from splinelib.inference.checks import Assumptions, examine
from splinelib.inference.diagnostics import LOOK, Check
from splinelib.inference.residuals import Residuals
from splinelib.inputs.data import Data, Shape
from splinelib.inputs.options import check_choice, check_fraction
from splinelib.results.checks import Checks, report
from splinelib.saving import files
from splinelib.solvers.posterior import Points

AT_CAP = " (the cap on default knots was met, so they may limit the fit)"


class Savable:
    """Anything that a fitting function returns."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write this result, with its data, to a file that :func:`load` opens in any later
        version."""
        files.save(self, path)


class Result(Savable, ABC):
    """A fitted function with a band."""

    if TYPE_CHECKING:  # Each kind of fit has these, as a field or as a property.

        @property
        def _title(self) -> str: ...

        @property
        def _data(self) -> Data: ...

        @property
        def df(self) -> float: ...

        @property
        def _residual_df(self) -> float: ...

    @cached_property
    @abstractmethod
    def fitted(self) -> Floats: ...

    @cached_property
    @abstractmethod
    def _band(self) -> Band:
        """The error of the linear predictor. Intervals, draws and contrasts all come from it."""

    @property
    @abstractmethod
    def _columns(self) -> list[Data]:
        """The rows used, once for each x."""

    @abstractmethod
    def _read(self, new: Any, name: str, /) -> tuple[Points, tuple[int, ...]]:
        """The user's argument `name` as points, and the shape that the answer should have."""

    @abstractmethod
    def _linear_predictor(self, points: Points, /) -> Floats: ...

    @abstractmethod
    def _draws(
        self, points: Points, derivative: int, count: int, seed: int | None, /
    ) -> Floats: ...

    @abstractmethod
    def _details(self) -> dict[str, str]:
        """The lines of the summary that belong to this kind of fit."""

    @cached_property
    def y(self) -> Floats:
        """The y of the rows used."""
        return read_only(self._data.y)

    @cached_property
    def weights(self) -> Floats:
        """The weights of the rows used."""
        return read_only(self._data.weights)

    @cached_property
    def kept(self) -> Array:
        """For each input row, False if ``missing="drop"`` left it out."""
        mask = self._data.kept
        return read_only(np.ones(len(self._data.x), bool) if mask is None else mask)

    @cached_property
    def residuals(self) -> Floats:
        """y less the fitted values."""
        return read_only(self._data.y - self.fitted)

    @progress.reported
    def draws(self, new: Any, count: int, seed: int | None = 0, *, derivative: int = 0) -> Floats:
        """`count` functions that the data allow, drawn from the posterior, at up to 5,000 points.

        The result has one draw to a row. Work out a peak or an area for each, and the quantiles of
        those give its interval. For a curve, `derivative` gives draws of that derivative.
        """
        points, shape = self._read(new, "new")
        intervals.check_joint(math.prod(shape))
        drawn = masked(self._draws(points, derivative, count, seed), shape)
        return drawn.reshape(len(drawn), *shape)

    @progress.reported
    def contrast(
        self, a: Any, b: Any, level: float = 0.95, *, kind: str = "pointwise"
    ) -> tuple[Any, Any, Any]:
        """The fit at `a` less the fit at `b`, and the lower and upper ends of its interval.

        It is on the scale of the link, so its exponential is an odds ratio for a binomial fit, and
        a rate ratio for counts. `a` and `b` are equally many points, or one of them is a single
        reference point. `kind` is "pointwise" or "simultaneous".
        """
        check_choice(kind, "kind", intervals.KINDS[:2])
        (first, shape), (second, other_shape) = self._read(a, "a"), self._read(b, "b")
        split, others = math.prod(shape), math.prod(other_shape)
        if shape != other_shape and 1 not in (split, others):
            raise ValueError(
                f"a has shape {shape} and b has shape {other_shape}; give equally many points, or "
                "one reference point."
            )
        intervals.check_joint(max(split, others))
        both = np.concatenate([first, second], axis=-1)
        points = list(both) if isinstance(first, list) else both
        eta, band = self._linear_predictor(points), self._band
        level, factor = check_fraction(level, "level"), band.factor(points)
        half_width = intervals.difference_half_width(factor, split, band.dof, level, kind)
        estimate = masked(eta[:split], shape) - masked(eta[split:], other_shape)
        shape = np.broadcast_shapes(shape, other_shape)
        low, high = estimate - half_width, estimate + half_width
        return shaped(estimate, shape), shaped(low, shape), shaped(high, shape)

    @progress.reported
    def check(self) -> Checks:
        """Test the residuals for a pattern, a changing spread, correlation and outliers.

        Where the data cannot tell a stiff curve from correlated noise, both are named. A term of an
        additive model gives the checks of its model. No check can see errors that are shared by
        rows far apart in x and in the table, such as repeated readings of one subject.

        Returns
        -------
        Checks

        Examples
        --------
        >>> import splinelib as sl
        >>> sine = sl.datasets.sine()
        >>> sl.smoothing_spline(sine["x"], sine["y"], df=4).check().look
        ['pattern']
        """
        rows = self._residuals_to_check()
        found, z = examine(rows, self._assumptions())
        if self._met_cap:
            found.append(Check("basis", LOOK, "the default knots met their cap; give more"))
        return report(self._title, found, z, rows, self._columns)

    @progress.reported
    def __str__(self) -> str:
        dropped = len(self.kept) - len(self.y)
        rows = f"{len(self.y):,}" + f" ({dropped:,} dropped as missing)" * (dropped > 0)
        entries = {"rows": rows, **self._details(), "df": f"{self.df:.2f}", **self._noise_summary()}
        lines = [f"  {name:<12}{value}" for name, value in entries.items()]
        return "\n".join([self._title[0].upper() + self._title[1:], *lines])

    @staticmethod
    def _tabulated(
        at: dict[Any, Any], estimate: Any, error: Any, limits: tuple[Any, Any]
    ) -> dict[Any, Array]:
        """Flat columns of one length. A column of `at` keeps its name, if that is free."""
        found = {
            "estimate": estimate,
            "standard_error": error,
            "lower": limits[0],
            "upper": limits[1],
        }
        given = {f"{name} (x)" if name in found else name: x for name, x in at.items()}
        count = np.size(estimate)
        return {name: np.resize(np.ravel(x), count) for name, x in (given | found).items()}

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """IPython's hook, so that a result displays as its summary."""
        printer.text(str(self))

    @property
    def _link(self) -> Link | None:
        """None if the fitted function is the linear predictor itself."""
        return None

    def _mean(self, eta: Floats) -> Floats:
        return eta if self._link is None else self._link.mean(eta)

    @property
    def _has_band(self) -> bool:
        return self._residual_df > 1e-9

    @property
    def _met_cap(self) -> bool:
        """Whether the default knots could not grow as far as the data asked."""
        return False

    @cached_property
    def _findings(self) -> Findings | None:
        """What the study of the noise (`inference.auto`) found; None if no study is made."""
        return None

    def _residuals_to_check(self) -> Residuals:
        """Each fit that does not pass `check` on to its model gives these."""
        raise NotImplementedError

    def _assumptions(self) -> Assumptions:
        return Assumptions(band_findings=lambda: self._findings)

    def _noise_summary(self) -> dict[str, str]:
        """The last lines of the summary."""
        return {}

    def _readings(self, findings: Findings, offers_ar1: bool = False) -> dict[str, str]:
        """The two readings of correlated data, with their df and the call that gives each."""
        found, mixture = findings.correlation, findings.mixture
        if found is None or mixture is None:
            return {}
        slow, call = f"df {mixture.df:.1f}", "fit.slow_reading"
        if found.features:
            slow += f" plus {found.features}"
        elif found.best.share == 1 and offers_ar1:
            call += ', close to noise="ar1"'
        return {
            "reading 1": f'wiggles as signal, df {self.df:.1f}: noise="classical"',
            "reading 2": f"wiggles as noise, {slow}: {call}",
        }

    def _require_residuals(self, what: str) -> None:
        if self._residual_df <= 0:
            raise ValueError(
                f"{what} cannot be estimated: the fit has as many parameters as rows, so it "
                "passes through any y. Use more rows or fewer knots."
            )


class OrderedFit(Result):
    """A fit whose rows have an order, along which the noise may be correlated."""

    @progress.reported
    def slow_reading(self, new: Any) -> Any:
        """The fit at new points, if its wiggles are the correlated noise that the summary reports.

        It is the mean of the posterior that gives the default band, which is wide where this and
        the fit differ. With no correlation found, it is the fit or very near it.
        """
        points, shape = self._read(new, "new")
        eta = self._linear_predictor(points) + self._band.offset(points)
        return shaped(self._mean(eta), shape)


def masked(values: Floats, shape: tuple[int, ...]) -> Floats:
    """With NaN, along the last axis, for the new points that had a missing value."""
    missing = shape.missing if isinstance(shape, Shape) else None
    return values if missing is None else np.where(missing, np.nan, values)


def shaped(values: Floats, shape: tuple[int, ...]) -> Any:
    """Values at new points in the shape that the points had: a float for a single one."""
    values = masked(values, shape)
    return values.reshape(shape) if shape else float(values[0])
