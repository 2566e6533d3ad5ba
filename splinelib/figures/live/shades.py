"""Colours as the browser takes them. The book's own need no Matplotlib, which the page lacks."""

import re

import numpy as np

from ...plotting import in_page

#: Nine evenly spaced stops of Matplotlib's default colour map.
VIRIDIS = "#440154 #472d7b #3b528b #2c728e #21918c #28ae80 #5ec962 #addc30 #fde725"


def to_hex(colour: str) -> str:
    """Any Matplotlib colour as a code. In the page, a name is left for the browser to read."""
    if re.fullmatch(r"#[0-9a-fA-F]{6}", str(colour)) or in_page.is_listening():
        return str(colour).lower()
    from matplotlib import colors

    return colors.to_hex(colour)


def shades(colour_map: str, count: int) -> list[str]:
    """Evenly spaced colours of one of Matplotlib's maps."""
    shares = np.linspace(0, 1, count)
    if colour_map != "viridis":
        from matplotlib import colormaps, colors

        return [colors.to_hex(shade) for shade in colormaps[colour_map](shares)]
    stops = np.array([list(bytes.fromhex(stop[1:])) for stop in VIRIDIS.split()])
    channels = [np.interp(shares, np.linspace(0, 1, len(stops)), channel) for channel in stops.T]
    return [f"#{bytes(map(round, shade)).hex()}" for shade in zip(*channels, strict=True)]
