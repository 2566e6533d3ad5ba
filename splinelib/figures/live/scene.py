"""The description of a live figure: its panels, controls and read-outs."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from numpy.typing import ArrayLike

from .controls import Handles, Selector
from .encoding import encode
from .panel import Panel
from .shades import to_hex
from .values import Value, as_live, as_numbers

Scale = Literal["linear", "log", "time"]

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Scene:
    """What a live figure shows. Fill it in, then pass it to `LiveFigure`.

    Parameters
    ----------
    description : str
        A sentence or two for readers who cannot see the figure.

    Examples
    --------
    >>> import numpy as np
    >>> from splinelib.figures import LiveFigure
    >>> x = np.linspace(0, 1, 101)
    >>> scene = Scene("The curve x to the power p, with a slider for p.")
    >>> power = scene.slider("power", range(1, 10), value=3)
    >>> scene.panel("x", "y").line(x, x**power, label="x to the power")
    >>> scene.readout("area", 1 / (power + 1))
    >>> LiveFigure(scene)
    <Live figure: power>
    """

    def __init__(self, description: str) -> None:
        self.controls: dict[str, Selector | Handles] = {}
        self._description = description
        self._parts: dict[str, list[dict[str, Any]]] = {
            part: [] for part in ("panels", "inputs", "readouts", "buttons")
        }

    @property
    def panels(self) -> list[dict[str, Any]]:
        """The layout and the marks of each panel so far."""
        return self._parts["panels"]

    def panel(
        self,
        x_label: str,
        y_label: str,
        *,
        x_limits: ArrayLike | None = None,
        y_limits: ArrayLike | None = None,
        x_scale: Scale = "linear",
        y_scale: Scale = "linear",
        height: int = 300,
        width: float = 1,
        beside: bool = False,
        equal_aspect: bool = False,
        follow: bool = False,
    ) -> Panel:
        """Add a pair of axes.

        Parameters
        ----------
        x_label, y_label : str
            Plain text. The y label is written above the panel, and so serves as its title.
        x_limits, y_limits : (low, high), optional
            By default wide enough for all that is drawn as each slider moves in turn.
        x_scale, y_scale : {"linear", "log", "time"}
            "time" labels `datetime64` coordinates as dates.
        height : int
            In pixels; less where the figure would not fit the screen.
        width : float
            The share of a row that it takes. Panels stack on a narrow screen.
        beside : bool
            Keep a share of one half even on a narrow screen, as suits small, simple panels.
        equal_aspect : bool
            Give a unit the same length on both axes.
        follow : bool
            Refit the limits that were not given to what is drawn, at every move.
        """
        layout = {"height": height, "width": width, "equalAspect": equal_aspect, "follow": follow}
        axes = {"x": _axis(x_label, x_limits, x_scale), "y": _axis(y_label, y_limits, y_scale)}
        panel = Panel({**layout, "beside": beside, **axes}, self._register)
        self._parts["panels"].append(panel.description)
        return panel

    def slider(
        self,
        name: str,
        values: Iterable[Any],
        *,
        value: Any = None,
        label: str | None = None,
        texts: Sequence[str] | None = None,
        colour: str | None = None,
        width: float = 1,
        visible: Value = True,
    ) -> Selector:
        """Add a slider that stops at each of `values`: numbers, dates or text.

        It starts at `value`, or else at the first. `name` is its key in the figure's state and
        its default `label`. `texts` are shown in place of the values, and `width` is its share
        of a row.
        """
        look = {"colour": colour and to_hex(colour), "width": width, "visible": as_live(visible)}
        return self._add_input("slider", Selector(name, values, value), label, texts, **look)

    def choice(
        self, name: str, options: Iterable[Any], *, value: Any = None, label: str | None = None
    ) -> Selector:
        """Add a row of buttons of which one is chosen: `value`, or else the first."""
        return self._add_input("choice", Selector(name, options, value), label)

    def toggle(self, name: str, *, value: bool = False, label: str | None = None) -> Selector:
        """Add a check box."""
        return self._add_input("toggle", Selector(name, [False, True], value), label)

    def button(self, label: str, **state: Any) -> None:
        """Add a button that sets the named controls. Every figure already has Reset."""
        self._parts["buttons"].append({"label": label, "positions": self.to_positions(state)})

    def readout(
        self,
        label: str,
        value: Value,
        *,
        decimals: int | None = None,
        colour: str | None = None,
        visible: Value = True,
    ) -> None:
        """Show a live number or text. Numbers get three significant digits, or `decimals`."""
        self._parts["readouts"].append(
            {"label": label, "value": as_live(value), "decimals": decimals}
            | {"colour": colour and to_hex(colour), "visible": as_live(visible)}
        )

    def to_positions(self, state: dict[str, Any]) -> dict[str, Any]:
        """Check the values of some controls, and translate them for the browser."""
        if unknown := [name for name in state if name not in self.controls]:
            raise ValueError(f"There is no control {unknown[0]!r}. Use {list(self.controls)}.")
        return {name: self.controls[name].to_position(value) for name, value in state.items()}

    def to_state(self, positions: dict[str, Any]) -> dict[str, Any]:
        """Translate the browser's positions into values."""
        return {name: self.controls[name].to_value(place) for name, place in positions.items()}

    def to_json(self) -> dict[str, Any]:
        """Everything that the browser needs to draw the scene."""
        start = {name: control.first_position for name, control in self.controls.items()}
        return encode({"description": self._description, "start": start, **self._parts})

    def _register(self, control: Selector | Handles) -> None:
        if control.name in self.controls:
            raise ValueError(f"Two controls are named {control.name!r}. Rename one.")
        self.controls[control.name] = control

    def _add_input(
        self,
        kind: str,
        control: Selector,
        label: str | None,
        texts: Sequence[str] | None = None,
        **look: Any,
    ) -> Selector:
        if texts is None:
            texts = [_option_text(option) for option in control.options]
        if len(texts) != len(control.options):
            raise ValueError(f"texts has {len(texts)} entries. Give one for each of the values.")
        self._register(control)
        words = {"label": label or control.name, "texts": [str(text) for text in texts]}
        self._parts["inputs"].append(
            {"kind": kind, "name": control.name, "visible": as_live(True), **words, **look}
        )
        return control


def _option_text(option: Any) -> str:
    if not isinstance(option, float):
        return str(option)
    text = f"{option:,.0f}" if 1e3 <= abs(option) < 1e7 else f"{option:.3g}"
    text = text.replace("inf", "∞")
    if "e" in text:
        digits, exponent = text.split("e")
        text = f"{digits}×10{str(int(exponent)).translate(SUPERSCRIPTS)}"
    return text.replace("-", "−")


def _axis(label: str, limits: ArrayLike | None, scale: Scale) -> dict[str, Any]:
    if scale not in ("linear", "log", "time"):
        raise ValueError(f"The scale of {label!r} is {scale!r}. Choose 'linear', 'log' or 'time'.")
    if limits is None:
        return {"label": label, "limits": None, "scale": scale}
    low, high = as_numbers(limits).tolist()
    floor = 0 if scale == "log" else -float("inf")
    if not floor < low < high < float("inf"):
        raise ValueError(
            f"The limits of {label!r} are {low} and {high}. They must be finite and increasing, "
            "and positive on a log scale."
        )
    return {"label": label, "limits": (low, high), "scale": scale}
