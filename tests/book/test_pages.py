"""Every page, opened from a file in Chromium with no network."""

import re
from types import SimpleNamespace

import pytest
from axe_playwright_python.sync_playwright import Axe

from tools.browser import wait_for_maths
from tools.phone_plots import WIDTH

PHONE = {"width": 360, "height": 640}
SET_DROPDOWNS = (
    """open => document.querySelectorAll("article details").forEach(d => d.open = open)"""
)
# TeX, bold (but not a power such as 2**32), a directive or a link.
RAW_MARKUP = re.compile(r"\$\$|\\[(\[a-z]|\*\*(?!\d)|:::|\]\(")
PROSE = """() => {
    const article = document.querySelector("article").cloneNode(true);
    const notProse = "mjx-container, pre, code, .sig, script, style, .cell_output .output";
    article.querySelectorAll(notProse).forEach((element) => element.remove());
    return article.textContent;
}"""

STRANDED_PUNCTUATION = """() => [...document.querySelectorAll("span.math")].flatMap((math) => {
    const next = math.nextSibling;
    if (!/^[.,;:?)]/.test(next?.data ?? "") || !math.offsetWidth) return [];
    const mark = new Range();
    mark.setStart(next, 0);
    mark.setEnd(next, 1);
    const end = [...math.getClientRects()].at(-1).right;
    return mark.getBoundingClientRect().left < end - 5 ? [math.parentElement.textContent] : [];
})"""

# axe takes time for each element, and most are MathJax's glyphs or repeats of a syntax colour. This
# leaves each formula as a box of its size and one token of each colour, and returns the undo.
THIN_OUT = """() => {
    const seen = new Set();
    const pairs = [...document.querySelectorAll("article :is(mjx-container, pre)")].map((full) => {
        const thin = full.cloneNode(full.matches("pre"));
        if (!full.matches("pre")) {
            thin.style.cssText = `display: inline-block; width: ${full.scrollWidth}px`;
            thin.textContent = "x";
        }
        for (const token of thin.querySelectorAll("span")) {
            const kind = `${token.className} ${Boolean(full.closest(".cell"))}`;
            if (seen.has(kind)) token.replaceWith(token.textContent);
            seen.add(kind);
        }
        return [full, thin];
    });
    pairs.forEach(([full, thin]) => full.replaceWith(thin));
    return { undo: () => pairs.forEach(([full, thin]) => thin.replaceWith(full)) };
}"""


@pytest.fixture(scope="module")
def visit(browser, built):
    """One visit to each page on a phone, where most can go wrong, shared by the tests below."""
    with browser.new_context(viewport=PHONE, offline=True, reduced_motion="reduce") as context:
        page = context.new_page()
        seen = SimpleNamespace(page=page, requests=[], errors=[])
        page.on("request", lambda request: seen.requests.append(request.url))
        page.on("pageerror", lambda error: seen.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and seen.errors.append(line.text))
        page.goto(built.as_uri(), timeout=120_000)
        wait_for_maths(page)
        yield seen


def test_it_needs_no_network_and_logs_no_error(visit):
    assert [url for url in visit.requests if not url.startswith(("file:", "data:", "blob:"))] == []
    assert visit.errors == []


def test_all_maths_and_markup_is_rendered(visit):
    # MathJax shows an unknown command in red.
    faults = "article :is(.math:not(:has(mjx-container)), mjx-merror, mjx-mtext[style*='red'])"
    assert visit.page.locator(faults).evaluate_all("all => all.map((e) => e.outerHTML)") == []
    prose = visit.page.evaluate(PROSE)
    assert RAW_MARKUP.findall(prose) == []


def test_each_question_answers_with_a_reason(visit):
    visit.page.evaluate(SET_DROPDOWNS, False)
    for question in visit.page.locator(".question").all():
        right = question.locator(".option-right")
        wrong = question.locator(".option-wrong").first
        for option, verdict in ((right, "Right."), (wrong, "No.")):
            reason = option.locator(".sd-summary-content")
            assert not reason.is_visible()
            option.locator("summary").press("Enter")
            assert reason.is_visible()
            assert reason.text_content().strip().startswith(verdict)


def test_it_does_not_scroll_sideways_on_a_phone(visit):
    visit.page.evaluate(SET_DROPDOWNS, True)
    for selector in ("html", ".bd-article-container"):
        assert visit.page.locator(selector).evaluate("e => e.scrollWidth - e.clientWidth") <= 0


def test_no_printed_output_is_cut_on_a_phone(visit):
    visit.page.evaluate(SET_DROPDOWNS, True)
    visit.page.wait_for_function(
        """() => [...document.querySelectorAll(".cell_output .highlight > pre")]
            .every((output) => output.scrollWidth <= output.clientWidth + 1)"""
    )


def test_every_plot_is_the_phones_version_at_full_size(visit):
    plots = visit.page.locator("article :is(.cell_output img, img.plot)").evaluate_all(
        """all => all.filter((plot) => plot.offsetWidth)
            .map((plot) => [plot.currentSrc, plot.getBoundingClientRect().width])"""
    )
    assert [plot for plot in plots if "-phone" not in plot[0] or plot[1] < WIDTH] == []


def test_a_table_that_hides_columns_says_so_and_nothing_floats_over_the_page(visit):
    visit.page.evaluate(SET_DROPDOWNS, True)
    visit.page.wait_for_function(
        """() => [...document.querySelectorAll(".pst-scrollable-table-container")].every((table) =>
            table.scrollWidth <= table.clientWidth + 1
            || getComputedStyle(table, "::before").content.includes("Scroll sideways"))"""
    )
    assert visit.page.locator("#pst-back-to-top").count() == 0


def test_no_inline_formula_is_a_tab_stop_or_parted_from_its_punctuation(visit):
    assert visit.page.locator("span.math [tabindex], span.math[tabindex]").count() == 0
    formulas = visit.page.locator("article .math")
    assert formulas.locator("mjx-assistive-mml").count() == formulas.count()
    assert visit.page.evaluate(STRANDED_PUNCTUATION) == []


def serious_findings(page, theme, **options):
    page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
    content = {"include": ["article"], "exclude": ["mjx-container"]}
    results = Axe().run(page, context=content, options={"resultTypes": ["violations"], **options})
    return [
        f"{theme}, {violation['id']}: {node['html'][:120]}: {node['failureSummary']}"
        for violation in results.response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


@pytest.mark.slow
def test_axe_finds_nothing_serious_in_the_content(visit):
    visit.page.evaluate(SET_DROPDOWNS, True)
    # Judge the colours that stay, not those halfway through a fade.
    visit.page.add_style_tag(
        content="* { transition: none !important; animation: none !important }"
    )
    thinning = visit.page.evaluate_handle(THIN_OUT)
    # A formula's box cannot break, so it may widen a table. The page then makes that a Tab stop.
    visit.page.wait_for_function(
        """() => [...document.querySelectorAll(".pst-scrollable-table-container")]
            .every((table) => table.scrollWidth <= table.clientWidth || table.tabIndex === 0)"""
    )
    findings = serious_findings(visit.page, "light")
    findings += serious_findings(visit.page, "dark", runOnly=["color-contrast"])
    thinning.evaluate("thinning => thinning.undo()")
    assert not findings, "\n".join(findings)
