"""The distinct points of a surface, in coordinates that keep their digits."""

import numpy as np

from splinelib.arrays import Floats, Indices, extent, power_of_two_near
from splinelib.compiling import compiled
from splinelib.inputs.table import Table
from splinelib.solvers.basis_problem import ScaledRows


class Sites:
    """Rows at exactly the same point, merged into one with their total weight and mean y.

    Points are measured from the middle of their bounding box, in one `unit` for all axes, after
    each column is divided by its entry of `scales`, if any.
    `index` gives the site of each row that counts, and `scatter` is the RSS within sites.
    """

    def __init__(self, table: Table, scales: Floats | None = None) -> None:
        self.rows = rows = ScaledRows(table.first)
        columns = [data.counted()[0] for data in table.columns.values()]
        x, ends = np.array(columns), list(map(extent, columns))
        self.scales, self.middle = scales, np.array([low / 2 + high / 2 for low, high, _ in ends])
        halves = np.array([high / 2 - low / 2 for low, high, _ in ends])
        self.half_ranges = halves if scales is None else halves / scales
        self.unit = 2 * power_of_two_near(max(self.half_ranges.tolist()))
        self._units = self.unit if scales is None else self.unit * scales

        order = np.lexsort(x)
        self.index, distinct = np.empty(len(order), np.intp), np.empty(x.shape)
        self.given = distinct[:, : _number_sites(x, order, self.index, distinct)].copy().T
        self.points = self.scaled(self.given)

        self.row_y = (rows.y - rows.y_centre) / rows.y_scale
        self.row_weights = np.ones(len(order)) if rows.weights is None else rows.weights
        self.weights = np.bincount(self.index, self.row_weights)
        self.roots = np.sqrt(self.weights)
        self.y = np.bincount(self.index, self.row_weights * self.row_y) / self.weights
        repeats = len(self.y) < len(order)
        self.is_unweighted = rows.weights is None and not repeats
        self.scatter = self.row_weights @ (self.row_y - self.y[self.index]) ** 2 if repeats else 0.0

    def scaled(self, points: Floats) -> Floats:
        return (points - self.middle) / self._units

    @property
    def offset(self) -> float:
        """How far the origin is, in units. The points have lost that many roundings."""
        return max(map(abs, (self.middle / self._units).tolist()))


@compiled
def _number_sites(x: Floats, order: Indices, index: Indices, distinct: Floats) -> int:
    """Fill in each row's site and each site's point, and count the sites. `order` sorts x."""
    count = 0
    for row in order:
        is_new = count == 0
        for axis in range(len(x)):
            is_new = is_new or x[axis, row] != distinct[axis, count - 1]
            distinct[axis, count] = x[axis, row]
        count += is_new
        index[row] = count - 1
    return count
