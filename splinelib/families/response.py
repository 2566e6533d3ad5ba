"""The y, weights, exposures and offsets of a fit."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.inputs.data import Data

_BINS_A_UNIT = 16
_LARGEST_LOG_OFFSET = 200


@dataclass(frozen=True, eq=False)
class Response:
    """The rows that carry information. `offset` is added to η.

    Under a log link it `is_exposure`: it is the log of a factor in the mean.
    """

    y: Floats
    weights: Floats | None = None
    offset: Floats | None = None
    is_exposure: bool = True

    @cached_property
    def sizes(self) -> Floats:
        """Each row's weight times its exposure."""
        sizes = np.ones(len(self.y)) if self.weights is None else self.weights
        return sizes if self.offset is None or not self.is_exposure else sizes * np.exp(self.offset)

    @cached_property
    def total(self) -> float:
        """The weighted sum of y: the number of events, or of successes."""
        return float(self.y.sum() if self.weights is None else self.weights @ self.y)

    @cached_property
    def is_whole(self) -> bool:
        return bool((self.y == np.rint(self.y)).all())

    @cached_property
    def is_counts(self) -> bool:
        """Whether y holds counts, or rates or shares that the weights turn back into counts."""
        if self.is_whole or self.weights is None:
            return self.is_whole
        counts = self.y * self.weights
        return bool((np.abs(counts - np.rint(counts)) <= np.minimum(1e-6 * counts, 0.01)).all())

    @cached_property
    def tally(self) -> tuple[Floats, Floats]:
        """The distinct y, and the total weight of each."""
        values, place = np.unique(self.y, return_inverse=True)
        return values, np.bincount(place, self.weights).astype(float)

    @cached_property
    def log_bins(self) -> tuple[Floats, Floats, Floats]:
        """The positive y, in narrow bins of log y and log weight: the means of those, and the
        number of rows in each bin. A smooth function of the two is then quick to sum."""
        positive = self.y > 0
        log_y, keys = np.log(self.y[positive]), np.zeros(positive.sum())
        log_weights = keys if self.weights is None else np.log(self.weights[positive])
        for logs in log_y, log_weights:
            keys = keys * 1e6 + np.rint((logs - logs.min()) * _BINS_A_UNIT)
        place = np.unique(keys, return_inverse=True)[1]
        rows = np.bincount(place).astype(float)
        return np.bincount(place, log_y) / rows, np.bincount(place, log_weights) / rows, rows

    @cached_property
    def total_weight(self) -> float:
        return float(len(self.y) if self.weights is None else self.weights.sum())

    @cached_property
    def total_size(self) -> float:
        plain = self.weights is None and self.offset is None
        return float(len(self.y) if plain else self.sizes.sum())

    def at(self, eta: float) -> Floats:
        """Each row's η, offset included, if the curve is this constant."""
        return np.full(len(self.y), eta) if self.offset is None else eta + self.offset

    def part(self, rows: Array | slice) -> "Response":
        weights, offset = (None if c is None else c[rows] for c in (self.weights, self.offset))
        return Response(self.y[rows], weights, offset, self.is_exposure)


class Known(NamedTuple):
    """What is known of each row's mean. Under a log link an offset is kept as an exposure."""

    exposure: Floats | None = None
    offset: Floats | None = None

    def added_to(self, eta: Floats) -> Floats:
        """η for each row's own exposure or offset; minus infinity where the exposure is 0."""
        if self.exposure is None:
            return eta if self.offset is None else eta + self.offset
        with np.errstate(divide="ignore"):
            return eta + np.log(self.exposure)


def check_known(
    data: Data, has_log_link: bool, exposure: Floats | None = None, offset: Floats | None = None
) -> Known:
    if exposure is not None:
        data.refuse(exposure < 0, "exposure", "negative", "give the time or size behind each count")
        remedy = "a positive count needs a positive exposure, so correct or remove those rows"
        data.refuse((exposure == 0) & (data.weights * data.y > 0), "exposure", "zero", remedy)
    if offset is None or not has_log_link:
        return Known(exposure, offset)
    remedy = "it is added to the log of the mean, so give its logarithm, or pass it as exposure"
    data.refuse(np.abs(offset) > _LARGEST_LOG_OFFSET, "offset", "huge", remedy)
    return Known(np.exp(offset) * (1 if exposure is None else exposure))


def counted_rows(data: Data, known: Known) -> tuple[Array | slice, Response]:
    """Which rows have a positive weight and exposure, and their response."""
    sizes = [column for column in (data.given_weights, known.exposure) if column is not None]
    rows: Array | slice = slice(None)
    if not all(column.all() for column in sizes):
        rows = np.all([column > 0 for column in sizes], axis=0)
    y, weights = data.y[rows], None if data.given_weights is None else data.given_weights[rows]
    if known.offset is not None:
        return rows, Response(y, weights, known.offset[rows], is_exposure=False)
    return rows, Response(
        y, weights, None if known.exposure is None else np.log(known.exposure[rows])
    )
