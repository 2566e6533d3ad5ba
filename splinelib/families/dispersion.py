"""Do counts or proportions vary more or less than their family says, and by what factor?"""

import math
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Array, Floats, batches
from splinelib.families.distributions import Family
from splinelib.families.response import Response

_UPPER_5_PERCENT, _LOWER_1_PERCENT = 1.6449, -2.3263
"""A false alarm that narrows the bands does more harm, so it takes more evidence."""

_NOISELESS = 1e-10
"""A dispersion below this share of a typical count is lost in the rounding of the deviance."""


class Dispersion(NamedTuple):
    """The variance is `factor` times the family's, as estimated on `dof` degrees of freedom."""

    factor: float = 1.0
    dof: float = math.inf


def shows_dispersion(family: Family, response: Response) -> bool:
    """Whether the rows could show a dispersion at all. Those that are a yes or a no cannot."""
    return not response.is_counts or bool(np.any(family.freedom(_repeats_and_sizes(response)[1])))


def find_dispersion(
    family: Family, response: Response, eta: Floats, leverage: Floats | float
) -> Dispersion:
    """The dispersion φ of a fit. For counts it is 1 unless the data clearly say otherwise.

    Amounts, and shares with no trials, have no unit that would make it 1. It is then always
    estimated, as in quasi-likelihood, so that the fit does not depend on their unit.
    """
    found = _pearson(family, response, eta, leverage, response.is_counts)
    if not response.is_counts:
        return Dispersion(max(found.factor, noiseless_dispersion(response)), max(found.dof, 1))
    return found if _differs(found, 1.0) else Dispersion()


def group_dispersion(
    family: Family, response: Response, eta: Floats, leverage: Floats, rows: Array, overall: float
) -> float:
    """The dispersion of some `rows` if it clearly differs from the `overall` one; else that."""
    found = _pearson(family, response.part(rows), eta[rows], leverage[rows], response.is_counts)
    least = min(overall, 1) if response.is_counts else noiseless_dispersion(response)
    found = Dispersion(max(found.factor, least), found.dof)
    return found.factor if _differs(found, overall) else overall


def _differs(found: Dispersion, expected: float) -> bool:
    """By Wilson and Hilferty, the cube root of χ²/dof is nearly normal."""
    if found.dof < 1 or found.factor < _NOISELESS * expected:
        return False
    variance = 2 / (9 * found.dof)
    z = ((found.factor / expected) ** (1 / 3) - (1 - variance)) / math.sqrt(variance)
    return not _LOWER_1_PERCENT < z < _UPPER_5_PERCENT


def noiseless_dispersion(response: Response) -> float:
    """The least φ that amounts are given, even if a curve passes through them all."""
    return _NOISELESS * response.total / len(response.y)


def dispersion_of_sums(family: Family, response: Response, eta: Floats) -> float:
    """A rough φ: the sum of the squared residuals, over the sum of the family's variances."""
    sizes, means = _repeats_and_sizes(response)[1], family.mean(eta)
    squares = (sizes * (response.y - means)) ** 2 + _NOISELESS * (sizes * means) ** 2
    return float(squares.sum() / (sizes * family.variance(eta)).sum())


def _repeats_and_sizes(response: Response) -> tuple[Floats, Floats]:
    """A weight on a whole y counts rows that are alike; on a rate or a share, what is behind it."""
    ones = np.ones(len(response.y))
    if response.weights is None:
        return ones, ones
    return (response.weights, ones) if response.is_whole else (ones, response.weights)


def _pearson(
    family: Family, response: Response, eta: Floats, leverage: Floats | float, is_counts: bool
) -> Dispersion:
    """Pearson's estimate of φ, made steady for small counts.

    A row's squared Pearson residual r² has the mean φ(1 - leverage). For a small count it is very
    skewed, so a multiple of r, of mean 0, is taken off to make it uncorrelated with r (Farrington,
    1996). Its variance is then 2, or 2(1 - 1/m) for m trials: one trial says nothing about φ. Rows
    are weighted down as their variance falls below 1, so that one stray count cannot decide. For
    amounts, a rough φ takes the place of that 1.
    """
    unit = 1.0 if is_counts else dispersion_of_sums(family, response, eta)
    sums, (all_repeats, all_sizes) = np.zeros(3), _repeats_and_sizes(response)
    for part in batches(len(eta), 16):
        repeats, sizes = all_repeats[part], all_sizes[part]
        freedom = family.freedom(sizes) if is_counts else 1.0
        variances = sizes * family.variance(eta[part])
        residuals = sizes * (response.y[part] - family.mean(eta[part]))
        own = leverage if isinstance(leverage, float) else leverage[part]
        skew = family.information_slope(eta[part]) if is_counts else 0.0
        # These two are multiplied by the variance of the row's count, which may be 0.
        squares = (residuals - skew) * residuals
        expected = variances * np.maximum(1 - own / repeats * freedom, 0)
        damping = 1 / (unit + variances)
        shares = repeats * (freedom > 0) * damping
        sums += (
            shares @ squares,
            shares @ expected,
            (freedom * shares * damping * variances) @ expected,
        )
    observed, total, spread = sums.tolist()
    return (
        Dispersion(observed / total, total * total / spread) if spread > 0 else Dispersion(unit, 0)
    )
