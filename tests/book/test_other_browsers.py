"""A smoke test of the live figures and of one exercise in Firefox and WebKit, from files."""

import json

import pytest
from bs4 import BeautifulSoup

from splinelib.exercises import find_exercise
from tests.book import other_browsers
from tests.conftest import program
from tests.exercises.attempts import solution_code

pytestmark = pytest.mark.slow

GALLERY = """<!doctype html><meta charset="utf-8"><script>
window.errors = [];
addEventListener("error", (event) => errors.push(event.message));
</script>"""

# Works each figure's controls, and says whether its picture changed and whether it is sound.
WORK_FIGURES = """async () => {
    const frame = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
    await frame();
    const figures = [];
    for (const figure of document.querySelectorAll(".live-figure")) {
        const picture = () => [...figure.querySelectorAll(".live-stage svg")]
            .map((svg) => svg.innerHTML).join();
        figure.scrollIntoView();
        await frame();
        const before = picture();
        const controls = "input, .live-choice button[aria-pressed=false], .live-handle";
        for (const control of figure.querySelectorAll(controls)) {
            if (control.type === "range") {
                control.value = control.value === control.max ? control.min : control.max;
                control.dispatchEvent(new Event("input", { bubbles: true }));
            } else if (control.matches(".live-handle")) {
                for (const key of ["ArrowUp", "ArrowRight"]) {
                    control.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
                }
            } else control.click();
            await frame();
            if (picture() !== before) break;
        }
        figures.push({
            page: figure.closest("section").title,
            drawn: figure.querySelector(".live-stage svg").getBoundingClientRect().height > 20,
            moved: picture() !== before,
            sound: !/NaN|Infinity|undefined/.test(figure.innerHTML),
        });
    }
    return { figures, errors };
}"""

DO_EXERCISE = """async () => {
    const findField = () => document.querySelector("[aria-label='Exercise 1.3']");
    const box = findField().closest(".exercise-editor");
    const run = box.querySelector("[aria-label='Run Exercise 1.3']");
    const until = async (isReady) => {
        while (!isReady()) await new Promise((go) => setTimeout(go, 50));
    };
    findField().dispatchEvent(new Event("focus"));  // which loads the editor
    await until(() => box.querySelector(".cm-editor"));
    const field = findField();
    field.scrollIntoView({ behavior: "instant" });
    const press = (options) => field.dispatchEvent(new KeyboardEvent("keydown", options));
    press({ key: "a", keyCode: 65, ctrlKey: true });
    const paste = new Event("paste", { bubbles: true, cancelable: true });
    paste.clipboardData = { getData: () => CODE };
    field.dispatchEvent(paste);
    press({ key: "Enter", keyCode: 13, shiftKey: true });
    await until(() => run.textContent === "Run");
    await new Promise((go) => setTimeout(go, 200));  // for the message to the frame of copies
    return box.querySelector("[role=log]").textContent;
}"""

READ_PROGRESS = """async () => {
    const summary = document.querySelector("#your-progress p");
    for (let i = 0; i < 200 && summary.textContent.includes("solved 0"); i++) {
        await new Promise((go) => setTimeout(go, 50));
    }
    return summary.textContent;
}"""

FIT_AN_EXAMPLE = """async () => {
    const part = (name) => document.getElementById(`workbench-${name}`);
    part("example").value = 0;
    part("example").dispatchEvent(new Event("change"));
    part("fit").click();
    while (!part("stop").hidden) await new Promise((go) => setTimeout(go, 50));
    const dots = part("curve").querySelector("[data-mark=data] path");
    return {
        error: part("error").textContent,
        dots: dots.getAttribute("d").match(/M/g).length,
        checks: part("checks").querySelectorAll("li").length,
    };
}"""


@pytest.fixture(scope="module", params=["Firefox", "WebKit"])
def visit(request, book, tmp_path_factory):
    home = tmp_path_factory.mktemp(request.param)
    if request.param == "Firefox":
        browser = other_browsers.firefox(program("firefox-esr", "Firefox"), home)
    else:
        driver = program("WebKitWebDriver", "WebKit (Debian's webkit2gtk-driver)")
        browser = other_browsers.webkit(driver, program("xvfb-run", "A virtual screen"), home)
    with browser as open_and_call:
        yield open_and_call


@pytest.fixture(scope="module")
def gallery(book, tmp_path_factory):
    """Every live figure of the built book on one page, which spares loading each chapter."""
    sections = [
        f'<section title="{path.stem}">{output}</section>'
        for path in sorted((book / "chapters").glob("*.html"))
        for output in BeautifulSoup(path.read_text("utf-8"), "html.parser").select(".text_html")
        if "live-figure" in str(output)
    ]
    path = tmp_path_factory.mktemp("gallery") / "figures.html"
    path.write_text(GALLERY + "".join(sections), encoding="utf-8")
    return path, len(sections)


def test_every_live_figure_is_drawn_and_follows_its_controls(visit, gallery):
    path, count = gallery
    seen = visit(path.as_uri(), WORK_FIGURES)
    assert seen["errors"] == []
    assert len(seen["figures"]) == count > 0
    assert [figure for figure in seen["figures"] if not all(figure.values())] == []


def test_an_exercise_is_solved_and_counts_on_the_landing_page(visit, book):
    script = DO_EXERCISE.replace("CODE", json.dumps(solution_code(find_exercise("1.3"))))
    shown = visit((book / "chapters" / "01-why-splines.html").as_uri(), script)
    assert shown.startswith("Exercise 1.3 is right")
    progress = visit((book / "chapters" / "index.html").as_uri(), READ_PROGRESS)
    assert progress.startswith("You have solved 1 of")


def test_the_workbench_fits_an_example(visit, book):
    seen = visit((book / "chapters" / "workbench.html").as_uri(), FIT_AN_EXAMPLE)
    assert (seen["error"], seen["dots"]) == ("", 133)
    assert seen["checks"] >= 4
