"""Stand in for many rows by a few hundred, in a sum of a smooth function over the rows.

Each piece of the basis is cut into cells. The two-point Gauss rule of a cell has the same mass,
mean, variance and skewness as the rows in it, so it sums any cubic exactly.
"""

import numpy as np

from splinelib.arrays import Floats, Indices, writable
from splinelib.bases.calculus import subdivided
from splinelib.bases.piecewise import locate
from splinelib.compiling import compiled

FINE_CELLS = 32


def graded(breaks: Floats, ratio: float) -> Floats:
    """The breaks, with more in any piece that is over `ratio` times as long as a neighbour.

    From that neighbour on, the new pieces double in length.
    """
    lengths, more = np.diff(breaks), [breaks]
    for side in 1, -1:
        ends, sizes = breaks[::side], lengths[::side]
        for j in np.flatnonzero(sizes[1:] > ratio * sizes[:-1]).tolist():
            doublings = np.arange(1, int(np.log2(sizes[j + 1] / sizes[j] / 3)) + 1)
            more.append(ends[j + 1] + side * sizes[j] * 2.0**doublings)
    return breaks if len(more) == 1 else np.unique(np.concatenate(more))


def graded_cells(breaks: Floats, cells_a_piece: int) -> Floats:
    """Cells that shrink toward short pieces and both ends, where an event can raise a spike."""
    edges, shrink = subdivided(graded(breaks, 8), cells_a_piece), 0.5 ** np.arange(1, 15)
    ends = edges[0] + (edges[1] - edges[0]) * shrink, edges[-1] - (edges[-1] - edges[-2]) * shrink
    return np.union1d(edges, np.concatenate(ends))


@compiled
def _add_powers(edges: Floats, cells: Indices, x: Floats, masses: Floats, sums: Floats) -> None:
    for i in range(len(x)):
        cell = np.uintp(cells[i])
        u, term = (x[i] - edges[cell]) / (edges[cell + np.uintp(1)] - edges[cell]), masses[i]
        for k in range(5):
            sums[cell, k] += term
            term *= u


def power_sums(edges: Floats, x: Floats, masses: Floats) -> Floats:
    """Row k holds Σ mass·uᵏ for each cell, where u runs from 0 to 1 across it and k to 4."""
    sums = np.zeros((len(edges) - 1, 5))
    _add_powers(edges, locate(edges[1:-1], x), writable(x), writable(masses), sums)
    return sums.T


def gauss_rule(edges: Floats, sums: Floats) -> tuple[Floats, Floats]:
    """Nodes and positive masses that reproduce the first four rows of `sums`."""
    used = sums[0] > 0
    mass = sums[0, used]
    mean, square, cube = sums[1:4, used] / mass
    variance = square - mean**2
    spread = variance > 1e-9  # Otherwise the cell holds one point, as far as rounding can tell.
    variance = np.where(spread, variance, 1.0)
    skew = (cube - 3 * mean * square + 2 * mean**3) / (2 * variance)
    half_width = np.sqrt(skew**2 + variance)
    u = np.clip(mean + spread * np.array([skew - half_width, skew + half_width]), 0, 1)
    masses = mass * np.array([half_width + skew, half_width - skew]) / (2 * half_width)
    nodes = edges[:-1][used] + u * np.diff(edges)[used]
    return nodes.T.ravel(), masses.T.ravel()
