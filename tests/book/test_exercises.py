"""The keyboard exercises, done in the built pages with Chromium."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from splinelib.exercises import find_exercise, list_exercises
from tests.book.editors import PATIENCE, PHONE, Cell, Editor, open_page, without_maths
from tests.exercises.attempts import mistake_code, native_answers_code, settings, solution_code

CHAPTER = "chapters/01-why-splines.html"
NUMBER = "1.3"
STUB = settings()[NUMBER].stub
SOLUTION = solution_code(find_exercise(NUMBER))


@pytest.fixture(scope="module")
def editor(browser, book):
    """One page, from a file with no network, so that most tests share one Python."""
    with browser.new_context(offline=True, reduced_motion="reduce") as context:
        page, errors = open_page(context, (book / CHAPTER).as_uri()), []
        page.on("pageerror", lambda error: errors.append(error.stack))
        yield Editor(page)
        assert [stack for stack in errors if "_static/exercises/" in stack] == []


@pytest.fixture
def phone(browser):
    with browser.new_context(**PHONE, reduced_motion="reduce") as context:
        yield without_maths(context)


@pytest.fixture
def host(book):
    """The address of a plain server of the book's files."""
    handler = partial(SimpleHTTPRequestHandler, directory=book)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.slow
@pytest.mark.parametrize("exercise", list_exercises(), ids=lambda exercise: exercise.number)
def test_the_solution_passes_and_a_mistake_is_explained(editor, exercise):
    message = next(iter(exercise.mistakes))
    shown = editor.run(f"{solution_code(exercise)}\n{mistake_code(exercise, message)}")
    assert f"Exercise {exercise.number} is right" in shown
    assert f"Exercise {exercise.number}, not yet: {message}." in shown


@pytest.mark.slow
@pytest.mark.parametrize("exercise", list_exercises(), ids=lambda exercise: exercise.number)
def test_the_page_computes_the_same_answers_as_an_installed_library(editor, exercise):
    # A solution always agrees with itself, even where the browser's 32-bit Python gets it wrong.
    assert f"Exercise {exercise.number} is right" in editor.run(native_answers_code(exercise))


def test_the_check_is_worked_out_while_the_reader_types(browser, book):
    with browser.new_context(offline=True) as context:
        editor = Editor(open_page(context, (book / CHAPTER).as_uri()))
        assert editor.run("1 + 1").startswith("2")
        editor.write("from splinelib.exercises import find_exercise\n")
        # The page's timers fire in order, however busy the machine is.
        editor.page.evaluate("new Promise((go) => setTimeout(go, 2000))")
        editor.page.keyboard.insert_text(f'"_expected" in vars(find_exercise("{NUMBER}"))')
        editor.page.keyboard.press("Shift+Enter")
        assert editor.result().startswith("True")


def test_every_stub_is_marked_on_a_page_that_loads_the_editor(built):
    html = built.read_text(encoding="utf-8")
    chapter = built.stem.partition("-")[0]
    count = len(list_exercises(int(chapter))) if chapter.isdecimal() else 0
    assert html.count("exercise-stub") == count
    assert ("exercises/exercises.js" in html) == (count > 0 or "cell-offer" in html)


def test_output_and_errors_are_text_and_give_the_readers_line(editor):
    shown = editor.run("print('<img src=x>')\nraise ValueError('<b>bold</b>')")
    assert "<img src=x>" in shown
    assert "Line 2: raise ValueError" in shown
    assert "ValueError: <b>bold</b>" in shown
    assert editor.output.locator("img, b").count() == 0


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import scipy", "only NumPy"),
        ("def f(): f()\nf()", "RecursionError"),
        ("np.ones((10**5, 10**5))", "Line 1"),
        ("input()", "cannot ask for input"),
        ("exit()", "SystemExit"),
    ],
)
def test_what_the_page_cannot_do_is_an_ordinary_error(editor, code, words):
    assert words in editor.run(code)
    assert editor.run("import decimal, sys\nprint(sys.stdin.closed)").startswith("False")


def test_names_come_from_the_chapters_earlier_cells_and_answers(editor):
    Editor(editor.page, "1.2").write("def nudge():\n    return 'my own'")
    assert editor.run("print(Chebyshev.__name__, nudge())").startswith("Chebyshev my own")


def test_typing_is_highlighted_and_indented(editor):
    editor.write("#")
    editor.page.keyboard.type("\nif 1:\n4 / 2")  # elsewhere on the page, "/" opens the search
    assert editor.code() == "#\nif 1:\n    4 / 2"
    colour = "element => getComputedStyle(element).color"
    assert editor.field.get_by_text("if").evaluate(colour) != editor.field.evaluate(colour)


def test_an_endless_loop_is_stopped_and_loses_no_text(editor):
    code = "print('begun')\nwhile True: pass"
    editor.write(code)
    editor.button("Run").dblclick(delay=20)
    expect(editor.output).to_contain_text("begun", timeout=PATIENCE)
    expect(editor.box).to_contain_text("If yours never ends, press Stop", timeout=PATIENCE)
    waiting = Editor(editor.page, "1.2")
    waiting.write("6 * 7")
    waiting.button("Run").click()
    editor.button("Stop").click()
    assert editor.result() == "begun\nStopped."
    assert editor.code() == code
    assert waiting.result().startswith("42")


def test_a_reader_with_a_phone_solves_keeps_downloads_and_resets(phone, host):
    requests = []
    phone.on("request", lambda request: requests.append(request.url))
    editor = Editor(open_page(phone, f"{host}/{CHAPTER}"))
    page = editor.page
    assert editor.code() == STUB
    assert not any("/python-" in address for address in requests)

    editor.button("Run").tap()
    expect(editor.box).to_contain_text("Python…", timeout=PATIENCE)
    assert "is waiting for you" in editor.result()
    expect(editor.solved).to_be_hidden()
    assert "is right" in editor.run(SOLUTION)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert all(b.bounding_box()["height"] >= 44 for b in editor.box.get_by_role("button").all())
    assert all(address.startswith((host, "data:", "blob:")) for address in requests)

    page.reload()
    assert editor.code() == SOLUTION
    expect(editor.solved).to_be_visible()
    with page.expect_download() as download:
        editor.box.get_by_role("button", name="Download my work").tap()
    script = download.value.path().read_text(encoding="utf-8")
    assert f"# %% Exercise {NUMBER} (solved)\n{SOLUTION}" in script
    exec(script, {})

    rows = open_page(phone, f"{host}/chapters/index.html").locator("#your-progress li")
    assert rows.count() == len({number.partition(".")[0] for number in settings()})
    expect(rows.first).to_contain_text(f"1 of {len(list_exercises(1))}")

    page.bring_to_front()
    editor.button("Reset").tap()
    assert editor.code() == STUB
    expect(editor.solved).to_be_hidden()
    expect(rows.first).to_contain_text("0 of")
    editor.button("Undo reset").tap()
    assert editor.code() == SOLUTION
    expect(editor.solved).to_be_visible()


def test_solved_goes_when_the_same_code_fails(editor):
    cell = Cell(editor.page, "def bump").open()
    cell.write("power = 3")
    assert "is right" in editor.run(SOLUTION.replace("h**3", "h**power"))
    cell.write("power = 2")
    editor.button("Run").click()
    assert "not yet" in editor.result()
    expect(editor.solved).to_be_hidden()
    cell.button("Back to the book").click()


def test_a_browser_that_cannot_save_or_load_says_so_and_recovers(phone, host):
    phone.add_init_script(
        """const setItem = Storage.prototype.setItem;
        Storage.prototype.setItem = function (key, value) {
            if (key.startsWith("splines:")) throw new Error("full");
            setItem.call(this, key, value);
        };"""
    )
    editor = Editor(open_page(phone, f"{host}/{CHAPTER}"))
    editor.page.route("**/python-*", lambda route: route.abort())
    assert "a file did not arrive" in editor.run(SOLUTION)
    expect(editor.box).to_contain_text("not keeping your work")
    editor.page.unroute("**/python-*")
    editor.button("Run").tap()
    assert "is right" in editor.result()
