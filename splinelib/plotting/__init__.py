"""Plots that are described once, and drawn by Matplotlib or by the book's page.

`description` says what a plot holds, and needs only NumPy. `in_matplotlib` and `in_page` draw it.
"""

from splinelib.plotting import colours
from splinelib.plotting.plot import Plot, draw_panels, plot_data, show

__all__ = ["Plot", "colours", "draw_panels", "plot_data", "show"]
