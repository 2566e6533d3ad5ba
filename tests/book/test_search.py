"""Search finds the place that teaches a term, and links lead to the very thing that they name."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import splinelib as sl
from tools import ROOT
from tools.browser import wait_for_maths
from tools.glossary import read_terms

expect.set_options(timeout=30_000)


@pytest.fixture
def search(page, book):
    def results(query):
        page.goto(f"{(book / 'search.html').as_uri()}?q={quote(query)}")
        wait_for_maths(page)
        return page.locator("#search-results li")

    return results


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("leverage", "05-penalization.html#effective-degrees-of-freedom"),
        ("P-spline", "05-penalization.html#p-splines"),
        ("theorem 4.5", "04-reinsch.html#theorem-4-5"),
        ("(4.10)", "04-reinsch.html#equation-4-10"),
        ("bezier curves", "15-curves-for-design.html#theorem-15-1"),
        ("smoothing_spline", "api-curves.html#splinelib.smoothing_spline"),
        ("edf", "05-penalization.html#definition-5-3"),
        ("hat matrix", "05-penalization.html#the-smoother-matrix"),
        ("confidence intervals", "08-uncertainty.html#a-band-that-allows-for-bias"),
        ("Ω", "04-reinsch.html#lemma-4-4"),
        ("λ", "01-why-splines.html#in-formulas"),
        ("lambda", "01-why-splines.html#in-formulas"),
        ("S_ii", "05-penalization.html#effective-degrees-of-freedom"),
        ("Reinsch 1967", "references.html#reinsch1967"),
        ("Eilers & Marx (1996)", "references.html#eilers1996"),
    ],
)
def test_the_defining_place_comes_first(search, query, place):
    address = search(query).first.locator("a").get_attribute("href")
    assert f"{address.split('?')[0]}#{address.split('#')[1]}" == f"chapters/{place}"


def test_every_term_of_the_glossary_has_a_defining_place(search, page):
    search("spline")
    defined = page.evaluate("window.searchIndex.flatMap((entry) => entry.defines)")
    assert [name for term in read_terms(ROOT) for name in term.names if name not in defined] == []


def test_a_symbol_is_found_within_formulas_and_in_its_own_case(search):
    places = search("Ω").locator("a").evaluate_all("links => links.map((link) => link.hash)")
    assert "#theorem-5-1" in places
    assert "#definition-6-1" not in places  # which has ω


def test_a_functions_excerpt_is_its_summary(search):
    summary = sl.smoothing_spline.__doc__.splitlines()[0]
    expect(search("smoothing_spline").first.locator("p")).to_have_text(summary)


def test_a_hyphenated_word_is_one_word(search):
    for text in search("P-spline").all_text_contents():
        assert "p-spline" in text.lower().replace("p spline", "p-spline")


def test_excerpts_are_typeset_and_a_result_opens_at_its_highlighted_word(search, page):
    results = search("leverage")
    assert "\\" not in page.locator("#search-results").inner_text()
    assert results.first.locator("mjx-container").count() > 0
    expect(results.first.locator("mark").first).to_contain_text("leverage")
    page.set_viewport_size({"width": 360, "height": 640})
    results.first.locator("a").click()
    expect(page.locator("#effective-degrees-of-freedom mark").first).to_be_in_viewport()


@pytest.mark.parametrize("query", ["<b>zzz</b>", "((", "qqq* [x"])
def test_an_odd_query_finds_nothing_and_breaks_nothing(search, page, query):
    errors = []
    page.on("pageerror", errors.append)
    assert search(query).count() == 0
    assert errors == []


def test_a_link_to_an_equation_in_another_chapter_lands_on_it(page, book):
    page.goto((book / "chapters" / "05-penalization.html").as_uri())
    page.get_by_role("link", name="equation (4.10)").first.click()
    page.wait_for_url("**/04-reinsch.html#equation-4-10")
    wait_for_maths(page)
    expect(page.locator("#equation-4-10")).to_be_in_viewport()
