"""Labels, groups and periods that do not mean what was intended are refused by name."""

import numpy as np
import pandas as pd
import pytest

import splinelib as sl

RNG = np.random.default_rng(0)
X, NOISE, PLACE = RNG.random(60), RNG.normal(0, 0.1, 60), np.arange(60) % 3


def with_effects(labels):
    table = pd.DataFrame({"x": X, "id": pd.Series(labels)[PLACE].array})
    terms = [sl.linear("x"), sl.random_effect("id")]
    return sl.additive_model(table, PLACE + NOISE, terms=terms)


@pytest.mark.parametrize(
    ("fitted", "asked"),
    [
        (["1", "2", "3"], [1, 3]),
        (["1", "2", "3"], 3.0),
        (["1", "2", "3"], ["1.0", "3.0"]),
        (["001", "002", "003"], ["1", "3"]),
        (["a", "b", "c"], [0, 2]),
        (["s1", "s2", "s3"], ["S1", "S4"]),
        (pd.Categorical([1, 2, 3]), ["1", "3"]),
        (["2024-01-01", "2024-01-02", "2024-01-03"], pd.to_datetime(["2024-01-02"])),
    ],
)
def test_labels_written_in_another_way_are_not_taken_for_new_ones(fitted, asked):
    fit = with_effects(fitted)
    with pytest.raises(ValueError, match="none of them match"):
        fit({"x": 0.5, "id": asked})


@pytest.mark.parametrize(
    ("labels", "name"),
    [([1, 2, 3], "ID"), ([1, 2, 3], " id"), (["a", "b", "c"], "Id_"), (["a", "b", "c"], "subject")],
)
def test_a_renamed_grouping_is_not_taken_for_one_left_out(labels, name):
    with pytest.raises(ValueError, match=f"lacks the column 'id', but has '{name}'"):
        with_effects(labels)({"x": 0.5, name: labels})


@pytest.mark.parametrize("rest", [{}, {"id": "d"}, {"id": None}, {"note": "z", "visit": 1}])
def test_the_population_can_still_be_asked_for(rest):
    assert with_effects(["a", "b", "c"])({"x": 0.5, **rest}) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("fitter", [sl.penalized_spline, sl.additive_model])
@pytest.mark.parametrize(
    ("x", "period"),
    [
        (np.arange(60), 1),
        (2000 + np.arange(60) / 10, 0.1),
        (np.arange(60) * 14, 7),
        (np.arange(60).astype("M8[D]"), 1),
    ],
)
def test_a_period_that_folds_every_row_onto_one_point_is_refused(fitter, x, period):
    with pytest.raises(ValueError, match="whole periods apart"):
        fitter(x, NOISE, period=period)


@pytest.mark.parametrize("label", ["0 sorts first", "z"])
@pytest.mark.parametrize(
    "terms",
    [
        [sl.smooth("x", by="g")],
        [sl.linear("x", by="g")],
        [sl.smooth("x"), sl.smooth("x", by="g")],
        [sl.tensor("x", "z", by="g")],
    ],
    ids=str,
)
def test_a_group_of_one_row_is_named(terms, label):
    table = {"x": X, "z": X[::-1], "g": [label, *np.array(["a", "b", "c"])[PLACE[1:]]]}
    with pytest.raises(ValueError, match=f"group '{label}' of X.'g'. has only one row"):
        sl.additive_model(table, NOISE, terms=terms)


def test_the_summary_gives_each_lambda_beside_its_term():
    terms = [sl.factor("g"), sl.smooth("x", lam=0.125), sl.smooth("z", lam=32)]
    fit = sl.additive_model({"x": X, "z": X[::-1], "g": PLACE}, NOISE, terms=terms)
    rows = {words[0]: words for line in str(fit).splitlines() if (words := line.split())}
    assert [rows[name][-2] for name in ("term", "x", "z")] == ["lambda", "0.125", "32"]
