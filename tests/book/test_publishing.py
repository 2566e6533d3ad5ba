"""The launch buttons, pages of source and the PDF, tried on a book of one small chapter."""

import re
import shutil
import subprocess
import sys

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools import ROOT
from tools.pdf import print_book
from tools.refresh import METADATA

# No account can have this name, and nothing here follows the links.
ADDRESS = "https://github.com/_owner_/_repository_"
DROP_DOWN = "<details><summary>{}</summary>\n\n{}\n\n</details>\n"
CELLS = [
    "# Sample",
    "## Section\n\n### Subsection\n\n#### Paragraph",
    "**Theorem 7.3 (Sample).** For all $x$, $x^2 \\ge 0$.",
    "**Question 7.1.** Which?\n\n"
    + DROP_DOWN.format("This option.", "**No.** The first reason.")
    + DROP_DOWN.format("That option.", "**Right.** The second reason."),
    "**Exercise 7.1 (pen, easy): Sample.** Do it.",
    DROP_DOWN.format("Hint", "The hidden hint.")
    + DROP_DOWN.format("Solution", "The hidden answer."),
    "The last words. See [`arrays.py`](../splinelib/arrays.py).",
]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    config = yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))
    config["repository"]["url"] = ADDRESS
    config["execute"]["execute_notebooks"] = "off"
    config["sphinx"]["local_extensions"]["tools.book"] = str(ROOT)
    (folder / "_config.yml").write_text(yaml.safe_dump(config))
    (folder / "_toc.yml").write_text(
        "format: jb-book\nroot: chapters/index\nchapters:\n- file: chapters/07-sample\n"
    )
    shutil.copytree(ROOT / "_static", folder / "_static")
    (folder / "chapters").mkdir()
    (folder / "chapters" / "references.bib").touch()
    folded = new_code_cell("plotting_chores()", metadata={"tags": ["hide-input"]})
    notebook = new_notebook(cells=[*map(new_markdown_cell, CELLS), folded], metadata=METADATA)
    nbformat.write(notebook, folder / "chapters" / "07-sample.ipynb")
    landing = new_notebook(cells=[new_markdown_cell("# Landing")], metadata=METADATA)
    nbformat.write(landing, folder / "chapters" / "index.ipynb")
    return folder


def build(folder, builder):
    jupyter_book = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    options = ["--warningiserror", "--keep-going", "--builder", builder]
    subprocess.run([*jupyter_book, "build", *options, folder], check=True)
    return folder / "_build" / builder


@pytest.fixture(scope="module")
def pages(sample):
    return build(sample, "html") / "chapters"


def test_the_repositorys_address_turns_on_binder_and_colab(pages):
    built = pages / "index.html"
    page = BeautifulSoup(built.read_text(encoding="utf-8"), "html.parser")
    binder, colab = (link["href"] for link in page.select(".dropdown-launch-buttons a"))
    assert binder.endswith("/gh/_owner_/_repository_/main?urlpath=lab/tree/chapters/index.ipynb")
    assert colab.endswith("/github/_owner_/_repository_/blob/main/chapters/index.ipynb")
    assert f"git+{ADDRESS}@main" in page.select_one(".extra_footer").text


def test_a_linked_module_can_be_read_on_a_phone_and_leads_back(browser, pages):
    chapter = pages / "07-sample.html"
    with browser.new_page(viewport={"width": 360, "height": 640}, offline=True) as page:
        page.goto(chapter.as_uri())
        page.get_by_role("link", name="arrays.py").click()
        code = page.locator(".module-source pre")
        assert code.text_content() == (ROOT / "splinelib" / "arrays.py").read_text("utf-8")
        for box in (code, page.locator("html")):
            assert box.evaluate("e => e.scrollWidth <= e.clientWidth")
        page.locator(".module-source").get_by_role("link", name="Sample").click()
        page.wait_for_url(chapter.as_uri())


@pytest.fixture(scope="module")
def pdf(browser, pdftotext, sample):
    print_book(browser, build(sample, "singlehtml"), sample / "book.pdf")
    return sample / "book.pdf"


def test_the_pdf_has_theorems_and_keeps_answers_for_the_chapters_end(pdftotext, pdf):
    text = subprocess.check_output([pdftotext, "-layout", pdf, "-"], text=True)
    assert "\\ge" not in text
    assert "plotting_chores" not in text
    chapter, answers = (" ".join(page.split()) for page in text.split("\f")[-3:-1])
    for words in ("Theorem 7.3", "a. This option. b. That option.", "Do it.", "The last words."):
        assert words in chapter
    for words in ("(a) No. The first", "(b) Right. The second", "hidden hint", "hidden answer"):
        assert words in answers
    assert not re.search("reason|hidden|Right", chapter)


def test_each_heading_in_the_pdf_is_smaller_than_the_one_above_it(pdftotext, pdf):
    boxes = subprocess.check_output([pdftotext, "-bbox", pdf, "-"], text=True)
    words = re.findall(r'yMin="(.+?)".*?yMax="(.+?)">(\w+)<', boxes.split("<page")[-2])
    heights = {word: float(bottom) - float(top) for top, bottom, word in reversed(words)}
    assert heights["Sample"] > heights["Section"] > heights["Subsection"] > heights["Paragraph"]


@pytest.mark.slow
def test_a_partial_build_fails_only_if_a_slide_names_what_is_not_there(sample, tmp_path):
    folder = shutil.copytree(sample, tmp_path / "book")
    (folder / "slides").mkdir()
    deck, slide = folder / "slides" / "deck.md", "# Title\n\n{{ theorem-7-3 }}\n\nNotes, 1 min: So."
    deck.write_text(slide)
    build(folder, "html")
    (folder / "chapters" / "07-sample.ipynb").touch()
    assert "Theorem 7.3" in (build(folder, "html") / "slides" / "deck.html").read_text("utf-8")
    deck.write_text(slide.replace("7-3", "7-4"))
    with pytest.raises(subprocess.CalledProcessError):
        build(folder, "html")
