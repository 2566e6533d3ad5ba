"""``noise="auto"``: the rule of the page "The default band", which chapter 8 introduces.

The curve stays as it is. Unless the noise is independent with one variance, the model is fitted
again under a better model of it. The standard error is the curve's root mean squared error in that
posterior.

1. If the spread changes (`variance`), the rows are reweighted by the estimated variance.
2. If neighbouring residuals are alike (`neighbours`), correlated noise is tested for, with cycles,
   peaks and steps set aside (`correlation`), or within subjects (`subjects`). If it is found, the
   refit has that noise.
3. Otherwise, if λ is uncertain or the rows were reweighted, the refit is averaged over λ (`scan`).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from splinelib import progress
from splinelib.arrays import Floats
from splinelib.inference.band import Band, ClassicalBand
from splinelib.inference.cells import Cells
from splinelib.inference.correlation import (
    CLEAR,
    LEAST_CELLS,
    SerialFinding,
    find_correlation,
    is_only_noise,
    search_price,
)
from splinelib.inference.mixture import Component, MixtureBand
from splinelib.inference.neighbours import Neighbours, sd_from_differences
from splinelib.inference.scan import scan_lam
from splinelib.inference.subjects import SubjectFinding, correlation_within
from splinelib.inference.variance import (
    VarianceFunction,
    evidence_of_change,
    find_variance,
    kurtosis_ratio,
)
from splinelib.inference.working_fit import LEAST_ROWS, Mixture, Ordering, WorkingFit, mixture_of
from splinelib.noise.series import Series
from splinelib.selection.basis_size import IsNoise
from splinelib.solvers.posterior import Curve, Points

FEW_DOF = 15
"""With fewer residual degrees of freedom, the band is averaged over λ."""

_ROUGH = 2 / 3
"""A curve with more df than this for each row leaves too little to judge σ by."""

_CELLS_FOR_KNOTS = 2048
"""Enough to show as smooth any signal that the most default knots could follow."""


@dataclass(frozen=True, eq=False)
class Findings:
    """What was found. Without a `mixture`, the classical band stands, with t on `dof`."""

    dof: float
    variance: VarianceFunction = field(default_factory=VarianceFunction)
    mixture: Mixture | None = None
    finding: SerialFinding | None = None
    """What step 2 found along a column. It is also the `correlation`, if its noise has any."""
    has_few_dof: bool = False
    is_tested: bool = True
    is_busy: bool = False
    """Whether the fit has so many df that it could be following smooth noise."""
    is_chosen_curve: bool = False
    """Whether the fit is one curve with λ chosen, so that `check()` would repeat the same test."""
    is_ordered: bool = True
    """Whether there was an order in which to look for correlation."""
    within: SubjectFinding | None = None
    """Correlation within subjects. It takes the place of a `finding`."""

    @property
    def serial(self) -> SerialFinding | SubjectFinding | None:
        """What step 2 found, of either kind."""
        return self.within or self.finding

    @property
    def correlation(self) -> SerialFinding | None:
        return self.finding if self.finding and self.finding.is_correlated else None

    def band(
        self,
        centre: Curve,
        classical: Callable[[], ClassicalBand],
        view: Callable[[Component], Component] = lambda component: component,
        time_at: Callable[[Points], Floats] | None = lambda points: points,
    ) -> Band:
        """The band about `centre`. For a part of a model, `view` picks that part of each refit.

        `time_at` gives the x of the features at any points; None if they belong to another part.
        """
        if self.mixture is None:
            band = classical()
            return replace(band, dof=min(band.dof, self.dof))
        viewed = [view(c) for c in self.mixture.components]
        if time_at and self.finding and self.finding.features:
            viewed = [c.plus(self.finding.features, time_at) for c in viewed]
        dof = min(self.mixture.dof, self.variance.dof)
        return MixtureBand(centre, viewed, self.variance, self.mixture.noise, dof)

    def __str__(self) -> str:
        found = [f"s.d. varies {self.variance}"] if self.variance.curves else []
        if self.serial:
            found.append(str(self.serial))
        if found:
            return "; ".join(found) + "; bands allow for it"
        if self.has_few_dof:
            return "few residual df; bands allow for the doubt about lambda and s.d."
        if not self.is_tested:
            return "too little to test; taken as independent, with constant s.d."
        if self.is_busy:
            return "taken as independent; if these fast wiggles are smooth noise, give a df"
        return f"no {'correlation or ' * self.is_ordered}changing s.d. found"


def study(fit: WorkingFit) -> Findings:
    """All three steps. For ordinary data it costs a few passes over the residuals."""
    rows, weights = len(fit.residuals), fit.weights
    has_few_dof = fit.averages_lam and fit.residual_df < FEW_DOF
    is_tested = rows >= LEAST_ROWS and (has_few_dof or not fit.is_exact)
    variance, finding, within, mixture = VarianceFunction(), None, None, None
    if is_tested and not fit.is_exact:
        variance = changing_variance(fit)
        if variance.curves:
            weights = (1 if weights is None else weights) / np.asarray(variance(fit.points))
        within = _within_subjects(fit, weights)
        finding = None if within else correlation_in(fit, weights, variance)
    is_rough = fit.is_curve and fit.averages_lam and LEAST_ROWS <= rows < fit.df / _ROUGH
    if within:
        mixture = mixture_of(fit, [within.scan])
    elif finding:
        mixture = fit.refit_under(finding, weights)
    elif has_few_dof or is_rough or variance.curves:
        mixture = averaged_over_lam(fit, weights)
        if mixture and is_rough:
            mixture = _with_enough_noise(mixture, fit, weights)
    elif fit.is_nearly_straight and not fit.is_exact:
        mixture = averaged_over_lam(fit, weights, fit.pooled())
    return Findings(
        # Whole numbers of degrees of freedom let the t quantiles be cached.
        max(round(fit.residual_df), 1) if fit.averages_lam else math.inf,
        variance,
        mixture,
        finding,
        has_few_dof=(has_few_dof or is_rough) and mixture is not None,
        is_tested=is_tested,
        is_busy=is_tested and any(map(fit.is_busy, fit.times)),
        is_chosen_curve=is_tested and fit.is_curve and fit.trend(next(iter(fit.times))).is_chosen,
        is_ordered=bool(fit.times),
        within=within,
    )


def study_family(fit: WorkingFit) -> Findings:
    """The study for any family but the Gaussian, 0/1 data included, on IRLS's working response.

    Where the dispersion is estimated, `covariates` are what it may change with. Otherwise there are
    none, and only correlation is sought.
    """
    squares = (fit.residuals / fit.unit) ** 2 * _relative(fit.weights, 1.0)
    # Heavy-tailed residuals, as among many zero counts, need more rows before they are tested.
    if fit.is_exact or len(squares) < LEAST_ROWS * kurtosis_ratio(squares):
        return Findings(math.inf, is_tested=False)
    if fit.weights is not None and np.quantile(fit.weights, 0.25) < fit.weights.mean() / 100:
        # Where the mean is near a bound, runs of equal y give alike residuals even if the rows are
        # independent. So leave no times or subjects along which to seek correlation.
        fit = replace(fit, times={}, subjects=lambda: [], is_curve=False)
    # A family's skewness changes with its mean. That moves the sizes of the residuals, which step 1
    # tests, but not their squares. So those must show a change too.
    signed_squares = np.sign(fit.residuals) * squares
    shows_change = any(
        evidence_of_change(fit.series[c], signed_squares) > 0 for c in fit.covariates
    )
    if shows_change and changing_variance(fit).curves:
        return study(fit)
    return study_correlation(fit)


def study_correlation(fit: WorkingFit) -> Findings:
    """Step 2 alone."""
    if within := _within_subjects(fit, fit.weights):
        return Findings(math.inf, mixture=mixture_of(fit, [within.scan]), within=within)
    finding = correlation_in(fit, fit.weights)
    mixture = fit.refit_under(finding, fit.weights) if finding else None
    return Findings(math.inf, mixture=mixture, finding=finding)


def _within_subjects(fit: WorkingFit, weights: Floats | None) -> SubjectFinding | None:
    if not (candidates := fit.subjects()):
        return None
    used = np.ones(len(fit.residuals)) if weights is None else weights
    refit = partial(fit.refit_with, used)
    return correlation_within(candidates, fit.residuals / fit.unit, used / used.max(), refit)


def changing_variance(fit: WorkingFit) -> VarianceFunction:
    residuals, weights = fit.residuals / fit.unit, fit.weights
    if fit.residual_df < LEAST_ROWS / 2:
        return VarianceFunction()
    if weights is not None:
        residuals *= np.sqrt(weights / weights.max())
    covariates, series = fit.covariates, fit.series
    return find_variance(fit.points, covariates, series, residuals, fit.leverage)


@progress.reported
def correlation_in(
    fit: WorkingFit, weights: Floats | None, variance: VarianceFunction | None = None
) -> SerialFinding | None:
    """The finding with the most support, among the columns that have enough distinct values."""
    residuals, relative = fit.residuals / fit.unit, _relative(weights, None)
    times, found = fit.testable_times, []
    for time in times:
        series, df = fit.series[time].without_near_ties, fit.df_along.get(time, fit.df)
        if Neighbours.of(series, residuals, relative, df).are_alike:
            bar = CLEAR + 2 * math.log(len(times))  # with the price of choosing a column
            # Where the spread varies tenfold, the weights alone let noise imitate a local signal.
            can_imitate = variance and variance.ratio > 10 and fit.trend(time).is_chosen
            if can_imitate or not fit.looks_like_time(time):
                bar += search_price(len(series.distinct))
            found.append(find_correlation(fit.cells(time, relative), fit.trend(time), bar))
    return max(filter(None, found), key=lambda finding: finding.gain, default=None)


def noise_test(noise: str) -> IsNoise | None:
    """What keeps default knots from chasing correlated noise, if that is looked for."""
    return _pattern_is_noise if noise == "auto" else None


def _pattern_is_noise(x: Floats, scores: Floats) -> bool:
    series = Series.along(x).without_near_ties
    if len(series.distinct) < LEAST_CELLS:
        return False
    scores = scores / np.abs(scores).max()
    return is_only_noise(Cells.of("x", series, scores, None, 1.0, _CELLS_FOR_KNOTS, False))


def averaged_over_lam(
    fit: WorkingFit, weights: Floats | None, along: Ordering | None = None
) -> Mixture | None:
    """The posterior for independent noise, or None if there is no noise."""
    refit = fit.refit(weights, along)
    if refit.reml_dof > 0 and (scan := scan_lam(refit)).has_noise(fit.rounding / fit.unit):
        return mixture_of(fit, [scan])
    return None


def _with_enough_noise(mixture: Mixture, fit: WorkingFit, weights: Floats | None) -> Mixture:
    """A signal far smoother than the prior expects makes REML take most of the noise for signal."""
    (time,) = fit.times
    series = fit.series[time]
    means, totals, _ = series.merged(fit.trend(time).values + fit.residuals, weights)
    noise = max(sd_from_differences(series.distinct, means, totals), mixture.noise)
    found = [replace(c, scale=c.scale * (noise / mixture.noise)) for c in mixture.components]
    return replace(mixture, components=found, noise=noise)


def _relative(weights: Floats | None, default: Any) -> Any:
    return default if weights is None else weights / weights.max()
