"""Give each still plot of the book a version for phones, and both a version for dark mode."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from docutils import nodes
from PIL import Image
from sphinx.application import Sphinx

from tools.phone_plots import DENSITY

# The same query as in _static/book.css.
PHONE = "screen and (max-width: 540px)"
DARK_PAPER, DARK_INK = np.array([[20, 24, 30], [240, 242, 245]])


def draw_for_phones_too(app: Sphinx) -> None:
    """Have every kernel that this build starts add a phone's picture to each figure's output."""
    os.environ["PYTHONSTARTUP"] = str(Path(__file__).with_name("kernel_startup.py"))


def add_versions(app: Sphinx, doctree: nodes.document) -> None:
    """Wrap each plot in a ``<picture>`` that offers its other versions, and write those."""
    for image in list(doctree.findall(nodes.image)):
        plot = Path(app.srcdir, image["uri"])
        if image.parent.get("mime_type") == "image/png":
            gifs = [node[0] for node in image.parent.parent if node["mime_type"] == "image/gif"]
            phone = Path(app.srcdir, gifs[0]["uri"]) if gifs else plot
        elif "plot" in image["classes"]:
            phone = plot.with_stem(f"{plot.stem}-phone")
        else:
            continue
        opening = _write_versions(app, plot, phone, _keeps_its_colours(image))
        # Sphinx lists figures by their images, so this one stays a child of its parent.
        place = image.parent.index(image)
        image.parent.insert(place + 1, nodes.raw("", "</picture>", format="html"))
        image.parent.insert(place, nodes.raw("", opening, format="html"))


def _keeps_its_colours(node: nodes.Element | None) -> bool:
    while node is not None and "tag_true-colours" not in node.get("classes", []):
        node = node.parent
    return node is not None


def _write_versions(app: Sphinx, plot: Path, phone: Path, true_colours: bool) -> str:
    """Write the pictures beside Sphinx's copy of `plot`, and return the tags that name them."""
    folder = Path(app.outdir, "_images")
    folder.mkdir(parents=True, exist_ok=True)

    def write(picture: Image.Image, suffix: str) -> str:
        picture.save(folder / f"{plot.stem}-{suffix}.png")
        return f"../_images/{plot.stem}-{suffix}.png"

    with Image.open(plot) as wide, Image.open(phone) as narrow:
        size = f'width="{narrow.width // DENSITY}" height="{narrow.height // DENSITY}"'
        source = f'<source media="{PHONE}" srcset="{write(_with_palette(narrow), "phone")}" {size}>'
        if true_colours:
            return f"<picture>{source}"
        dark = write(for_dark_page(wide), "dark"), write(for_dark_page(narrow), "phone-dark")
    style = f"--dark: url({dark[0]}); --phone-dark: url({dark[1]})"
    return f'<picture class="has-dark" style="{style}">{source}'


def _with_palette(plot: Image.Image) -> Image.Image:
    """A plot in 256 colours, which takes about a third of the bytes."""
    if plot.mode == "P":
        return plot.copy()
    return plot.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)


def for_dark_page(plot: Image.Image) -> Image.Image:
    """Swap paper and ink in a plot drawn on white, and leave its strong colours as they are.

    Inverting lightness, as a CSS filter would, moves orange and vermilion onto one another.
    """
    dark = _with_palette(plot)
    colours = np.reshape(dark.getpalette() or [], (-1, 3)) / 255
    # Each colour is a mix of white, black and a pure hue.
    white, black = colours.min(axis=1, keepdims=True), 1 - colours.max(axis=1, keepdims=True)
    hue = 1 - white - black
    # White in a faint tint is paper showing through; in a strong colour like sky blue it stays.
    kept = np.minimum(3 * hue**2, 1)
    swapped = (
        255 * (colours - white + kept * white)
        + (1 - kept) * white * DARK_PAPER
        + (1 - hue) * black * DARK_INK
    )
    dark.putpalette(swapped.round().clip(0, 255).astype(np.uint8).tobytes())
    return dark


def shrink_plots(app: Sphinx, error: Exception | None) -> None:
    """Store Sphinx's own copy of each plot with a palette too."""

    def shrink(path: Path) -> None:
        with Image.open(path) as plot:
            if plot.mode != "P":
                _with_palette(plot).save(path)

    with ThreadPoolExecutor(app.parallel) as pool:
        list(pool.map(shrink, Path(app.outdir, "_images").glob("*.png")))
