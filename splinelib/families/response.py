"""The y, weights and exposures of a fit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.inputs.data import Data


@dataclass(frozen=True, eq=False)
class Response:
    """The rows that carry information. `offset`, the log of the exposure, is added to η."""

    y: Floats
    weights: Floats | None = None
    offset: Floats | None = None

    @cached_property
    def sizes(self) -> Floats:
        """Each row's weight times its exposure."""
        sizes = np.ones(len(self.y)) if self.weights is None else self.weights
        return sizes if self.offset is None else sizes * np.exp(self.offset)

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
    def total_size(self) -> float:
        plain = self.weights is None and self.offset is None
        return float(len(self.y) if plain else self.sizes.sum())

    def at(self, eta: float) -> Floats:
        """Each row's η, offset included, if the curve is this constant."""
        return np.full(len(self.y), eta) if self.offset is None else eta + self.offset

    def part(self, rows: Array | slice) -> "Response":
        columns = self.weights, self.offset
        return Response(self.y[rows], *(None if c is None else c[rows] for c in columns))


def check_exposure(data: Data, exposure: Floats | None) -> None:
    if exposure is not None:
        data.refuse(exposure < 0, "exposure", "negative", "give the time or size behind each count")
        remedy = "a positive count needs a positive exposure, so correct or remove those rows"
        data.refuse((exposure == 0) & (data.weights * data.y > 0), "exposure", "zero", remedy)


def counted_rows(data: Data, exposure: Floats | None) -> tuple[Array | slice, Response]:
    """Which rows have a positive weight and exposure, and their response."""
    sizes = [column for column in (data.given_weights, exposure) if column is not None]
    rows: Array | slice = slice(None)
    if not all(column.all() for column in sizes):
        rows = np.all([column > 0 for column in sizes], axis=0)
    weights = None if data.given_weights is None else data.given_weights[rows]
    return rows, Response(
        data.y[rows], weights, None if exposure is None else np.log(exposure[rows])
    )
