"""Check a table with several columns of x, and match new points to its columns."""

import itertools
import math
import re
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Array, Floats
from splinelib.inputs.axis import Axis
from splinelib.inputs.columns import (
    as_array,
    as_numbers,
    check_same_order,
    complete,
    find_missing,
    listed,
)
from splinelib.inputs.data import Data, check_rows, label_of, without_missing
from splinelib.inputs.levels import Levels, factorize, holds_labels, is_categorical, unseen_error

TableLike = Any
"""An array with a row for each point, a list of rows, a dict of columns, or a DataFrame."""


@dataclass(frozen=True, eq=False)
class Table:
    """Checked columns that share one y. Columns without names go by their positions.

    `unused` are the given columns that were left out, by position. `factors` may take only the
    values that they had. `optional` columns may take new ones, or be left out of new points.
    """

    argument: str
    columns: dict[Hashable, Data]
    named: bool
    unused: tuple[int, ...] = ()
    factors: tuple[Hashable, ...] = ()
    optional: tuple[Hashable, ...] = ()

    @property
    def first(self) -> Data:
        return next(iter(self.columns.values()))

    @property
    def x(self) -> list[Floats]:
        return [data.x for data in self.columns.values()]

    def mention(self, name: Hashable) -> str:
        return _mention(self.argument, name, self.named)

    def labels(self, name: Hashable, codes: Floats) -> Array:
        """The values of a column, as they were given, that stand at these positions."""
        data = self.columns[name]
        if isinstance(data.axis, Levels):
            return data.axis.decode(codes)
        distinct, rows = np.unique(data.x, return_index=True)
        return data.given_x[rows[distinct.searchsorted(codes)]]

    def read(self, new: TableLike, argument: str) -> tuple[list[Floats], tuple[int, ...]]:
        """Flat columns of new points, and the shape that a result at those points has."""
        is_matrix = type(new) is np.ndarray and new.shape[1:] == (len(self.columns),)
        if is_matrix and self._is_plain and new.dtype == float and np.isfinite(new).all():
            return list(new.T.copy()), new.shape[:1]
        given = self.matched(new, argument)
        mentions = {name: _mention(argument, name, self.named) for name in self.columns}
        check_same_order({mentions[name]: value for name, value in given.items()})
        columns = [self._encode(name, given.get(name), mentions[name]) for name in self.columns]
        shapes = {column.shape for column in columns if column.ndim} or {()}
        if len(shapes) > 1:
            raise ValueError(
                f"The columns of {argument} differ in length: {listed(sorted(shapes))}. "
                "Give one value of each per point, or a single value to hold a column fixed."
            )
        shape = shapes.pop()
        if self.first.kept is not None:
            whole = [np.broadcast_to(column, shape) for column in columns]
            return without_missing(whole, [x[0] for x in self.x])
        return [c.ravel() if c.ndim else np.full(shape, c).ravel() for c in columns], shape

    @cached_property
    def _is_plain(self) -> bool:
        """Whether a matrix of floats holds new points as it stands."""
        is_numbers = all(data.axis == Axis() for data in self.columns.values())
        return is_numbers and not (self.unused or self.factors or self.optional)

    def matched(self, new: TableLike, argument: str) -> dict[Hashable, Any]:
        """The columns of new points that the fit uses, as they were given."""
        names = list(self.columns)
        given = _named_columns(new, argument)
        may_be_row = given is None and self.named and hasattr(new, "keys")
        if may_be_row and (len(names) > 1 or (self.unused and names[0] in new)):
            given = dict(new)  # one row of a pandas DataFrame
        if given is None:
            rows, width = _as_rows(new), len(names) + len(self.unused)
            if self.unused and rows.shape[-1:] == (width,) and (rows.ndim > 1 or len(names) > 1):
                rows = np.delete(rows, self.unused, axis=-1)
            return dict(zip(names, _split_last_axis(rows, len(names), argument), strict=True))
        if absent := [name for name in names if name not in given and name not in self.optional]:
            if not self.named and len(given) == len(names) + len(self.unused):
                used = [value for j, value in enumerate(given.values()) if j not in self.unused]
                return dict(zip(names, used, strict=True))
            raise ValueError(
                f"{argument} lacks the columns {listed(list(map(repr, absent)))}; it has "
                f"{listed(list(map(repr, given)))}. Give the columns that were fitted."
            )
        for name in self.optional:
            if name not in given:
                self._check_not_renamed(name, given, argument)
        return {name: given[name] for name in names if name in given}

    def _check_not_renamed(self, name: Hashable, given: dict[Hashable, Any], argument: str) -> None:
        """A grouping that is left out has no effect, which must not happen by a slip."""
        axis = self.columns[name].axis
        for other in (other for other in given if other not in self.columns):
            if _letters(other) == _letters(name) or (
                isinstance(axis, Levels) and axis.knows(given[other])
            ):
                raise ValueError(
                    f"{argument} lacks the column {name!r}, but has {other!r}. Rename it to use "
                    "the random effects, or leave it out for the population's fit."
                )

    def _encode(self, name: Hashable, value: Any, mention: str) -> Floats:
        data = self.columns[name]
        if name in self.optional and value is None:
            return np.array(-np.inf)  # This is no group's code.
        if isinstance(data.axis, Levels):
            return data.axis.read(value, mention, name in self.optional, data.kept is not None)
        if is_categorical(value) and name in (*self.factors, *self.optional):
            value = np.asarray(value)
        x = data.encode(value, mention)
        if name in self.factors and (new := ~np.isin(x, data.x) & ~np.isnan(x)).any():
            unseen = np.unique(as_array(value, mention).reshape(x.shape)[new]).tolist()
            raise unseen_error(mention, unseen, np.unique(data.given_x).tolist())
        return x

    def per_column(self, value: Any, option: str, default: Any = None) -> list[Any]:
        """An option for each column, from one value for all, a list, or a dict by name."""
        names = list(self.columns)
        if hasattr(value, "keys"):
            value = dict(value)
            if unknown := [repr(name) for name in value if name not in names]:
                raise ValueError(
                    f"{option} names {listed(unknown)}, but the columns of {self.argument} are "
                    f"{listed(list(map(repr, names)), 20)}; use those names."
                )
            return [value.get(name, default) for name in names]
        if not isinstance(value, list | tuple) and np.ndim(value) == 0:
            return [value] * len(names)
        if len(value) != len(names):
            raise ValueError(
                f"{option} has {len(value)} entries, but {self.argument} has {len(names)} "
                "columns; give one value for all, one for each column, or a dict by name."
            )
        return list(value)


def check_table(
    table: TableLike, argument: str, y: ArrayLike, weights: ArrayLike | None, missing: str
) -> Table:
    """Check the arguments that every fit of y on several x shares."""
    return check_model_table(table, argument, y, weights, {}, missing, None)[0]


@dataclass(frozen=True)
class Roles:
    """How a model uses its columns. If its terms name none, it uses all, each as what it holds.

    `times` and `subjects` are for its noise. New points need not have those, unless a term does.
    """

    numbers: Collection[Hashable] = ()
    factors: Collection[Hashable] = ()
    random: Collection[Hashable] = ()
    times: Collection[Hashable] = ()
    subjects: Collection[Hashable] = ()


def check_model_table(
    table: TableLike,
    argument: str,
    y: ArrayLike,
    weights: ArrayLike | None,
    extra: Mapping[str, ArrayLike | None],
    missing: str,
    roles: Roles | None,
) -> tuple[Table, dict[str, Floats]]:
    """The table, and any `extra` numeric columns. Those, y and the weights may be given by name.

    Without `roles`, every column must hold numbers or times.
    """
    if table is None or y is None:
        raise TypeError(f"{argument if table is None else 'y'} is None; give an array of values.")
    given, named = columns_of(table, argument)
    others = {"y": y, "weights": weights, **extra}
    by_name = {option: name for option, name in others.items() if isinstance(name, str)}
    takes_labels, roles = roles is not None, roles or Roles()
    in_terms = [*roles.numbers, *roles.factors, *roles.random]
    in_noise = [*roles.times, *roles.subjects]
    naming = {"terms": in_terms, "noise": in_noise} | {k: [name] for k, name in by_name.items()}
    for option, names in naming.items():
        if absent := [repr(name) for name in dict.fromkeys(names) if name not in given]:
            raise ValueError(
                f"{option} names {listed(absent)}, but the columns of {argument} are "
                f"{listed(list(map(repr, given)), 20)}; use those names."
            )
    if by_name.get("y") in in_terms and "y" in by_name:
        raise ValueError(f"y is the column {y!r}, so no term can use that column too.")
    used = in_terms or [n for n in given if n not in (*by_name.values(), *roles.subjects)]
    if not used:
        raise ValueError(
            f"{argument} has no columns but {listed(list(map(repr, given)))}; add an x."
        )
    unused = tuple(j for j, name in enumerate(given) if name not in (*used, *in_noise))
    mentions = {n: _mention(argument, n, named) for n in given if n in (*used, *in_noise)}
    wanted = {mention: given[name] for name, mention in mentions.items()}
    wanted |= others | {option: given[name] for option, name in by_name.items()}
    check_same_order(wanted if named else {argument: table} | wanted)
    labels = {}
    for name, mention in mentions.items():
        may_be_labels = takes_labels and name not in (*roles.numbers, *roles.times)
        if may_be_labels and holds_labels(given[name], mention, name in (*in_terms, *in_noise)):
            wanted[mention], labels[name] = factorize(given[name], mention)
    rows, kept = check_rows(wanted, missing)
    response, row_weights = as_numbers(rows["y"], "y"), rows.get("weights")
    if len(response) == 0 or (row_weights is not None and not row_weights.any()):
        raise ValueError(
            f"{argument} has no rows{' whose weights are not zero' * (weights is not None)}"
            f"{' once missing rows are dropped' * (kept is not None)}; give data to fit."
        )
    columns, y_label = {}, by_name.get("y", label_of(y, "y"))
    for name, mention in mentions.items():
        values = rows[mention].copy()
        if name in labels:  # A label that only dropped rows had is no level.
            present = np.bincount(values.astype(np.intp), minlength=len(labels[name])) > 0
            axis: Axis = Levels(labels=tuple(itertools.compress(labels[name], present)))
            x = values = (present.cumsum() - 1.0)[values.astype(np.intp)]
        else:
            axis = Axis.of(values)
            x = axis.encode(values, mention)
        label = str(name) if named else mention
        columns[name] = Data(x, response, row_weights, values, axis, kept, label, y_label)
    needed = [*roles.numbers, *roles.factors] if in_terms else used
    optional = tuple(name for name in mentions if name not in needed)
    checked = Table(argument, columns, named, unused, tuple(roles.factors), optional)
    return checked, {name: as_numbers(rows[name], name) for name in extra if name in rows}


def per_point(
    value: Any, option: str, new: TableLike, shape: tuple[int, ...], allow_missing: bool
) -> Floats:
    """A number for each new point: from one for all, one for each, or the name of their column."""
    if isinstance(value, str):
        columns = _named_columns(new, "new") or {}
        if value not in columns:
            raise ValueError(f"{option} names {value!r}, but the new points have no such column.")
        value = columns[value]
    values = as_numbers((as_array if allow_missing else complete)(value, option), option)
    find_missing(values, option)  # which refuses infinities
    if values.size not in (1, math.prod(shape)):
        raise ValueError(
            f"{option} has shape {values.shape}; give one value, or one for each point."
        )
    return np.broadcast_to(values.ravel(), math.prod(shape))


def columns_of(table: TableLike, argument: str) -> tuple[dict[Hashable, Any], bool]:
    """The unchecked columns of a table, and whether they came with names."""
    columns = _named_columns(table, argument)
    named = columns is not None
    if columns is None:
        rows = _as_rows(table)
        if rows.ndim not in (1, 2):
            raise ValueError(
                f"{argument} has shape {rows.shape}; give a row for each point and a column for "
                "each variable, a dict of columns, or a DataFrame."
            )
        if rows.dtype == object and rows.ndim == 1 and len(rows) and np.ndim(rows[0]):
            raise ValueError(f"{argument} has rows of unequal length; give every row every column.")
        columns = dict(enumerate([rows] if rows.ndim == 1 else rows.T))
    if not columns:
        raise ValueError(f"{argument} has no columns; give at least one.")
    if absent := [repr(name) for name, column in columns.items() if column is None]:
        raise TypeError(f"{argument} has None for {listed(absent)}; give a list of values.")
    return columns, named


def _mention(argument: str, name: Hashable, named: bool) -> str:
    return f"{argument}[{name!r}]" if named else f"{argument}[:, {name}]"


def _letters(name: Hashable) -> str:
    return re.sub(r"[\W_]", "", str(name)).casefold()


def _named_columns(table: TableLike, argument: str) -> dict[Hashable, Any] | None:
    if isinstance(table, np.ndarray):
        return {name: table[name] for name in table.dtype.names} if table.dtype.names else None
    if isinstance(table, Mapping):
        return dict(table)
    if not hasattr(table, "columns"):
        return None
    names = list(table.columns)
    if len(set(names)) < len(names):
        raise ValueError(f"{argument} repeats a column name; give each column its own.")
    return {name: table[name] for name in names}


def _as_rows(table: TableLike) -> Any:
    if isinstance(table, np.ma.MaskedArray):
        return table
    if isinstance(table, list | tuple) and not all(hasattr(row, "dtype") for row in table):
        return np.asarray(table, dtype=object)  # so that each column keeps its own kind
    try:
        return np.asarray(table)
    except (ValueError, TypeError):  # rows of unequal length, or a point of mixed kinds
        return np.asarray(table, dtype=object)


def _split_last_axis(rows: Any, count: int, argument: str) -> list[Any]:
    if count == 1:
        return [rows]
    if rows.shape == (0,):
        return [rows] * count
    if rows.shape[-1:] != (count,):
        raise ValueError(
            f"{argument} has shape {rows.shape}, but the fit has {count} columns; give a row of "
            f"{count} values for each point, as numpy.column_stack does."
        )
    return [rows[..., j] for j in range(count)]
