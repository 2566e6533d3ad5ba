"""Where each kind of link leads in a reader's copy."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.notebook_links import Book, DeadLink, rewrite_links

OTHER = [
    "# The other\n\n## A section\n\n$$ a = b \\tag{4.1} $$",
    "**Theorem 4.5 (Title).** So (4.1) holds. See [Doe](references.md#doe).",
    "**Exercise 4.1 (pen, easy): Do.** It. <details><summary>Solution</summary>Secret</details>",
]
ENTRY = "@book{doe, author = {Doe, J.}, title = {Curves}, publisher = {Press}, year = {1999}}"


@pytest.fixture
def rewritten(tmp_path):
    def write(name, cells):
        made = [new_markdown_cell(text, id=f"cell-{place}") for place, text in enumerate(cells)]
        nbformat.write(new_notebook(cells=made), tmp_path / name)

    def rewrite(markdown, address="", beside=()):
        write("04-other.ipynb", OTHER)
        write("05-this.ipynb", ["# This", markdown])
        (tmp_path / "references.bib").write_text(ENTRY)
        notebook = nbformat.read(tmp_path / "05-this.ipynb", 4)
        rewrite_links(notebook, "05-this.ipynb", Book(tmp_path, address), beside)
        return "\n".join(cell.source for cell in notebook.cells[1:])

    return rewrite


@pytest.mark.parametrize(
    ("markdown", "words"),
    [
        ("[Chapter 4](04-other.ipynb)", "Chapter 4"),
        ("[earlier](04-other.ipynb)", "earlier (chapter 4)"),
        ("[a section](04-other.ipynb#a-section)", "a section (chapter 4)"),
        ("[there](04-other.ipynb#a-section)", "there (chapter 4, “A section”)"),
        ("[Slides](../slides/index.html)", "Slides (in the built book)"),
        ("`[code](04-other.ipynb)` and $f[a](x)$", "`[code](04-other.ipynb)` and $f[a](x)$"),
    ],
)
def test_a_chapter_out_of_reach_is_named_in_words(rewritten, markdown, words):
    assert rewritten(markdown) == words


def test_a_theorem_comes_with_the_equation_and_the_work_that_it_names(rewritten):
    text = rewritten("[Theorem 4.5](04-other.ipynb#theorem-4-5)")
    for part in ("So (4.1) holds.", "$$ a = b \\tag{4.1} $$", "*Curves*"):
        assert part in text


def test_an_equation_is_quoted_alone_and_an_exercise_without_its_solution(rewritten):
    text = rewritten("[(4.1)](04-other.ipynb#a-section), [it](04-other.ipynb#exercise-4-1)")
    assert "a = b" in text
    assert "Exercise 4.1" in text
    assert "A section" not in text
    assert "Secret" not in text


def test_a_plain_mention_is_linked_unless_it_is_of_something_else(rewritten):
    beside = ["04-other.ipynb"]
    assert rewritten("By Theorem 4.5 and (4.1).", beside=beside) == (
        "By [Theorem 4.5](04-other.ipynb#cell-id=cell-1) and "
        "[(4.1)](04-other.ipynb#cell-id=cell-0)."
    )
    others = "By their Theorem 4.5, $2 (4.1)$, `Theorem 4.5` and Theorem 4.9."
    assert rewritten(others, beside=beside) == others


def test_a_link_to_a_figure_leads_above_it_and_not_to_its_caption(tmp_path):
    link = "[It](04-other.ipynb#figure-4-1)"
    figure = [new_code_cell("draw()", id="plot"), new_markdown_cell("**Figure 4.1.** Caption.")]
    own = new_notebook(cells=[new_markdown_cell(f"# Other\n\n{link}"), *figure])
    nbformat.write(own, tmp_path / "04-other.ipynb")
    neighbour = new_notebook(cells=[new_markdown_cell(link)])
    rewrite_links(neighbour, "05-this.ipynb", Book(tmp_path), ["04-other.ipynb"])
    assert neighbour.cells[0].source == "[It](04-other.ipynb#cell-id=plot)"
    rewrite_links(own, "04-other.ipynb", Book(tmp_path))
    title, anchor, code, _ = (cell.source for cell in own.cells)
    assert title.endswith("[It](#04-other-plot)")
    assert (anchor, code) == ('<a id="04-other-plot"></a>', "draw()")


def test_a_link_leads_to_a_neighbour_or_else_to_the_published_book(rewritten):
    link, address = "[T](04-other.ipynb#theorem-4-5)", "https://example.org/book/"
    assert rewritten(link, address, ["04-other.ipynb"]) == "[T](04-other.ipynb#cell-id=cell-1)"
    assert rewritten(link, address) == f"[T]({address}chapters/04-other.html#theorem-4-5)"


def test_a_module_is_named_or_leads_to_its_page_in_the_published_book(rewritten):
    link, address = "[`arrays.py`](../splinelib/arrays.py)", "https://example.org/book/"
    assert rewritten(link) == "`arrays.py`"
    assert rewritten(link, address) == f"[`arrays.py`]({address}source/arrays.html)"


@pytest.mark.parametrize(
    "target",
    [
        "04-other.ipynb#gone",
        "03-gone.ipynb",
        "references.md#gone",
        "api.md#splinelib.gone",
        "../splinelib/gone.py",
    ],
)
def test_a_dead_link_is_named(rewritten, target):
    with pytest.raises(DeadLink, match=target):
        rewritten(f"[text]({target})")
