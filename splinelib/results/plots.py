"""What the plots of the results show. `splinelib.plotting` draws them."""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from splinelib.arrays import Array, Floats
from splinelib.inputs.data import Data
from splinelib.inputs.levels import Levels
from splinelib.inputs.table import Table
from splinelib.noise.series import Series
from splinelib.plotting import Plot, colours

_MOST_QUANTILES = 1000
_NEAR = 0.1


def of_data(data: Data) -> Plot:
    """The points, over which a result draws its curves."""
    return Plot(data.x_label, data.y_label).points(data.given_x, data.y, label="data")


def of_surface(
    table: Table,
    surface: Callable[[list[Floats]], Floats],
    title: str,
    is_map: bool,
    only_near_data: bool = False,
) -> Plot:
    """Filled contours over two columns; on a map, with the same scale along both."""
    first, second = table.columns.values()
    across, up = (np.linspace(x.min(), x.max(), 75) for x in table.x)
    heights = surface([x.ravel() for x in np.meshgrid(across, up)]).reshape(len(up), len(across))
    if only_near_data:
        heights[~_is_near(table.x, len(across))] = np.nan
    is_square = is_map and 0.2 < np.ptp(across) / np.ptp(up) < 5
    plot = Plot(first.x_label, second.x_label, title, equal_aspect=is_square)
    plot.contours(first.axis.decode(across), second.axis.decode(up), heights, label=first.y_label)
    return plot.points(first.given_x, second.given_x, hollow=True)


def _is_near(x: list[Floats], size: int) -> Array:
    """On a square grid over two columns, the points within `_NEAR` of its side from some row."""
    across, up = (
        np.rint((own - own.min()) / np.ptp(own) * (size - 1)).astype(np.intp) for own in x
    )
    has_row, reach = np.zeros((size, size), bool), round(_NEAR * size)
    has_row[up, across] = True
    windows = sliding_window_view(np.pad(has_row, reach), (2 * reach + 1, 2 * reach + 1))
    steps = np.arange(-reach, reach + 1)
    return np.asarray(windows[:, :, np.hypot(steps, steps[:, None]) <= reach].any(axis=2))


def of_subjects(data: Data, x: Floats, curves: list[Floats]) -> Plot:
    """A thin line for each subject's curve."""
    plot = Plot(data.x_label, data.y_label, legend=False)
    for curve in curves:
        plot.line(data.axis.decode(x), curve, colour=colours.FIT, thin=True)
    return plot


def of_levels(
    data: Data, levels: Array, effects: Floats, limits: tuple[Floats, Floats] | None
) -> Plot:
    """The effect of each level of a factor, with its interval."""
    places, names = np.arange(len(levels)), [str(level) for level in levels]
    ends = (-0.5, len(levels) - 0.5)
    plot = Plot(data.x_label, data.y_label, x_names=names, x_limits=ends, legend=False)
    plot.points(places, effects, label="effect", colour=colours.FIT)
    return plot if limits is None else plot.bars(places, *limits, label="interval")


def of_random_effects(effects: Floats, name: str) -> Plot:
    """Sorted random effects against normal quantiles. Normal effects lie near the line."""
    normal = _normal_quantiles(np.arange(len(effects)), len(effects))
    plot = Plot("normal quantile", f"effect of {name}", legend=False)
    plot.points(normal, np.sort(effects), label="effects", colour=colours.FIT)
    line = effects.mean() + effects.std() * normal
    return plot.line(normal, line, colour=colours.DATA, thin=True)


def of_residuals(along: Data, fitted: Floats, z: Floats) -> list[Plot]:
    """z along x, |z| against the fit, z against its neighbour, and a normal quantile plot."""
    means = Series.along(along.x).merged(z, None)[0]
    # Every rank in the tails, where the plot says most, and fewer between.
    ranks = np.geomspace(1, (len(z) + 1) / 2, _MOST_QUANTILES).astype(np.intp) - 1
    ranks = np.union1d(ranks, len(z) - 1 - ranks)
    normal = _normal_quantiles(ranks, len(z))
    names = list(map(str, along.axis.labels)) if isinstance(along.axis, Levels) else None
    return [
        Plot(along.x_label, "standardized residual", x_names=names)
        .points(along.x if names else along.axis.decode(along.x), z)
        .horizontal_lines(0, colour=colours.FIT)
        .horizontal_lines([-2, 2], colour=colours.FIT, dashed=True),
        Plot("fitted value", "size of residual").points(fitted, np.abs(z)),
        Plot("residual", "next residual").points(means[:-1], means[1:]),
        Plot("normal quantile", "sorted residual")
        .points(normal, np.sort(z)[ranks])
        .line(normal, normal, colour=colours.FIT, thin=True),
    ]


def _normal_quantiles(ranks: Array, count: int) -> Floats:
    return np.array([NormalDist().inv_cdf((rank + 0.5) / count) for rank in ranks])
