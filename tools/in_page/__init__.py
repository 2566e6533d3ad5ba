"""The Sphinx extension that lets readers do the keyboard exercises in the page."""

from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from tools import CHAPTERS
from tools.conventions import CHECK_CALL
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


def mark_stubs(app: Sphinx, doctree: nodes.document) -> None:
    """Give a class to each cell that ends in a call of `check`."""
    for cell in doctree.findall(nodes.container):
        source = cell.next_node(nodes.literal_block) if "cell" in cell["classes"] else None
        if source is not None and CHECK_CALL.search(source.astext()):
            cell["classes"].append("exercise-stub")


def write_static_files(app: Sphinx) -> None:
    """Write the scripts before the pages, whose links to them carry their checksums."""
    if app.builder.name == "html":
        write_scripts(Path(app.outdir, "_static", FOLDER), list_chapters())


def add_script(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """Load the editor on pages with a stub, and the table of progress on the landing page."""
    if app.builder.name != "html":
        return
    if page == app.config.root_doc:
        app.add_js_file(f"{FOLDER}/progress.js", loading_method="defer")
    elif page == "chapters/workbench":
        app.add_js_file(f"{FOLDER}/workbench.js", loading_method="defer")
    elif "exercise-stub" in context.get("body", ""):
        app.add_js_file(f"{FOLDER}/exercises.js", loading_method="defer")


def setup(app: Sphinx) -> ExtensionMetadata:
    """Connect the steps above to Sphinx's events."""
    app.connect("builder-inited", write_static_files)
    app.connect("doctree-read", mark_stubs)
    app.connect("html-page-context", add_script)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
