"""Check the rows of a fit together: lengths, missing values and weights."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Array, Floats, extent
from splinelib.inputs.axis import Axis
from splinelib.inputs.columns import (
    MissingError,
    as_array,
    as_column,
    as_numbers,
    check_same_order,
    find_missing,
    listed,
    located,
)
from splinelib.inputs.options import check_choice


@dataclass(frozen=True, eq=False)
class Data:
    """A private copy of checked rows. `x` is `given_x` as floats along `axis`.

    `kept` marks them among the user's rows if ``missing="drop"`` was given, and is otherwise None.
    """

    x: Floats
    y: Floats
    given_weights: Floats | None
    given_x: Array
    axis: Axis
    kept: Array | None
    x_label: str = "x"
    y_label: str = "y"

    @property
    def weights(self) -> Floats:
        return np.ones(len(self.x)) if self.given_weights is None else self.given_weights

    def counted(self) -> tuple[Floats, Floats, Floats | None]:
        """x, y and weights (None for all 1) of the rows whose weight is not zero."""
        weights = self.given_weights
        if weights is None or weights.all():
            return self.x, self.y, weights
        positive = weights > 0
        return self.x[positive], self.y[positive], weights[positive]

    def encode(self, values: ArrayLike, name: str) -> Floats:
        """New positions along x. A missing one is NaN if the fit dropped those, or else refused."""
        if self.kept is None:
            return self.axis.read(values, name)
        array = as_array(values, name)
        array = array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array
        if (absent := find_missing(array, name)) is None:
            return self.axis.encode(array, name)
        x = np.full(array.shape, np.nan)
        x[~absent] = self.axis.encode(array[~absent], name)
        return x

    def refuse(self, wrong: Array, name: str, what: str, remedy: str) -> None:
        """Raise if any row is `wrong`. Positions count the user's rows, dropped ones too."""
        if wrong.any():
            if self.kept is not None:
                wrong = np.isin(np.arange(len(self.kept)), np.flatnonzero(self.kept)[wrong])
            raise ValueError(f"{name} has {located(wrong, what)}; {remedy}.")


class Shape(tuple[int, ...]):
    """The shape of some new points. Answers are to be NaN where the flat mask `missing` says."""

    missing: Array | None = None


def with_missing(shape: tuple[int, ...], more: Array) -> tuple[int, ...]:
    """The shape, with these points missing too."""
    if not more.any():
        return shape
    result, before = Shape(shape), shape.missing if isinstance(shape, Shape) else None
    result.missing = more if before is None else more | before
    return result


def without_missing(
    columns: list[Floats], stand_ins: list[float]
) -> tuple[list[Floats], tuple[int, ...]]:
    """Flat columns in which each point that has a NaN repeats a complete one, and their shape.

    A repeated point changes no band. If none is complete, they all get the `stand_ins`.
    """
    flat = [column.ravel() for column in columns]
    if (missing := np.any(np.isnan(flat), axis=0)).any():
        if not missing.all():
            stand_ins = [column[missing.argmin()] for column in flat]
        flat = [np.where(missing, *pair) for pair in zip(stand_ins, flat, strict=True)]
    return flat, with_missing(columns[0].shape, missing)


def check_rows(
    given: Mapping[str, ArrayLike | None], missing: str
) -> tuple[dict[str, Array], Array | None]:
    """Columns of equal length with nothing missing, and with "drop" a mask of those kept."""
    check_choice(missing, "missing", ("raise", "drop"))
    columns = {name: as_column(v, name) for name, v in given.items() if v is not None}
    if len(set(map(len, columns.values()))) > 1:
        lengths = ", ".join(f"{name} has {len(column)}" for name, column in columns.items())
        raise ValueError(f"The lengths differ: {lengths}. Give one value of each per row.")
    check_same_order(given)
    kept = None
    for name, column in columns.items():
        absent = find_missing(column, name)
        if absent is None:
            continue
        if missing == "raise":
            raise MissingError(
                f"{name} has {located(absent, 'missing')}",
                'fill them in, or pass missing="drop" to leave those rows out.',
            )
        kept = ~absent if kept is None else kept & ~absent
    if "weights" in columns:
        columns["weights"] = as_numbers(columns["weights"], "weights")
        negative = columns["weights"] < 0
        if negative.any():
            raise ValueError(
                f"weights has {located(negative, 'negative')}; use 0 to leave a row out."
            )
    if kept is not None:
        columns = {name: column[kept] for name, column in columns.items()}
    elif missing == "drop":
        kept = np.ones(len(next(iter(columns.values()))), bool)
    return columns, kept


def check_data(x: ArrayLike, y: ArrayLike, weights: ArrayLike | None, missing: str) -> Data:
    """Check the arguments that every fit of y on one x shares."""
    return check_data_with({}, x, y, weights, missing)[0]


def check_data_with(
    extra: Mapping[str, ArrayLike | None],
    x: ArrayLike,
    y: ArrayLike,
    weights: ArrayLike | None,
    missing: str,
) -> tuple[Data, dict[str, Floats]]:
    """`check_data`, with further numeric columns that lose the same rows."""
    if x is None or y is None:
        raise TypeError(f"{'x' if x is None else 'y'} is None; give a list or array of values.")
    columns, kept = check_rows({"x": x, "y": y, "weights": weights, **extra}, missing)
    given_x = columns["x"].copy()
    axis = Axis.of(given_x)
    data = Data(
        axis.encode(given_x, "x"),
        as_numbers(columns["y"], "y"),
        columns.get("weights"),
        given_x,
        axis,
        kept,
        label_of(x, "x"),
        label_of(y, "y"),
    )
    counted = data.counted()[0]
    low, high, _ = extent(counted) if len(counted) else (0.0, 0.0, True)
    if low == high:
        found = f"one distinct value ({listed(axis.decode(counted[:1]))})"
        raise ValueError(
            f"x has {found if len(counted) else 'no values'}"
            f"{' in the rows whose weights are not zero' * (weights is not None)}"
            f"{' once missing rows are dropped' * (kept is not None)}; "
            "a curve needs at least two distinct x."
        )
    if not 1e-290 < high - low < 1e290:
        raise ValueError(f"x spans {high - low:.3g}, beyond what floats can work with; rescale it.")
    return data, {name: as_numbers(columns[name], name) for name in extra if name in columns}


def label_of(column: object, default: str) -> str:
    """The name of a pandas or polars Series."""
    name = getattr(column, "name", None)
    return name if isinstance(name, str) and name else default
