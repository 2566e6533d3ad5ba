"""The calls that build a plot and have it drawn."""

from __future__ import annotations

import re
from collections.abc import Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Array
from splinelib.inputs.columns import as_array
from splinelib.plotting import colours, in_page
from splinelib.plotting.description import Description, Kind, Mark

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLOUR = re.compile(r"#[0-9a-fA-F]{6}|[a-z]{3,}")  # those that Matplotlib and browsers both know


class Plot(Description):
    """A plot of your own arrays, which works both in a notebook and in the book's page.

    Each method that adds a mark returns the plot, so calls can be chained. x may hold time stamps,
    and NaN leaves a gap. A mark with a `label` is named in the legend. A `colour` is one of
    ``splinelib.plotting.colours``, a name such as "red", or a code such as "#0072B2".

    Parameters
    ----------
    x_label, y_label, title : str
        Plain text, unless `maths` is true.
    x_limits, y_limits : (low, high), optional
    log_x, log_y : bool
        Use a logarithmic axis.
    equal_aspect : bool
        Give a unit the same length on both axes.
    x_names : list of str, optional
        Names to write at x = 0, 1, 2, ... in place of numbers.
    legend : bool
    maths : bool
        Read what stands between dollar signs as a formula.

    Examples
    --------
    >>> import splinelib as sl
    >>> hill = sl.datasets.hill()
    >>> x, y = hill["x"], hill["y"]
    >>> fit = sl.smoothing_spline(x, y)
    >>> plot = Plot("x", "y").points(x, y).line(x, fit(x), label="fit").band(x, *fit.interval(x))
    >>> plot.show()  # doctest: +SKIP

    To draw over the plot of a fit:

    >>> Plot().line(x, np.sin(x), label="a guess").show(fit.plot())  # doctest: +SKIP
    """

    def points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        label: str | None = None,
        colour: str = colours.DATA,
        hollow: bool = False,
    ) -> Self:
        """Draw a dot at each (x, y). The more there are, the smaller and fainter they are."""
        return self._add("points", self._columns(x=x, y=y), label, colour, hollow=hollow)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        label: str | None = None,
        colour: str | None = None,
        dashed: bool = False,
        thin: bool = False,
    ) -> Self:
        """Join the points in the order given. Each column of a matrix `y` is a line of its own.

        Lines with no `colour` take the book's colours in turn.
        """
        heights = as_array(y, "y")
        for column in heights.T if heights.ndim == 2 else [heights]:
            self._add("line", self._columns(x=x, y=column), label, colour, dashed=dashed, thin=thin)
            label = None
        return self

    def band(
        self,
        x: ArrayLike,
        low: ArrayLike,
        high: ArrayLike,
        *,
        label: str | None = None,
        colour: str | None = None,
    ) -> Self:
        """Shade between two curves, by default in the colour of the last line."""
        return self._add("band", self._columns(x=x, low=low, high=high), label, colour)

    def bars(
        self,
        x: ArrayLike,
        low: ArrayLike,
        high: ArrayLike,
        *,
        label: str | None = None,
        colour: str = colours.FIT,
    ) -> Self:
        """Draw an upright line from `low` to `high` at each x: an interval, or a stem from 0."""
        return self._add("bars", self._columns(x=x, low=low, high=high), label, colour)

    def vertical_lines(
        self,
        x: ArrayLike,
        *,
        label: str | None = None,
        colour: str = colours.KNOT,
        dashed: bool = False,
    ) -> Self:
        """Rule the whole height of the plot at each x, as for knots."""
        return self._add("x rules", self._columns(x=x), label, colour, dashed=dashed, thin=True)

    def horizontal_lines(
        self,
        y: ArrayLike,
        *,
        label: str | None = None,
        colour: str = colours.DATA,
        dashed: bool = False,
    ) -> Self:
        """Rule the whole width of the plot at each y."""
        return self._add("y rules", self._columns(y=y), label, colour, dashed=dashed, thin=True)

    def contours(
        self, x: ArrayLike, y: ArrayLike, z: ArrayLike, *, label: str | None = None
    ) -> Self:
        """Draw a contour map of `z`, of shape (len(y), len(x)). `label` names its colour bar."""
        (across,), (up,), heights = self._columns(x=x), self._columns(y=y), as_array(z, "z")
        if heights.shape != (len(up), len(across)):
            raise ValueError(
                f"z has shape {heights.shape}, but needs a row for each y and a column for each "
                f"x: {(len(up), len(across))}."
            )
        return self._add("contours", (across, up, heights), label, None)

    def draw(self, ax: Axes | None = None) -> Axes:
        """Draw on `ax`, or on a new figure, and return the axes. Labels that they have stay.

        In the book's page the result stands in for Matplotlib's axes: it serves only as an `ax`.
        """
        axes: Axes = _drawer().draw(self, ax)
        return axes

    def show(self, ax: Axes | None = None) -> None:
        """Draw on `ax`, or on a new figure, and show the result."""
        self.draw(ax)
        show()

    def _columns(self, **given: ArrayLike) -> tuple[Array, ...]:
        """Copies of equal length. One number stands for a whole column of that number."""
        columns = {name: as_array(values, name).ravel() for name, values in given.items()}
        if len({len(column) for column in columns.values()} - {1}) > 1:
            lengths = ", ".join(f"{name} has {len(column)}" for name, column in columns.items())
            raise ValueError(f"The lengths differ: {lengths}. Give one value of each per point.")
        for name, column in columns.items():
            if column.dtype.kind == "m":  # Neither way of drawing has an axis for durations.
                columns[name] = column / np.timedelta64(1, "D")
                if name == "x" and not self.x_label.endswith("(days)"):
                    self.x_label = f"{self.x_label} (days)".lstrip()
        return tuple(np.array(column) for column in np.broadcast_arrays(*columns.values()))

    def _add(
        self,
        kind: Kind,
        values: tuple[Array, ...],
        label: str | None,
        colour: str | None,
        **look: bool,
    ) -> Self:
        if colour is not None and not _COLOUR.fullmatch(str(colour)):
            raise ValueError(
                f'colour is {colour!r}; give a name such as "red", or a code such as "#0072B2".'
            )
        self.marks.append(Mark(kind, values, None if label is None else str(label), colour, **look))
        return self


def draw_panels(
    plots: Sequence[Plot], axes: Sequence[Axes] | None = None, *, share_y: Sequence[int] = ()
) -> list[Axes]:
    """Draw several plots as the panels of one figure, two to a row, and return their axes.

    Parameters
    ----------
    plots : list of Plot
    axes : list of Matplotlib axes, optional
        Draw on these, one for each plot, and not on a new figure.
    share_y : list of int
        The positions in `plots` of those that get the same y scale in a new figure.

    Examples
    --------
    >>> x = np.linspace(0, 6, 50)
    >>> axes = draw_panels([Plot("x", "sine").line(x, np.sin(x)), Plot("x", "x²").line(x, x**2)])
    >>> [ax.get_ylabel() for ax in axes]
    ['sine', 'x²']
    """
    if axes is None:
        axes = _drawer().panels(len(plots), list(share_y))
    axes = list(np.asarray(axes, dtype=object).ravel())
    if len(axes) != len(plots):
        raise ValueError(f"axes has {len(axes)} entries; give one for each of {len(plots)} panels.")
    return [plot.draw(ax) for plot, ax in zip(plots, axes, strict=True)]


def show() -> None:
    """Show what has been drawn so far, as Matplotlib's ``plt.show()`` does.

    A notebook and the page also do so at the end of each cell.

    Examples
    --------
    >>> ax = plot_data([0, 1, 2], [1, 3, 2])
    >>> show()  # doctest: +SKIP
    """
    _drawer().show()


def plot_data(
    x: ArrayLike,
    y: ArrayLike,
    x_label: str = "$x$",
    y_label: str = "$y$",
    *,
    ax: Axes | None = None,
    label: str | None = "data",
) -> Axes:
    """Scatter data in grey on labelled axes: `ax`, or those of a new figure.

    The more points there are, the smaller and fainter they are drawn.

    Examples
    --------
    >>> plot_data([0, 1, 2], [1, 3, 2], "time (s)", "height (m)").get_xlabel()
    'time (s)'
    """
    plot = Plot(x_label, y_label, legend=False, maths=True)
    ax = plot._add("scatter", plot._columns(x=x, y=y), label, colours.DATA).draw(ax)
    ax.set_xlabel(plot.x_label)
    ax.set_ylabel(y_label)
    return ax


def _drawer() -> ModuleType:
    if in_page.is_listening():
        return in_page
    from splinelib.plotting import in_matplotlib  # Matplotlib is optional, and slow to import.

    return in_matplotlib
