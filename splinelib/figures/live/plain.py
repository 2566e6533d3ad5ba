"""A live figure that is not a widget, as the book's page runs it: there is no Jupyter there."""

import json
from typing import Any

from .scene import Scene


class PlainFigure:
    """A scene, and the value of each of its controls."""

    _drawing: Any
    state: Any

    def __init__(self, scene: Scene) -> None:
        self._scene, self._drawing = scene, scene.to_json()
        self.state = scene.to_state(self._drawing["start"])

    def _json_for_page(self) -> str:
        positions = self._drawing["start"] | self._scene.to_positions(self.state)
        model = {"_drawing": self._drawing, "state": positions}
        return json.dumps(model, separators=(",", ":"), allow_nan=False)

    def __repr__(self) -> str:
        return f"<Live figure: {', '.join(self._scene.controls)}>"
