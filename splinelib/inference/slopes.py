"""The slope of a model's mean in one column, and its standard error by the delta method.

Central differences serve every kind of term. A spline is a cubic between its knots, so their error
falls as the square of the step, and leaves about nine digits.
"""

import numpy as np

from splinelib.arrays import Floats
from splinelib.families import Family
from splinelib.inference.band import Band
from splinelib.inference.model import ModelEstimate

_STEP = 1e-5
_POINTS_AT_ONCE = 250


def mean_slope(
    model: ModelEstimate, band: Band, family: Family, x: list[Floats], place: int, shift: Floats
) -> tuple[Floats, Floats]:
    """At the points x, whose η is raised by `shift`, along the column at `place`."""
    low, high = np.quantile(np.unique(model.table.x[place]), [0.25, 0.75])
    steps = np.maximum(_STEP * (high - low), 1e3 * np.spacing(np.abs(x[place])))
    slopes, errors = np.empty((2, len(shift)))
    for start in range(0, len(shift), _POINTS_AT_ONCE):
        part = slice(start, start + _POINTS_AT_ONCE)
        ends = x[place][part] + np.array([[-1], [1]]) * steps[part]
        both = [ends.ravel() if j == place else np.tile(own[part], 2) for j, own in enumerate(x)]
        eta, widths = model.mean(both) + np.tile(shift[part], 2), ends[1] - ends[0]
        before, after = np.split(family.mean(eta), 2)
        slopes[part] = (after - before) / widths
        before, after = np.split(family.mean_slope(eta)[:, None] * band.factor(both), 2)
        errors[part] = np.linalg.norm(after - before, axis=1) / widths
    return slopes, errors
