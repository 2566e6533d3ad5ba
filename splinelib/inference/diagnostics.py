"""The single tests behind `fit.check()` (chapter 16).

Each gives a `Check`, and says "ok" only where it had the power to object.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference.correlation import LEAST_CELLS, SerialFinding, rules_out
from splinelib.inference.likelihood_ratio import f_tail
from splinelib.inference.neighbours import Neighbours
from splinelib.inference.student import multiplier
from splinelib.inference.variance import VarianceFunction
from splinelib.inference.working_fit import WorkingFit
from splinelib.noise.series import Series

OK, LOOK, UNSURE = "ok", "look", "cannot tell"
LEVEL = 0.01
"""The false alarm rate of a test for a pattern or an outlier."""

ENOUGH_DOF = 20
"""With fewer residual degrees of freedom, a test that finds nothing has shown nothing."""

HARMFUL_RHO = 0.5
"""AR(1) noise with this ρ triples the variance of a mean. "ok" means that it is ruled out."""

_MOST_WAVES = 1024


@dataclass(frozen=True)
class Check:
    """One assumption, its `verdict` ("ok", "look" or "cannot tell"), and the reason in words."""

    name: str
    verdict: str
    finding: str


def pattern_p_value(series: Series, z: Floats, df: float = 1.0) -> float:
    """The adaptive Neyman test: are the first 4, 8, 16, … cosines of the rank of x in excess?

    A curve of this `df` has taken out about as many of them. Each block has an F ratio, and the
    least p-value is multiplied by the number of blocks.
    """
    rows, distinct, means = len(z), len(series.distinct), series.merged(z, None)
    ordered = means[0].repeat(means[1].astype(np.intp))
    spectrum = np.fft.rfft(np.concatenate([ordered, ordered[::-1]]))[1:rows]
    sums = (np.abs(spectrum) ** 2 / (2 * rows)).cumsum()
    total, found = float(z @ z) - float(z.sum()) ** 2 / rows, []
    most = min(rows // 2, 2 * distinct, _MOST_WAVES)
    for waves in [1 << k for k in range(2, most.bit_length())]:
        above = max(min(waves, distinct) - df, min(waves - 1, distinct - 1) / 2)
        below, held = rows - 1 - min(waves - 1, distinct - 1), float(sums[waves - 2])
        found.append(f_tail(held / max((total - held) / below, 1e-300), above, below))
    return min(min(found) * len(found), 1.0) if found and total > 0 else 1.0


def pattern_along(series: Mapping[str, Series], z: Floats, df: float) -> tuple[str, float]:
    """The column with the clearest pattern, and its p-value, allowing for the choice."""
    found = {name: pattern_p_value(along, z, df) for name, along in series.items()}
    name = min(found, key=found.__getitem__)
    return name, min(found[name] * len(found), 1.0)


def interaction(columns: Mapping[str, Series], z: Floats, residual_df: float) -> Check:
    """For each pair of columns, regress z on products of the first two cosines of their ranks."""
    waves = {name: _two_waves(series) for name, series in columns.items()}
    found = {}
    for (first, u), (second, v) in combinations(waves.items(), 2):
        products = (u[:, :, None] * v[:, None, :]).reshape(len(z), 4)
        inverse = np.linalg.pinv(gram := products.T @ products, 1e-9)
        above, moments = round(float(np.trace(inverse @ gram))), z @ products
        held, below = float(moments @ inverse @ moments), residual_df - above
        if above and below >= 1:
            statistic = held / max((float(z @ z) - held) / below, 1e-300)
            found[f"{first} and {second}"] = f_tail(statistic, above, below)
    pair = min(found, key=found.__getitem__, default="")
    if pair and found[pair] * len(found) < LEVEL:
        return Check("interaction", LOOK, f"{pair} act together in a way that the fit misses")
    return passing("interaction", "no pair of columns shows one", residual_df)


def _two_waves(series: Series) -> Floats:
    rows = len(series.x)
    ranks = np.empty(rows)
    ranks[series.order] = series.x.searchsorted(series.x) + series.x.searchsorted(series.x, "right")
    waves = np.cos(ranks[:, None] * (math.pi / (2 * rows)) * np.array([1.0, 2.0]))
    return np.asarray(waves - waves.mean(axis=0))


def passing(name: str, finding: str, residual_df: float) -> Check:
    if residual_df < ENOUGH_DOF:
        return Check(name, UNSURE, f"only {residual_df:.0f} residual df")
    return Check(name, OK, finding)


def spread(variance: VarianceFunction, fit: WorkingFit) -> Check:
    if not variance.curves:
        return passing("spread", "no change found", fit.residual_df)
    return Check("spread", LOOK, f"the noise s.d. varies {variance}")


def outliers(z: Floats, leverage: Floats, places: Floats, residual_df: float) -> Check:
    """Bonferroni's test of the largest standardized residual, with σ estimated without it."""
    worst = int(np.abs(z).argmax())
    size, dof = abs(float(z[worst])), math.floor(residual_df) - 1
    where = f"{size:.1f} s.d. from the fit, at position {places[worst]}"
    if dof >= 2:
        others = max(residual_df - size * size, 1e-300) / (residual_df - 1)
        limit = multiplier(1 - LEVEL / len(z), dof)
        if size / math.sqrt(others) > limit:
            count = max(np.count_nonzero(np.abs(z) > limit), 1)
            return Check("outliers", LOOK, f"{count} found; the worst is {where}")
    if residual_df >= ENOUGH_DOF and leverage.max() > 0.9:
        row = places[int(leverage.argmax())]
        return Check("outliers", UNSURE, f"the row at position {row} alone decides the fit near it")
    return passing("outliers", f"the furthest row is {where}", residual_df)


def correlation(fit: WorkingFit, weights: Floats | None, found: SerialFinding | None) -> Check:
    """What the default band's test `found`. If nothing, a harmful ρ must also be ruled out."""
    if found and found.is_correlated:
        return Check("correlation", LOOK, f"the noise is {found}" if found.rho else str(found))
    relative = None if weights is None else weights / weights.max()
    for time in fit.times:
        series, df = fit.series[time], fit.df_along.get(time, fit.df)
        look = Neighbours.of(series, fit.residuals / fit.unit, relative, df)
        if look.tie_score > multiplier(1 - 2 * LEVEL / len(fit.times)):
            return Check("correlation", LOOK, f"rows with equal {time} share noise or a misfit")
    if not fit.testable_times:
        return Check("correlation", UNSURE, f"fewer than {LEAST_CELLS} distinct values")
    for time in fit.testable_times:
        if fit.is_busy(time):
            finding = f"the data wiggle along {time} on a scale of a few rows, which may be signal"
            return Check("correlation", UNSURE, finding + " or smooth correlated noise")
        cells = fit.cells(time, relative)
        # In a series long enough to be pooled, the test could not have missed so large a ρ.
        is_pooled = len(cells.x) < len(fit.series[time].without_near_ties.distinct)
        if not is_pooled and not rules_out(HARMFUL_RHO, cells, fit.trend(time)):
            finding = f"none found, but rho {HARMFUL_RHO} along {time} is not ruled out"
            return Check("correlation", UNSURE, finding)
    return Check("correlation", OK, f"none found, and rho {HARMFUL_RHO} is ruled out")
