"""What `fit.check()` returns."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from splinelib.arrays import Floats, read_only
from splinelib.inference.diagnostics import LOOK, OK, UNSURE, Check
from splinelib.inference.residuals import Residuals
from splinelib.inputs.data import Data
from splinelib.plotting import draw_panels
from splinelib.results import plots

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDTH = 79


@dataclass(frozen=True, eq=False, repr=False)
class Checks:
    """What :meth:`Fit.check` found. Print it, plot it, or index it by a check's name.

    Each check has a `name`, a `finding` in words, and a `verdict`: "look" if the data object to
    the assumption, "ok" if they could have and did not, and otherwise "cannot tell". Sound data
    draw a "look" about one time in ten.

    Attributes
    ----------
    standardized : ndarray
        For each row that counts, √w·residual / (σ·√(1 - leverage)), with the Pearson residual for
        counts, and for a quantile the slope of its loss. A hazard has one for each stretch of time.
    """

    _title: str
    _checks: tuple[Check, ...]
    standardized: Floats
    _along: Data
    _fitted: Floats

    @property
    def passed(self) -> bool:
        """Whether every verdict is "ok"."""
        return all(check.verdict == OK for check in self)

    @property
    def look(self) -> list[str]:
        """The names of the checks that the fit fails."""
        return [check.name for check in self if check.verdict == LOOK]

    def plot(self, axes: Sequence[Axes] | None = None) -> list[Axes]:
        """Draw the standardized residuals in four panels."""
        return draw_panels(plots.of_residuals(self._along, self._fitted, self.standardized), axes)

    def __iter__(self) -> Iterator[Check]:
        return iter(self._checks)

    def __getitem__(self, name: str) -> Check:
        for check in self:
            if check.name == name:
                return check
        raise KeyError(f"There is no check {name!r}, only {[check.name for check in self]}.")

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        lines, width = [f"Checks of the {self._title}"], max(len(check.name) for check in self)
        for check in self:
            start = f"  {check.name:<{width}}  {check.verdict:<{len(UNSURE)}}  "
            indent = " " * len(start)
            lines += textwrap.wrap(
                check.finding, _WIDTH, initial_indent=start, subsequent_indent=indent
            )
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


def report(
    title: str, found: list[Check], z: Floats, rows: Residuals, columns: Sequence[Data]
) -> Checks:
    """The checks, with the standardized residuals `z` set along the first column tested."""
    first = {columns[0].x_label: columns[0].counted()[0]}
    name, x = next(iter((rows.columns or rows.groups or first).items()))
    data = next(data for data in columns if data.x_label == name)
    return Checks(title, tuple(found), read_only(z), replace(data, x=x, y=z), rows.fitted)
