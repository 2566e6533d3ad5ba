"""Members that several kinds of result share.

Each is written once here, and a class lists those that it has. So no result inherits something
that it must then refuse.
"""

from __future__ import annotations

import math
import os
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from splinelib import progress
from splinelib.arrays import Array, Floats, read_only
from splinelib.inference import intervals
from splinelib.inputs.options import check_choice, check_fraction
from splinelib.storage import files

if TYPE_CHECKING:
    from splinelib.inference.auto import Findings
    from splinelib.results.curve import Fit
    from splinelib.results.table import TableFit

Result: TypeAlias = "Fit | TableFit"
AT_CAP = " (the cap on default knots was met, so they may limit the fit)"


def y(self: Result) -> Floats:
    """The y of the rows used."""
    return read_only(self._data.y)


def weights(self: Result) -> Floats:
    """The weights of the rows used."""
    return read_only(self._data.weights)


def kept(self: Result) -> Array:
    """For each input row, False if ``missing="drop"`` left it out."""
    mask = self._data.kept
    return read_only(np.ones(len(self._data.x), bool) if mask is None else mask)


def residuals(self: Result) -> Floats:
    """y less the fitted values."""
    return read_only(self._data.y - self.fitted)


def sigma(self: Any) -> float:
    """The estimated noise standard deviation of a row of weight 1: √(RSS / (n - df))."""
    require_residuals(self, "The noise level")
    return float(self._residual_norm / math.sqrt(self._residual_df))


@progress.reported
def draws(
    self: Result, new: Any, count: int, seed: int | None = 0, *, derivative: int = 0
) -> Floats:
    """`count` functions that the data allow, drawn from the posterior, at up to 5,000 points.

    The result has one draw to a row. Work out a peak or an area for each, and the quantiles of
    those give its interval. For a curve, `derivative` gives draws of that derivative.
    """
    points: Any
    points, shape = self._read(new, "new")
    intervals.check_joint(math.prod(shape))
    drawn = self._draws(points, derivative, count, seed)
    return drawn.reshape(len(drawn), *shape)


@progress.reported
def contrast(
    self: Result, a: Any, b: Any, level: float = 0.95, *, kind: str = "pointwise"
) -> tuple[Any, Any, Any]:
    """The fit at `a` less the fit at `b`, and the lower and upper ends of its interval.

    It is on the scale of the link, so its exponential is an odds ratio for a binomial fit, and a
    rate ratio for counts. `a` and `b` are equally many points, or one of them is a single
    reference point. `kind` is "pointwise" or "simultaneous".
    """
    check_choice(kind, "kind", intervals.KINDS[:2])
    (first, shape), (second, other_shape) = self._read(a, "a"), self._read(b, "b")
    split, others = math.prod(shape), math.prod(other_shape)
    if shape != other_shape and 1 not in (split, others):
        raise ValueError(
            f"a has shape {shape} and b has shape {other_shape}; give equally many points, or one "
            "reference point."
        )
    intervals.check_joint(max(split, others))
    both = np.concatenate([first, second], axis=-1)
    points: Any = list(both) if isinstance(first, list) else both
    eta, band = self._linear_predictor(points), self._band
    level = check_fraction(level, "level")
    half_width = intervals.difference_half_width(band.factor(points), split, band.dof, level, kind)
    estimate, shape = eta[:split] - eta[split:], np.broadcast_shapes(shape, other_shape)
    return (
        shaped(estimate, shape),
        shaped(estimate - half_width, shape),
        shaped(estimate + half_width, shape),
    )


@progress.reported
def slow_reading(self: Result, new: Any) -> Any:
    """The fit at new points, if its wiggles are the correlated noise that the summary reports.

    It is the mean of the posterior that gives the default band, which is wide where this and the
    fit differ. With no correlation found, it is the fit or very near it.
    """
    points: Any
    points, shape = self._read(new, "new")
    eta = self._linear_predictor(points) + self._band.offset(points)
    return shaped(eta if self._link is None else self._link.mean(eta), shape)


@progress.reported
def summary(self: Result) -> str:
    dropped = len(self.kept) - len(self.y)
    rows = f"{len(self.y):,}" + f" ({dropped:,} dropped as missing)" * (dropped > 0)
    entries = {"rows": rows, **self._details(), "df": f"{self.df:.2f}", **self._noise_summary()}
    lines = [f"  {name:<12}{value}" for name, value in entries.items()]
    return "\n".join([self._title[0].upper() + self._title[1:], *lines])


def noise_summary(self: Any) -> dict[str, str]:
    """The last lines of the summary of a least-squares fit."""
    lines = {"noise s.d.": f"{self.sigma:.4g}"} if self._residual_df > 1e-9 else {}
    if getattr(self, "noise", None) == "auto" and self._has_band:
        lines |= {"noise": str(self._findings), **readings(self, self._findings)}
    return lines


def readings(self: Any, findings: Findings) -> dict[str, str]:
    """The two readings of correlated data, with their df and the call that gives each."""
    found, mixture = findings.correlation, findings.mixture
    if found is None or mixture is None:
        return {}
    slow, call = f"df {mixture.df:.1f}", "fit.slow_reading"
    if found.features:
        slow += f" plus {found.features}"
    elif found.best.share == 1 and self._link is None and not hasattr(self, "quantile"):
        call += ', close to noise="ar1"'
    return {
        "reading 1": f'wiggles as signal, df {self.df:.1f}: noise="classical"',
        "reading 2": f"wiggles as noise, {slow}: {call}",
    }


def through_every_point(self: Any) -> dict[str, str]:
    """For ``noise="ar1"``, a line in place of a ρ that the fit has no residuals to show."""
    if self._residual_df >= 1 or self._findings is None:
        return {}
    return {
        "noise": "the curve passes through every point, so rho is not determined; "
        "bands allow for the doubt about lambda and rho"
    }


def rounding(level: float, height: float) -> float:
    """The size of a residual that rounding alone could leave, for y within `height` of `level`."""
    return 1e-11 * height + 1e-14 * abs(level)


def show_summary(self: object, printer: Any, cycle: bool) -> None:
    """IPython's hook, so that a result displays as its summary."""
    printer.text(str(self))


def save(self: object, path: str | os.PathLike[str]) -> None:
    """Write this result, with its data, to a file that :func:`load` opens in any later version."""
    files.save(self, path)


def require_residuals(self: Result, what: str) -> None:
    if self._residual_df <= 0:
        raise ValueError(
            f"{what} cannot be estimated: the fit has as many parameters as rows, so it "
            "passes through any y. Use more rows or fewer knots."
        )


def shaped(values: Floats, shape: tuple[int, ...]) -> Any:
    """Values at new points in the shape that the points had: a float for a single one."""
    return values.reshape(shape) if shape else float(values[0])
