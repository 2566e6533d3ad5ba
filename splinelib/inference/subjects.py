"""Step 2 of "The default band", for a model in which each subject has a series (chapter 22).

The models of the noise, their prices and the bar are those of one series, in `correlation`. But the
signal is what the subjects share, so it cannot pass for their noise, and nothing is set aside: each
model of the noise is scored by the restricted likelihood of the additive model itself.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference.correlation import CLEAR, SHARES
from splinelib.inference.neighbours import Neighbours
from splinelib.inference.scan import Refit, Scan, scan_lam
from splinelib.inference.variance import price_of_parameter
from splinelib.noise.ar1 import SerialNoise, span_in_gaps, within_tie_ratio
from splinelib.noise.series import Series
from splinelib.selection.correlation import first_z, search_both_ways, search_rho

LEAST_LENGTH = 3
"""With fewer times a subject, ρ cannot be told from the variance of a random intercept."""


class SubjectSeries(NamedTuple):
    """Each subject's rows along one column. `name` is such as "day within chick"."""

    name: str
    group: int
    """The place in the table of the subjects' labels."""
    series: Series
    df: float
    """What the fit spends along that column, and on the subjects."""


@dataclass(frozen=True, eq=False)
class SubjectFinding:
    """The likeliest correlated noise, and the model's refit under it."""

    name: str
    group: int
    noise: SerialNoise
    scan: Scan

    def __str__(self) -> str:
        return f"correlated along {self.name} (rho {self.noise.share * self.noise.rho:.2f})"


def correlation_within(
    candidates: Sequence[SubjectSeries],
    residuals: Floats,
    weights: Floats,
    refit: Callable[[SerialNoise], Refit],
) -> SubjectFinding | None:
    """Along the candidate whose neighbouring residuals are most alike. The largest weight is 1."""
    usable = [c for c in candidates if np.median(c.series.lengths) >= LEAST_LENGTH]
    looks = [(Neighbours.of(c.series, residuals, weights, c.df), c) for c in usable]
    if not (alike := [pair for pair in looks if pair[0].are_alike]):
        return None
    name, group, series, _ = max(alike, key=lambda pair: pair[0].score)[1]
    ratio = within_tie_ratio(series, residuals, weights)

    def finding(z: float, by_rank: bool, share: float, ratio: float = ratio) -> SubjectFinding:
        noise = SerialNoise(series, weights, math.tanh(z), by_rank, ratio, share)
        return SubjectFinding(name, group, noise, scan_lam(refit(noise)))

    deviance_at = cache(lambda *model: finding(*model).scan.least)

    def profile(z: float, by_rank: bool, share: float) -> tuple[float, bool]:
        return deviance_at(z, by_rank, share), True

    z, by_rank = search_both_ways(
        lambda z, by_rank: profile(z, by_rank, 1.0),
        series.gaps,
        first_z(series, residuals, weights),
    )
    price, span = price_of_parameter(len(series.distinct)), span_in_gaps(series.gaps, by_rank)
    last = least = profile(z, by_rank, 1.0)[0]
    best = z, 1.0
    for share in SHARES[::-1]:  # Add independent errors, for as long as more of them fit better.
        z = search_rho(partial(profile, by_rank=by_rank, share=share), span, z)
        if (deviance := profile(z, by_rank, share)[0]) >= last:
            break
        last = deviance
        if deviance + price < least:
            least, best = deviance + price, (z, share)
    gain = finding(0.0, False, 1.0, 1.0).scan.least - least
    return finding(best[0], by_rank, best[1]) if gain > CLEAR + 2 * math.log(len(usable)) else None
