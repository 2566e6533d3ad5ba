"""Reading a page, on a phone, at a desk and on paper: plots, tables, formulas and downloads."""

import io
import subprocess

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from splinelib.figures import colours
from tools.browser import wait_for_maths
from tools.maths import group_clauses

PHONE = {"width": 360, "height": 640}
DESKTOP = {"width": 1280, "height": 900}
expect.set_options(timeout=30_000)


@pytest.fixture
def read(page, book):
    def open_page(name, size=DESKTOP, theme="light"):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=theme, reduced_motion="reduce")
        page.goto((book / "chapters" / f"{name}.html").as_uri(), timeout=120_000)
        wait_for_maths(page)
        return page

    return open_page


def pixels(picture):
    return np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"), dtype=float).reshape(-1, 3)


def test_a_dark_page_shows_dark_plots_in_their_own_colours(read):
    plot = read("01-why-splines", theme="dark").locator("#figure-1-3 img")
    shown = pixels(plot.screenshot())
    assert np.median(shown) < 40
    orange = [int(colours.REGRESSION[i : i + 2], 16) for i in (1, 3, 5)]
    assert (np.abs(shown - orange).max(axis=1) < 16).sum() > 200


def test_printing_from_dark_mode_gives_dark_ink_on_white(read, pdftotext, tmp_path):
    page = read("01-why-splines", theme="dark")
    page.pdf(path=tmp_path / "dark.pdf", page_ranges="1-3")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    read("01-why-splines").pdf(path=tmp_path / "light.pdf", page_ranges="1-3")
    for name in ("dark", "light"):
        render = ["pdftoppm", "-r", "30", "-png", f"{name}.pdf", name]
        subprocess.run(render, cwd=tmp_path, check=True)
    for number in (1, 2, 3):
        dark, light = (
            pixels((tmp_path / f"{n}-{number}.png").read_bytes()) for n in ("dark", "light")
        )
        assert np.abs(dark - light).mean() < 0.5


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_book_on_one_page_prints_on_one(read, pdftotext, tmp_path, paper):
    read("summary").pdf(path=tmp_path / "summary.pdf", format=paper)
    text = subprocess.check_output([pdftotext, tmp_path / "summary.pdf", "-"], text=True)
    assert "Common mistakes" in text
    assert text.count("\f") == 1


def test_the_width_of_the_page_breaks_a_formula(read):
    page = read("04-reinsch")
    displays = page.locator("section > div.math")
    heights = "all => all.map((display) => display.offsetHeight)"
    on_a_desktop = displays.evaluate_all(heights)
    page.set_viewport_size({"width": 280, "height": 640})
    page.wait_for_function(
        """before => [...document.querySelectorAll("section > div.math")]
            .some((display, i) => display.offsetHeight > before[i] + 15)""",
        arg=on_a_desktop,
    )


def test_on_a_wider_phone_no_line_ends_within_brackets_and_nothing_sticks_out(read):
    page = read("03-counting", {"width": 390, "height": 844})
    parted = page.locator("span.math mjx-container").evaluate_all(
        """all => all.filter((formula) => {
            const tops = [];
            return [...formula.querySelectorAll("mjx-mo")].some((sign) => {
                const { top } = sign.getBoundingClientRect();
                if (sign.textContent === "(") tops.push(top);
                return sign.textContent === ")" && top - tops.pop() > 10;
            });
        }).map((formula) => formula.textContent)"""
    )
    assert parted == []
    assert page.locator("html").evaluate("e => e.scrollWidth - e.clientWidth") == 0


def test_formulas_that_share_a_display_are_grouped_unless_an_environment_spans_them():
    assert group_clauses(r"a=1,\qquad b=2.\tag{4.1}") == r"{a=1,}\qquad{ b=2.}\tag{4.1}"
    aligned = r"\begin{aligned}a&=1,\qquad b=2\end{aligned}"
    assert group_clauses(aligned) == aligned


def test_every_formula_survives_changes_of_width_slow_or_quick(read):
    page, errors = read("04-reinsch"), []
    page.on("pageerror", errors.append)
    displays = page.locator("div.math")
    before = displays.locator("mjx-assistive-mml").all_text_contents()
    assert len(before) == displays.count()
    for media, width, pause_ms in [
        ("screen", 700, 1000),
        ("print", 360, 0),
        ("screen", 1280, 1000),
    ]:
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_timeout(pause_ms)
        expect(displays.locator("mjx-assistive-mml")).to_have_text(before)
        expect(displays.filter(has_text="\\[")).to_have_count(0)
    assert errors == []


def test_the_contents_drawer_closes_after_a_choice(read):
    page = read("01-why-splines", PHONE)
    page.locator(".secondary-toggle:visible").click()
    link = page.locator("dialog[open] a", has_text="Exercises")
    link.click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#exercises > h2")).to_be_in_viewport()


def test_the_notebook_is_saved_even_from_a_file(read, book):
    page = read("13-hazard")
    page.locator(".dropdown-download-buttons > button").click()
    with page.expect_download() as started:
        page.locator(".btn-download-source-button").click()
    assert started.value.suggested_filename == "13-hazard.ipynb"
    offered = book / "_sources" / "chapters" / "13-hazard.ipynb"
    assert started.value.path().read_bytes() == offered.read_bytes()


@pytest.mark.parametrize(
    ("name", "block", "start", "left_out"),
    [
        ("02-basis-functions", "c++ -std", "c++ -std", "f(1) ="),
        ("api-bases", ">>> ", "", ">>>"),
    ],
)
def test_a_copy_button_leaves_out_prompts_and_output(read, name, block, start, left_out):
    page = read(name)
    page.evaluate(
        """document.addEventListener("copy", () => window.copied = document.activeElement.value)"""
    )
    page.locator("div.highlight", has_text=block).first.locator(".copybtn").dispatch_event("click")
    copied = page.evaluate("window.copied")
    assert copied and copied.startswith(start)
    assert left_out not in copied
