"""Weights on counts, or on a yes or no, that do not count rows: survey or class weights.

A likelihood takes a weight of 1,000 for 1,000 rows that agree. Sampling weights are therefore
divided by their design effect: the variance of the weighted residuals, over what it
would be if the weights were counts. They then add up to the effective number of rows, whatever
their scale was.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.families import Family
from splinelib.families.response import Known, counted_rows
from splinelib.inputs.data import Data

_NEARER_SAMPLING = 0.75
"""Whole weights are counts, unless their design effect is this far, on a log scale, from the 1 of
counts to that of sampling weights. It is over a half, as a poor model raises the effect too."""


def scaled(data: Data, divisor: float) -> Data:
    return data if divisor == 1 else replace(data, given_weights=data.weights / divisor)


def design_effect(
    data: Data,
    columns: list[Floats],
    known: Known,
    family: Family,
    noise: str,
    pilot: Callable[[float], Any],
) -> float:
    """What the weights must be divided by. `pilot(divisor)` is a fit with weights so divided."""
    rows, response = counted_rows(data, known)
    weights = family.repeats(response)
    if weights is None or (weights == 1).all():
        return 1.0

    def residuals_at(divisor: float) -> tuple[Floats, Floats]:
        """The slope of each row's log likelihood for a weight of 1, and its leverage."""
        fit = pilot(divisor)
        values, information = fit._working
        return (values * information)[rows] * divisor / weights, fit.leverage[rows]

    if not (weights % 1).any():
        if noise == "classical":
            return 1.0
        points = np.column_stack([*columns, *(part for part in known if part is not None)])[rows]
        cells = np.unique(points, axis=0, return_inverse=True)[1].ravel()
        # Rows that were counted would not all agree, so a table of counts repeats its x.
        if cells.max() + 1 < len(cells) and _are_counts(weights, *residuals_at(1.0), cells):
            return 1.0
    means = response.total / response.total_size * response.sizes / weights
    rough = _effect_of_rows(weights, response.y - means)
    return _effect_of_rows(weights, residuals_at(rough)[0])


def _effect_of_rows(weights: Floats, residuals: Floats) -> float:
    """Σ w²r² / Σ wr², which lies between the least weight and the greatest."""
    return float(np.average(weights, weights=weights / weights.max() * (residuals**2 + 1e-100)))


def _are_counts(weights: Floats, residuals: Floats, leverage: Floats, cells: Array) -> bool:
    """Whether the residuals of rows with the same x cancel as those of so many rows would."""
    sizes, sums, squares, leverages = (
        np.bincount(cells, values)
        for values in (weights, weights * residuals, weights * residuals**2, leverage)
    )
    between = sums**2 / sizes
    expected = (squares - between) @ np.maximum(1 - leverages, 0) + between.sum()
    limit = _effect_of_rows(weights, residuals) ** _NEARER_SAMPLING
    return bool(sums @ sums <= limit * expected)
