"""The checks of a fit's residuals in chapter 16: which tests apply, and what they say together."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.piecewise import Piecewise
from splinelib.inference import diagnostics
from splinelib.inference.auto import Findings, changing_variance, correlation_in
from splinelib.inference.cells import Trend
from splinelib.inference.correlation import SerialFinding
from splinelib.inference.diagnostics import LEVEL, LOOK, OK, UNSURE, Check
from splinelib.inference.likelihood_ratio import f_tail
from splinelib.inference.residuals import Residuals
from splinelib.inference.student import multiplier
from splinelib.inference.variance import VarianceFunction
from splinelib.inference.working_fit import ROW_ORDER, WorkingFit
from splinelib.inputs.data import check_data
from splinelib.inputs.options import Smoothness
from splinelib.noise.series import Series
from splinelib.selection.one_lambda import choose_lam
from splinelib.solvers.kalman.problem import SmoothingProblem

_FITTED = "the fitted value"
ALLOWED = "; the band allows for it"
# A count with less variance than this is nearly always 0, and says nothing of the dispersion.
_LEAST_INFORMATION = 0.1
# Correlation is taken as the whole explanation only past the upper 1% point of χ².
_CLEAR_GAIN = 6.63
# With more rows, the test for a pattern has power enough without leave-one-out.
_FEW_ROWS = 100


@dataclass(frozen=True, eq=False)
class Assumptions:
    """What a fit and its band already allow for, and what else its user could ask for."""

    curve: Piecewise | None = None
    """The fit, if it is one curve in one x."""
    band_findings: Callable[[], Findings | None] = lambda: None
    """What the default band found in the noise, if the fit has that band."""
    ar1_along: str | None = None
    within: tuple[Check, Callable[[Floats], Floats] | None] | None = None
    """For noise that is correlated within subjects: its verdict, and any whitening of residuals."""
    takes_random_effects: bool = False
    remedies: Sequence[str] = ()
    """For correlation along the rows of a table: those that the fit could take, and has not."""


def examine(
    rows: Residuals, assumed: Assumptions, correlation: bool = True
) -> tuple[list[Check], Floats]:
    """The checks that apply to this kind of fit, and the standardized residuals."""
    working = _working_fit(rows)
    if working.residual_df < 0.5 or working.is_exact:
        is_mean = rows.is_least_squares or rows.deviance is not None
        names = ("pattern", "spread", "correlation", "outliers") if is_mean else ("pattern",)
        why = "the fit passes through every point"
        return [Check(name, UNSURE, why) for name in names], np.zeros(len(rows.values))
    if rows.are_events:
        return [_hazard_pattern(rows, working)], rows.values * np.sqrt(rows.weights)
    pearson = rows.values / working.unit * np.sqrt(rows.weights / rows.weights.max())
    band, variance = assumed.band_findings() or Findings(math.inf), VarianceFunction()
    if rows.is_least_squares:
        variance = changing_variance(working)
    factors = variance(working.points)
    even = pearson / np.sqrt(factors)
    serial, found = Check("correlation", UNSURE, ""), None
    if assumed.within:  # The other checks are then of what that noise leaves unexplained.
        serial, whiten = assumed.within
        even = whiten(rows.values / working.unit) if whiten else even
    elif correlation:
        found = band.finding
        if not band.is_chosen_curve:
            found = correlation_in(working, rows.weights / factors, variance)
        shown = found
        if (
            found
            and found.is_correlated
            and band.correlation
            and band.correlation.time == found.time
        ):
            shown = band.correlation  # so that the summary and the check give one figure
        serial = diagnostics.correlation(working, rows.weights / factors, shown)

    may_be_noise = serial.verdict != OK and not assumed.within
    checks = [_pattern(rows, working, even, found, may_be_noise, assumed.curve)]
    if len(rows.columns) + len(rows.groups) > 1:
        columns = {name: working.series[name] for name in {**rows.columns, **rows.groups}}
        checks.append(diagnostics.interaction(columns, even, working.residual_df))
    sizes = None
    if rows.is_least_squares:
        allowed = band.variance.curves  # Then the summary has given a figure, and this is the same.
        spread = diagnostics.spread(band.variance if allowed else variance, working)
        checks.append(replace(spread, finding=spread.finding + ALLOWED) if allowed else spread)
        sizes = _standardized(pearson / np.sqrt(factors), rows)
    elif rows.deviance is not None:
        checks.append(rows.spread or _dispersion(rows))
        sizes = rows.deviance / np.sqrt(rows.residual_shares)
    checks.append(_with_consequence(serial, found, band.correlation, rows, assumed))
    if sizes is not None:
        checks.append(diagnostics.outliers(sizes, rows.leverage, rows.places, working.residual_df))
    return checks, _standardized(pearson, rows)


def _with_consequence(
    serial: Check,
    found: SerialFinding | None,
    banded: SerialFinding | None,
    rows: Residuals,
    assumed: Assumptions,
) -> Check:
    """The check of correlation, with what the fit and its band make of it."""
    finding = serial.finding
    if serial.verdict == OK and banded:
        finding = f"what the fit leaves is {banded}, but may be signal"
        return Check(serial.name, UNSURE, finding + ALLOWED)
    if serial.verdict != LOOK or assumed.within:
        return serial
    if found is None or not found.is_correlated:
        advice = ". If they form a group, give it a random_effect" * assumed.takes_random_effects
        return replace(serial, finding=finding + advice)
    if assumed.ar1_along == found.time:
        return Check(serial.name, OK, f"{finding}, as the model has it")
    if not rows.is_table and not found.features and rows.df > 1.5 * found.df + 2:
        finding += "; the fit follows it"
    if banded and banded.time == found.time:
        finding += ALLOWED
    elif found.time == ROW_ORDER:
        finding += ". The band ignores it"
        if assumed.remedies:
            finding += ": use " + ", or ".join(assumed.remedies)
    return replace(serial, finding=finding)


def _standardized(pearson: Floats, rows: Residuals) -> Floats:
    variance = float(pearson @ pearson) / (len(pearson) - rows.df)
    return np.asarray(pearson / np.sqrt(variance * rows.residual_shares))


def _working_fit(rows: Residuals) -> WorkingFit:
    """Correlation is tested beside a spline of any df, so that a stiff fit is not blamed on it."""
    covariates, times = {**rows.columns, **rows.groups}, dict(rows.columns)
    if len(covariates) != 1:
        covariates[_FITTED] = rows.fitted
    if rows.is_table and not any(map(_is_monotone, times.values())) and not rows.is_sorted_by_y:
        times[ROW_ORDER] = np.arange(float(len(rows.values)))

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
    found: SerialFinding | None,
    may_be_noise: bool,
    curve: Piecewise | None,
) -> Check:
    """Whether the fit is too stiff, and whether correlated noise would explain that away."""
    series = {name: working.series[name] for name in working.covariates}
    is_periodic = curve is not None and curve.tails == "periodic"
    if curve is not None and is_periodic:
        x, start = next(iter(rows.columns.values())), curve.breaks[0]
        series["the phase"] = Series.along(np.mod(x - start, curve.breaks[-1] - start))
    is_curve = curve is not None and not is_periodic
    df = rows.df if is_curve else 1.0
    name, p_value = diagnostics.pattern_along(series, z, df)
    if rows.are_tied_signs:
        return Check("pattern", UNSURE, "many y are equal, so their signs say little")
    if found and found.is_missed:
        return Check("pattern", LOOK, f"the fit misses {found.features} along {found.time}")
    if found is None:
        if is_curve and rows.is_least_squares and (better := _left_out_df(rows)):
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
    name, x = next(iter(rows.columns.items()))
    problem = SmoothingProblem(check_data(x, rows.values + rows.parts[name], rows.weights, "raise"))
    if len(problem.knots) < 4:
        return None
    lam = choose_lam(problem, Smoothness(None, None, "loocv", 10))[0]
    finite = np.array([problem.bounded(lam)])
    own = np.average(
        (rows.values / problem.y_scale / rows.residual_shares) ** 2, weights=rows.weights
    )
    df = problem.df(lam)
    return df if problem.scores("loocv", 0, finite)[0] < own / 2 and df > rows.df + 1 else None


def _dispersion(rows: Residuals) -> Check:
    """Pearson's statistic, against the variance that the band assumes."""
    telling = rows.weights >= _LEAST_INFORMATION
    squares = (rows.weights * rows.values**2)[telling]
    residual_df = float((1 - rows.leverage)[telling].sum())
    if residual_df < 1 or not squares.any():
        return Check("spread", UNSURE, "the expected counts are too small")
    ratio = float(squares.sum()) / residual_df
    error = max(float(squares.std()) / ratio, math.sqrt(2)) / math.sqrt(residual_df)
    finding = f"the variance is {ratio:.2f} times the {rows.family_title} family's"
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
