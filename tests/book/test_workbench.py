"""The workbench, used from a file with no network, on a phone in the dark theme."""

import csv
import io
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from numpy.testing import assert_allclose
from playwright.sync_api import expect

import splinelib as sl

PATIENCE = 120_000  # milliseconds, for a machine that is busy with other tests
X_NAME, Y_NAME = "=1+1 <b>mg</b>", '@y <img src=x onerror="throw 1">'
X = np.arange(1, 41) / 4
Y = (np.sin(X) + np.random.default_rng(0).normal(0, 0.2, 40)).round(2)
ROWS = "".join(f"{x}\t{y}\n" for x, y in zip(X, Y, strict=True)).replace(".", ",")
TABLE = f"A title\n\n{X_NAME}\t{Y_NAME}\n{ROWS}"


@pytest.fixture(scope="module")
def page(browser, book):
    """One page for all these tests, so that Python starts once."""
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "color_scheme": "dark"}
    allowed = ["clipboard-read", "clipboard-write"]
    with browser.new_context(offline=True, permissions=allowed, **phone) as context:
        page, errors, requests = context.new_page(), [], []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((book / "chapters" / "workbench.html").as_uri())
        assert not any("python-" in url for url in requests)
        yield page
        assert not errors
        assert all(url.startswith(("file:", "data:", "blob:")) for url in requests)


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).tap()


def fit(page, text=None):
    if text:
        page.get_by_label("Paste a table").fill(text)
    tap(page, "Fit")
    page.locator("#workbench-stop").wait_for(state="hidden")


def downloaded(page, name):
    with page.expect_download() as event:
        tap(page, name)
    return event.value.path().read_text("utf-8-sig")


def curve_file(page):
    header, *rows = csv.reader(
        io.StringIO(downloaded(page, "Download the curve (CSV)")), delimiter=";"
    )
    return header, np.char.replace(rows, ",", ".").astype(float).T


def test_a_pasted_table_gives_the_librarys_curve_and_names_stay_text(page):
    fit(page, TABLE)
    header, (grid, curve, low, high, slope, *_) = curve_file(page)
    expected = sl.penalized_spline(X, Y)
    assert_allclose([curve, low, high], [expected(grid), *expected.interval(grid)], atol=1e-5)
    assert_allclose(slope, expected(grid, derivative=1), atol=1e-5)
    assert header[:2] == [f"'{X_NAME}", f"'{Y_NAME} (curve)"]
    picture = downloaded(page, "Download the plot (SVG)")
    assert {X_NAME, Y_NAME, "95% band"} <= set(ElementTree.fromstring(picture).itertext())
    assert "var(" not in picture and "oklch" not in picture
    assert page.locator(".workbench :is(b, img)").count() == 0
    assert page.locator("#workbench-checks li").count() >= 4


@pytest.mark.filterwarnings("ignore:.*non-interactive")
def test_the_copied_python_follows_the_slider(page):
    fit(page, TABLE)
    slider = page.get_by_role("slider", name="df")
    assert slider.get_attribute("aria-valuetext") == f"{sl.penalized_spline(X, Y).df:.1f} (REML)"
    tap(page, "Lower df")
    tap(page, "Lower df")
    page.locator("#workbench-stop").wait_for(state="hidden")
    tap(page, "Copy the Python")
    page.get_by_text("Copied.").wait_for()
    names = {}
    plt.switch_backend("agg")
    exec(page.evaluate("navigator.clipboard.readText()"), names)
    plt.close("all")
    assert names["fit"].df == pytest.approx(float(slider.get_attribute("aria-valuetext")))
    assert [names["x_name"], names["y_name"]] == [X_NAME, Y_NAME]
    columns = [names[name] for name in ("grid", "curve", "low", "high", "slope")]
    assert_allclose(curve_file(page)[1][:5], columns, atol=1e-5)


def test_the_results_fit_a_phone_and_axe_finds_nothing_serious(page):
    fit(page, TABLE)
    plot, slider = (
        page.locator(f"#workbench-{name}").bounding_box() for name in ("curve", "slider")
    )
    assert plot["y"] >= 0 and slider["y"] + slider["height"] <= 640
    page.locator(".workbench details").evaluate_all("all => all.forEach(d => d.open = true)")
    page.get_by_text("next residual", exact=True).wait_for()
    assert page.locator("html").evaluate("e => e.scrollWidth - e.clientWidth") <= 0
    found = Axe().run(page, context=".workbench").response["violations"]
    assert [item for item in found if item["impact"] in ("serious", "critical")] == []


def test_a_dropped_file_with_doubtful_dates_is_not_fitted_until_the_reader_answers(page):
    text = "day,visits\n" + "".join(f"{d:02}/02/2024,{d * d % 7 + d}\n" for d in range(1, 13))
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "visits.csv"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(drop, text)
    page.get_by_text("what does 01/02/2024 (row 2) mean?").wait_for()
    fit(page)
    expect(page.locator("#workbench-results")).to_be_hidden()
    page.get_by_label("1 Feb 2024").tap()
    page.get_by_label("A count").tap()
    expect(page.locator("#workbench-understood")).to_contain_text("1 Feb 2024 to 12 Feb 2024")
    fit(page)
    expect(page.locator("#workbench-meaning")).to_contain_text("mean count")
    page.get_by_label("An amount").tap()
    expect(page.locator("#workbench-results")).to_be_hidden()


def test_too_many_rows_are_refused(page):
    file = {"name": "long.csv", "mimeType": "text/csv", "buffer": b"1,2\n" * 60_000}
    page.get_by_label("Or open a file").set_input_files(file)
    page.get_by_text("more than 50,000 rows").wait_for()
    expect(page.locator("#workbench-settings")).to_be_hidden()


@pytest.mark.slow
def test_stop_and_then_every_example(page):
    examples = page.get_by_label("Or pick an example")
    examples.select_option(label="Unemployment by month")
    tap(page, "Fit")
    tap(page, "Stop")
    page.get_by_text("Stopped.").wait_for()
    for index in range(1, examples.locator("option").count()):
        examples.select_option(index=index)
        fit(page)
        assert page.locator("#workbench-error").text_content() == ""
        expect(page.locator("#workbench-checks li").first).to_be_visible()
