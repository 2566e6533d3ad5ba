"""The program that fits a reader's table, written in steps that the page runs one by one."""

from dataclasses import dataclass

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.workbench.methods import Method

SHAPES = ("increasing", "decreasing", "convex", "concave")


@dataclass(frozen=True, eq=False)
class Script:
    """The reader's words enter only `data`, as string literals. The page never runs that step."""

    x: Array
    y: Floats
    names: tuple[str, str]
    method: Method
    period: float | None
    shape: str | None

    def whole(self, df: float | None, room: float, is_correlated: bool) -> str:
        steps = (
            self.data(),
            self.fit() + self.refit(df, room),
            self.curve(),
            self.plots(is_correlated),
        )
        return "\n".join([*steps, "print(fit)\nprint(fit.check())\nsl.plotting.show()\n"])

    def data(self) -> str:
        x = f"{self.x.tolist()}"
        if self._has_dates:
            x = f'{np.datetime_as_string(self.x).tolist()}, dtype="{self.x.dtype}"'
        return (
            "import numpy as np\n\nimport splinelib as sl\n\n"
            f"x_name, y_name = {self.names[0]!r}, {self.names[1]!r}\n"
            f"x = np.array({x})\n"
            f"y = np.array({self.y.tolist()})\n"
        )

    def fit(self) -> str:
        return f"fit = reml = {self._call()}\n"

    def refit(self, df: float | None, room: float) -> str:
        """With the knots of REML's fit, which have `room` for so many df, or else with more."""
        if df is None:
            return ""
        knots = "reml.knots" if df <= room else round(2 * df)
        return f"fit = {self._call(f'knots={knots}', f'df={df:g}')}\n"

    def curve(self) -> str:
        """With a period, the grid covers one cycle."""
        span = "x.max() - x.min()"
        if self.period is not None:
            milliseconds = round(self.period * 86_400_000)
            span = f'np.timedelta64({milliseconds}, "ms")' if self._has_dates else f"{self.period}"
        curve = "fit(grid), *fit.interval(grid)"
        slope = "fit(grid, derivative=1), *fit.interval(grid, derivative=1)"
        if self.method.takes_log:
            curve, slope = f"np.exp([{curve}])", f"100 * np.array([{slope}])"
        return (
            f"span = {span}\n"
            "grid = x.min() + span * np.linspace(0, 1, max(401, 10 * round(fit.df)))\n"
            f"curve, low, high = {curve}\n"
            f"slope, slope_low, slope_high = {slope}\n"
        )

    def plots(self, is_correlated: bool) -> str:
        """With correlated noise there is a second reading of the data, as in `Fit.plot`."""
        slow, dashed = "", ""
        if is_correlated:
            slow = "fit.slow_reading(grid)"
            slow = f"slow = np.exp({slow})\n" if self.method.takes_log else f"slow = {slow}\n"
            dashed = '.line(grid, slow, label="if the wiggles are noise", dashed=True)'
        x, label = "x", "x_name"
        if self.period is not None:
            x, label = "x.min() + (x - x.min()) % span", 'x_name + ", folded into one cycle"'
        first = f"fit.plot(sl.Plot({label}, y_name).draw())\n"
        if self.period is not None or self.method.takes_log:
            first = (
                f'plot = sl.Plot({label}, y_name).points({x}, y, label="data")\n'
                'plot.line(grid, curve, label=f"curve, df = {fit.df:.1f}")\n'
                'plot.band(grid, low, high, label="95% band")\n'
                f"plot{dashed}.draw()\n"
            )
        return (
            slow
            + first
            + (
                f'plot = sl.Plot({label}, "{self.slope_name}").horizontal_lines(0)\n'
                "plot.line(grid, slope).band(grid, slope_low, slope_high).draw()\n"
            )
        )

    @property
    def slope_name(self) -> str:
        per = "per day" if self._has_dates else "per unit of x"
        return f"slope, % {per}" if self.method.takes_log else f"slope, {per}"

    @property
    def _has_dates(self) -> bool:
        return self.x.dtype.kind == "M"

    def _call(self, *more: str) -> str:
        arguments = [
            "x, np.log(y)" if self.method.takes_log else "x, y",
            self.method.arguments,
            "" if self.period is None else f"period={self.period}",
            "" if self.shape is None else f'shape="{self.shape}"',
            *more,
        ]
        return f"sl.penalized_spline({', '.join(filter(None, arguments))})"
