"""The lecture slides, opened from files in Chromium with no network."""

import re
import subprocess
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tools import ROOT
from tools.slides.built_pages import BuiltPages, SlideError
from tools.slides.decks import read_deck

DECKS = sorted(path.stem for path in (ROOT / "slides").glob("*.md"))
SCREEN = {"width": 1280, "height": 720}
expect.set_options(timeout=30_000)

# The names of the parts that reach outside `box`, by more than the overhang of a glyph.
OUTSIDE = """(box, parts) => {
    const room = box.getBoundingClientRect();
    return [...box.querySelectorAll(parts)].filter((part) => {
        const { left, right, top, bottom, width } = part.getBoundingClientRect();
        const beyond = [room.left - left, right - room.right, room.top - top, bottom - room.bottom];
        const spill = part.matches("mjx-math") ? 0 : part.scrollWidth - part.clientWidth;
        return width && Math.max(...beyond, spill) > 4;
    }).map((part) => part.textContent.slice(0, 40) || part.tagName);
}"""


def open_deck(page, book, name, query=""):
    page.goto(f"{(book / 'slides' / name).as_uri()}.html{query}", timeout=120_000)
    page.locator(".reveal.ready").wait_for(timeout=120_000)
    page.evaluate("document.fonts.ready")


def go_to(page, selector):
    """Show the first slide that holds `selector`, with none of its steps."""
    page.locator(f"section:has({selector})").first.evaluate(
        "slide => Reveal.slide(Reveal.getIndices(slide).h, 0, -1)"
    )
    return page.locator("section.present")


@pytest.fixture(scope="module")
def pages(book):
    return BuiltPages(book / "chapters")


@pytest.fixture(scope="module", params=DECKS)
def shown(request, browser, book):
    with browser.new_context(viewport=SCREEN, offline=True) as context:
        seen = SimpleNamespace(page=context.new_page(), faults=[])
        seen.page.on("requestfailed", lambda failed: seen.faults.append(failed.url))
        seen.page.on("pageerror", lambda error: seen.faults.append(str(error)))
        open_deck(seen.page, book, request.param)
        yield seen


def test_nothing_overflows_a_slide(shown):
    page, overflows = shown.page, {}
    for number in range(page.evaluate("Reveal.getTotalSlides()")):
        page.evaluate("number => Reveal.slide(number)", number)
        slide = page.locator("section.present .slide")
        parts = slide.evaluate(OUTSIDE, "h1, h2")
        parts += slide.locator(".body").evaluate(OUTSIDE, ":scope > :not(.live), li, mjx-math")
        if slide.locator("iframe").count():
            frame = slide.locator("iframe").element_handle().content_frame()
            frame.wait_for_function(
                """() => { const box = document.querySelector(".live-figure");
                    const { height, bottom } = box.getBoundingClientRect();
                    return height > 0.7 * innerHeight && bottom <= innerHeight + 1; }"""
            )
        if parts:
            overflows[number + 1] = parts
    assert overflows == {}


def test_it_needs_no_network_and_every_formula_is_set(shown):
    assert shown.faults == []
    unset = ".math:not(:has(math)), mjx-merror, merror, mjx-mtext[style*='red']"
    assert shown.page.locator(unset).all_text_contents() == []
    assert shown.page.locator("section section").count() == 0


@pytest.mark.parametrize("name", DECKS)
def test_a_lecture_fills_its_time_and_has_a_vote_and_a_live_figure(pages, name):
    deck = read_deck(ROOT / "slides" / f"{name}.md", pages)
    assert deck.minutes == 75
    assert deck.live_figures
    for kind in ("vote", "steps"):
        assert any(f'class="{kind}"' in slide.body for slide in deck.slides)


@pytest.fixture
def lecture(page, book):
    page.set_viewport_size({"width": 1920, "height": 1080})
    open_deck(page, book, "one-lecture")
    return page


def test_steps_and_answers_wait_for_a_key(lecture):
    steps = go_to(lecture, ".steps").locator(".steps > li:visible")
    for count in range(3):
        expect(steps).to_have_count(count)
        lecture.keyboard.press("Space")
    answer = go_to(lecture, ".vote").locator(".answer")
    expect(answer).to_be_hidden()
    lecture.keyboard.press("Space")
    expect(answer).to_be_visible()


def test_an_enlarged_figure_follows_the_mouse_and_gives_back_the_clickers_keys(lecture):
    slide = go_to(lecture, "iframe[src='figure-1-2.html']")
    handle = slide.frame_locator("iframe").locator(".live-handle").nth(3)
    handle.hover()
    before = handle.bounding_box()
    lecture.mouse.down()
    lecture.mouse.move(before["x"] + before["width"] / 2, before["y"] + before["height"] / 2 - 50)
    lecture.mouse.up()
    assert handle.bounding_box()["y"] == pytest.approx(before["y"] - 50, abs=3)
    number = int(slide.locator(".number").text_content())
    for turned in (1, 2):
        lecture.keyboard.press("PageDown")
        expect(slide.locator(".number")).to_have_text(str(number + turned))


@pytest.mark.slow
def test_the_speaker_sees_the_timing_the_notes_and_their_formulas(lecture):
    with lecture.expect_popup() as opened:
        lecture.keyboard.press("s")
    notes = opened.value.locator(".speaker-controls-notes")
    expect(notes).to_contain_text("1 min, to minute 1 of 75.", timeout=120_000)
    expect(notes.locator("math").first).to_be_visible()


@pytest.mark.slow
def test_a_deck_prints_one_page_for_each_slide_with_its_figures(page, book, pdftotext, tmp_path):
    open_deck(page, book, "one-lecture", "?print-pdf")
    page.locator(".pdf-page").first.wait_for()
    page.pdf(path=tmp_path / "deck.pdf", prefer_css_page_size=True)
    text = subprocess.check_output([pdftotext, tmp_path / "deck.pdf", "-"], text=True)
    assert text.count("\f") == page.locator(".slide").count()
    for words in ("How far each curve has moved", "the middle term vanishes", "Right."):
        assert words in " ".join(text.split())


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("{{ figure-4-99 }}", "no figure-4-99"),
        ("{{ figure-40-1 }}", "no chapter 40"),
        ("{{ picture 4.1 }}", "no kind of reference"),
        ("See {{ figure-4-1 }} here.", "a line to itself"),
        ("By Theorem 4.99.", "no theorem-4-99"),
        ("{{ proof of definition-3-1 }}", "no proof"),
        ('{{ proof of theorem-4-2 from "Clearly" }}', 'open with "Clearly"'),
        ('{{ output of chapter 4 with "nowhere" }}', "0 outputs"),
        ("## A slide without notes", "Notes"),
    ],
)
def test_a_reference_that_does_not_resolve_is_named(pages, tmp_path, line, complaint):
    (tmp_path / "deck.md").write_text(f"# Title\n\n{line}\n\nNotes, 1 min: Words.")
    with pytest.raises(SlideError, match=f'deck.md, slide "Title": .*{re.escape(complaint)}'):
        read_deck(tmp_path / "deck.md", pages)
