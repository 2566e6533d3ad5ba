"""What a plot holds, whoever draws it."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from splinelib.arrays import Array

#: "scatter" is "points" as a Matplotlib collection, and a rule crosses the whole plot.
Kind = Literal["points", "scatter", "line", "band", "bars", "x rules", "y rules", "contours"]


@dataclass(frozen=True, eq=False)
class Mark:
    """One thing drawn. `values` are x and y; for a band or bars x, low and high; for rules their
    positions; and for contours x, y and a matrix of heights with a row for each y."""

    kind: Kind
    values: tuple[Array, ...]
    label: str | None = None
    colour: str | None = None
    dashed: bool = False
    thin: bool = False
    hollow: bool = False

    @property
    def dot(self) -> tuple[float, float]:
        """The diameter in points and the opacity of each dot: more dots are smaller and fainter."""
        crowding, stops = np.log10(max(self.values[0].size, 1)), [1, 2, 3.5]
        area = np.interp(crowding, stops, [30, 16, 5])
        return float(np.sqrt(area)), float(np.interp(crowding, stops, [0.9, 0.65, 0.3]))


@dataclass(eq=False)
class Description:
    """A pair of axes and their marks. Its arguments are described under `Plot`."""

    x_label: str = ""
    y_label: str = ""
    title: str = ""
    x_limits: tuple[float, float] | None = field(default=None, kw_only=True)
    y_limits: tuple[float, float] | None = field(default=None, kw_only=True)
    log_x: bool = field(default=False, kw_only=True)
    log_y: bool = field(default=False, kw_only=True)
    equal_aspect: bool = field(default=False, kw_only=True)
    x_names: list[str] | None = field(default=None, kw_only=True)
    legend: bool = field(default=True, kw_only=True)
    maths: bool = field(default=False, kw_only=True)
    marks: list[Mark] = field(default_factory=list, init=False, repr=False)

    @property
    def has_dates(self) -> bool:
        return any(m.values[0].dtype.kind == "M" for m in self.marks if m.kind != "y rules")

    @property
    def named_ticks(self) -> list[tuple[int, str]]:
        """At most 20 of `x_names`, with their positions."""
        names = list(enumerate(self.x_names or []))
        return names[:: 1 + (len(names) - 1) // 20] if names else []
