"""``noise="auto"``: the rule of the page "The default band", which chapter 8 introduces.

The curve stays as it is. Where the textbook's account of the noise fails, the model is fitted again
under a better one, and the standard error is the curve's root mean squared error in that posterior.

1. If the spread changes (`variance`), the rows are reweighted by the estimated variance.
2. If neighbouring residuals are alike (`neighbours`), correlated noise is tested for, with cycles,
   peaks and steps set aside (`correlation`). If it is found, the refit has that noise.
3. Otherwise, if λ is in doubt or the rows were reweighted, the refit is averaged over λ (`scan`).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from splinelib import progress
from splinelib.arrays import Floats
from splinelib.inference.band import Band, ClassicalBand, Points
from splinelib.inference.cells import Cells
from splinelib.inference.correlation import (
    CLEAR,
    LEAST_CELLS,
    Finding,
    find_correlation,
    is_only_noise,
    search_price,
)
from splinelib.inference.mixture import Curve, Explanation, MixtureBand
from splinelib.inference.neighbours import Neighbours, sd_from_differences
from splinelib.inference.scan import scan_lam
from splinelib.inference.subject import LEAST_ROWS, Account, Ordering, Subject, account_of
from splinelib.inference.variance import VarianceFunction, find_variance, heaviness
from splinelib.selection.basis_size import IsNoise
from splinelib.solvers.series import Series

FEW_DOF = 15
"""With fewer residual degrees of freedom, the band is averaged over λ."""

_ROUGH = 2 / 3
"""A curve with more df than this for each row leaves too little to judge σ by."""

_CELLS_FOR_KNOTS = 2048
"""Enough to show as smooth any signal that the most default knots could follow."""


@dataclass(frozen=True, eq=False)
class Findings:
    """What was found. Without an `account`, the textbook's stands, with Student's t on `dof`."""

    dof: float
    variance: VarianceFunction = field(default_factory=VarianceFunction)
    account: Account | None = None
    finding: Finding | None = None
    has_few_dof: bool = False
    is_tested: bool = True
    is_busy: bool = False
    is_ordered: bool = True
    """Whether there was an order in which to look for correlation."""

    @property
    def correlation(self) -> Finding | None:
        return self.finding if self.finding and self.finding.is_correlated else None

    def band(
        self,
        centre: Curve,
        classical: Callable[[], ClassicalBand],
        view: Callable[[Explanation], Explanation] = lambda explanation: explanation,
        time_at: Callable[[Points], Floats] | None = lambda points: points,
    ) -> Band:
        """The band about `centre`. For a part of a model, `view` picks that part of each refit.

        `time_at` gives the x of the features at any points; None if they belong to another part.
        """
        if self.account is None:
            band = classical()
            return replace(band, dof=min(band.dof, self.dof))
        viewed = [view(e) for e in self.account.explanations]
        if time_at and self.finding and self.finding.features:
            viewed = [e.plus(self.finding.features, time_at) for e in viewed]
        dof = min(self.account.dof, self.variance.dof)
        return MixtureBand(centre, viewed, self.variance, self.account.noise, dof)

    def __str__(self) -> str:
        found = [f"s.d. varies {self.variance}"] if self.variance.curves else []
        if self.finding:
            found.append(str(self.finding))
        if found:
            return "; ".join(found) + "; bands allow for it"
        if self.has_few_dof:
            return "few residual df; bands allow for the doubt about lambda and s.d."
        if not self.is_tested:
            return "too little to test; taken as independent, with constant s.d."
        if self.is_busy:
            return "taken as independent; if these fast wiggles are smooth noise, give a df"
        return f"no {'correlation or ' * self.is_ordered}changing s.d. found"


def study(subject: Subject) -> Findings:
    """All three steps. For ordinary data it costs a few passes over the residuals."""
    rows, weights = len(subject.residuals), subject.weights
    has_few_dof = subject.has_lam and subject.residual_df < FEW_DOF
    is_tested = rows >= LEAST_ROWS and (has_few_dof or not subject.is_exact)
    variance, finding, account = VarianceFunction(), None, None
    if is_tested and not subject.is_exact:
        variance = changing_variance(subject)
        if variance.curves:
            weights = (1 if weights is None else weights) / np.asarray(variance(subject.points))
        finding = correlation_in(subject, weights)
    is_rough = subject.is_curve and subject.has_lam and LEAST_ROWS <= rows < subject.df / _ROUGH
    if finding:
        account = subject.refit_under(finding, weights)
    elif has_few_dof or is_rough or variance.curves:
        account = averaged_over_lam(subject, weights)
        if account and is_rough:
            account = _with_enough_noise(account, subject, weights)
    elif subject.is_nearly_straight and not subject.is_exact:
        account = averaged_over_lam(subject, weights, subject.pooled())
    return Findings(
        # Whole numbers of degrees of freedom let the t quantiles be cached.
        max(round(subject.residual_df), 1) if subject.has_lam else math.inf,
        variance,
        account,
        finding,
        has_few_dof=(has_few_dof or is_rough) and account is not None,
        is_tested=is_tested,
        is_busy=is_tested and any(map(subject.is_busy, subject.times)),
        is_ordered=bool(subject.times),
    )


def study_counts(subject: Subject) -> Findings:
    """For the working response of a family. Where its dispersion is estimated, `covariates` are
    what that may change with; otherwise there are none, and only correlation is sought."""
    squares = (subject.residuals / subject.unit) ** 2 * _relative(subject.weights, 1.0)
    # Where a few rows hold nearly all the information, as among zero counts, it is as if few.
    if subject.is_exact or len(squares) < LEAST_ROWS * heaviness(squares):
        return Findings(math.inf, is_tested=False)
    if (
        subject.weights is not None
        and np.quantile(subject.weights, 0.25) < subject.weights.mean() / 100
    ):
        subject = replace(subject, times={})  # Long runs of zeros are alike without any noise.
    if subject.covariates and changing_variance(subject).curves:
        return study(subject)
    return study_correlation(subject)


def study_correlation(subject: Subject) -> Findings:
    """Step 2 alone."""
    finding = correlation_in(subject, subject.weights)
    account = subject.refit_under(finding, subject.weights) if finding else None
    return Findings(math.inf, account=account, finding=finding)


def changing_variance(subject: Subject) -> VarianceFunction:
    residuals, weights = subject.residuals / subject.unit, subject.weights
    if subject.residual_df < LEAST_ROWS / 2:
        return VarianceFunction()
    if weights is not None:
        residuals *= np.sqrt(weights / weights.max())
    covariates, series = subject.covariates, subject.series
    return find_variance(subject.points, covariates, series, residuals, subject.leverage)


@progress.reported
def correlation_in(subject: Subject, weights: Floats | None) -> Finding | None:
    """The finding with the most support, among the columns that have enough distinct values."""
    residuals, relative = subject.residuals / subject.unit, _relative(weights, None)
    times, found = subject.testable_times, []
    for time in times:
        series, df = subject.series[time].without_near_ties, subject.df_along.get(time, subject.df)
        if Neighbours.of(series, residuals, relative, df).are_alike:
            bar = CLEAR + 2 * math.log(len(times))  # with the price of choosing a column
            if not subject.looks_like_time(time):
                bar += search_price(len(series.distinct))
            found.append(find_correlation(subject.cells(time, relative), subject.trend(time), bar))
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
    subject: Subject, weights: Floats | None, along: Ordering | None = None
) -> Account | None:
    """The posterior for independent noise, or None if there is no noise."""
    refit = subject.refit(weights, along)
    if refit.contrasts > 0 and (scan := scan_lam(refit)).has_noise(subject.rounding / subject.unit):
        return account_of(subject, [scan])
    return None


def _with_enough_noise(account: Account, subject: Subject, weights: Floats | None) -> Account:
    """A signal far smoother than the prior expects makes REML take most of the noise for signal."""
    (time,) = subject.times
    series = subject.series[time]
    means, totals, _ = series.merged(subject.trend(time).values + subject.residuals, weights)
    noise = max(sd_from_differences(series.distinct, means, totals), account.noise)
    found = [replace(e, scale=e.scale * (noise / account.noise)) for e in account.explanations]
    return replace(account, explanations=found, noise=noise)


def _relative(weights: Floats | None, default: Any) -> Any:
    return default if weights is None else weights / weights.max()
