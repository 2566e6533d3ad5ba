"""The Matplotlib style of the book, and the plotting chores that every chapter repeats."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..plotting import Plot, in_page
from . import colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STYLE_SHEET = Path(__file__).with_name("book.mplstyle")


def use_style() -> None:
    """Draw all later Matplotlib figures in the book's style.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> with plt.rc_context():
    ...     use_style()
    ...     plt.rcParams["axes.prop_cycle"].by_key()["color"][0] == colours.FIT
    True
    """
    if in_page.is_listening():  # The page has no Matplotlib, and only the book's style.
        return
    import matplotlib.pyplot as plt
    from matplotlib.rcsetup import cycler

    plt.style.use(STYLE_SHEET)
    plt.rcParams["axes.prop_cycle"] = cycler(color=colours.CYCLE)


def mark_knots(ax: Axes, knots: ArrayLike, *, label: str | None = "knots") -> None:
    """Mark knots with triangles on the x axis and faint vertical lines.

    Examples
    --------
    >>> from splinelib.figures import plot_data
    >>> ax = plot_data([0, 5, 10], [1, 3, 2])
    >>> mark_knots(ax, [2.5, 7.5])
    >>> ax.get_legend_handles_labels()[1]
    ['data', 'knots']
    """
    if in_page.is_listening():
        Plot().vertical_lines(knots, label=label).draw(ax)
        return
    knots = np.atleast_1d(knots)
    for knot in knots:
        ax.axvline(knot, color=colours.KNOT, linewidth=0.8, alpha=0.45, zorder=0.9)
    ax.plot(
        knots,
        np.zeros(len(knots)),
        "^",
        color=colours.KNOT,
        markersize=7,
        transform=ax.get_xaxis_transform(),
        clip_on=False,
        zorder=3,
        label=label,
    )


def legend_above(ax: Axes, columns: int = 3) -> None:
    """Put the legend of `ax` above the whole figure, where it hides no data.

    Examples
    --------
    >>> from splinelib.figures import plot_data
    >>> ax = plot_data([0, 5, 10], [1, 3, 2])
    >>> legend_above(ax)
    >>> len(ax.figure.legends)
    1
    """
    if isinstance(ax, in_page.PageAxes):  # There it always stands above.
        ax.description.legend = True
        return
    ax.figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=columns)
