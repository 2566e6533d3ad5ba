"""Printed outputs are fitted to a narrow page, and lose nothing."""

from collections import Counter

import nbformat
import pytest

from tools import CHAPTERS, ROOT

TABLE = """\
Errors
kind   noise    first   second    third
wave   low      0.074    0.062    0.064
wave   high     0.155    0.144    0.153"""
FOLDED = """\
Errors
kind  noise  first  second
wave  low    0.074   0.062
wave  high   0.155   0.144

kind  noise  third
wave  low    0.064
wave  high   0.153"""


@pytest.fixture(scope="module")
def fit_text(browser):
    with browser.new_page() as page:
        page.add_script_tag(path=ROOT / "_static" / "outputs.js")
        yield lambda *arguments: page.evaluate("([text, n]) => fitText(text, n)", arguments)


def test_a_wide_table_is_folded_with_the_names_of_its_rows(fit_text):
    assert fit_text(TABLE, 30) == FOLDED
    assert fit_text(TABLE, 39) == TABLE


def test_a_long_row_goes_below_its_name(fit_text):
    row = "spline: non-linearity    chi2 = 22.4 on 2 df, p = 1.4e-05"
    assert fit_text(row, 40) == "spline: non-linearity\n  chi2 = 22.4 on 2 df, p = 1.4e-05"


def test_every_output_of_the_book_fits_a_phone_and_keeps_every_word(fit_text):
    cells = [cell for path in CHAPTERS.glob("*.ipynb") for cell in nbformat.read(path, 4).cells]
    texts = [out.text for cell in cells for out in cell.get("outputs", []) if "text" in out]
    assert len(texts) > 100
    for text in texts:
        fitted = fit_text(text, 43)
        assert max(map(len, fitted.split("\n"))) <= 43, fitted
        assert not Counter(text.split()) - Counter(fitted.split()), fitted
