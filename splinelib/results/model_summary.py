"""The entries and the layout of the tables in an additive model's summary."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple


class Coefficient(NamedTuple):
    """An entry of :attr:`AdditiveFit.coefficients`, on the scale of the link."""

    estimate: float
    standard_error: float
    p_value: float


def p_text(value: float) -> str:
    return "" if math.isnan(value) else "<0.001" if value < 0.001 else f"{value:.3f}"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(["", name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    ]
