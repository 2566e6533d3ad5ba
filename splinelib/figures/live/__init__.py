"""The drawing layer of the live figures: Python computes, and the scripts in `browser/` draw.

A `Scene` holds controls, panels and read-outs. Whatever depends on a control is a `Live` array,
made by `frames` or by NumPy arithmetic. `LiveFigure` turns the scene into a widget.
"""

from splinelib.plotting.in_page import is_listening

from .controls import Handles, Selector, frames
from .panel import Panel
from .scene import Scene
from .values import Live, concatenate, least_squares, where

try:
    from .widget import LiveFigure
except ModuleNotFoundError:
    if not is_listening():
        raise
    from .plain import PlainFigure as LiveFigure  # type: ignore[assignment]

__all__ = [
    "Handles",
    "Live",
    "LiveFigure",
    "Panel",
    "Scene",
    "Selector",
    "concatenate",
    "frames",
    "least_squares",
    "where",
]
