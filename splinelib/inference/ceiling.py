"""The top of a band for counts, held to what the zero counts allow.

A band takes the log likelihood for a parabola in η. Among zeros the true one is flat as η falls and
steep as it rises, so the parabola lets the mean rise far higher than the data do. The likelihood
ratio gives each such row an upper bound on its η. A curve in one x interpolates between those
bounds. In a model, they limit any point whose η is correlated with the row's.
"""

from dataclasses import dataclass

import numpy as np

from splinelib.arrays import Floats, batches
from splinelib.families import Family
from splinelib.inference.band import Band
from splinelib.inference.student import multiplier

MOST_ZEROS = 5000
"""More rows than this are thinned, as each is compared with every point."""


@dataclass(frozen=True, eq=False)
class Zeros:
    """Some rows of a model whose y is 0: their columns, η (exposure included) and weights."""

    family: Family
    x: list[Floats]
    eta: Floats
    weights: Floats

    def greatest_rise(
        self, band: Band, points: list[Floats], level: float, dispersion: float
    ) -> Floats:
        """How far above the fit's η the pointwise band may go at `points`; infinity if no limit."""
        z, count, rises = multiplier(level, band.dof), len(self.eta), np.empty(len(points[0]))
        own_rises = self._own_rises(z * z * dispersion)
        for part in batches(len(rises), count):
            columns = zip(self.x, points, strict=True)
            factor = band.factor([np.append(x, new[part]) for x, new in columns])
            errors = np.maximum(np.linalg.norm(factor, axis=1), 1e-300)
            of_zeros, of_points = np.split(factor / errors[:, None], [count])
            # In standard errors, a point may rise by z. A zero whose correlation with it is rho
            # then rises by rho·z, unless that is past its own bound.
            rho = (of_points @ of_zeros.T).clip(-1, 1)
            bound = np.minimum(own_rises / errors[:count], z)
            held = rho * bound + np.sqrt((1 - rho**2) * (z**2 - bound**2))
            rises[part] = np.where(rho * z > bound, held, np.inf).min(axis=1) * errors[count:]
        return rises

    def _own_rises(self, limit: float) -> Floats:
        """How far each row's η can rise before its deviance is `limit` above its tangent."""
        family, eta, zeros = self.family, self.eta, np.zeros(len(self.eta))
        deviances, scores = family.deviances(eta, zeros), family.expand(eta, zeros, None).scores
        low, high = zeros, np.maximum(-eta, 0) + 100
        for _ in range(40):  # bisection
            rise = (low + high) / 2
            excess = family.deviances(eta + rise, zeros) - deviances + 2 * scores * rise
            beyond = self.weights * excess > limit
            low, high = np.where(beyond, low, rise), np.where(beyond, rise, high)
        return high
