"""A banded solver in NumPy alone, so that chapter 19's trend filter runs in the page."""

from collections.abc import Sequence

import numpy as np


def solve_banded(diagonal: np.ndarray, beside: Sequence[float], right: np.ndarray) -> np.ndarray:
    """Solve A u = `right` for a positive definite banded A, by Gaussian elimination.

    Every entry k places off the `diagonal` is ``beside[k - 1]``. The equations run along the last
    axis, and any axes before it hold separate systems, which are solved all at once.

    Examples
    --------
    >>> solve_banded(np.array([2.0, 2.0, 2.0]), [-1], np.array([0.0, 0.0, 4.0])).round(6)
    array([1., 2., 3.])
    """
    diagonal, right = np.broadcast_arrays(diagonal, right)
    rows = [[entry, *beside] for entry in np.ascontiguousarray(diagonal.T)]
    u = list(np.ascontiguousarray(right.T))
    offsets = [range(1, min(len(beside) + 1, len(u) - j)) for j in range(len(u))]
    for j, row in enumerate(rows):
        for k in offsets[j]:
            factor, below = row[k] / row[0], rows[j + k]
            u[j + k] = u[j + k] - factor * u[j]
            for place, entry in enumerate(row[k:]):
                below[place] = below[place] - factor * entry
    for j in reversed(range(len(u))):
        for k in offsets[j]:
            u[j] = u[j] - rows[j][k] * u[j + k]
        u[j] = u[j] / rows[j][0]
    return np.array(u).T
