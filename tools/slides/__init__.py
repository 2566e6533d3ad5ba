"""The lecture slides: reveal.js decks, made from `slides/*.md` and the book's built pages."""

import shutil
from pathlib import Path

from docutils import nodes
from jinja2 import Environment, FileSystemLoader
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging

from tools.node import node_modules
from tools.slides.built_pages import BuiltPages, SlideError
from tools.slides.decks import read_deck

BROWSER = Path(__file__).with_name("browser")
REVEAL_PARTS = ["LICENSE", "dist/reveal.js", "dist/reveal.css", "dist/plugin/notes.js"]
TYPEFACE = "@fontsource-variable/source-sans-3"  # so that a slide fits on every computer
TEMPLATES = Environment(loader=FileSystemLoader(BROWSER), autoescape=True)


def write_slides(sources: Path, book: Path) -> None:
    """Write a deck for each file in `sources`, and their index, into the built `book`."""
    pages = BuiltPages(book / "chapters")
    decks = [read_deck(path, pages) for path in sorted(sources.glob("*.md"))]
    written = {"index": TEMPLATES.get_template("index.html").render(decks=decks)}
    for deck in decks:
        written[deck.name] = TEMPLATES.get_template("deck.html").render(deck=deck)
        for anchor, figure in deck.live_figures.items():
            written[anchor] = TEMPLATES.get_template("figure.html").render(figure=figure)

    folder = book / "slides"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(BROWSER, folder, ignore=shutil.ignore_patterns("*.html"))
    (folder / "reveal").mkdir()
    for part in REVEAL_PARTS:
        shutil.copy(node_modules() / "reveal.js" / part, folder / "reveal")
    shutil.copytree(node_modules() / TYPEFACE, folder / "typeface")
    for name, page in written.items():
        (folder / f"{name}.html").write_text(page, encoding="utf-8")


def link_to_slides(app: Sphinx, doctree: nodes.document) -> None:
    """Let a page write ``[text](../slides/index.html)``, although Sphinx knows of no such page."""
    for link in list(doctree.findall(addnodes.pending_xref)):
        if link["reftarget"].startswith("../slides/"):
            link.replace_self(nodes.reference("", "", *link.children, refuri=link["reftarget"]))


def add_slides(app: Sphinx, error: Exception | None) -> None:
    """End a build of the pages with the slides. Sphinx fails the build on the warning."""
    sources = Path(app.srcdir, "slides")
    if not error and app.builder.name == "html" and sources.exists():
        try:
            write_slides(sources, Path(app.outdir))
        except SlideError as fault:
            logging.getLogger(__name__).warning(str(fault))
