"""Send described plots to the book's page, where `tools/in_page/browser/plot.js` draws them."""

import base64
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from typing import Any, NoReturn

import numpy as np

from splinelib.arrays import Array
from splinelib.plotting import colours
from splinelib.plotting.description import Description, Mark

NO_MATPLOTLIB = (
    "The page has no Matplotlib. Draw with fit.plot(), or with "
    "sl.Plot().points(x, y).line(x, fit(x)).show(), which also work in a notebook."
)


class PageAxes:
    """What a plot returns in the page. It can be given as `ax`, to draw more on the same plot."""

    def __init__(self, shares_y: bool = False) -> None:
        self.description, self.shares_y = Description(legend=False), shares_y

    def set_xlabel(self, label: str) -> None:
        self.description.x_label = _without_dollars(label)

    def set_ylabel(self, label: str) -> None:
        self.description.y_label = _without_dollars(label)

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"ax.{name} belongs to Matplotlib. {NO_MATPLOTLIB}")

    def __repr__(self) -> str:
        return "<Axes>"


_listeners: list[Callable[[str], object]] = []
_unshown: list[list[PageAxes]] = []  # the panels of each figure


@contextmanager
def sending_to(listener: Callable[[str], object]) -> Iterator[None]:
    """Within this block, give `listener` the JSON of each figure, at `show` or at the end."""
    _listeners.append(listener)
    try:
        yield
    finally:
        try:
            show()
        finally:
            _listeners.pop()


def is_listening() -> bool:
    return bool(_listeners)


def show() -> None:
    figures, _unshown[:] = list(_unshown), []
    for figure in figures:
        shared = [j for j, ax in enumerate(figure) if ax.shares_y]
        _listeners[-1](json.dumps(encode([ax.description for ax in figure], shared)))


def panels(count: int, share_y: list[int]) -> list[PageAxes]:
    _unshown.append([PageAxes(j in share_y) for j in range(count)])
    return _unshown[-1]


def draw(plot: Description, ax: PageAxes | None) -> PageAxes:
    if ax is None:
        ax = panels(1, [])[0]
    elif not isinstance(ax, PageAxes):
        raise TypeError(f"ax is a {type(ax).__name__}; give what another plot returned.")
    elif not any(ax in figure for figure in _unshown):  # An earlier cell drew it.
        _unshown.append([ax])
    drawn = ax.description
    drawn.marks += plot.marks
    for name in (field.name for field in fields(Description) if field.init):
        value = getattr(plot, name)
        if value and not (name.endswith("_label") and getattr(drawn, name)):
            is_formula = plot.maths and isinstance(value, str)
            setattr(drawn, name, _without_dollars(value) if is_formula else value)
    return ax


def encode(plots: Sequence[Description], share_y: Sequence[int] = ()) -> dict[str, Any]:
    """One figure as plain data, ready for `json.dumps`."""
    return {"panels": [_panel(plot) for plot in plots], "shareY": list(share_y)}


def _without_dollars(label: str) -> str:
    return re.sub(r"\$(.*?)\$", r"\1", label)


def _panel(plot: Description) -> dict[str, Any]:
    def axis(label: str, limits: Any, is_log: bool, has_dates: bool) -> dict[str, Any]:
        scale = "time" if has_dates else "log" if is_log else "linear"
        return {"label": str(label), "scale": scale, "limits": limits and _days(limits).tolist()}

    maps = [mark for mark in plot.marks if mark.kind == "contours"]
    y_has_dates = any(mark.values[1].dtype.kind == "M" for mark in maps)
    return {
        "x": axis(plot.x_label, plot.x_limits, plot.log_x, plot.has_dates),
        "y": axis(plot.y_label, plot.y_limits, plot.log_y, y_has_dates),
        "title": str(plot.title),
        "names": plot.named_ticks,
        "equalAspect": bool(plot.equal_aspect),
        "marks": list(_marks(plot)),
    }


def _marks(plot: Description) -> Iterator[dict[str, Any]]:
    """As in Matplotlib, lines take the colours in turn, and a band that of the last line."""
    turn, last = 0, colours.FIT
    for mark in plot.marks:
        colour = mark.colour or last
        if mark.kind == "line":
            colour = last = mark.colour or colours.CYCLE[turn % len(colours.CYCLE)]
            turn += mark.colour is None
        yield _mark(mark, colour, plot.legend or mark.kind == "contours")


def _mark(mark: Mark, colour: str, is_in_legend: bool) -> dict[str, Any]:
    return {
        "kind": mark.kind,
        "values": [_pack(values) for values in mark.values],
        "name": mark.label,
        "label": mark.label if is_in_legend else None,
        "colour": colour,
        "dot": mark.dot,
    } | {name: bool(getattr(mark, name)) for name in ("dashed", "thin", "hollow")}


def _days(values: Any) -> Array:
    """Floats, with time stamps as days since 1970."""
    array = np.asarray(values)
    if array.dtype.kind == "M":
        array = (array - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return np.asarray(array, dtype="<f8")


def _pack(values: Array) -> dict[str, Any]:
    """In base64, since JSON has no NaN."""
    return {"shape": values.shape, "base64": base64.b64encode(_days(values).tobytes()).decode()}
