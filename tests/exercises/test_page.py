"""How the page's Python runs what is in an editor, tried here without a browser."""

import json

import pytest

from splinelib.exercises import check, find_exercise
from splinelib.exercises._page import MOST_PRINTED, run_exercise
from tests.exercises.attempts import solution_code

EXERCISE = find_exercise("1.3")
CHECK = '\ncheck("1.3", roughness)'


def run(code, cells=()):
    """Whether the code passed, and the text of each kind that it showed."""
    shown = {}

    def report(kind, text):
        shown[kind] = shown.get(kind, "") + text

    return run_exercise("1.3", code, cells, report), shown


def test_only_a_right_answer_to_this_exercise_passes():
    assert run(solution_code(EXERCISE))[0]
    assert run("from splinelib.exercises import check\n" + solution_code(EXERCISE))[0]
    assert not run(solution_code(find_exercise("1.2")))[0]
    assert not run("def roughness(heights, h): return 0" + CHECK)[0]


def test_check_prints_again_afterwards(capsys):
    run("1 / 0")
    check("1.3", EXERCISE.solution)
    assert "is right" in capsys.readouterr().out


@pytest.mark.parametrize("code", ["", "x = 1"])
def test_code_with_no_check_is_told_how_to_get_one(code):
    assert run(code)[1]["note"].endswith(CHECK.strip())


def test_a_closing_expression_is_shown_as_in_a_notebook():
    assert run("1 + 1\nprint('a')\nnp.arange(2)")[1]["printed"] == "a\narray([0, 1])\n"


def test_nothing_is_left_from_the_last_run():
    run("left_over = 1")
    assert "NameError" in run("left_over")[1]["error"]


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("x = 1\ny = (", "Line 2: y = (\nSyntaxError: '(' was never closed"),
        ("\nreturn 1", "Line 2: return 1\nSyntaxError: 'return' outside function"),
        ("if True:\nx = 1", "Line 2: x = 1\nIndentationError"),
        ("def f():\n    1 / 0\nf()", "Line 3: f()\nLine 2: 1 / 0\nZeroDivisionError"),
        ("def f():\n    f()\nf()", "Line 3: f()\nLine 2: f()\nRecursionError"),
        ("\nnp.ones(2) @ np.ones(3)", "Line 2: np.ones(2) @ np.ones(3)\nValueError"),
        ("raise SystemExit", "Line 1: raise SystemExit\nSystemExit"),
        (
            "import absent",
            "Line 1: import absent\nModuleNotFoundError: No module named 'absent'. T",
        ),
    ],
)
def test_an_error_gives_the_readers_own_lines(code, error):
    assert run(code)[1]["error"].startswith(error)


def test_an_error_during_the_check_gives_the_readers_line_too():
    code = "def roughness(heights, h):\n    pass\n    return np.linalg.inv(heights)"
    assert "Line 3:   return np.linalg.inv(heights)" in run(code + CHECK)[1]["wrong"]


def test_a_flood_of_printing_is_cut_short_and_the_verdict_still_comes():
    passed, shown = run("for _ in range(10**5): print('flood')\n" + solution_code(EXERCISE))
    assert passed
    assert len(shown["printed"]) == MOST_PRINTED
    assert shown["note"].count("Only the first") == 1


@pytest.mark.parametrize(
    "cells",
    [
        ["a = 1", "b = a + 1", "a = 5", "wanted = a, b"],
        ["wanted = 1\nwanted += 2", "for i in range(3):\n    wanted = wanted * 2 + i"],
        ["wanted = np.zeros((2, 2))", "wanted[0][1] = 3", "np.fill_diagonal(wanted, 1)"],
        ["rows = []", "for k in (1, 2):\n    rows.append(k)", "wanted = [k * r for r in rows]"],
        ["rng = np.random.default_rng(0)", "rng.normal()", "wanted = rng.normal()"],
        [
            "r = np.random.default_rng(0)",
            "def draw(): return r.random()",
            "draw()\nwanted = draw()",
        ],
        ["k = 1", "def f(a=k): return a + k", "g = lambda: f() * k", "k = 10", "wanted = g()"],
        ["i = 7", "squares = [i * i for i in range(3)]", "wanted = i, squares"],
        ["from math import comb as c\nimport os.path", "wanted = c(4, 2), os.sep"],
        ["wanted = 1", "if False:\n    wanted = 2"],
    ],
)
def test_a_name_from_earlier_cells_has_the_value_that_it_has_in_a_notebook(cells):
    notebook = {}
    exec("\n".join(["import numpy as np", *cells]), notebook)
    code = "def show():\n    print(wanted)\nshow()"
    assert run(code, cells)[1]["printed"] == f"{notebook['wanted']}\n"


def test_cells_that_the_code_does_not_need_are_not_run(tmp_path):
    trace = tmp_path / "ran"
    cells = ["%time 1", "x = 1\nprint('loud')", f"y = z = open({str(trace)!r}, 'w').close()"]
    assert run("def f(y): return x + y\nz = 2\nf(z)", cells)[1]["printed"] == "3\n"
    assert not trace.exists()


def test_a_name_that_cannot_be_made_is_explained_and_keeps_no_older_value():
    _, shown = run("print(x)", ["x = 1", "import absent", "x = x + absent.one"])
    assert "The chapter's `x` cannot be made here" in shown["note"]
    assert "NameError" in shown["error"]


@pytest.mark.parametrize(
    "cells",
    [
        ["table = {'y': np.zeros(2)}", "y = table['y']", "y[0] = 5", "wanted = table['y']"],
        ["a = np.zeros(2)", "b, wanted = a, a[:1]", "b += 1"],
        ["def lift(v):\n    v[0] = 9", "wanted = [0, 1]", "lift(wanted)"],
        ["wanted = 1", "def set_it():\n    global wanted\n    wanted = 2", "set_it()"],
        ["wanted = {1: 1, 2: 2}", "del wanted[1]"],
        ["wanted = np.ones(2)", "np.add(wanted, 1, out=wanted)"],
        ["np.random.seed(1)", "np.random.normal()", "wanted = np.random.normal()"],
        ["r = np.random.RandomState(0)", "r.normal()", "wanted = r.normal()"],
    ],
)
def test_an_indirect_change_in_an_earlier_cell_is_seen(cells):
    test_a_name_from_earlier_cells_has_the_value_that_it_has_in_a_notebook(cells)


def test_print_options_reach_later_cells_but_not_other_runs():
    assert run("np.ones(1) / 3", ["np.set_printoptions(1)"])[1]["printed"] == "array([0.3])\n"
    assert run("np.ones(1) / 3")[1]["printed"] == "array([0.33333333])\n"


def test_a_broken_earlier_cell_is_named_as_the_cause():
    assert "syntax error at: x = (" in run("x", ["x = 1", "x = ("])[1]["note"]
    assert "ZeroDivisionError" in run("y", ["x = 1 / 0", "y = x"])[1]["note"]


def test_a_slow_statement_runs_again_only_when_what_it_uses_changes(monkeypatch, tmp_path):
    monkeypatch.setattr("splinelib.exercises._remembered.SLOW_SECONDS", 0)
    trace = tmp_path / "runs"
    define = f"def slow():\n    with open({str(trace)!r}, 'a') as f: f.write('.')\n    return [k]"
    for k, runs in [(1, "."), (1, "."), (2, ".."), (1, "..")]:
        shown = run("made.append(0)\nmade", [define, f"k = {k}", "made = slow()"])[1]
        assert (shown["printed"], trace.read_text()) == (f"[{k}, 0]\n", runs)


def test_only_the_cells_own_plots_are_shown():
    shown = run("plot_data(x, x)", ["from splinelib.plotting import plot_data\nx = [1, 2]"])[1]
    assert len(json.loads(shown["plot"])["panels"]) == 1
    assert "printed" not in shown
    assert "plot" not in run("print(ax)", ["ax = sl.Plot().points(1, 1).draw()"])[1]
