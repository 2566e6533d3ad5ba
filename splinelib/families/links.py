"""Link functions: the spline η is the link of the mean."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Floats


class Link(NamedTuple):
    """η as a function of the mean; the mean as one of η, and its first three derivatives.

    `label` goes before the name of y to name η, and `runs` says that η runs off, in a message.
    """

    eta: Callable[[float], float]
    mean: Callable[[Floats], Floats]
    slopes: Callable[[Floats], tuple[Floats, Floats, Floats]]
    label: str
    runs: str


def _exp(eta: Floats) -> Floats:
    with np.errstate(over="ignore"):  # Far beyond the data, infinity is the right limit.
        return np.exp(eta)


def _logit(mean: float) -> float:
    return math.log(mean / (1 - mean))


def _logistic(eta: Floats) -> Floats:
    return 1 / (1 + _exp(-eta))


def _exp_slopes(eta: Floats) -> tuple[Floats, Floats, Floats]:
    mean = _exp(eta)
    return mean, mean, mean


def _logistic_slopes(eta: Floats) -> tuple[Floats, Floats, Floats]:
    mean = _logistic(eta)
    slope = mean * _logistic(-eta)
    return slope, slope * (1 - 2 * mean), slope * (1 - 6 * slope)


LOG = Link(math.log, _exp, _exp_slopes, "log ", "log rate runs")
LOGIT = Link(_logit, _logistic, _logistic_slopes, "log odds of ", "log odds run")
