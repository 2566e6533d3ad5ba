"""The rows of a table on which a model's terms are laid out."""

from collections.abc import Hashable

import numpy as np

from splinelib.arrays import Array, Floats, extent
from splinelib.inputs.columns import listed
from splinelib.inputs.table import Table


class Rows:
    """The rows that count: `x` has every column of `table` at those, and `place` says where."""

    def __init__(self, table: Table, rows: Array | slice, weights: Floats | None) -> None:
        self.table, self.x = table, [column[rows] for column in table.x]
        self.weights = np.ones(len(self.x[0])) if weights is None else weights
        self.place = {name: j for j, name in enumerate(table.columns)}
        self._distinct: dict[Hashable, Floats] = {}

    def __getitem__(self, name: Hashable) -> Floats:
        return self.x[self.place[name]]

    def distinct(self, name: Hashable) -> Floats:
        """A column's sorted distinct values. Several terms may ask, and it takes a sort."""
        if name not in self._distinct:
            self._distinct[name] = np.unique(self[name])
        return self._distinct[name]

    def check_varies(self, name: Hashable) -> None:
        x, axis = self[name], self.table.columns[name].axis
        low, high, _ = extent(x)
        if low == high:
            raise ValueError(
                f"{self.table.mention(name)} is constant: it has one distinct value "
                f"({listed(axis.decode(x[:1]))}) in the rows that count. Remove that column; the "
                "model has an intercept of its own."
            )

    def check_levels(self, name: Hashable, codes: Floats) -> None:
        """Refuse levels that the rows cannot determine without a penalty."""
        data, mention = self.table.columns[name], self.table.mention(name)
        if len(codes) == len(self.weights):
            raise ValueError(
                f"{mention} has a different value in every row, so it cannot form groups. If it "
                f"is a number whose slope changes along x, use smooth(x, slope={name!r}). If it "
                "only names the rows, leave it out; terms= says which columns to use."
            )
        if len(data.x) > len(self.weights) and len(idle := np.setdiff1d(data.x, codes)):
            raise ValueError(
                f"{mention} has no weight or exposure at {listed(data.axis.decode(idle))}, so "
                "nothing determines the fit there. Remove those rows."
            )
