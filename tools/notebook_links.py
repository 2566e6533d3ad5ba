"""Rewrite a notebook's links, made for the book's pages, so that they work in JupyterLab.

A link leads to the cell that it means: in the same notebook, or in one that lies beside it.
Failing that, it leads to the published book or to a copy of the thing at the notebook's end.
A link to a chapter or section that is out of reach becomes words that say where to look.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from tools import ROOT
from tools.conventions import CODE, COMMENT, LIBRARY, source_page
from tools.links import MENTION
from tools.look_ups import anchors, cited_work, documented_name, read_page, statement

LINK = re.compile(
    r"\[(?P<text>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
    r"\((?P<page>[\w-]+\.(?:ipynb|md)|\.\./slides/[\w-]+\.html|\.\./splinelib/[\w/.]+)?"
    r"(?:#(?P<anchor>[^\s)]+))?\)"
)
# Code and comments are matched first, so that what looks like a link inside them is left alone.
LINK_OR_CODE = re.compile(f"{CODE.pattern}|{COMMENT.pattern}|{LINK.pattern}", CODE.flags)
MENTION_OR_NOT_PROSE = re.compile(
    rf"{LINK_OR_CODE.pattern}|\[[^\]]*\]\(.*?\)|\$\$.*?\$\$|\$.*?\$|<summary>.*?</summary>"
    rf"|^#[^\n]*|(?P<mention>{MENTION.pattern})",
    CODE.flags,
)
EQUATION_NUMBER = re.compile(r"\((\d+)\.(\d+)\)")
QUOTED, FUNCTIONS, WORKS = "From other chapters", "Functions", "Works cited"
# JupyterLab guesses the height of each cell out of sight, and corrects the guess for those near a
# jump's end, which then misses by the difference. So the look-ups are one cell, with a gap above
# that keeps other cells from being near, and other jumps aim below the top of the window.
GAP = '<div style="height: 2000px"></div>'
HEADROOM = ' style="position: relative; top: -240px"'


class DeadLink(ValueError):
    """A link to something that the book does not have."""


@dataclass
class Entry:
    """One thing copied to the end of a notebook."""

    section: str
    markdown: str
    linked_from: list[str] = field(default_factory=list)


class Book:
    """The pages in `folder`, and their address if they are published."""

    def __init__(self, folder: Path, address: str = "") -> None:
        self.folder, self.address = folder, address.rstrip("/")
        self._pages: dict[str, NotebookNode] = {}
        self._anchors: dict[str, dict[str, tuple[NotebookNode, str]]] = {}

    def find(self, page: str, anchor: str) -> tuple[NotebookNode, str]:
        """The cell at an anchor, and the heading's text if the anchor is one's."""
        return self._anchors_of(page)[anchor]

    def landing(self, page: str, anchor: str) -> NotebookNode:
        """The cell to jump to. For a figure, that is the code above its caption."""
        cell = self.find(page, anchor)[0]
        if not anchor.startswith("figure-"):
            return cell
        cells = self._pages[page].cells
        return cells[cells.index(cell) - 1]

    def equations(self, page: str, text: str) -> list[str]:
        """The anchors of those equations of a page that `text` names by number."""
        named = (f"equation-{chapter}-{count}" for chapter, count in EQUATION_NUMBER.findall(text))
        return [anchor for anchor in dict.fromkeys(named) if anchor in self._anchors_of(page)]

    def link_mentions(self, markdown: str, page: str) -> str:
        """Link each plain "Theorem 4.5" or "(4.10)" of another chapter, as the book's pages do."""

        def link(text: str, kind: str, chapter: str, count: str) -> str:
            anchor = f"{kind}-{chapter}-{count}"
            for path in self.folder.glob(f"{int(chapter):02d}-*.ipynb"):
                if path.name != page and anchor in self._anchors_of(path.name):
                    return f"[{text}]({path.name}#{anchor})"
            return text

        def replace(match: re.Match[str]) -> str:
            if not match["mention"] or match["foreign"]:
                return match[0]
            kind = (match["kind"] or "equation").lower()
            # The first link takes in the word before its number.
            number = r"(?:^\D*)?(\d+)\.(\d+)\)?"
            return re.sub(number, lambda found: link(found[0], kind, *found.groups()), match[0])

        return MENTION_OR_NOT_PROSE.sub(replace, markdown)

    def name(self, page: str) -> str:
        """What the text calls a page."""
        number = re.match(r"\d+", page)
        return f"chapter {int(number[0])}" if number else f"“{self.find(page, '')[1]}” in the book"

    def _anchors_of(self, page: str) -> dict[str, tuple[NotebookNode, str]]:
        if page not in self._anchors:
            self._pages[page] = read_page(self.folder / page)
            self._anchors[page] = anchors(self._pages[page])
        return self._anchors[page]


def rewrite_links(
    notebook: NotebookNode, page: str, book: Book, beside: Collection[str] = ()
) -> None:
    """Rewrite the links of the notebook for `page`. `beside` names the pages in its folder."""
    _Rewriter(page, book, beside).rewrite(notebook)


class _Rewriter:
    def __init__(self, page: str, book: Book, beside: Collection[str]) -> None:
        self.page, self.book, self.beside = page, book, beside
        self.entries: dict[str, Entry] = {}
        self.linked_cells: set[str] = set()

    def rewrite(self, notebook: NotebookNode) -> None:
        prose = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
        for cell in prose:
            cell.source = self._rewritten(
                self.book.link_mentions(cell.source, self.page), self.page
            )
        for place, cell in reversed(list(enumerate(notebook.cells))):
            if cell.id not in self.linked_cells:
                continue
            if cell.cell_type == "code":  # a figure: it cannot hold an anchor, and is tall
                anchor = self._anchor(cell.id, style="")
                notebook.cells.insert(place, new_markdown_cell(anchor, id=f"above-{cell.id}"))
            else:
                gap = "\n\n" if re.match(r"[^\w*]", cell.source) else ""
                cell.source = f"{self._anchor(cell.id)}{gap}{cell.source}"
        notebook.cells += self._appendix()

    def _id(self, name: str) -> str:
        # JupyterLab seeks an anchor in every open notebook, so each has anchors of its own.
        return re.sub(r"[^\w-]", "-", f"{Path(self.page).stem}-{name}")

    def _anchor(self, name: str, style: str = HEADROOM) -> str:
        return f'<a id="{self._id(name)}"{style}></a>'

    def _rewritten(self, markdown: str, home: str) -> str:
        def replace(match: re.Match[str]) -> str:
            if not (match["page"] or match["anchor"]):
                return match[0]
            try:
                return self._link(match["text"], match["page"] or home, match["anchor"] or "")
            except (AttributeError, FileNotFoundError, KeyError) as error:
                raise DeadLink(f"the link {match[0]} leads nowhere") from error

        return LINK_OR_CODE.sub(replace, markdown)

    def _link(self, text: str, page: str, anchor: str) -> str:
        if page.startswith("../slides/"):
            published = f"[{text}]({self.book.address}{page.removeprefix('..')})"
            return published if self.book.address else f"{text} (in the built book)"
        if page.startswith(LIBRARY):
            path = page.removeprefix("../")
            if not (ROOT / path).is_file():
                raise FileNotFoundError(path)
            # The text is the file's path within the package, which the reader has installed.
            published = f"[{text}]({self.book.address}/{source_page(path)}.html)"
            return published if self.book.address else text
        if page == "references.md" and anchor:
            bibliography = self.book.folder / "references.bib"
            self.entries.setdefault(anchor, Entry(WORKS, cited_work(bibliography, anchor)))
            return self._link_to_entry(text, anchor, cited_work(bibliography, anchor, "text"))
        if page != self.page and page not in self.beside and self.book.address:
            address = f"{self.book.address}/chapters/{Path(page).stem}.html#{anchor}"
            return f"[{text}]({address.rstrip('#')})"
        if page == "api.md" and anchor.startswith("splinelib."):
            self.entries.setdefault(anchor, Entry(FUNCTIONS, documented_name(anchor)))
            return self._link_to_entry(text, anchor)

        anchor = next(iter(self.book.equations(page, text)), anchor)
        cell, heading = self.book.find(page, anchor)
        landing = self.book.landing(page, anchor).id
        if page == self.page:
            self.linked_cells.add(landing)
            return f"[{text}](#{self._id(landing)})"
        if page in self.beside:
            return f"[{text}]({Path(page).stem}.ipynb#cell-id={landing})"
        name = self.book.name(page)
        # The landing page's sections say how to run a notebook, which one that is alone must know.
        if anchor and (not heading or page == "index.ipynb"):
            if anchor not in self.entries:
                self.entries[anchor] = entry = Entry(QUOTED, "")
                opening = f"**{heading}.** " if heading else f"*From {name}:* "
                quoted = statement(cell, anchor)
                for equation in self.book.equations(page, quoted):
                    display = statement(self.book.find(page, equation)[0], equation)
                    if display.strip() not in quoted:
                        quoted += f"\n\n*It refers to this equation:*{display}"
                entry.markdown = opening + self._rewritten(quoted, page)
            return self._link_to_entry(text, anchor)
        return _in_words(text, name, heading if anchor else "")

    def _link_to_entry(self, text: str, key: str, tooltip: str = "") -> str:
        sources = self.entries[key].linked_from
        sources.append(f"to-{key}-{len(sources) + 1}")
        title = ' "{}"'.format(re.sub(r'["$\\]', "", tooltip)) if tooltip else ""
        return f"{self._anchor(sources[-1])}[{text}](#{self._id(key)}{title})"

    def _appendix(self) -> list[NotebookNode]:
        parts = []
        for section in (QUOTED, FUNCTIONS, WORKS):
            keys = [key for key, entry in self.entries.items() if entry.section == section]
            if keys:
                parts.append(f"## {section}")
            for key in keys if section == QUOTED else sorted(keys):
                entry = self.entries[key]
                back = " ".join(f'[↩](#{self._id(place)} "Go back")' for place in entry.linked_from)
                gap = "\n\n" if section == QUOTED else " "
                parts.append(f"{self._anchor(key, style='')}{entry.markdown}{gap}{back}")
        opening = "*The end. What the links above lead to is further down.*"
        text = "\n\n".join([opening, GAP, *parts])
        return [new_markdown_cell(text, id="look-ups")] if parts else []


def _in_words(text: str, page_name: str, heading: str) -> str:
    """A link's text, followed by whatever it leaves unsaid about where it led."""
    said = text.lower()
    number = page_name.removeprefix("chapter ")
    names_page = re.search(rf"(?:^|chapters?\s){re.escape(number)}\b", said)
    parts = [] if names_page else [page_name]
    if heading and heading.lower() != said:
        parts.append(f"“{heading}”")
    return f"{text} ({', '.join(parts)})" if parts else text
