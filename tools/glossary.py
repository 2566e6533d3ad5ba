"""The entries of the glossary, each written ``**[Term (ABBR)](chapter.ipynb#section).** ...``."""

import re
from dataclasses import dataclass
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

GLOSSARY = "chapters/glossary"
# Terms that also have an ordinary sense, in the singular.
EVERYDAY_WORDS = {
    "band",
    "contrast",
    "factor",
    "hill",
    "hinge",
    "rank",
    "risk",
    "sine",
    "span",
    "sweep",
    "tie",
    "trace",
}
ENTRY = re.compile(r"^\*\*\[([^]]+)\]\(([\w-]+)\.\w+(?:#([^)]+))?\)", re.MULTILINE)
# A row of the tables of symbols and of other names: its first cell, and the link that ends it.
ROW = re.compile(r"^\| (.+?) \|.*\]\(([\w-]+)\.\w+(?:#([^)]+))?\) \|$", re.MULTILINE)


@dataclass(frozen=True)
class Term:
    """An entry: its heading, and the page and anchor at which the term is taught."""

    heading: str
    page: str
    section: str

    @property
    def names(self) -> list[str]:
        """Its names: "Cross-validation (CV)" has two, and so has "Prior and posterior"."""
        return [name for name in re.split(r" \(|\)$|\)?(?:,| or| and) ", self.heading) if name]

    @property
    def anchor(self) -> str:
        """Its anchor in the glossary, such as ``term-leverage``."""
        return f"term-{nodes.make_id(self.names[0])}"


def read_terms(root: Path) -> list[Term]:
    """Return the entries of the glossary of the book in `root`."""
    text = (root / f"{GLOSSARY}.md").read_text(encoding="utf-8")
    return [Term(heading, f"chapters/{page}", part) for heading, page, part in ENTRY.findall(text)]


def read_rows(root: Path) -> list[Term]:
    """Return the symbols and the other names that the glossary's tables list."""
    text = (root / f"{GLOSSARY}.md").read_text(encoding="utf-8")
    return [Term(first, f"chapters/{page}", part) for first, page, part in ROW.findall(text)]


def anchor_terms(app: Sphinx, doctree: nodes.document) -> None:
    """Give each entry of the glossary its anchor."""
    if app.env.docname == GLOSSARY:
        openings = [bold for bold in doctree.findall(nodes.strong) if _opens_an_entry(bold)]
        for bold, term in zip(openings, read_terms(app.srcdir), strict=True):
            bold.parent["ids"].append(term.anchor)


def _opens_an_entry(bold: nodes.strong) -> bool:
    words = next(child for child in bold.parent.children if child.astext())
    return words is bold and bold.next_node(addnodes.pending_xref) is not None
