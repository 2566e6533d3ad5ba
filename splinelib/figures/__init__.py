"""The book's figures: one Matplotlib style, and live figures that also work without a kernel."""

from ..plotting import plot_data
from . import colours
from .bases import basis_builder, bspline_explorer
from .live import LiveFigure, Scene, frames
from .pieces import continuity_switches, interpolant_pieces
from .rival import rival_curve
from .smoother import smoother_row
from .style import legend_above, mark_knots, use_style
from .two_splines import lambda_explorer
from .why_splines import drag_a_point

__all__ = [
    "LiveFigure",
    "Scene",
    "basis_builder",
    "bspline_explorer",
    "colours",
    "continuity_switches",
    "drag_a_point",
    "frames",
    "interpolant_pieces",
    "lambda_explorer",
    "legend_above",
    "mark_knots",
    "plot_data",
    "rival_curve",
    "smoother_row",
    "use_style",
]
