"""Columns of labels, such as text or a pandas categorical, and their codes 0, 1, 2, ..."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.inputs.axis import Axis
from splinelib.inputs.columns import MissingError, _is_missing, listed, located

UNSEEN = -1.0
_NUMBER_OR_DATE = re.compile(r"[-+−<>$€£ ]*[.,]?\d[\d.,:/ '\-+TZeE]*%?")


@dataclass(frozen=True)
class Levels(Axis):
    """The axis of a factor, on which each label stands at its place in `labels`."""

    kind: str = "c"
    labels: tuple[Hashable, ...] = ()

    @cached_property
    def _codes(self) -> dict[Hashable, int]:
        return {label: code for code, label in enumerate(self.labels)}

    def read(
        self, values: Any, name: str, allow_unseen: bool = False, allow_missing: bool = False
    ) -> Floats:
        """The codes of labels. With `allow_unseen`, a new or missing label has the code UNSEEN.
        Otherwise, with `allow_missing`, a missing one has NaN."""
        codes, labels = factorize(values, name)
        if not (allow_unseen or allow_missing) and np.isnan(codes).any():
            raise MissingError(f"{name} has {located(np.isnan(codes), 'missing')}", "remove those.")
        self._check_spelling(labels, name)
        if not allow_unseen and (new := [label for label in labels if label not in self._codes]):
            raise unseen_error(name, new, self.labels)
        for_missing = UNSEEN if allow_unseen else np.nan
        known = np.array([self._codes.get(label, UNSEEN) for label in labels] + [for_missing])
        return np.asarray(known[np.nan_to_num(codes, nan=-1).astype(np.intp)])

    def knows(self, values: Any) -> bool:
        """Whether these are all labels of this axis, and words, which match by no accident."""
        items = _items(values, "").ravel()
        words = (isinstance(item, str) and item in self._codes for item in items)
        return len(items) > 0 and all(words)

    def _check_spelling(self, labels: tuple[Hashable, ...], name: str) -> None:
        """Refuse labels that look new only because they are written in another way."""
        if not labels or any(label in self._codes for label in labels):
            return
        spellings = {_spelling(known): known for known in self.labels}
        pairs = [(new, spellings[key]) for new in labels if (key := _spelling(new)) in spellings]
        if len({isinstance(label, str) for label in self.labels}) == 1:
            is_text = isinstance(self.labels[0], str)
            pairs += [(new, self.labels[0]) for new in labels if isinstance(new, str) != is_text]
        if pairs:
            raise ValueError(
                f"{name} has labels such as {pairs[0][0]!r}, but the fit has labels such as "
                f"{pairs[0][1]!r}, so none of them match. Write them as they were fitted."
            )

    def decode(self, positions: Floats) -> Array:
        mixed = len(set(map(type, self.labels))) > 1
        return np.array(self.labels, object if mixed else None)[positions.astype(np.intp)]


def _spelling(label: Hashable) -> str:
    """A label without its case, leading zeros, a trailing ".0", or a time of midnight."""
    return re.sub(r"(?<![\d.])0+(?=\d)", "", re.sub(r"(\.0| 00:00:00)$", "", str(label))).casefold()


def unseen_error(name: str, new: Any, known: Any) -> ValueError:
    return ValueError(
        f"{name} has the level{'s' * (len(new) > 1)} {listed(list(map(repr, new)))}, which the fit "
        f"has not seen; it knows {listed(list(map(repr, known)), 20)}."
    )


def is_categorical(column: Any) -> bool:
    return type(getattr(column, "dtype", None)).__name__ in (
        "CategoricalDtype",
        "Categorical",
        "Enum",
    )


def holds_labels(column: Any, name: str, is_group: bool) -> bool:
    """Whether a column is a factor. Text that may be numbers or dates is one only if `is_group`."""
    if is_categorical(column):
        return True
    kind = getattr(getattr(column, "dtype", None), "kind", None) or _items(column, name).dtype.kind
    if kind not in "bOUST":
        return False
    labels = factorize(column, name)[1]
    if all(isinstance(label, bool) for label in labels):
        return is_group
    items = dict.fromkeys(_items(column, name).ravel().tolist())
    if not any(isinstance(item, str | bytes) for item in items):
        return False
    numeric = [label for label in labels if _NUMBER_OR_DATE.fullmatch(str(label))]
    ranges = any(re.fullmatch(r"\d+ ?- ?\d+|\d+\+", str(label)) for label in labels)
    if is_group or ranges or 2 * len(numeric) < len(labels):
        return True
    raise TypeError(
        f"{name} holds text, such as {str(numeric[0])!r}, that looks like numbers or dates. If it "
        "was read from a file, give pandas.read_csv the right decimal=, thousands=, na_values= or "
        "parse_dates=. If these are labels, make the column categorical or name it in sl.factor."
    )


def factorize(column: Any, name: str) -> tuple[Floats, tuple[Hashable, ...]]:
    """Each entry's code, NaN if it is missing or blank, and the labels that occur.

    They are in a categorical's own order, or else sorted. Spaces around text are ignored.
    """
    array = _items(column, name)
    items = array.ravel().tolist()
    try:
        tidied = {item: _tidied(item) for item in dict.fromkeys(items)}
    except TypeError:
        raise ValueError(f"{name} holds lists or arrays; give one label per row.") from None
    present = set(tidied.values()) - {None}
    declared = getattr(getattr(column, "dtype", None), "categories", None)
    if hasattr(declared, "to_list"):
        order = dict.fromkeys(map(_tidied, declared.to_list()))  # type: ignore[union-attr]
        labels = [label for label in order if label in present]
    else:
        labels = sorted(present, key=lambda label: (isinstance(label, str), label))
    places = {label: float(code) for code, label in enumerate(labels)}
    codes = {item: places.get(label, np.nan) for item, label in tidied.items()}
    return np.fromiter(map(codes.__getitem__, items), float).reshape(array.shape), tuple(labels)


def _items(column: Any, name: str) -> Array:
    if isinstance(column, np.ma.MaskedArray):
        column = np.where(np.ma.getmaskarray(column), None, column.data.astype(object))  # type: ignore[call-overload]
    # NumPy would turn a NaN among text into the text "nan".
    array = np.asarray(column, dtype=None if hasattr(column, "dtype") else object)
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def _tidied(item: Any) -> Any:
    """A label as text, a Boolean or a number; None if it is missing."""
    if _is_missing(item):
        return None
    if isinstance(item, np.generic) and item.dtype.kind not in "Mm":
        item = item.item()
    if isinstance(item, bytes):
        item = item.decode("utf-8", "replace")
    return item if isinstance(item, int | float) else str(item).strip() or None
