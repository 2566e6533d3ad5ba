"""Draw a described plot with Matplotlib. Imported only when one is asked for."""

import math
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from splinelib.plotting.description import Description, Mark

_MOST_VECTOR_DOTS = 1000
_MOST_DOTS_TO_DODGE = 50_000  # Matplotlib is slow to find a legend's best place among more.


def show() -> None:
    plt.show()


def panels(count: int, share_y: list[int]) -> list[Axes]:
    across = min(count, 2)
    down = math.ceil(count / across)
    figure = plt.figure(figsize=(6.4, 0.5 + 2.7 * down), layout="constrained")
    made: list[Axes] = []
    for j in range(count):
        shared = made[min(share_y)] if j in share_y and j > min(share_y) else None
        made.append(figure.add_subplot(down, across, j + 1, sharey=shared))
    return made


def draw(plot: Description, ax: Axes | None) -> Axes:
    if ax is None:
        ax = plt.subplots()[1]
    for mark in plot.marks:
        _draw_mark(ax, mark, mark.label and _text(plot, mark.label))
    for axis, label in ((ax.xaxis, plot.x_label), (ax.yaxis, plot.y_label)):
        if not axis.get_label_text():
            axis.set_label_text(_text(plot, label))
    settings = {
        "title": _text(plot, plot.title),
        "xscale": plot.log_x and "log",
        "yscale": plot.log_y and "log",
        "xlim": plot.x_limits,
        "ylim": plot.y_limits,
        "aspect": plot.equal_aspect and "equal",
    }
    ax.set(**{name: value for name, value in settings.items() if value})
    if plot.has_dates:
        if ax.get_position().width < 0.5:  # Matplotlib spaces dates as if for a whole figure.
            ax.xaxis.set_major_locator(AutoDateLocator(minticks=2, maxticks=6))
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
    if plot.x_names:
        places, names = zip(*plot.named_ticks, strict=True)
        turned: dict[str, Any] = {"rotation": 45, "ha": "right"} if len("".join(names)) > 24 else {}
        ax.set_xticks(places, [_text(plot, name) for name in names], **turned)
    if plot.legend and any(mark.label and mark.kind != "contours" for mark in plot.marks):
        is_crowded = any(mark.values[0].size > _MOST_DOTS_TO_DODGE for mark in plot.marks)
        ax.legend(loc="upper right" if is_crowded else "best")
    return ax


def _text(plot: Description, words: str) -> str:
    """A column's name or a level is text, even with dollar signs in it."""
    return words if plot.maths else str(words).replace("$", r"\$")


def _draw_mark(ax: Axes, mark: Mark, label: str | None) -> None:
    look: dict[str, Any] = {"color": mark.colour, "label": label}
    stroke: dict[str, Any] = {"ls": "--" if mark.dashed else "-", "lw": 1 if mark.thin else None}
    size, opacity = mark.dot
    match mark.kind:
        case "points":
            face = {"mfc": "white", "mew": 0.6} if mark.hollow else {"mew": 0, "alpha": opacity}
            crowded = mark.values[0].size > _MOST_VECTOR_DOTS
            ax.plot(*mark.values, "o", ms=size, rasterized=crowded, **(face | look))
        case "scatter":
            x, y = mark.values
            ax.scatter(x, y, s=size**2, alpha=opacity, linewidths=0, **look)
        case "line":
            ax.plot(*mark.values, zorder=3, **stroke, **look)
        case "band":
            curves = [line for line in ax.lines if line.get_linestyle() != "None"]
            look["color"] = mark.colour or (curves[-1].get_color() if curves else "C0")
            x, low, high = mark.values
            ax.fill_between(x, low, high, alpha=0.25, lw=0, **look)
        case "bars":
            x, low, high = mark.values
            ax.vlines(x, low, high, **look)
        case "x rules" | "y rules":
            for position in mark.values[0]:
                (ax.axvline if mark.kind == "x rules" else ax.axhline)(position, **stroke, **look)
                look["label"] = None
        case "contours":
            filled = ax.contourf(*mark.values, levels=12)
            ax.contour(filled, colors="0.2", linewidths=0.4)
            ax.figure.colorbar(filled, ax=ax, label=label or "")
