"""The two calls that the workbench page makes. Their arguments and results are plain JSON.

A request holds `x` (numbers, or ISO time stamps), `y`, their `names`, the `rows` that they came
from, the `kind` of y, and a `period` and a `shape`, either of which may be None.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

import splinelib as sl
from splinelib.arrays import Array
from splinelib.inputs.options import check_choice
from splinelib.plotting import in_page
from splinelib.workbench import wording
from splinelib.workbench.methods import method_for
from splinelib.workbench.script import SHAPES, Script

LEAST_ROWS, LEAST_DISTINCT = 6, 4
CURVE_COLUMNS = ("curve", "low", "high", "slope", "slope_low", "slope_high")
SLIDER_STOPS = 40
MOST_DF = 150  # on new knots: two for each df, and a count or a shape allows 300
ENOUGH_X = 2000  # to meet every basis function

Json = dict[str, Any]
Report = Callable[[str, str, float], object]


class Session:
    """One table and its fit by REML, kept while the reader moves the slider."""

    def __init__(self, request: Json) -> None:
        self.request, self.rows = request, np.array(request["rows"])
        x, y = _read_x(request["x"]), np.array(request["y"], dtype=float)
        if len(x) < LEAST_ROWS or len(np.unique(x)) < LEAST_DISTINCT:
            raise ValueError(
                f"A curve with a band needs {LEAST_ROWS} complete rows and {LEAST_DISTINCT} "
                f"different x. This table has {len(x)} and {len(np.unique(x))}."
            )
        period, shape = request["period"], request["shape"]
        self.script = Script(
            x,
            y,
            (str(request["names"][0]), str(request["names"][1])),
            method_for(request["kind"], y, self.rows),
            None if period is None else float(period),
            None if shape is None else check_choice(shape, "shape", SHAPES),
        )
        x_name, y_name = self.script.names
        self.names: Json = {"np": np, "sl": sl, "x": x, "y": y, "x_name": x_name, "y_name": y_name}
        exec(self.script.fit(), self.names)
        self.df: float | None = None
        self.distinct, functions = self._basis_size()
        # df cannot pass either number, and stays well short of a curve through every point.
        self.room = 0.75 * min(self.distinct, functions)

    def fit(self, df: float | None) -> Any:
        """The fit with this df, or with None that of REML."""
        if df != self.df:
            exec(self.script.refit(df, self.room) or "fit = reml", self.names)
            self.df = df
        return self.names["fit"]

    @cached_property
    def stops(self) -> list[float]:
        """The slider's df: evenly spaced on a log scale, from the stiffest curve upwards."""
        least = 2 if self.script.period is None else 1
        beyond_reml = min(2 * self.names["reml"].df, self.distinct / 2, MOST_DF)
        stops = np.geomspace(least, max(self.room, beyond_reml, least), SLIDER_STOPS)
        return sorted({float(f"{stop:.2g}") for stop in stops})

    def _basis_size(self) -> tuple[int, int]:
        """The distinct rows of REML's basis, and how many of its functions meet any data."""
        x = np.unique(self.script.x)
        basis = self.names["reml"].design_matrix(x[:: 1 + len(x) // ENOUGH_X]).round(6) + 0.0
        return len({row.tobytes() for row in basis}), int(basis.any(axis=0).sum())


_session: Session | None = None


def curve(request: Json, df: float | None, report: Report) -> Json:
    """The plots, the table of the curve, the summary and the code; or else an "error"."""
    try:
        report("stage", "Fitting the curve…", 0.1)
        session = _session_for(request)
        fit, script, names = session.fit(df), session.script, session.names
        report("stage", "Finding the band…", 0.3)
        figures, is_correlated = list[str](), fit._has_slow_reading
        with in_page.sending_to(figures.append):
            exec(script.curve() + script.plots(is_correlated), names)
        grid, columns = names["grid"], CURVE_COLUMNS + ("slow",) * is_correlated
        return {
            "figures": figures,
            "grid": (np.datetime_as_string(grid) if grid.dtype.kind == "M" else grid).tolist(),
            "columns": {name: _finite(names[name]) for name in columns},
            "slopeName": script.slope_name,
            "meaning": wording.meaning(script, is_correlated),
            "extremes": wording.extremes(grid, names["curve"], names["low"], names["high"]),
            "summary": str(fit),
            "remlDf": float(names["reml"].df),
            "stops": session.stops,
            "code": script.whole(df, session.room, is_correlated),
        }
    except ValueError as error:
        return {"error": str(error)}


def checks(request: Json, df: float | None, report: Report) -> Json:
    """The checks in plain words, and the plots of the residuals; or else an "error"."""
    try:
        report("stage", "Checking the fit…", 0.5)
        session = _session_for(request)
        found, figures = session.fit(df).check(), list[str]()
        with in_page.sending_to(figures.append):
            found.plot()
        worded = wording.in_plain_words(found, session.script, session.rows)
        return {"checks": worded, "figure": figures[0]}
    except ValueError as error:
        return {"error": str(error)}


def _session_for(request: Json) -> Session:
    global _session
    if _session is None or _session.request != request:
        _session = Session(request)
    return _session


def _read_x(values: list[Any]) -> Array:
    if not values or not isinstance(values[0], str):
        return np.array(values, dtype=float)
    x = np.array(values, dtype="datetime64[ms]")
    seconds = x.astype("datetime64[s]")
    # Whole seconds are easier to read, but the grid of a short record needs finer steps.
    is_long = x.max() - x.min() > np.timedelta64(1, "D")
    return seconds if is_long and (seconds == x).all() else x


def _finite(values: Array) -> list[float | None]:
    return [value if np.isfinite(value) else None for value in values.tolist()]
