"""The reference: its examples, its links, its published addresses and its download."""

import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tools.api_reference import public_names

expect.set_options(timeout=30_000)


def entry(book, page, name):
    text = (book / "chapters" / f"{page}.html").read_text(encoding="utf-8")
    return BeautifulSoup(text, "html.parser").find(id=f"splinelib.{name}").parent


@pytest.mark.parametrize(
    ("page", "name", "call"),
    [
        ("api-models", "random_effect", "sl.random_effect("),
        ("api-curve-results", "Fit.interval", "fit.interval("),
        ("api-curves", "smoothing_spline", 'noise="ar1"'),
    ],
)
def test_an_example_stands_in_its_entry(book, page, name, call):
    assert any(call in code.text for code in entry(book, page, name).select("pre"))


def test_a_function_links_to_its_results_own_and_inherited_methods(book):
    links = {link["href"] for link in entry(book, "api-curves", "smoothing_spline").select("a")}
    for name in ("SmoothingFit", "SmoothingFit.smoother_matrix", "Fit.interval"):
        assert f"api-curve-results.html#splinelib.{name}" in links


@pytest.mark.parametrize(
    "anchor", ["splinelib.Fit.interval", "splinelib.datasets.hill", "data-sets"]
)
def test_an_address_on_the_overview_arrives_at_its_entry(page, book, anchor):
    page.goto(f"{(book / 'chapters' / 'api.html').as_uri()}#{anchor}", wait_until="commit")
    expect(page.locator(f"[id='{anchor}']")).to_be_in_viewport()


def test_the_download_has_every_entry_and_no_directive(book):
    text = (book / "_sources" / "chapters" / "api.md").read_text(encoding="utf-8")
    assert [name for name in public_names("splinelib") if f"`splinelib.{name}`" not in text] == []
    for words in ("interval(x_new, level=0.95", "sl.random_effect(", "pip install"):
        assert words in text
    assert re.findall(r"eval-rst|:::|:(?:func|meth|class):", text) == []
