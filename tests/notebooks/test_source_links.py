"""The chapters and the modules that compute their algorithms name each other."""

import ast
import re

import pytest

from tools import CHAPTERS
from tools.conventions import LIBRARY
from tools.look_ups import read_page
from tools.notebook_links import LINK

LINKS = [
    pytest.param(int(path.name[:2]), link["text"], link["page"], id=f"{path.stem}-{link['text']}")
    for path in sorted(CHAPTERS.glob("[0-9]*.ipynb"))
    for cell in read_page(path).cells
    for link in LINK.finditer(cell.source)
    if (link["page"] or "").startswith(LIBRARY)
]


def test_each_chapter_with_an_algorithm_of_the_library_links_to_it():
    assert {link.values[0] for link in LINKS} >= {4, 5, 6, 7, 8, 10, 11, 12, 13, 16, 17, 20, 22}


@pytest.mark.parametrize(("chapter", "text", "target"), LINKS)
def test_a_linked_module_exists_and_names_the_chapter_or_its_theorem(chapter, text, target):
    assert text == f"`{target.removeprefix(LIBRARY)}`"  # all that an unpublished copy shows
    docstring = ast.get_docstring(ast.parse((CHAPTERS / target).read_text(encoding="utf-8")))
    naming = rf"(chapters?|theorem|proposition|definition)\s(\d+\sand\s)?{chapter}\b"
    assert re.search(naming, docstring, re.IGNORECASE)
