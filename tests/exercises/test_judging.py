"""What a reader is told about each kind of attempt."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from splinelib.exercises import Exercise, check, find_exercise, list_exercises


def hinge(x, knot):
    return np.maximum(x - knot, 0)


HINGE = Exercise(
    "0.1",
    solution=hinge,
    cases=[(np.array([0.0, 1.0, 2.0]), 0.5), (np.linspace(-3, 3, 13), -1.0)],
    mistakes={"subtract the knot": lambda x, knot: x * (x > knot)},
    diagnose=lambda answer, x, knot: "not zero on the left" if answer[x < knot].any() else None,
)
PAIR = Exercise("0.2", lambda n: (np.eye(n), n), [(2,), (3,)], {})


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda x, knot: np.where(x > knot, x, 0), "subtract the knot"),
        (lambda x, knot: abs(x - knot), "not zero on the left"),
        (lambda x, knot: hinge(x, knot) * (1 + 1e-6), "close, but not close enough"),
        (lambda x, knot: hinge(x, knot) / 100, "0.01 times what it should be, as if a fraction"),
        (lambda x, knot: hinge(x, knot) ** 2, "its values are not"),
        (lambda x, knot: hinge(x, 0.5), "knot = -1.0"),
        (lambda x, knot: None, "`return` may be missing"),
        (lambda x, knot: "0.5", "not a str"),
        (lambda x, knot: 0.0, "a single number, but should be an array of shape (3,)"),
        (lambda x, knot: hinge(x, knot)[:, None], "shape (3, 1)"),
        (lambda x, knot: hinge(x, knot) / x, "NaN or infinite"),
        (lambda x, knot: max(x - knot, 0), "raised ValueError: The truth value"),
        (lambda x: x, "raised TypeError"),
        (np.zeros(3), "pass the function itself"),
    ],
)
def test_a_wrong_attempt_is_told_why(attempt, words):
    verdict = HINGE.judge(attempt)
    assert not verdict.passed
    assert words in verdict.message


def test_lists_tuples_and_sparse_matrices_are_as_good_as_arrays():
    assert HINGE.judge(lambda x, knot: [max(value - knot, 0) for value in x]).passed
    assert HINGE.judge(lambda x, knot: tuple(hinge(x, knot))).passed
    assert PAIR.judge(lambda n: [sparse.eye(n), n]).passed


def test_each_of_several_results_is_checked():
    assert "should return 2 results" in PAIR.judge(lambda n: n).message
    assert "shape (3, 3)" in PAIR.judge(lambda n: (np.eye(n + 1), n)).message
    assert not PAIR.judge(lambda n: (np.eye(n), n + 1)).passed


def test_an_attempt_that_works_in_place_does_not_spoil_the_cases():
    def in_place(x, knot):
        x -= knot
        return x.clip(0)

    assert HINGE.judge(in_place).passed
    assert HINGE.cases[0][0].tolist() == [0, 1, 2]


def test_a_mistake_that_raises_is_told_apart_from_other_errors():
    exercise = replace(HINGE, mistakes={"use np.maximum": lambda x, knot: max(x - knot, 0)})
    assert "use np.maximum" in exercise.judge(lambda x, knot: max(0, x - knot)).message
    assert "raised ValueError" in exercise.judge(lambda x, knot: x + np.ones(2)).message


def test_check_prints_the_verdict_and_raises_nothing(capsys):
    exercise = list_exercises()[0]
    check(exercise.number, exercise.solution)
    check(exercise.number, lambda *arguments: 1 / 0)
    _, right, wrong = capsys.readouterr().out.split("Exercise")
    assert "is right on" in right
    assert "ZeroDivisionError" in wrong


@pytest.mark.parametrize("number", ["2.99", "99.1", "two"])
def test_an_unknown_number_is_refused_with_the_choices(number):
    with pytest.raises(ValueError, match=r"not a code exercise. Choose from: \d"):
        find_exercise(number)


def test_a_number_without_quotes_is_refused():
    with pytest.raises(TypeError, match="in quotes"):
        find_exercise(2.3)


def test_a_right_answer_shows_its_own_values():
    assert "Yours:    [0.  0.5 1.5]" in HINGE.judge(hinge).message


@pytest.mark.parametrize("pack", [tuple, np.array])
def test_an_estimate_and_its_interval_may_be_grouped(pack):
    three = Exercise("0.3", lambda r: pack([r, r - 1, r + 1]), [(2,), (3,)], {})
    assert three.judge(lambda r: (r, (r - 1, r + 1))).passed
    assert three.judge(lambda r: [r, np.array([r - 1, r + 1])]).passed
    assert "values are not" in three.judge(lambda r: (r, (r + 1, r - 1))).message


def test_another_right_reading_must_match_on_every_input():
    exercise = replace(HINGE, also_right=[lambda x, knot: 2 * hinge(x, knot)])
    assert exercise.judge(lambda x, knot: 2 * hinge(x, knot)).passed
    assert not exercise.judge(lambda x, knot: (1 + (knot > 0)) * hinge(x, knot)).passed
