"""A result as plain state: dicts, lists, numbers, text and arrays, under a format number.

Classes go by the names in `storage/schema.py`, never by their modules, so code may move.
"""

import copyreg
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

FORMAT = 3

Parts = dict[str, Any]


@dataclass(frozen=True)
class Kind:
    """How a class is stored: under `name`, as the `parts` named there with spaces between.

    Several classes may share a name, if they share a `build` that tells them apart.
    """

    name: str
    cls: type
    parts: str
    take_apart: Callable[[Any], Parts]
    build: Callable[[Parts], Any]


_BY_NAME: dict[str, Kind] = {}
_BY_CLASS: dict[type, Kind] = {}


def dataclass_kind(
    name: str, cls: type, parts: str, renamed: Mapping[str, str] | None = None
) -> Kind:
    """For a dataclass with one field for each part. `renamed` maps a part to its field."""
    known = {field.name.lstrip("_"): field.name for field in fields(cls) if field.init}
    known |= renamed or {}
    field_of = {part: known[part] for part in parts.split() if part in known}
    unstored = set(known.values()) - set(field_of.values())
    if unmatched := unstored | (set(parts.split()) - set(field_of)):
        raise TypeError(f"The schema of {name!r} and {cls.__name__} differ in {sorted(unmatched)}.")
    return Kind(
        name,
        cls,
        parts,
        lambda value: {part: getattr(value, field) for part, field in field_of.items()},
        lambda stored: cls(**{field_of[part]: value for part, value in stored.items()}),
    )


def register(kinds: Iterable[Kind]) -> None:
    """Store these classes as plain state, in files and in pickles."""
    for kind in kinds:
        _BY_NAME[kind.name] = _BY_CLASS[kind.cls] = kind
        copyreg.pickle(kind.cls, lambda value: (restore, (to_state(value),)))


def build(kind: str, parts: Parts) -> Any:
    """Today's object of this kind. A part that an older format lacks takes its default."""
    return _BY_NAME[kind].build(parts)


def to_state(value: object) -> dict[str, Any]:
    return {"splinelib format": FORMAT, "value": _encode(value)}


def restore(state: Mapping[str, Any]) -> Any:
    """The result whose state this is. Pickles name this function, so it must stay importable."""
    if state["splinelib format"] > FORMAT:
        raise NewerFormatError(
            f"This was stored in format {state['splinelib format']} by a newer splinelib, and this "
            f"version reads formats up to {FORMAT}. Upgrade splinelib to open it."
        )
    return _decode(state["value"])


restore.__module__ = "splinelib.storage"


class NewerFormatError(ValueError):
    """The state was written by a later version."""


def _encode(value: Any) -> Any:
    if type(value) in _BY_CLASS:
        kind = _BY_CLASS[type(value)]
        parts = kind.take_apart(value)
        return {"kind": kind.name, "fields": {k: _encode(parts[k]) for k in kind.parts.split()}}
    if isinstance(value, tuple | list):
        return {"list" if isinstance(value, list) else "tuple": [_encode(item) for item in value]}
    if isinstance(value, Mapping):
        return {"dict": [[_encode(key), _encode(item)] for key, item in value.items()]}
    return value


def _decode(state: Any) -> Any:
    match state:
        case {"kind": kind, "fields": parts}:
            return build(kind, {name: _decode(part) for name, part in parts.items()})
        case {"tuple": items}:
            return tuple(map(_decode, items))
        case {"list": items}:
            return list(map(_decode, items))
        case {"dict": items}:
            return {_decode(key): _decode(item) for key, item in items}
    return state
