"""The problem sets on many seeds, run without Jupyter or nbgrader."""

import re
from collections import Counter

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from matplotlib import use
from scipy.linalg import null_space
from scipy.optimize import brentq

import splinelib as sl
from assignments import hidden
from assignments.hidden.parts import award, close
from tools import CHAPTERS, ROOT

SETS = range(1, 6)


def cells(name):
    return nbformat.read(ROOT / "assignments" / f"{name}.ipynb", 4).cells


def points(cell):
    return cell.metadata.get("nbgrader", {}).get("points", 0)


def solve(number, seed):
    """Write the data to the current folder, run the model solutions, and return their names."""
    use("agg")
    data, work = hidden.data(number, seed), {}
    for stem, table in data.tables.items():
        table.to_csv(f"{stem}.csv", index=False)
    for cell in cells(f"set-{number}"):
        if cell.cell_type == "code" and not points(cell):
            exec(cell.source, work)
    plt.close("all")
    return work, data.key


def marks(number, work, key):
    return [award(parts, work, key) for parts in hidden.problem_set(number).QUESTIONS.values()]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("number", SETS)
@pytest.mark.parametrize(
    "seeds",
    [[0, 2**70], pytest.param(range(1, 26), marks=pytest.mark.slow)],
    ids=["few", "many"],
)
def test_the_model_solutions_earn_every_mark(number, seeds):
    for seed in seeds:
        assert marks(number, *solve(number, seed)) == [6, 6, 7, 4], seed


@pytest.mark.parametrize("number", SETS)
def test_last_years_numbers_are_no_use(number):
    keys = [hidden.data(number, seed).key for seed in range(12)]
    assert hidden.data(number, 0).key == keys[0]
    assert {key["report"] for key in keys} == set("ABC")
    earned = [marks(number, old, new)[2] for old in keys for new in keys if old is not new]
    assert np.mean(earned) < 1.2  # of 7. Set 1 gives a mark for a count that never changes.
    assert marks(number, {}, keys[0]) == [0, 0, 0, 0]


@pytest.mark.parametrize("number", SETS)
def test_the_marks_add_up(number):
    notebook = cells(f"set-{number}")
    text = "\n".join(cell.source for cell in notebook)
    stated = [int(found) for found in re.findall(r"^## Question .*\((\d+) marks\)", text, re.M)]
    assert stated == [points(cell) for cell in notebook if points(cell)]
    assert sum(stated) == 40
    for question, parts in hidden.problem_set(number).QUESTIONS.items():
        assert sum(part.marks for part in parts) == stated[question - 1]
        assert f"mark({number}, {question}, globals())" in text
    for question, answer in zip(notebook, notebook[1:], strict=False):
        if answer.cell_type == "markdown" and points(answer):
            rubric = re.findall(r"^\| (?:\((.)\))?.*\| (\d) \|$", answer.source, re.M)
            assert sum(int(mark) for _, mark in rubric) == points(answer)
            for part, worth in parts_of(question.source):
                assert sum(int(mark) for name, mark in rubric if name == part) == worth


def parts_of(question):
    found = re.findall(r"\*\*\((.)\)\*\*.*?\*\((\d) marks?\)\*", question, re.S)
    return [(part, int(worth)) for part, worth in found]


def test_the_exams_scheme_gives_each_part_its_marks():
    questions = [cell for cell in cells("exam") if points(cell)]
    assert [points(cell) for cell in questions] == [20] * 6
    for cell in questions:
        question, scheme = cell.source.split("BEGIN MARK SCHEME")
        if "marks each" in question:
            continue
        given, part = Counter(), None
        for name, mark in re.findall(r"^\| (?:\((.)\) )?\|.*\| (\d) \|$", scheme, re.M):
            part = name or part
            given[part] += int(mark)
        assert dict(parts_of(question)) == given
        assert given.total() == 20


def test_no_function_is_one_that_the_book_sets():
    book = "".join(path.read_text(encoding="utf-8") for path in CHAPTERS.glob("*.ipynb"))
    text = "\n".join(cell.source for number in SETS for cell in cells(f"set-{number}"))
    asked = re.findall(r"[Ww]rite `(\w+)\(", text)
    assert len(asked) == 10
    assert not [name for name in asked if f"Write `{name}(" in book]


def stick_only(x, y, knots, p, at):
    return hidden.problem_set(1).plateau(x, y, knots, 1, at)


def gain_by_truncated_powers(x, knots, at):
    X, new = sl.truncated_power_basis(x, knots), sl.truncated_power_basis(at, knots)
    return np.diag(new @ np.linalg.inv(X.T @ X) @ new.T)


def gain_on_the_wrong_range(x, knots, at):
    weights = sl.bspline_basis(at, knots) @ np.linalg.pinv(sl.bspline_basis(x, knots))
    return np.sum(weights**2, axis=1)


def lam_in_a_fixed_bracket(d, df):
    return brentq(lambda lam: np.sum(1 / (1 + lam * d)) - df, 1e-9, 1e9)


def pinned_by_a_heavy_weight(x, y, lam, k, value):
    y[k] = value
    return sl.smoothing_spline(x, y, weights=np.where(x == x[k], 1e10, 1), lam=lam).fitted


def pinned_by_a_shift(x, y, lam, k, value):
    fitted = sl.smoothing_spline(x, y, lam=lam).fitted
    return fitted - fitted[k] + value


def rows_for_groups(S, y, groups):
    return np.mean(((y - S @ y) / (1 - np.diag(S))) ** 2)


def coverage_without_bias(S, f, sigma):
    return hidden.problem_set(3).coverage(S, 0 * f, sigma)


def newton_from_zero(X, y, P):
    beta = np.zeros(X.shape[1])
    for _ in range(10):
        ratio = y / np.exp(X @ beta)
        beta += np.linalg.solve(X.T * ratio @ X + P, X.T @ (ratio - 1) - P @ beta)
    return beta


def subtract_means_and_drop_a_column(X, P):
    return (X - X.mean(axis=0))[:, 1:], P[1:, 1:]


def forget_the_penalty(X, P):
    return X @ null_space(X.sum(axis=0)[None]), P[1:, 1:]


def drop_a_column(X, P):
    return X[:, 1:], P[1:, 1:]


def kernel_without_a_level(x, y, lam, at):
    beta = np.linalg.solve(np.exp(-abs(x[:, None] - x)) + lam * np.eye(len(x)), y)
    return np.exp(-abs(at[:, None] - x)) @ beta


@pytest.mark.parametrize(
    ("number", "question", "name", "attempt", "due"),
    [
        (1, 3, "plateau", stick_only, 4),
        (1, 3, "plateau", lambda *given: np.array([0.5, 2]), 0),
        (1, 4, "noise_gain", gain_by_truncated_powers, 4),
        (1, 4, "noise_gain", gain_on_the_wrong_range, 4),
        (1, 4, "noise_gain", lambda x, knots, at: np.ones(len(at)), 0),
        (2, 3, "lam_for_df", lam_in_a_fixed_bracket, 4),
        (2, 3, "lam_for_df", lambda d, df: np.nan, 0),
        (2, 4, "pinned", pinned_by_a_heavy_weight, 6),
        (2, 4, "pinned", pinned_by_a_shift, 0),
        (3, 3, "group_cv", rows_for_groups, 2),
        (3, 4, "coverage", coverage_without_bias, 2),
        (3, 4, "coverage", lambda S, f, sigma: np.full(len(f), 0.95), 0),
        (4, 3, "gamma_fit", newton_from_zero, 4),
        (4, 4, "centre", subtract_means_and_drop_a_column, 6),
        (4, 4, "centre", forget_the_penalty, 4),
        (4, 4, "centre", drop_a_column, 4),
        (4, 4, "centre", lambda X, P: (0 * X[:, 1:], P[1:, 1:]), 0),
        (5, 4, "kernel_fit", kernel_without_a_level, 2),
    ],
)
def test_an_attempt_gets_its_due(number, question, name, attempt, due):
    assert award(hidden.problem_set(number).QUESTIONS[question], {name: attempt}, {}) == due


def test_four_figures_and_small_letters_are_enough():
    def typed(answer):
        if isinstance(answer, str):
            return f" {answer.lower()}"
        return [float(f"{each:.4g}") for each in np.atleast_1d(answer)]

    for number in SETS:
        key = hidden.data(number, 3).key
        assert marks(number, {name: typed(key[name]) for name in key}, key)[2:] == [7, 4]


def test_an_answer_of_the_wrong_shape_is_not_broadcast():
    assert close([[1.0], [1.0]], [1.0, 1.0], 1e-3)
    assert not close(1.0, [1.0, 1.0], 1e-3)
    assert not close([], 1.0, 1e-3)
