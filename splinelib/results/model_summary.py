"""The entries and the layout of the tables in an additive model's summary."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from splinelib.arrays import Array


class Coefficient(NamedTuple):
    """An entry of :attr:`AdditiveFit.coefficients`, on the scale of the link."""

    estimate: float
    standard_error: float
    p_value: float


def as_columns(rows: Sequence[dict[str, Any]]) -> dict[str, Array]:
    """Rows with the same keys, as the columns that `pandas.DataFrame` takes."""
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def p_text(value: float) -> str:
    return "" if math.isnan(value) else "<0.001" if value < 0.001 else f"{value:.3f}"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(["", name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    ]
