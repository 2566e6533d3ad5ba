"""Turn whatever holds a column into an array of numbers or times, or say why not."""

import datetime as dt
import itertools
import numbers
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Array, Floats

_SHOWN = 5
_FLOAT = np.dtype(float)


class MissingError(ValueError):
    """Some values are missing. The arguments are what was found, and the remedy."""

    def __str__(self) -> str:
        return "; ".join(self.args)


def listed(values: Any, limit: int = _SHOWN) -> str:
    """The first few values, for an error message."""
    shown = [f"{v:.10g}" if isinstance(v, float) else str(v) for v in values[:limit]]
    return ", ".join(shown + ["..."] * (len(values) > limit))


def located(mask: Array, what: str) -> str:
    """For example "2 missing values, at positions 3, 7"."""
    where = np.flatnonzero(mask)
    s = "s" * (len(where) > 1)
    return f"{len(where)} {what} value{s}, at position{s} {listed(where)}"


def is_time(values: Array) -> bool:
    return values.dtype.kind in "Mm"


def as_array(values: ArrayLike, name: str) -> Array:
    """Integers, float64 or times, of any shape, with NaN or NaT for what is missing.

    Zoned times become UTC. The result may share memory with `values`.
    """
    if type(values) is np.ndarray and values.dtype is _FLOAT:
        return values
    if isinstance(values, np.ma.MaskedArray):
        hidden, shown = np.ma.getmaskarray(values), np.ma.getdata(values)
        if is_time(shown):
            return np.where(hidden, np.array("NaT", shown.dtype), shown)
        values = np.where(
            hidden, np.nan, shown if shown.dtype.kind in "fiub" else shown.astype(object)
        )
    dtype: Any = getattr(values, "dtype", None)
    if getattr(dtype, "name", None) == "category":
        raise TypeError(
            f"{name} is categorical, so its values are labels, not measurements. If they are "
            "measurements after all, convert them with .astype(float). To fit a level for each "
            "label, use additive_model."
        )
    zoned = getattr(dtype, "tz", None) is not None
    try:
        array = np.asarray(values, dtype=f"M8[{dtype.unit}]" if zoned else None)
    except ValueError as error:
        raise ValueError(f"{name} has rows of unequal length; give one value per row.") from error
    if array.dtype.kind in "OUST":
        return _from_objects(np.asarray(values, dtype=object), name)
    if array.dtype.kind in "fb":
        return array.astype(np.float64, copy=False)
    if array.dtype.kind not in "iuMm":
        raise TypeError(f"{name} holds {array.dtype} values; give real numbers or time stamps.")
    return _of_fixed_length(array, name)


def as_column(values: ArrayLike, name: str) -> Array:
    """`as_array`, in one dimension."""
    array = as_array(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise ValueError(
            f"{name} has shape {array.shape}; give one column, of shape (n,) or (n, 1)."
        )
    return array


def as_numbers(values: Array, name: str) -> Floats:
    """A float64 copy of a column that may not hold times."""
    if is_time(values):
        raise TypeError(f"{name} holds times; only x may. Convert {name} to numbers.")
    return values.astype(np.float64)


def find_missing(values: Array, name: str) -> Array | None:
    """A mask of the missing entries, or None if there are none. Infinities are refused."""
    finite = np.isfinite(values)
    if np.count_nonzero(finite) == finite.size:
        return None
    if not is_time(values) and np.isinf(values).any():
        raise ValueError(
            f"{name} has {located(np.isinf(values), 'infinite')}; correct or remove those rows."
        )
    return np.asarray(~finite)


def complete(values: ArrayLike, name: str) -> Array:
    """`as_array` where no row can be dropped. An (n, 1) column counts as n values."""
    array = as_array(values, name)
    missing = find_missing(array, name)
    if missing is not None:
        raise MissingError(
            f"{name} has {located(missing, 'missing')}",
            'remove those first (missing="drop" does so only for the data of a fit).',
        )
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def check_same_order(columns: Mapping[str, Any]) -> None:
    """Refuse pandas columns whose labels and positions would pair the rows differently."""
    indexes = []
    for name, column in columns.items():
        if hasattr(column, "index") and hasattr(column.index, "equals"):
            indexes.append((name, column.index))
    for (name, index), (other_name, other) in itertools.pairwise(indexes):
        if not index.equals(other) and index.isin(other).all() and other.isin(index).all():
            raise ValueError(
                f"{name} and {other_name} have the same index labels in different orders, so it is "
                "unclear which rows belong together. To pair them by label, take both from one "
                "DataFrame or use .reindex(); to pair them by position, use .to_numpy()."
            )


def _of_fixed_length(array: Array, name: str) -> Array:
    if array.dtype.kind == "m" and np.datetime_data(array.dtype)[0] in ("Y", "M"):
        raise ValueError(
            f"{name} is in calendar years or months, which have no fixed length. Give it in days: "
            "the mean year has 365.2425, and the mean month 30.436875."
        )
    return array


def _is_missing(item: object) -> bool:
    # pandas' two markers are known by name, so that pandas need not be installed.
    if item is None or item is np.ma.masked or type(item).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(item, float | Decimal | np.generic) and bool(item != item)


def _as_time(item: Any) -> Any:
    if hasattr(item, "to_numpy"):  # pandas scalars hold nanoseconds that datetime would drop
        return item.to_numpy()
    if isinstance(item, dt.datetime) and item.tzinfo is not None:
        item = item.astimezone(dt.UTC).replace(tzinfo=None)
    is_duration = isinstance(item, dt.timedelta | np.timedelta64)
    return np.timedelta64(item) if is_duration else np.datetime64(item)


def _reads_as_number(text: str | bytes) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _from_objects(array: Array, name: str) -> Array:
    items = array.ravel()
    texts = [i for i, item in enumerate(items) if isinstance(item, str | bytes)]
    if texts:
        culprit = next((i for i in texts if not _reads_as_number(items[i])), texts[0])
        text = str(items[culprit])
        is_outcome = name in ("y", "events") and not any(map(str.isdigit, text))
        raise TypeError(
            f"{name} holds text, such as {text!r} at position {culprit}, not "
            "numbers or times. If the column was read as text from a file, give pandas.read_csv "
            "the right decimal=, thousands=, na_values=, skiprows= or parse_dates=."
            + f' For a yes-or-no outcome, compare, as in {name} == "yes".'
            * is_outcome
        )
    present = np.array([not _is_missing(item) for item in items], dtype=bool)
    known = items[present]
    for kinds in ((dt.date, np.datetime64), (dt.timedelta, np.timedelta64)):
        if len(known) and all(isinstance(item, kinds) for item in known):
            times = np.array([_as_time(item) for item in known])
            result = np.full(len(items), "NaT", dtype=times.dtype)
            result[present] = times
            return _of_fixed_length(result.reshape(array.shape), name)
    for position, item in zip(np.flatnonzero(present), known, strict=True):
        if type(item).__name__ == "Period":
            raise TypeError(
                f"{name} holds pandas Periods, such as {item}, which are spans and not moments. "
                "Convert them with .to_timestamp(), or .dt.to_timestamp() for a Series."
            )
        if not isinstance(item, numbers.Real | Decimal | np.bool_):
            raise TypeError(
                f"{name} holds a {type(item).__name__} at position {position}; "
                "give a list or array of all numbers or all time stamps."
            )
    return np.where(present, items, np.nan).astype(np.float64).reshape(array.shape)
