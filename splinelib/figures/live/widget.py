"""A scene as a Jupyter widget, with a twin in plain HTML for pages that have no kernel."""

import base64
import html
import re
import sys
import uuid
from functools import cached_property
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from .plain import PlainFigure
from .scene import Scene
from .still import WIDTH, still_png

BROWSER = Path(__file__).with_name("browser")

# A page opened from a file may not import modules, so they are joined into one script.
SCRIPT = re.sub(
    r"^import .*\n|^export ",
    "",
    "\n".join(path.read_text("utf-8") for path in sorted(BROWSER.glob("*.js"))),
    flags=re.MULTILINE,
)
STYLE = (BROWSER / "figure.css").read_text("utf-8")


class LiveFigure(PlainFigure, anywidget.AnyWidget):
    """A figure that the reader can play with, in a notebook or in a built page.

    Parameters
    ----------
    scene : Scene
        What it shows.

    Attributes
    ----------
    state : dict
        The value of each control, by name. Assign a dict to move some of them; a slider goes to
        its nearest stop. ``figure.observe(callback, "state")`` follows the reader's moves.

    Examples
    --------
    >>> scene = Scene("A horizontal line.")
    >>> level = scene.slider("level", [0.0, 0.5, 1.0])
    >>> scene.panel("x", "y").line([0, 1], level)
    >>> figure = LiveFigure(scene)
    >>> figure.state = {"level": 0.6}
    >>> figure.state
    {'level': 0.5}
    """

    _esm = SCRIPT + "\nexport default { initialize, render };"
    _css = STYLE

    _drawing = traitlets.Dict().tag(sync=True)
    _key = traitlets.Unicode().tag(sync=True)  # by which an output finds this widget
    state = traitlets.Dict().tag(
        sync=True,
        to_json=lambda state, figure: figure._scene.to_positions(state),
        from_json=lambda positions, figure: figure._scene.to_state(positions),
    )

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        drawing = scene.to_json()
        state = scene.to_state(drawing["start"])
        anywidget.AnyWidget.__init__(self, _drawing=drawing, _key=uuid.uuid4().hex, state=state)

    @traitlets.validate("state")
    def _complete_state(self, proposal: dict[str, Any]) -> dict[str, Any]:
        return self._scene.to_state(self._scene.to_positions(self.state | proposal["value"]))

    def to_html(self) -> str:
        """The figure in its present state, as HTML that needs no kernel and no network."""
        return f"<div>{self._contents()}</div>"

    def _contents(self) -> str:
        # With "<" escaped, no label can close the script element.
        data = self._json_for_page().replace("<", r"\u003c")
        return (
            f"<style>{STYLE}</style>"
            f"<noscript>{html.escape(self._drawing['description'])}</noscript>"
            f"<script>(() => {{\n{SCRIPT}\n"
            f"renderOutput(document.currentScript.parentElement, {data});\n"
            "})();</script>"
        )

    @cached_property
    def _still(self) -> str:
        """What is left when Jupyter strips the scripts from a notebook that it does not trust."""
        if not self._scene.panels:
            return ""
        source = f"data:image/png;base64,{base64.b64encode(still_png(self._scene)).decode()}"
        return (
            f'<div class="live-still"><img src="{source}" width="{WIDTH}" '
            f'alt="{html.escape(self._drawing["description"])}">'
            "<p><em>A still picture. Run the cells down to here to move it.</em></p></div>"
        )

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        # A saved view of the widget would reopen as "model not found": see browser/kernel.js.
        page = f'<div data-key="{self._key}">{self._still}{self._contents()}</div>'
        shown = {"text/plain": repr(self), "text/html": page}
        if "google.colab" in sys.modules:  # its outputs are in frames, out of the model's reach
            view, metadata = super()._repr_mimebundle_(**options) or ({}, {})
            return view | shown, metadata
        return shown, {}
