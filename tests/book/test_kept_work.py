"""No button, reload, second tab or loaded file loses what a reader wrote."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.book.editors import Cell, Editor, open_page, without_maths
from tests.exercises.attempts import settings

# Saved from the pages as they were before versions were kept: 1.2 is solved, 1.3 was spoilt after
# it passed, 2.2 is begun, and 2.3 was reset.
STORED = Path(__file__).with_name("stored")
OLD_STORAGE = json.loads((STORED / "format-1-storage.json").read_text(encoding="utf-8"))
OLD_DOWNLOAD = (STORED / "format-1-download.txt").read_text(encoding="utf-8")
OLD_WORK = {key.split(":")[1]: json.loads(text) for key, text in OLD_STORAGE.items() if ":" in key}
ANSWER = OLD_WORK["1.2"]["code"]
PAGES = {"1": "01-why-splines", "2": "02-basis-functions", "index": "index"}


@pytest.fixture
def new_browser(browser, book):
    """Each call starts an empty browser, and returns a function that opens a page in it."""
    contexts = []

    def start():
        contexts.append(context := without_maths(browser.new_context(reduced_motion="reduce")))
        context.route("**/python-*", lambda route: route.abort())
        return lambda name: open_page(context, (book / f"chapters/{PAGES[name]}.html").as_uri())

    yield start
    for context in contexts:
        context.close()


@pytest.fixture
def visit(new_browser):
    """A browser that holds the old work."""
    visit = new_browser()
    visit("index").evaluate("items => Object.assign(localStorage, items)", OLD_STORAGE)
    return visit


def load(page, text):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Load my work", exact=True).first.click()
    chooser.value.set_files({"name": "a.py", "mimeType": "text/plain", "buffer": text.encode()})
    return page.get_by_role("status").filter(has_text="oaded").text_content()


def assert_has_the_old_work(visit):
    pages = {name: visit(name) for name in PAGES}
    for number, kept in OLD_WORK.items():
        editor = Editor(pages[number[0]], number)
        expect(editor.field).to_have_value(kept.get("code", settings()[number].stub))
        assert editor.solved.is_visible() == kept.get("solved", False)
    expect(pages["index"].locator("#your-progress")).to_contain_text("You have solved 2 of")


def test_old_stored_work_opens_whole(visit):
    assert_has_the_old_work(visit)


def test_an_old_download_loads_whole(new_browser):
    visit = new_browser()
    as_on_windows = "\ufeff" + OLD_DOWNLOAD.replace("\n", "\r\n")
    assert load(visit("index"), as_on_windows).startswith("Loaded 3 exercises")
    assert_has_the_old_work(visit)


def test_undo_outlasts_a_reload_and_further_typing(visit):
    editor = Editor(visit("1"), "1.2")
    editor.button("Reset").click()
    editor.button("Reset").click()
    editor.page.reload()
    assert editor.code() == settings()["1.2"].stub
    editor.write("typed = 'later'")
    editor.page.reload()
    editor.button("Undo reset").click()
    assert editor.code() == ANSWER
    expect(editor.solved).to_be_visible()
    assert editor.versions() == ["typed = 'later'"]
    editor.button("Use this version").click()
    expect(editor.field).to_have_text("typed = 'later'")
    assert editor.versions() == [ANSWER]


@pytest.mark.parametrize("action", ["undo", "type"])
def test_a_stale_tab_keeps_the_newer_work_of_another(visit, action):
    stale = Editor(visit("1"), "1.2")
    deaf = "addEventListener = (add => (kind, ...rest) => /storage|message/.test(kind) || add(kind, ...rest))(addEventListener)"  # noqa: E501
    stale.page.add_init_script(deaf)
    stale.page.reload()
    stale.button("Reset").click()
    Editor(visit("1"), "1.2").write("newer = 1")
    stale.page.wait_for_function("localStorage['splines:1.2:nudge'].includes('newer')")
    stale.button("Undo reset").click() if action == "undo" else stale.write("older = 1")
    assert {"newer = 1", ANSWER} <= {stale.code(), *stale.versions()}


def test_solved_stands_only_beside_the_code_that_passed_which_is_kept(visit):
    editor = Editor(visit("1"), "1.2")
    editor.write("broken = True")
    expect(editor.solved).to_be_hidden()
    assert editor.versions() == [ANSWER]
    script = editor.download()
    assert "# %% Exercise 1.2 (an earlier version passed)\nbroken = True" in script
    assert "# %% Exercise 1.2 (the version that passed)\n# def nudge" in script


def test_a_download_moves_everything_and_loading_overwrites_nothing(visit, new_browser):
    editor = Editor(visit("1"), "1.2")
    like_headings = "# %% Exercise 2.3\n# %%% Exercise 2.3 (solved)\n\n  # indented"
    editor.write(like_headings)
    Editor(editor.page, "1.3").button("Reset").click()
    cell_code = "%% Exercise 2.3\n\n# a comment\nweather = 1"
    Cell(editor.page, "weather =").open().write(cell_code)
    script = editor.download()
    exec(script, {})

    moved = Editor(new_browser()("1"), "1.2")
    for _ in range(2):
        load(moved.page, script)
        assert moved.download() == script
    assert (moved.code(), moved.versions()) == (like_headings, [ANSWER])
    assert Cell(moved.page, "weather =").code() == cell_code

    busy = Editor(new_browser()("1"), "1.2")
    busy.write("mine = 1")
    assert "stays in Exercise 1.2" in load(busy.page, script)
    assert (busy.code(), busy.versions()) == ("mine = 1", [ANSWER, like_headings])


@pytest.mark.parametrize(
    ("text", "words"),
    [("x,y\n1,2", "no answers"), ("# %% Exercise 99.1\nx = 1", "no keyboard Exercise 99.1")],
)
def test_a_file_that_does_not_fit_is_explained(new_browser, text, words):
    assert words in load(new_browser()("index"), text)


@pytest.mark.parametrize("has_editor", [True, False])
def test_tab_indents_and_leaves_after_escape(new_browser, has_editor):
    editor = Editor(new_browser()("1"))
    if not has_editor:
        editor.page.route("**/editor.js*", lambda route: route.abort())
    editor.write("#\n")
    editor.box.locator(".cm-editor" if has_editor else "textarea").wait_for()
    for key in ("Tab", "Tab", "Space", "x", "Escape", "Tab"):
        editor.page.keyboard.press(key)
    assert editor.code() == "#\n" + " " * 9 + "x"
    expect(editor.button("Run")).to_be_focused()


def test_paper_has_the_readers_answers_and_otherwise_the_stub(visit):
    page = visit("2")
    page.emulate_media(media="print")
    begun, untouched = (cell.inner_text() for cell in page.locator(".exercise-stub").all())
    assert '"quotes" and <b>' in begun
    assert "NotImplementedError" not in begun
    assert untouched.count("NotImplementedError") == 1
