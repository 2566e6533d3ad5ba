"""The few totals that the search for λ needs before it starts."""

import math
from typing import NamedTuple

from splinelib.arrays import Floats
from splinelib.compiling import compiled


class Outline(NamedTuple):
    total_weight: float
    least_weight: float
    softest: float
    """The least (h·h′)² / (h + h′) over neighbouring gaps h and h′."""
    line_rss: float
    """The RSS of the least-squares line."""
    line_log_det: float
    """The constant in `cubic.likelihood_terms`, which is its value at λ = ∞."""


@compiled
def outline(
    x: Floats, per_unit: float, gaps: Floats, w: Floats, y: Floats
) -> tuple[float, float, float, float, float]:
    """The fields of an `Outline`, with x measured in 1 / per_unit, as `gaps` is."""
    total = x_sum = 0.0
    least, softest = w[0], 1.0
    for i in range(len(y)):
        total += w[i]
        x_sum += w[i] * (x[i] - x[0]) * per_unit
        least = min(least, w[i])
        if 0 < i < len(y) - 1:
            softest = min(softest, (gaps[i] * gaps[i + 1]) ** 2 / (gaps[i] + gaps[i + 1]))
    centre = x_sum / total
    level = slope = moment = rss = 0.0
    for _ in range(2):  # The second pass fits the residuals of the first, and so is exact.
        moment = rss = offset = cross = 0.0
        for i in range(len(y)):
            u = (x[i] - x[0]) * per_unit - centre
            error = y[i] - level - slope * u
            moment += w[i] * u * u
            offset += w[i] * error
            cross += w[i] * error * u
            rss += w[i] * error * error
        rss -= offset * offset / total + cross * cross / moment
        level, slope = level + offset / total, slope + cross / moment
    return total, least, softest, max(rss, 0.0), math.log(moment * total / w[0])
