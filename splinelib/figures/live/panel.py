"""One pair of axes in a live figure, and the marks that can be drawn on it."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from .. import colours
from .controls import Handles
from .shades import shades, to_hex
from .values import Value, as_live, as_numbers


class Look(TypedDict, total=False):
    """The keywords that every mark accepts.

    Attributes
    ----------
    label : str
        Its entry in the legend.
    name : str
        What tests call it; by default the label.
    colour : str or sequence of str
        A Matplotlib colour. The rows of a matrix take several colours in turn.
    width, size, opacity : float
        Line width and point radius in pixels, and opacity from 0 to 1.
    dashed, hollow : bool
        For lines and for points.
    visible : Live
        Hides the mark while it is zero.
    keep_in_view : bool
        Widen the panel's y limits whenever the mark would leave them.
    """

    label: str
    name: str
    colour: str | Sequence[str]
    width: float
    size: float
    opacity: float
    dashed: bool
    hollow: bool
    visible: Value
    keep_in_view: bool


class Panel:
    """Axes to draw on, made by `Scene.panel`.

    Every coordinate may be fixed or live, and they broadcast together. Each row of a matrix is
    drawn separately, and NaN leaves a gap. Later marks cover earlier ones. See `Look` for the
    keywords that they share.
    """

    def __init__(self, layout: dict[str, Any], register: Callable[[Handles], None]) -> None:
        self.description: dict[str, Any] = {**layout, "marks": [], "handles": []}
        self._register = register

    def line(self, x: Value, y: Value, **look: Unpack[Look]) -> None:
        """Join points by a line."""
        self._add("line", {"x": x, "y": y}, {"colour": colours.FIT, "width": 2.5, **look})

    def points(self, x: Value, y: Value, **look: Unpack[Look]) -> None:
        """Draw a dot at each point."""
        self._add("points", {"x": x, "y": y}, {"size": 3.2, **look})

    def band(self, x: Value, low: Value, high: Value, **look: Unpack[Look]) -> None:
        """Shade between two curves."""
        coordinates = {"x": x, "y": low, "x2": x, "y2": high}
        self._add("band", coordinates, {"colour": colours.FIT, "opacity": 0.2, **look})

    def segments(self, x: Value, y: Value, x2: Value, y2: Value, **look: Unpack[Look]) -> None:
        """Join each (x, y) to its (x2, y2)."""
        self._add("segments", {"x": x, "y": y, "x2": x2, "y2": y2}, look)

    def stems(self, x: Value, y: Value, **look: Unpack[Look]) -> None:
        """Draw a stem from zero up to each point; a large `width` makes them bars."""
        self.segments(x, 0, x, y, **(Look(colour=colours.FIT, width=3) | look))

    def vertical_lines(self, x: Value, **look: Unpack[Look]) -> None:
        """Rule the whole height of the panel at each x."""
        self.segments(x, -np.inf, x, np.inf, **(Look(width=1) | look))

    def horizontal_lines(self, y: Value, **look: Unpack[Look]) -> None:
        """Rule the whole width of the panel at each y."""
        self.segments(-np.inf, y, np.inf, y, **(Look(width=1) | look))

    def text(self, x: Value, y: Value, words: Value, **look: Unpack[Look]) -> None:
        """Write `words` centred just above one point."""
        self._add("text", {"x": x, "y": y}, look, words=as_live(words))

    def contours(
        self,
        x: ArrayLike,
        y: ArrayLike,
        z: Value,
        levels: ArrayLike,
        *,
        colour_map: str = "viridis",
        **look: Unpack[Look],
    ) -> None:
        """Draw a heat map of `z`, of shape (len(y), len(x)), with contours and a colour bar.

        Values beyond the increasing `levels` take the colours at the two ends of the map.
        """
        surface, steps = as_live(z), as_numbers(levels)
        if surface.start.shape != (np.size(y), np.size(x)):
            raise ValueError(
                f"z has shape {surface.start.shape}, but needs a row for each y and a column "
                f"for each x: {(np.size(y), np.size(x))}."
            )
        grid = {"x": as_live(x), "y": as_live(y), "z": surface, "levels": steps.tolist()}
        self._add("contours", {}, {**look, "colour": shades(colour_map, steps.size + 1)}, **grid)

    def handles(
        self,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        *,
        move: Literal["x", "y", "xy"] = "xy",
        label: str | None = None,
        colour: str = colours.DATA,
        bounds: tuple[float, float] | None = None,
        visible: Value = True,
    ) -> Handles:
        """Add points that the reader drags, or moves with the arrow keys.

        Parameters
        ----------
        name : str
            Their key in the figure's state.
        x, y : array_like
            Where they start. ``y=-np.inf`` sets them on the x axis, as suits knots.
        move : {"x", "y", "xy"}
            The directions in which they move.
        label, colour, visible
            As for other marks.
        bounds : (float, float), optional
            How far they may go; by default to the panel's limits, which must then be given.
        """
        if move not in ("x", "y", "xy"):
            raise ValueError(f"move is {move!r}. Choose 'x', 'y' or 'xy'.")
        reach = {axis: bounds or self.description[axis]["limits"] for axis in move}
        if None in reach.values():
            raise ValueError(
                f"The handles {name!r} could leave the panel. Give them bounds, or give the panel "
                "x_limits or y_limits for each direction in which they move."
            )
        start = np.broadcast_arrays(*np.atleast_1d(as_numbers(x), as_numbers(y)))
        handles = Handles(name, dict(zip("xy", start, strict=True)), reach)
        self._register(handles)
        self.description["handles"].append(
            {"kind": "handles", "name": name, "label": label, "colours": [to_hex(colour)]}
            | {"x": handles.x, "y": handles.y, "move": move, "bounds": reach}
            | {"visible": as_live(visible)}
        )
        return handles

    def _add(self, kind: str, coordinates: dict[str, Value], look: Look, **extras: Any) -> None:
        if unknown := set(look) - set(Look.__annotations__):
            raise TypeError(
                f"Unknown keywords {sorted(unknown)}. Use {', '.join(Look.__annotations__)}."
            )
        live = {axis: as_live(value) for axis, value in coordinates.items()}
        np.broadcast_shapes(*(value.start.shape for value in live.values()))
        mark: dict[str, Any] = {"width": 1.5, "opacity": 1, "name": look.get("label"), **look}
        palette = np.atleast_1d(mark.pop("colour", colours.DATA))
        mark["colours"] = [to_hex(colour) for colour in palette]
        mark["visible"] = as_live(look.get("visible", True))
        self.description["marks"].append({"kind": kind, **mark, **live, **extras})
