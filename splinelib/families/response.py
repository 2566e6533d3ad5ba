"""The y, weights and exposures of a fit, checked against its family."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.families.distributions import FAMILIES
from splinelib.inputs.data import Data
from splinelib.inputs.options import NOISES, check_choice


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
    def has_uneven_repeats(self) -> bool:
        """Whether rows stand for unequal numbers of rows. Such weights are no precisions."""
        return self.weights is not None and self.is_whole and bool(np.ptp(self.weights))

    @cached_property
    def is_sampled(self) -> bool:
        """Whether those are effective numbers, made from survey or class weights."""
        return self.has_uneven_repeats and bool(np.any(np.asarray(self.weights) % 1))

    @cached_property
    def tally(self) -> tuple[Floats, Floats]:
        """The distinct y, and the total weight of each."""
        values, place = np.unique(self.y, return_inverse=True)
        return values, np.bincount(place, self.weights).astype(float)

    @cached_property
    def total_size(self) -> float:
        plain = self.weights is None and self.offset is None
        return float(len(self.y) if plain else self.sizes.sum())

    def level(self, family: str) -> float:
        """The constant η whose means add up to `total`."""
        mean = self.total / self.total_size
        if family == "gaussian":
            return mean
        return math.log(mean / (1 - mean) if family == "binomial" else mean)

    def events(self, family: str) -> float:
        """The number of events, or of the rarer of two outcomes. An amount is one, of any size."""
        if family == "gaussian":
            return math.inf
        events, others = self.total, self.total_size - self.total
        if not self.is_counts:
            events, others = float((self.y > 0).sum()), float((self.y < 1).sum())
        return min(events, others) if family == "binomial" else events

    def part(self, rows: Array | slice) -> "Response":
        columns = self.weights, self.offset
        return Response(self.y[rows], *(None if c is None else c[rows] for c in columns))


def check_family(family: object, exposure: object) -> str:
    family = check_choice(family, "family", FAMILIES)
    if exposure is not None and family in ("gaussian", "binomial"):
        raise ValueError(
            f'exposure is only for family="poisson" or "negative_binomial", and family is '
            f'"{family}". Give numbers of trials, or precisions, as weights.'
        )
    return family


def check_response(data: Data, family: str, exposure: Floats | None) -> None:
    """Refuse values that the family cannot have, and a y that no finite η can fit."""
    if family == "gaussian":
        return
    y, binomial = data.y, family == "binomial"
    if binomial:
        remedy = 'family="binomial" takes 0 and 1, or proportions with their trials as weights'
        data.refuse((y < 0) | (y > 1), "y", "out-of-range", remedy)
    data.refuse(y < 0, "y", "negative", f'family="{family}" takes counts')
    data.refuse(
        y > 2**53, "y", "huge", "no count is that large, so look for a code for a missing one"
    )
    if exposure is not None:
        data.refuse(exposure < 0, "exposure", "negative", "give the time or size behind each count")
        remedy = "a positive count needs a positive exposure, so correct or remove those rows"
        data.refuse((exposure == 0) & (data.weights * y > 0), "exposure", "zero", remedy)
    y = data.counted()[1]
    if not y.any() or (binomial and y.min() == 1):
        raise ValueError(
            f"y is {int(y.any())} in every row that counts, so the fit cannot converge: the "
            f"{'log odds run' if binomial else 'log rate runs'} off to infinity. "
            "It takes data with both outcomes."
        )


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


def seeks_dispersion(noise: object, family: str) -> bool:
    """Whether a dispersion is to be looked for. A Gaussian fit always has its own scale."""
    if noise == "ar1" and family != "gaussian":
        raise ValueError(
            f'noise="ar1" and family="{family}" cannot be combined: correlation is modelled only '
            'for Gaussian data. Use noise="auto".'
        )
    noise = check_choice(noise, "noise", NOISES)
    return noise == "auto" and family != "gaussian"
