"""Redraw a finished Matplotlib figure for a phone: one column of panels, in type that can be read.

The build's kernels call this for every figure shown, so no notebook has to ask for it.
"""

import io
import itertools
import re
from typing import Any, Literal, cast
from unittest import mock

import cloudpickle
import matplotlib.pyplot as plt
from IPython.core.pylabtools import print_figure
from matplotlib import _mathtext
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.category import StrCategoryLocator
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import Bbox
from PIL import Image

# Lengths are in CSS pixels. The picture holds two of its own for each, for a phone's fine screen.
WIDTH = 328  # the text column of a screen 360 wide
PER_INCH = 100
DENSITY = 2
TYPE_SIZE = 13
SCRIPT_SCALE = 0.85  # so that an exponent is 11 pixels; Matplotlib's own is 0.7
TYPE_POINTS = TYPE_SIZE * 72 / PER_INCH
PLOT_WIDTH = 260  # about what the y axis leaves


def phone_picture(figure: Figure) -> Image.Image:
    """Draw a copy of `figure` for a phone."""
    with mock.patch.object(_mathtext, "SHRINK_FACTOR", SCRIPT_SCALE):
        canvas = FigureCanvasAgg(for_phone(figure))
        canvas.draw()
    return Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")


def for_phone(original: Figure) -> Figure:
    """Return a copy of a figure, laid out for a phone."""
    # A deep copy would share the list from which a legend removes itself.
    figure: Figure = cloudpickle.loads(cloudpickle.dumps(original))
    plt.close(figure)
    FigureCanvasAgg(figure)
    figure.set_dpi(PER_INCH * DENSITY)
    layout = ConstrainedLayoutEngine()
    figure.set_layout_engine(layout)
    places = _in_reading_order(figure)
    heights = [_plot_height(axes[0]) for axes in places]
    if _needs_stacking(figure):
        _label_each_panel([axes[0] for axes in places])
        grid = figure.add_gridspec(len(places), 1, height_ratios=heights)
        for row, axes in enumerate(places):
            for ax in axes:
                ax.set_subplotspec(grid[row])
    columns = _place(places[0][0]).get_gridspec().ncols

    for text in figure.findobj(Text):
        text.set_fontsize(TYPE_POINTS)
    for ax in figure.axes:
        ax.tick_params(which="both", labelsize=TYPE_POINTS)
    for (ax, *_), plot_height in zip(places, heights, strict=True):
        for side in ("left", "center", "right"):
            _wrap(ax.set_title(ax.get_title(side), loc=side, size=TYPE_POINTS), PLOT_WIDTH)
        _wrap(ax.xaxis.label, PLOT_WIDTH)
        _wrap(ax.yaxis.label, plot_height + 20)
    for text in figure.texts:
        _wrap(text, WIDTH - 10)
    legend_height = _gather_legends(figure, [ax for axes in places for ax in axes])

    stack = (sum(heights) + sum(_margins(axes[0]) for axes in places)) / columns
    height = round(stack + legend_height + 20 * bool(figure.texts))
    figure.set_size_inches(WIDTH / PER_INCH, height / PER_INCH)
    layout.execute(figure)
    for ax, *_ in places:
        _separate_tick_labels(ax)
        _drop_crowded_notes(ax)
    return figure


def _needs_stacking(figure: Figure) -> bool:
    """Whether it has several columns. A table of thumbnails is read across, and keeps them."""
    specs = [spec for ax in figure.axes if (spec := ax.get_subplotspec())]
    grids = [s.get_gridspec() for spec in specs for s in (spec, spec.get_topmost_subplotspec())]
    return any(grid.ncols > 1 and not (grid.ncols > 3 and grid.nrows > 2) for grid in grids)


def _in_reading_order(figure: Figure) -> list[list[Axes]]:
    """The axes at each place of the grid: a panel and its twins. Colour bars follow them."""
    places: dict[tuple[int, ...], list[Axes]] = {}
    for ax in figure.axes:
        if (spec := ax.get_subplotspec()) and ax.get_visible():
            specs = spec.get_topmost_subplotspec(), spec  # they differ in a nested grid
            place = tuple(span.start for s in specs for span in (s.rowspan, s.colspan))
            places.setdefault(place, []).append(ax)
    if not places:
        raise ValueError("This figure has no grid to stack for phones. Make it with plt.subplots.")
    # Titles along the top alone head whole columns, which then stay together.
    titled_rows = {row for (row, *_), axes in places.items() if _title(axes[0])}
    by_column = titled_rows == {0}
    return [places[place] for place in sorted(places, key=lambda p: p[::-1] if by_column else p)]


def _place(panel: Axes) -> SubplotSpec:
    return cast(SubplotSpec, panel.get_subplotspec())


def _title(ax: Axes) -> str:
    return ax.get_title("left") or ax.get_title()


def _plot_height(ax: Axes) -> float:
    """As tall as its shape asks at the new width, within what a phone shows at a glance."""
    shape = ax.bbox.height / ax.bbox.width
    if ax.get_aspect() != "auto":
        has_colour_bar = any(other.get_subplotspec() is None for other in ax.figure.axes)
        return min((PLOT_WIDTH - 50 * has_colour_bar) * shape, 300)
    return min(max(0.8 * PER_INCH * ax.bbox.height / ax.figure.dpi, 85), 210)


def _label_each_panel(panels: list[Axes]) -> None:
    """Give each panel the labels that it took from the ends of its row and column."""
    for ax in panels:
        for other in panels:
            beside = _place(other).rowspan == _place(ax).rowspan
            below = _place(other).colspan == _place(ax).colspan
            if beside and not ax.get_ylabel() and ax.get_ylim() == other.get_ylim():
                ax.set_ylabel(other.get_ylabel())
            if below and _title(ax) and _title(other) and not ax.get_xlabel():
                ax.set_xlabel(other.get_xlabel())
        ax.tick_params(labelleft=True, labelbottom=True)


def _width(artist: Text | Legend) -> float:
    box = artist.get_window_extent()
    return (
        box.height if isinstance(artist, Text) and artist.get_rotation() else box.width
    ) / DENSITY


def _wrap(text: Text, width: float) -> None:
    """Break a text at spaces outside its formulas."""
    if not text.get_text() or _width(text) <= width:
        return
    first, *words = re.findall(r"(?:\$.*?\$|\S)+", text.get_text())
    lines = [first]
    for word in words:
        text.set_text(f"{lines[-1]} {word}")
        lines[-1:] = [text.get_text()] if _width(text) <= width else [lines[-1], word]
    text.set_text("\n".join(lines))


def _gather_legends(figure: Figure, panels: list[Axes]) -> float:
    """Set every legend above its plot, where it hides nothing. Returns their total height."""
    height = 0.0
    for owner, old in [(figure, legend) for legend in figure.legends] + [
        (ax, legend) for ax in panels if (legend := ax.get_legend())
    ]:
        handles: list[Any] = old.legend_handles
        labels = [text.get_text() for text in old.get_texts()]
        place: dict[str, Any] = {"loc": "outside upper center"}
        if isinstance(owner, Axes):
            place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0}
        room = WIDTH - 6 if owner is figure else PLOT_WIDTH - 20
        legend = old
        for columns in (3, 2, 1):
            legend.remove()
            legend = owner.legend(
                handles, labels, title=old.get_title().get_text(), ncols=columns,
                fontsize=TYPE_POINTS, title_fontsize=TYPE_POINTS, frameon=False, borderpad=0.1,
                handletextpad=0.5, columnspacing=0.9, **place,
            )  # fmt: skip
            if _width(legend) <= room:
                break
        for text in legend.get_texts():
            _wrap(text, room - 35)
        points = legend.get_window_extent().height * 72 / figure.dpi
        if isinstance(owner, Axes):
            side: Literal["left", "center"] = "left" if owner.get_title("left") else "center"
            owner.set_title(owner.get_title(side), loc=side, size=TYPE_POINTS, pad=points + 4)
        height += points * PER_INCH / 72 + 6
    return height


def _margins(ax: Axes) -> float:
    """About the height that a panel's title, tick labels and x label take."""
    lines = sum(len(text.splitlines()) for text in (_title(ax), ax.get_xlabel()))
    return 14 + 19 * (lines + bool(ax.get_xticklabels()))


def _separate_tick_labels(ax: Axes) -> None:
    """Thin out the ticks of an x axis whose labels touch, or slant them if they were chosen."""
    low, high = sorted(ax.get_xlim())
    labels = [label for label in ax.get_xticklabels() if low <= label.get_position()[0] <= high]
    boxes = [label.get_window_extent().padded(2 * DENSITY) for label in labels]
    if not any(left.overlaps(right) for left, right in itertools.pairwise(boxes)):
        return
    if isinstance(ax.xaxis.get_major_locator(), FixedLocator | StrCategoryLocator):
        plt.setp(labels, rotation=40, horizontalalignment="right", rotation_mode="anchor")
    else:
        plt.setp(labels[1::2], visible=False)


def _drop_crowded_notes(ax: Axes) -> None:
    """Of texts in a panel that now overlap, such as labels of close curves, keep the first."""
    kept: list[Bbox] = []
    for text in ax.texts:
        box = Text.get_window_extent(text).padded(-DENSITY)
        text.set_visible(text.get_visible() and not any(box.overlaps(other) for other in kept))
        kept += [box] if text.get_visible() else []


def both_pictures(figure: Figure) -> dict[str, bytes]:
    """A figure's output: the usual PNG, and the phone's picture as a GIF, which ranks lower."""
    if not figure.axes:
        return {}
    usual = print_figure(figure, "png")
    phone = io.BytesIO()
    picture = phone_picture(figure).quantize(method=Image.Quantize.MAXCOVERAGE)
    picture.save(phone, "gif")
    return {"image/png": usual, "image/gif": phone.getvalue()}
