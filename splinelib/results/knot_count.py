"""A cross-validated count of knots."""

from dataclasses import dataclass

from splinelib.arrays import Floats, Indices
from splinelib.results.base import Savable
from splinelib.results.basis import BasisFit


@dataclass(frozen=True, eq=False)
class KnotCountChoice(Savable):
    """The result of :func:`choose_knot_count`.

    Attributes
    ----------
    counts : ndarray
        The counts tried, rising.
    errors : ndarray
        The weighted mean squared error on left-out rows; infinite for a count that some
        fold's data cannot determine.
    best : int
        The count with the least error; the smaller wins a tie.
    fit : BasisFit
        The fit to all rows with that count.
    """

    counts: Indices
    errors: Floats
    best: int
    fit: BasisFit
