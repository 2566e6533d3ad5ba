"""A chapter's own cells, edited and run in the built pages with Chromium."""

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.book.editors import PHONE, Cell, open_page, without_maths
from tools import CHAPTERS
from tools.in_page.needs import needs
from tools.in_page.survey import fault_in_run, visible_cells

LONGEST_CELL_MS = 600_000


@pytest.fixture(scope="module")
def phone(browser):
    with browser.new_context(**PHONE, offline=True, reduced_motion="reduce") as context:
        yield without_maths(context)


@pytest.fixture(scope="module")
def chapter(phone, book):
    """One page, so that most tests share one Python."""
    page, errors = open_page(phone, (book / "chapters/01-why-splines.html").as_uri()), []
    page.on("pageerror", lambda error: errors.append(error.stack))
    yield page
    assert [stack for stack in errors if "_static/exercises/" in stack] == []


def test_each_visible_cell_has_its_offer_or_its_reason(source, built):
    offers = BeautifulSoup(built.read_text(encoding="utf-8"), "html.parser").select(".cell-offer")
    cells = visible_cells(source) if source.suffix == ".ipynb" else []
    assert [offer.has_attr("data-needs") for offer in offers] == [
        bool(needs(cell.code, cell.earlier_cells)) for cell in cells
    ]


def test_reading_loads_no_editor_and_a_cell_says_what_it_needs(phone, book):
    page, requests = phone.new_page(), []
    page.on("request", lambda request: requests.append(request.url.partition("?")[0]))
    page.goto((book / "chapters/02-basis-functions.html").as_uri())
    loaded = {address.split("/")[-1] for address in requests if "/exercises/" in address}
    assert loaded == {"exercises.js", "copies.html"}
    page.locator(".sd-tab-label", has_text="scikit-learn").tap()
    page.get_by_text("This cell needs scikit-learn").get_by_role("link").tap()
    expect(page.locator(":target")).to_contain_text("make lab")
    page.close()


def test_an_edit_reaches_later_cells_outlasts_a_reload_and_can_be_undone(chapter):
    first, later = Cell(chapter, "weather =").open(), Cell(chapter, "polynomials =")
    books = first.code()
    mine = books.replace("elapsed < 7", "elapsed < 3")
    assert "72 readings" in first.run(mine)
    expect(first.books_output).to_be_hidden()
    expect(first.box).to_contain_text("Your version")
    assert "with your changes to earlier cells72" in later.open().run("len(day)")
    assert chapter.evaluate("document.documentElement.scrollWidth") == 360

    reloaded = Cell(open_page(chapter.context, chapter.url), "weather =")
    expect(reloaded.field).to_have_value(mine)
    expect(reloaded.books_output).to_be_hidden()
    reloaded.page.close()

    first.button("Back to the book").tap()
    expect(first.books_code).to_be_visible()
    expect(first.books_output).to_be_visible()
    later.button("Run").tap()
    assert later.result().startswith("Your output168")
    first.cell.get_by_role("button", name="Restore my version").tap()
    assert first.code() == mine
    first.button("Back to the book").tap()


def test_plots_and_live_figures_are_drawn_in_order(chapter):
    cell = Cell(chapter, "drag_a_point()").open()
    cell.run("sl.Plot('<b>x</b>').points(day, temp).show()\nprint('between')\ndrag_a_point()")
    kinds = cell.output.locator("> div").evaluate_all("all => all.map((div) => div.dataset.kind)")
    assert kinds == ["heading", "plot", "printed", "figure"]
    expect(cell.output.locator("[data-kind=plot] svg text", has_text="<b>x</b>")).to_be_visible()
    expect(cell.output.locator(".live-handle").first).to_be_visible()
    expect(cell.books_output.locator(".live-figure")).to_be_hidden()
    expect(cell.books_output.locator("figcaption")).to_be_visible()
    assert "fit.plot()" in cell.run("import matplotlib.pyplot as plt")


@pytest.mark.slow
@pytest.mark.parametrize("notebook", sorted(CHAPTERS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_every_offered_cell_gives_the_notebooks_output(browser, book, notebook):
    with without_maths(browser.new_context(offline=True, reduced_motion="reduce")) as context:
        page = open_page(context, (book / "chapters" / f"{notebook.stem}.html").as_uri())
        page.set_default_timeout(LONGEST_CELL_MS)
        faults = []
        shown = page.locator(".cell:has(.cell-offer)").all()
        for cell, element in zip(visible_cells(notebook), shown, strict=True):
            is_offered = not element.locator("[data-needs]").count()
            if is_offered and (fault := fault_in_run(cell, run_as_it_stands(element))):
                faults.append(f"{cell.place}: {fault}")
        assert not faults, "\n".join(faults)


def run_as_it_stands(element):
    """What the page shows, by kind. The cell may be in a tab that is not chosen."""
    element.locator("button", has_text="Edit and run").dispatch_event("click")
    run = element.locator("button[aria-label^='Run Cell']")
    run.dispatch_event("click")
    run.wait_for(state="attached")
    return element.locator("[role=log] > div").evaluate_all(
        "all => all.map((div) => [div.dataset.kind, div.textContent])"
    )
