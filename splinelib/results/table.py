"""What every fit on several x can do."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from splinelib import progress
from splinelib.arrays import Array, Floats, read_only
from splinelib.inference import intervals
from splinelib.inputs.data import Data
from splinelib.inputs.options import check_choice, check_fraction
from splinelib.inputs.table import Table, TableLike
from splinelib.results.base import Result, shaped


@dataclass(frozen=True, eq=False, repr=False)
class TableFit(Result):
    """A fitted function of several x. It is immutable, owns a copy of its data, and pickles."""

    _title: str
    _table: Table

    def __call__(self, new: TableLike) -> Any:
        """The fitted function at new points.

        An array has the columns along its last axis, and one point gives a float. A dict or
        DataFrame is matched by name, its other columns are ignored, and a single value in a
        dict holds that column fixed.
        """
        x, shape = self._read(new)
        return shaped(self._values(x), shape)

    @progress.reported
    def standard_error(self, new: TableLike) -> Any:
        """The Bayesian standard error at new points."""
        x, shape = self._read(new)
        error = self._band.standard_error(x)
        if self._link is not None:
            error = error * self._link.slopes(self._linear_predictor(x))[0]
        return shaped(error, shape)

    @progress.reported
    def interval(
        self, new: TableLike, level: float = 0.95, *, kind: str = "pointwise"
    ) -> tuple[Any, Any]:
        """Lower and upper ends of an interval at new points. See :meth:`Fit.interval`."""
        level, (x, shape) = check_fraction(level, "level"), self._read(new)
        if check_choice(kind, "kind", intervals.KINDS) == "prediction":
            low, high = self._prediction_limits(x, level)
        else:
            low, high = self._limits(x, level, kind)
        return shaped(low, shape), shaped(high, shape)

    def table(self, new: TableLike = None, level: float = 0.95) -> dict[Hashable, Array]:
        """The fit, its standard error and its pointwise interval, as columns for a DataFrame.

        They follow the columns of the points, which by default are those of the data.
        """
        new = self._given_rows() if new is None else new
        at = self._table.matched(new, "new")
        return self._tabulated(at, self(new), self.standard_error(new), self.interval(new, level))

    def _given_rows(self) -> dict[Hashable, Array]:
        return {
            name: self._table.labels(name, data.x) for name, data in self._table.columns.items()
        }

    @property
    def columns(self) -> tuple[Hashable, ...]:
        """The names of the columns, or their positions if they had none."""
        return tuple(self._table.columns)

    @cached_property
    def fitted(self) -> Floats:
        """The fit at each row used, in input order."""
        return read_only(self._values(self._table.x))

    def __repr__(self) -> str:
        return f"<{self._title}: n={len(self.y)}, columns={len(self.columns)}, df={self.df:.4g}>"

    @property
    def _data(self) -> Data:
        return self._table.first

    @property
    def _columns(self) -> list[Data]:
        return list(self._table.columns.values())

    def _read(self, new: TableLike, name: str = "new") -> tuple[list[Floats], tuple[int, ...]]:
        return self._table.read(new, name)

    def _values(self, x: list[Floats]) -> Floats:
        return self._mean(self._linear_predictor(x))

    def _limits(self, x: list[Floats], level: float, kind: str) -> tuple[Floats, Floats]:
        half_width = intervals.half_width(self._band, x, 0, level, kind)
        centre = self._linear_predictor(x)
        return self._mean(centre - half_width), self._mean(centre + half_width)

    def _prediction_limits(self, x: list[Floats], level: float) -> tuple[Floats, Floats]:
        return self._limits(x, level, "prediction")

    def _draws(self, x: list[Floats], derivative: int, count: int, seed: int | None) -> Floats:
        if derivative:
            raise ValueError("derivative is for a curve in one x, such as a term of the model.")
        errors = intervals.errors(self._band.factor(x), self._band.dof, count, seed)
        return self._mean(self._linear_predictor(x) + errors)
