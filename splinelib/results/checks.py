"""`fit.check()`: which of a fit's assumptions the residuals bear out."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from splinelib import progress
from splinelib.arrays import Floats, read_only
from splinelib.families.dispersion import shows_dispersion
from splinelib.families.response import counted_rows
from splinelib.inference import diagnostics
from splinelib.inference.auto import Findings, changing_variance, correlation_in
from splinelib.inference.cells import Trend
from splinelib.inference.correlation import Finding
from splinelib.inference.diagnostics import LEVEL, LOOK, OK, UNSURE, Check
from splinelib.inference.likelihood_ratio import f_tail
from splinelib.inference.student import multiplier
from splinelib.inference.variance import VarianceFunction
from splinelib.inference.working_fit import WorkingFit
from splinelib.inputs.data import Data, check_data
from splinelib.inputs.options import Smoothness
from splinelib.plotting import draw_panels
from splinelib.results import common, counts, plots, residuals
from splinelib.results.residuals import Residuals
from splinelib.selection.one_lambda import choose_lam
from splinelib.solvers.kalman.problem import SmoothingProblem
from splinelib.solvers.series import Series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROW_ORDER, _FITTED = "the row order", "the fitted value"
_ALLOWED = "; the band allows for it"
_WIDTH = 79
# A count with less variance than this is nearly always 0, and says nothing of the dispersion.
_LEAST_INFORMATION = 0.1
# Correlation is taken as the whole explanation only past the upper 1% point of χ².
_CLEAR_GAIN = 6.63
# With more rows, the test for a pattern has power enough without leave-one-out.
_FEW_ROWS = 100


@dataclass(frozen=True, eq=False, repr=False)
class Checks:
    """What :meth:`Fit.check` found. Print it, plot it, or index it by a check's name.

    Each check has a `name`, a `finding` in words, and a `verdict`: "look" if the data object to
    the assumption, "ok" if they could have and did not, and otherwise "cannot tell". Sound data
    draw a "look" about one time in ten.

    Attributes
    ----------
    standardized : ndarray
        For each row that counts, √w·residual / (σ·√(1 - leverage)), with the Pearson residual for
        counts, and for a quantile the slope of its loss. A hazard has one for each stretch of time.
    """

    _title: str
    _checks: tuple[Check, ...]
    standardized: Floats
    _along: Data
    _fitted: Floats

    _repr_pretty_ = common.show_summary

    @property
    def passed(self) -> bool:
        """Whether every verdict is "ok"."""
        return all(check.verdict == OK for check in self)

    @property
    def look(self) -> list[str]:
        """The names of the checks that the fit fails."""
        return [check.name for check in self if check.verdict == LOOK]

    def plot(self, axes: Sequence[Axes] | None = None) -> list[Axes]:
        """Draw the standardized residuals in four panels."""
        return draw_panels(plots.of_residuals(self._along, self._fitted, self.standardized), axes)

    def __iter__(self) -> Iterator[Check]:
        return iter(self._checks)

    def __getitem__(self, name: str) -> Check:
        for check in self:
            if check.name == name:
                return check
        raise KeyError(f"There is no check {name!r}, only {[check.name for check in self]}.")

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        lines, width = [f"Checks of the {self._title}"], max(len(check.name) for check in self)
        for check in self:
            start = f"  {check.name:<{width}}  {check.verdict:<{len(UNSURE)}}  "
            indent = " " * len(start)
            lines += textwrap.wrap(
                check.finding, _WIDTH, initial_indent=start, subsequent_indent=indent
            )
        return "\n".join(lines)


@progress.reported
def check(self: Any) -> Checks:
    """Test the residuals for a pattern, a changing spread, correlation and outliers.

    Where the data cannot tell a stiff curve from correlated noise, both are named. A term of an
    additive model gives the checks of its model. No check can see errors that are shared by rows
    far apart in x and in the table, such as repeated readings of one subject.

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
    fit = getattr(self, "_model", None) or self
    if hasattr(fit, "quantile"):
        rows = residuals.of_quantile(fit._data, fit.fitted, fit.quantile, fit.df)
    elif hasattr(fit, "survival"):
        rows = residuals.of_hazard(fit)
    else:
        rows = residuals.of_mean(fit)
    found, z = _examine(rows, fit)
    if getattr(fit, "_at_cap", False):
        found.append(Check("basis", LOOK, "the default knots met their cap; give more"))
    return _result(fit._title, found, z, rows, fit)


def check_percentiles(self: Any) -> Checks:
    """As :meth:`Fit.check`, with a check for a pattern at each level, and a plot of the middle."""
    data, found, middle = self._data, [], len(self.quantiles) // 2
    fitted = self._values(data.x, 0)
    for j, level in enumerate(self.quantiles):
        # Each df describes a departure from the median, so it is no guide to the residuals.
        rows = residuals.of_quantile(data, fitted[:, j], level, 1.0)
        (pattern, *others), z = _examine(rows, self, j == middle)
        found.append(replace(pattern, name=f"pattern at {level:g}"))
        if j == middle:
            kept = others, z, rows
    return _result("percentile curves", found + kept[0], kept[1], kept[2], self)


def _result(title: str, found: list[Check], z: Floats, rows: Residuals, fit: Any) -> Checks:
    first = {fit._data.x_label: fit._data.counted()[0]}
    name, x = next(iter((rows.columns or rows.groups or first).items()))
    columns = fit._table.columns.values() if hasattr(fit, "_table") else [fit._data]
    data = next(data for data in columns if data.x_label == name)
    return Checks(title, tuple(found), read_only(z), replace(data, x=x, y=z), rows.fitted)


def _examine(rows: Residuals, fit: Any, correlation: bool = True) -> tuple[list[Check], Floats]:
    """The checks that apply to this kind of fit, and the standardized residuals."""
    working, is_gaussian = _working_fit(rows), rows.kind == "gaussian"
    if working.residual_df < 0.5 or working.is_exact:
        is_mean = is_gaussian or rows.deviance is not None
        names = ("pattern", "spread", "correlation", "outliers") if is_mean else ("pattern",)
        why = "the fit passes through every point"
        return [Check(name, UNSURE, why) for name in names], np.zeros(len(rows.values))
    if rows.kind == "hazard":
        return [_hazard_pattern(rows, working)], rows.values * np.sqrt(rows.weights)
    pearson = rows.values / working.unit * np.sqrt(rows.weights / rows.weights.max())
    band, variance = _band_findings(fit), VarianceFunction()
    if is_gaussian:
        variance = changing_variance(working)
    factors = variance(working.points)
    even = pearson / np.sqrt(factors)
    serial, found = Check("correlation", UNSURE, ""), None
    if correlation:
        found = correlation_in(working, rows.weights / factors)
        shown = found
        if (
            found
            and found.is_correlated
            and band.correlation
            and band.correlation.time == found.time
        ):
            shown = band.correlation  # so that the summary and the check give one figure
        serial = diagnostics.correlation(working, rows.weights / factors, shown)

    checks = [_pattern(rows, working, even, found, serial.verdict != OK, fit)]
    if len(rows.columns) + len(rows.groups) > 1:
        columns = {name: working.series[name] for name in {**rows.columns, **rows.groups}}
        checks.append(diagnostics.interaction(columns, even, working.residual_df))
    sizes = None
    if is_gaussian:
        allowed = band.variance.curves  # Then the summary has given a figure, and this is the same.
        spread = diagnostics.spread(band.variance if allowed else variance, working)
        checks.append(replace(spread, finding=spread.finding + _ALLOWED) if allowed else spread)
        sizes = _standardized(even, rows)
    elif rows.deviance is not None:
        checks.append(_dispersion(rows, fit))
        sizes = rows.deviance / np.sqrt(np.maximum(1 - rows.leverage, 1e-12) * fit._dispersion)
    checks.append(_with_consequence(serial, found, rows, fit))
    if sizes is not None:
        checks.append(diagnostics.outliers(sizes, rows.leverage, rows.places, working.residual_df))
    return checks, _standardized(pearson, rows)


def _band_findings(fit: Any) -> Findings:
    """What the fit's own default band allows for."""
    found = getattr(fit, "_findings", None) if getattr(fit, "noise", None) == "auto" else None
    return found or Findings(math.inf)


def _with_consequence(serial: Check, found: Finding | None, rows: Residuals, fit: Any) -> Check:
    """The check of correlation, with what the fit and its band make of it."""
    finding, banded = serial.finding, _band_findings(fit).correlation
    if serial.verdict != LOOK:
        return serial
    if found is None or not found.is_correlated:
        advice = ". If they form a group, give it a random_effect" * hasattr(fit, "terms")
        return replace(serial, finding=finding + advice)
    if getattr(fit, "noise", None) == "ar1" and getattr(fit, "time", found.time) == found.time:
        return Check(serial.name, OK, f"{finding}, as the model has it")
    if not rows.is_table and not found.features and rows.df > 1.5 * found.df + 2:
        finding += "; the fit follows it"
    if banded and banded.time == found.time:
        finding += _ALLOWED
    elif found.time == _ROW_ORDER:
        finding += ". The band ignores it" + _remedies(fit)
    return replace(serial, finding=finding)


def _remedies(fit: Any) -> str:
    """For correlation along the rows of a table: those that this fit could take, and has not."""
    if not hasattr(fit, "terms"):
        return ""
    remedies = []
    if not any(term.kind == "random" for term in fit._terms.terms):
        remedies.append("random_effect for repeated measures")
    if fit.family == "gaussian" and fit.noise != "ar1" and not fit._terms.blocked:
        remedies.append('noise="ar1"')
    return ": use " + ", or ".join(remedies) if remedies else ""


def _standardized(pearson: Floats, rows: Residuals) -> Floats:
    variance = float(pearson @ pearson) / (len(pearson) - rows.df)
    return np.asarray(pearson / np.sqrt(variance * np.maximum(1 - rows.leverage, 1e-12)))


def _working_fit(rows: Residuals) -> WorkingFit:
    """Correlation is tested beside a spline of any df, so that a stiff fit is not blamed on it."""
    covariates, times = {**rows.columns, **rows.groups}, dict(rows.columns)
    if len(covariates) != 1:
        covariates[_FITTED] = rows.fitted
    if rows.is_table and not any(map(_is_monotone, times.values())) and not rows.is_sorted_by_y:
        times[_ROW_ORDER] = np.arange(float(len(rows.values)))

    return WorkingFit(
        points=covariates,
        residuals=rows.values,
        weights=rows.weights,
        df=rows.df,
        leverage=lambda: rows.leverage,
        covariates={name: itemgetter(name) for name in covariates},
        times=times,
        trend=lambda time: Trend(rows.parts.get(time, np.zeros(len(rows.values)))),
        unit=float(np.abs(rows.values).max()) or 1.0,
        rounding=rows.rounding,
    )


def _is_monotone(x: Floats) -> bool:
    steps = np.diff(x)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _pattern(
    rows: Residuals,
    working: WorkingFit,
    z: Floats,
    found: Finding | None,
    may_be_noise: bool,
    fit: Any,
) -> Check:
    """Whether the fit is too stiff, and whether correlated noise would explain that away."""
    series = {name: working.series[name] for name in working.covariates}
    curve = getattr(fit, "_curve", None)
    is_periodic = curve is not None and curve.tails == "periodic"
    if curve is not None and is_periodic:
        x, start = next(iter(rows.columns.values())), curve.breaks[0]
        series["the phase"] = Series.along(np.mod(x - start, curve.breaks[-1] - start))
    is_curve = curve is not None and not is_periodic
    df = rows.df if is_curve else 1.0
    name, p_value = diagnostics.pattern_along(series, z, df)
    if rows.kind == "tied quantile":
        return Check("pattern", UNSURE, "many y are equal, so their signs say little")
    if found and found.is_missed:
        return Check("pattern", LOOK, f"the fit misses {found.features} along {found.time}")
    if found is None:
        if is_curve and rows.kind == "gaussian" and (better := _left_out_df(rows)):
            finding = f"the fit is too stiff: {better:.0f} df halve its leave-one-out error"
        elif p_value < LEVEL:
            finding = f"the fit is too stiff along {name}"
        else:
            return diagnostics.passing("pattern", "none is left", working.residual_df)
        doubt = ", unless the noise is correlated, which these data cannot rule out"
        return Check("pattern", LOOK, finding + doubt * may_be_noise)
    if is_curve and found.df > 1.5 * df + 2:
        return Check("pattern", LOOK, f"the fit is too stiff along {found.time}, noise apart")
    others = {other: s for other, s in series.items() if other not in (found.time, _FITTED)}
    if others and (other := diagnostics.pattern_along(others, z, 1.0))[1] < LEVEL:
        return Check("pattern", LOOK, f"the fit is too stiff along {other[0]}")
    # It takes many independent stretches of noise to show that nothing else hides in it.
    stretches = len(found.cells.x) * (1 - found.rho) / (1 + found.rho)
    if found.gain > _CLEAR_GAIN and stretches >= diagnostics.ENOUGH_DOF:
        return Check("pattern", OK, "none but what correlated noise explains")
    finding = "the curve may have detail that the fit misses, or the noise may be correlated"
    return Check("pattern", UNSURE, finding + "; these data cannot say which")


def _left_out_df(rows: Residuals) -> float | None:
    """The df of the smoothing spline that leave-one-out chooses, if that halves the fit's score."""
    if len(rows.values) > _FEW_ROWS:
        return None
    (name, x), residual_shares = (
        next(iter(rows.columns.items())),
        np.maximum(1 - rows.leverage, 1e-12),
    )
    problem = SmoothingProblem(check_data(x, rows.values + rows.parts[name], rows.weights, "raise"))
    if len(problem.knots) < 4:
        return None
    lam = choose_lam(problem, Smoothness(None, None, "loocv", 10))[0]
    finite = np.array([1 / max(problem.flexibility(lam), 1e-300)])
    own = np.average((rows.values / problem.height / residual_shares) ** 2, weights=rows.weights)
    df = problem.df(lam)
    return df if problem.scores("loocv", 0, finite)[0] < own / 2 and df > rows.df + 1 else None


def _dispersion(rows: Residuals, fit: Any) -> Check:
    """Pearson's statistic, against the variance that the band assumes."""
    if not shows_dispersion(fit._family, counted_rows(fit._data, fit._exposure)[1]):
        return Check("spread", OK, "a yes or no has only the variance that its mean gives")
    if counts.has_amounts(fit):
        return Check("spread", OK, "y holds no counts, so its dispersion is estimated")
    if fit._dispersion != 1:  # The summary gives this figure too.
        finding = f"the variance is {fit._dispersion:.3g} times the {fit._family.title} family's"
        return Check("spread", LOOK, finding + _ALLOWED)
    telling = rows.weights >= _LEAST_INFORMATION
    squares = (rows.weights * rows.values**2)[telling]
    residual_df = float((1 - rows.leverage)[telling].sum())
    if residual_df < 1 or not squares.any():
        return Check("spread", UNSURE, "the expected counts are too small")
    ratio = float(squares.sum()) / residual_df
    error = max(float(squares.std()) / ratio, math.sqrt(2)) / math.sqrt(residual_df)
    finding = f"the variance is {ratio:.2f} times the {fit._family.title} family's"
    if abs(math.log(ratio)) > multiplier(1 - LEVEL) * error:
        return Check("spread", LOOK, finding)
    return diagnostics.passing("spread", finding, residual_df)


def _hazard_pattern(rows: Residuals, working: WorkingFit) -> Check:
    """Pearson's test of the events in each stretch of time, and the test along them."""
    z, dof = rows.values * np.sqrt(rows.weights), working.residual_df
    along = diagnostics.pattern_along(working.series, z, rows.df)[1]
    if 2 * min(along, f_tail(float(z @ z), dof, math.inf)) < LEVEL:
        return Check("pattern", LOOK, "the fit is too stiff: events stray from those expected")
    return diagnostics.passing("pattern", "events are as expected in each stretch of time", dof)
