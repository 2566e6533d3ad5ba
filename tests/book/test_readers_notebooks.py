"""The readers' copies of the real chapters, as files and in JupyterLab."""

import re
import shutil

import nbformat
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from tests.jupyterlab import PATIENCE_MS, own_settings, serve
from tools import CHAPTERS, lab_copies, student_copies
from tools.conventions import CHECK_CALL, read_box
from tools.stubs import BLANK_BODY

CHAPTER = "05-penalization.ipynb"
KINDS = ["downloads", "students", "lab"]


@pytest.fixture(scope="module")
def copies(book, tmp_path_factory):
    """A folder for each kind of copy, made from the build without running anything again."""
    folder = tmp_path_factory.mktemp("copies")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in own_settings(folder).items():
            patch.setenv(name, value)
        patch.setattr(
            "tools.executed.ProcessPoolExecutor",
            lambda _: pytest.fail("the build's outputs are out of date: run `make book`"),
        )
        student_copies.write_copies(folder / "students")
        lab_copies.update_copies(folder / "lab")
    shutil.copytree(book / "_sources" / "chapters", folder / "downloads")
    for kind in ("students", "downloads"):
        (folder / f"one-of-the-{kind}").mkdir()
        shutil.copy(folder / kind / CHAPTER, folder / f"one-of-the-{kind}" / "renamed.ipynb")
    return folder


def notebooks(folder):
    found = {path.name: nbformat.read(path, 4) for path in folder.glob("*.ipynb")}
    assert found.keys() >= {path.name for path in CHAPTERS.glob("*.ipynb")}
    return found


def rendered(notebook):
    prose = "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    without_maths = re.sub(r"\$\$.*?\$\$|\$[^$\n]+\$", "x", prose, flags=re.DOTALL)
    return BeautifulSoup(MarkdownIt().render(without_maths), "html.parser")


@pytest.mark.parametrize("kind", KINDS)
def test_no_link_is_dead(copies, kind):
    folder = notebooks(copies / kind)
    beside = folder if kind == "lab" else {}
    cells = {f"{name}#cell-id={cell.id}" for name in beside for cell in folder[name].cells}
    for name, notebook in folder.items():
        page = rendered(notebook)
        reachable = cells | {f"#{anchor['id']}" for anchor in page.select("[id]")}
        links = {link["href"] for link in page.select("a[href]:not([href^='http'])")}
        assert links - reachable == set(), name


@pytest.mark.parametrize("kind", KINDS)
def test_every_figure_is_drawn_and_every_stub_is_blank(copies, kind):
    folder = notebooks(copies / kind)
    for path in CHAPTERS.glob("*.ipynb"):
        cells = {cell.id: cell for cell in folder[path.name].cells}
        original = nbformat.read(path, 4).cells
        for cell, following in zip(original, original[1:], strict=False):
            if (caption := read_box(following)) and caption.kind == "Figure":
                (shown,) = [output.data for output in cells[cell.id].outputs if "data" in output]
                assert "image/png" in shown or "<img" in shown["text/html"], caption.number
            if CHECK_CALL.search(cell.source):
                assert BLANK_BODY in cells[cell.id].source
        assert "jupyter.widget" not in nbformat.writes(folder[path.name])


@pytest.mark.parametrize("kind", ["downloads", "students"])
def test_a_copy_that_travels_alone_says_how_to_install_before_its_first_code(copies, kind):
    for name, notebook in notebooks(copies / kind).items():
        kinds = [cell.cell_type for cell in notebook.cells]
        if "code" in kinds:
            note = notebook.cells[kinds.index("code") - 1].source
            assert "pip install" in note and "someone else's" in note, name


def test_student_copies_keep_the_code_exercises_and_hints_but_no_solution(copies):
    def sources(path, kind):
        cells = [cell for cell in nbformat.read(path, 4).cells if cell.id != "look-ups"]
        return "\n".join(cell.source for cell in cells if cell.cell_type == kind)

    for original in CHAPTERS.glob("[0-9]*.ipynb"):
        copy = copies / "students" / original.name
        before, after = sources(original, "markdown"), sources(copy, "markdown")
        for gone in ("<summary>Solution", "include: solution"):
            assert gone in before
            assert gone not in copy.read_text(encoding="utf-8")
        for kept in ("<summary>Hint", "**Exercise ", "**Right.**"):
            assert after.count(kept) == before.count(kept)
        assert sources(copy, "code") == sources(original, "code")


@pytest.fixture(scope="module")
def address(chromium, copies):
    with serve(copies) as address_of:
        yield address_of


def open_notebook(page, address):
    page.set_default_timeout(PATIENCE_MS)
    page.goto(address)
    page.get_by_text("| Idle").wait_for()
    # JupyterLab draws the cells a few at a time, and a link cannot reach one before that.
    page.get_by_title("Go back").first.wait_for(state="attached")
    return page.locator(".jp-Notebook:visible")


def follow(notebook, link, words):
    """Click a link, see that it brings `words` into view, and return their paragraph."""
    notebook.locator(".jp-MarkdownOutput a", has_text=link).first.click()
    target = notebook.locator(".jp-MarkdownOutput p", has_text=words).first
    expect(target).to_be_in_viewport(timeout=30_000)
    return target


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", ["one-of-the-downloads/renamed.ipynb", "one-of-the-students/renamed.ipynb"]
)
def test_a_chapter_that_travels_alone_shows_its_figures_and_references(page, address, path):
    notebook = open_notebook(page, address(path))
    assert notebook.locator(".live-still img").first.evaluate("image => image.naturalWidth") > 0
    work = follow(notebook, "Eilers and Marx", "Flexible smoothing with B-splines and penalties")
    work.get_by_title("Go back").first.click()
    citation = notebook.locator(".jp-MarkdownOutput a", has_text="Eilers and Marx").first
    expect(citation).to_be_in_viewport(timeout=30_000)
    follow(notebook, "Theorem 4.5", "From chapter 4: Theorem 4.5 (")
    follow(notebook, "penalized_spline", "help(sl.penalized_spline)")


def test_a_copy_for_the_lab_is_live_at_once_and_opens_its_neighbours(page, address):
    notebook = open_notebook(page, address(f"lab/{CHAPTER}"))
    expect(notebook.locator(".live-figure").first).to_be_attached(timeout=PATIENCE_MS)
    follow(notebook, "Eilers and Marx", "Flexible smoothing with B-splines and penalties")
    expect(page.locator(".jp-mod-dirty")).to_have_count(0)
    follow(notebook, "Theorem 4.5", "Theorem 4.5 (")
    expect(page.locator(".jp-mod-current.lm-TabBar-tab")).to_contain_text("04-reinsch")


@pytest.mark.slow
def test_a_link_to_a_figure_shows_the_figure(page, address):
    notebook = open_notebook(page, address(f"lab/{CHAPTER}"))
    notebook.locator(".jp-MarkdownOutput a", has_text="Figure 2.2").first.click()
    figure = page.locator(".live-figure", has_text="Least possible RSS")
    expect(figure).to_be_in_viewport(ratio=0.7, timeout=PATIENCE_MS)
