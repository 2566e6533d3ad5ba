"""B-splines and penalties on a circle (chapter 11)."""

import math

import numpy as np

from splinelib.arrays import Floats, extent
from splinelib.bases.bsplines import BSplines
from splinelib.bases.penalties import Penalty, curvature_penalty, differentiate, ridge_penalty


def periodic_basis(
    breaks: Floats, degree: int, penalty: str, order: int = 2
) -> tuple[BSplines, Penalty]:
    """A basis that repeats from the first break to the last, and a penalty around the circle.

    Only a constant goes unpenalized, since a sloping line does not repeat.
    """
    pieces, period = len(breaks) - 1, float(breaks[-1] - breaks[0])
    turns, place = np.divmod(np.arange(-degree, pieces + degree + 1), pieces)
    # B-splines a whole period apart share one coefficient.
    shared = np.eye(pieces)[np.arange(pieces + degree) % pieces]
    basis = BSplines(breaks[place] + turns * period, degree, "periodic", shared)

    def steps_around(times: int) -> Floats:
        coefficients = (differentiate(basis, times) @ shared)[:pieces]
        return np.asarray(coefficients - np.roll(coefficients, 1, axis=0))

    if penalty == "difference":
        root, lam_unit = (
            steps_around(order - 1) * (period / pieces / basis.unit) ** (order - 1),
            1.0,
        )
    elif penalty == "ridge":
        root = steps_around(degree) / math.factorial(degree)
        lam_unit = ridge_penalty(basis).lam_unit
    else:
        over_one_period = curvature_penalty(basis, order)
        root, lam_unit = over_one_period.root @ shared, over_one_period.lam_unit
    # The last row of the triangle is zero, for the constant.
    return basis, Penalty(np.asarray(np.linalg.qr(root, mode="r"))[: pieces - 1], lam_unit)


def check_phases(x: Floats, length: float, name: str) -> None:
    """Refuse a period that is lost in rounding, or that puts every x at one point of the cycle."""
    low, high, _ = extent(x)
    size = max(abs(low), abs(high))
    if length < 1e-12 * size:
        raise ValueError(
            f"period is {length:g}, which is lost in the rounding of {name}; give it in the units "
            f"of {name}."
        )
    turns = (x - low) / length
    if high - low > length / 2 and np.abs(turns - np.rint(turns)).max() < 1e-14 * size / length:
        raise ValueError(
            f"period is {length:g}, and the values of {name} are whole periods apart, so they all "
            "fall at one point of the cycle. Give the length of a cycle in the column's own "
            "units, such as 12 for a year in months; time stamps count in days."
        )
