"""Give each module of the library that a page links to a highlighted page in the book.

A page writes the file's path, ``[text](../splinelib/solvers/irls.py)``, which also works where the
notebook is read in the repository.
"""

from collections import defaultdict
from collections.abc import Iterator
from html import escape
from typing import Any

from docutils import nodes
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.typing import ExtensionMetadata

from tools import ROOT
from tools.conventions import LIBRARY, source_page

PAGE = """<section class="module-source">
<h1>{heading}</h1>
<p>This module of <code>splinelib</code> goes with {pages}.</p>
<div class="highlight-python notranslate"><div class="highlight"><pre>{code}</pre></div></div>
</section>"""


def link_to_modules(app: Sphinx, doctree: nodes.document) -> None:
    """Aim each link to a module at its page. Sphinx fails the build on the warning."""
    # MyST takes a file that it finds for a download, and one that it does not for a label.
    for kind in (addnodes.download_reference, addnodes.pending_xref):
        for link in list(doctree.findall(kind)):
            target = link["reftarget"]
            if not target.startswith(LIBRARY):
                continue
            path = target.removeprefix("../")
            if path.endswith(".py") and (ROOT / path).is_file():
                app.env.metadata[app.env.docname].setdefault("modules", set()).add(path)
            else:
                logging.getLogger(__name__).warning(f"there is no module {path}", location=link)
            address = f"../{source_page(path)}.html"
            link.replace_self(nodes.reference("", "", *link.children, refuri=address, module=path))


def unlink_on_paper(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Leave only the module's name in the single-page build, which has no pages of source."""
    if app.builder.name != "html":
        for link in list(doctree.findall(nodes.reference)):
            if "module" in link:
                link.parent.replace(link, link.children)


def highlighted(code: str) -> str:
    """The code as HTML. Each line states its indent, so that on a phone it can wrap beneath it."""
    marked_up = highlight(code, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return "".join(
        f'<span style="--indent: {len(line) - len(line.lstrip())}ch">{html}\n</span>'
        for line, html in zip(code.splitlines(), marked_up.splitlines(), strict=True)
    )


def module_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    """The name, content and template of each module's page, with links back to the book."""
    linked_from = defaultdict(list)
    for docname, metadata in sorted(app.env.metadata.items()):
        for path in metadata.get("modules", ()):
            linked_from[path].append(docname)
    for path, docnames in sorted(linked_from.items()):
        page = source_page(path)
        links = [
            f'<a href="{app.builder.get_relative_uri(page, docname)}">'
            f"{escape(app.env.titles[docname].astext())}</a>"
            for docname in docnames
        ]
        code = highlighted((ROOT / path).read_text(encoding="utf-8"))
        title = path.removeprefix("splinelib/")
        heading = title.replace("/", "/<wbr>")
        body = PAGE.format(heading=heading, pages=" and ".join(links), code=code)
        yield page, {"title": title, "body": body}, "page.html"


def setup(app: Sphinx) -> ExtensionMetadata:
    """Connect the steps above to Sphinx's events."""
    app.connect("doctree-read", link_to_modules, priority=400)  # before Sphinx collects downloads
    app.connect("doctree-resolved", unlink_on_paper)
    app.connect("html-collect-pages", module_pages)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
