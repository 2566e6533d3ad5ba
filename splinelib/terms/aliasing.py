"""Find the columns of a table that add nothing to the earlier ones."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib.inputs.levels import Levels
from splinelib.inputs.table import Roles, check_model_table

COLLINEAR = 1e-6
"""A column is aliased if the earlier ones leave no more than this share of its spread."""


def estimable_columns(
    columns: Mapping[Hashable, Any], y: ArrayLike, weights: ArrayLike | None
) -> list[Hashable]:
    """The columns that vary and, if numeric, are no linear function of earlier numeric ones."""
    table = check_model_table(columns, "X", y, weights, {}, "raise", Roles())[0]
    used, frame = [], np.zeros((len(table.first.counted()[0]), 0))
    for name, data in table.columns.items():
        x = data.counted()[0]
        if x.min() == x.max():
            continue
        if not isinstance(data.axis, Levels):
            rest = (x - x.mean()) / np.ptp(x)
            spread = np.linalg.norm(rest)
            for _ in range(2):  # The second pass removes the rounding error of the first.
                rest = rest - frame @ (rest @ frame)
            if np.linalg.norm(rest) <= COLLINEAR * spread:
                continue
            frame = np.column_stack([frame, rest / np.linalg.norm(rest)])
        used.append(name)
    if not used:
        raise ValueError(
            "Every column of X is constant in the rows that count; nothing can be fitted."
        )
    return used
