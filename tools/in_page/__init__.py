"""The Sphinx extension that lets readers do the exercises, and run the cells, in the page."""

from html import escape
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from tools import CHAPTERS
from tools.conventions import CHECK_CALL, tags
from tools.in_page.scripts import write_scripts

FOLDER = "exercises"


def list_chapters() -> list[dict[str, Any]]:
    """Return the page, title and keyboard exercises of each chapter that has any."""
    chapters = []
    for path in sorted(CHAPTERS.glob("*.ipynb")):
        cells = nbformat.read(path, as_version=4).cells
        code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        if exercises := [call.groupdict() for call in CHECK_CALL.finditer(code)]:
            title = cells[0].source.partition("\n")[0].removeprefix("# ")
            chapters.append({"page": f"{path.stem}.html", "title": title, "exercises": exercises})
    return chapters


def mark_cells(app: Sphinx, doctree: nodes.document) -> None:
    """Give a class to each exercise's stub, and put an offer below each other visible cell."""
    # Not at the top, so that `survey` can hide Numba before splinelib is first imported.
    from tools.in_page.needs import needs

    path = Path(app.env.doc2path(app.env.docname))
    if path.suffix != ".ipynb":
        return
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    shown = [
        node for node in doctree.findall(nodes.container) if node.get("nb_element") == "cell_code"
    ]
    for index, (cell, node) in enumerate(zip(cells, shown, strict=True)):
        if CHECK_CALL.search(cell.source):
            node["classes"].append("exercise-stub")
        elif "hide-input" not in tags(cell):
            lacking = needs(cell.source, [above.source for above in cells[:index]])
            node.insert(1, nodes.raw("", offer(path.stem, cell.id, list(lacking)), format="html"))


def offer(page: str, cell_id: str, lacking: list[str]) -> str:
    """Return the empty element that the page's script fills with a button, or with a reason."""
    if not lacking:
        return f'<div class="cell-offer" data-page="{page}" data-cell="{cell_id}"></div>'
    packages = " and ".join(filter(None, [", ".join(lacking[:-1]), lacking[-1]]))
    return f'<div class="cell-offer" data-needs="{escape(packages)}"></div>'


def write_static_files(app: Sphinx) -> None:
    """Write the scripts before the pages, whose links to them carry their checksums."""
    if app.builder.name == "html":
        write_scripts(Path(app.outdir, "_static", FOLDER), list_chapters())


def add_script(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """Load a script on pages with code to run, and the table of progress on the landing page."""
    if app.builder.name != "html":
        return
    if page == app.config.root_doc:
        app.add_js_file(f"{FOLDER}/progress.js", loading_method="defer")
    elif page == "chapters/workbench":
        app.add_js_file(f"{FOLDER}/workbench.js", loading_method="defer")
    elif any(mark in context.get("body", "") for mark in ("exercise-stub", "cell-offer")):
        app.add_js_file(f"{FOLDER}/exercises.js", loading_method="defer")


def setup(app: Sphinx) -> ExtensionMetadata:
    """Connect the steps above to Sphinx's events."""
    app.connect("builder-inited", write_static_files)
    app.connect("doctree-read", mark_cells)
    app.connect("html-page-context", add_script)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
