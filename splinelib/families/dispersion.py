"""An estimate of the dispersion φ, and the test of whether it differs from a given value.

Chapter 17, "Overdispersion".
"""

import math
from typing import NamedTuple

_UPPER_5_PERCENT, _LOWER_1_PERCENT = 1.6449, -2.3263
"""A false alarm that narrows the bands does more harm, so it takes more evidence."""

NOISELESS = 1e-10
"""A dispersion below this share of a typical μ²/V(μ) is lost in the rounding of the deviance."""


class Dispersion(NamedTuple):
    """The variance is `factor` times the family's, as estimated on `dof` degrees of freedom."""

    factor: float = 1.0
    dof: float = math.inf

    def differs_from(self, expected: float) -> bool:
        """By Wilson and Hilferty, the cube root of χ²/dof is nearly normal."""
        if self.dof < 1 or self.factor < NOISELESS * expected:
            return False
        variance = 2 / (9 * self.dof)
        z = ((self.factor / expected) ** (1 / 3) - (1 - variance)) / math.sqrt(variance)
        return not _LOWER_1_PERCENT < z < _UPPER_5_PERCENT
