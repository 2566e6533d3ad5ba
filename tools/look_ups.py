"""What a link leads to, as Markdown that a notebook can carry with it."""

import inspect
import pkgutil
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import nbformat
from myst_parser.mdit_to_docutils.base import default_slugify
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook
from pybtex.backends import markdown, plaintext
from pybtex.database import BibliographyData, parse_file
from pybtex.style.formatting.plain import Style

from tools.conventions import CODE, COMMENT, DETAILS, read_box
from tools.refresh import METADATA

HEADING = re.compile(r"^#{1,6} (?P<text>.+)$", re.MULTILINE)
DISPLAY = re.compile(r"\$\$.*?\$\$", re.DOTALL)
TAG = re.compile(r"\\tag\{(\d+)\.(\d+)\}")
# A division, such as the summary's chart: only its fences are MyST.
DIVISION_FENCE = re.compile(r"^:{3,}(?:\{div\}.*)?\n", re.MULTILINE)
# Made once: pybtex searches every installed package whenever it is asked for one by name.
STYLE = Style()
FORMS = {"markdown": markdown.Backend(), "text": plaintext.Backend()}


def read_page(path: Path) -> NotebookNode:
    """Read a notebook, or a Markdown page as a notebook with one cell for each section."""
    if path.suffix == ".ipynb":
        return nbformat.read(path, as_version=4)
    text = DIVISION_FENCE.sub("", path.read_text(encoding="utf-8"))
    sections = re.split(r"^(?=##+ )", text, flags=re.MULTILINE)
    cells = [new_markdown_cell(text.strip(), id=f"part-{i}") for i, text in enumerate(sections)]
    return new_notebook(cells=cells, metadata=METADATA)


def headings(cell: NotebookNode) -> list[str]:
    """The text of each heading in a Markdown cell."""
    without_listings = CODE.sub(lambda code: "" if "\n" in code[0] else code[0], cell.source)
    return HEADING.findall(without_listings) if cell.cell_type == "markdown" else []


def anchors(notebook: NotebookNode) -> dict[str, tuple[NotebookNode, str]]:
    """Map each anchor of the book's page to the cell to show, and to a heading's text."""
    found = {"": (notebook.cells[0], headings(notebook.cells[0])[0])}
    for cell in notebook.cells:
        if (box := read_box(cell)) and box.number:
            found[box.label] = (cell, "")
        for text in headings(cell):
            # As in the book, maths is no part of a heading's anchor.
            found.setdefault(default_slugify(re.sub(r"\$.*?\$", "", text)), (cell, text))
        for chapter, number in TAG.findall(cell.source):
            found[f"equation-{chapter}-{number}"] = (cell, "")
    return found


def statement(cell: NotebookNode, anchor: str) -> str:
    """The equation or the box at an anchor, without its heading, hints and answers."""
    for display in DISPLAY.findall(cell.source):
        if any(anchor == "equation-{}-{}".format(*tag) for tag in TAG.findall(display)):
            return f"\n\n{display}"
    return COMMENT.sub("", DETAILS.sub("", re.sub(r"\A#+ .*", "", cell.source))).strip()


@cache
def _bibliography(path: Path) -> BibliographyData:
    return parse_file(path)


def cited_works(bibliography: Path) -> list[str]:
    """The key of each entry of the bibliography."""
    return list(_bibliography(bibliography).entries)


def authors_and_year(bibliography: Path, key: str) -> str:
    """A work as the text cites it, such as "Eilers and Marx (1996)"."""
    entry = _bibliography(bibliography).entries[key]
    people = next(iter(entry.persons.values()))
    surnames = [" ".join(map(str, who.rich_prelast_names + who.rich_last_names)) for who in people]
    authors = " and ".join(surnames) if len(surnames) < 3 else f"{surnames[0]} et al."
    return f"{authors} ({entry.fields['year']})" if "year" in entry.fields else authors


def cited_work(bibliography: Path, key: str, form: str = "markdown") -> str:
    """An entry of the bibliography, in the style of the book's own list."""
    entry = STYLE.format_entry(key, _bibliography(bibliography).entries[key])
    return " ".join(entry.text.render(FORMS[form]).split())


def bare_signature(function: Callable[..., object]) -> str:
    """A function's arguments in their brackets, without ``self`` or the types."""
    arguments = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in arguments if each.name != "self"]
    return str(inspect.Signature(bare))


def documented_name(name: str) -> str:
    """How to call a function or class of the library, and what it is for."""
    member = pkgutil.resolve_name(name)
    short = re.sub(r"^splinelib\b", "sl", name)
    call = short + bare_signature(member) if inspect.isfunction(member) else short
    first_paragraph = (inspect.getdoc(member) or "").split("\n\n")[0].replace("``", "`")
    return f"`{call}`\n\n{first_paragraph} For its options and examples, run `help({short})`."
