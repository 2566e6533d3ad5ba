import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_iris
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder, StandardScaler
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

import splinelib as sl
from splinelib.sklearn import (
    AdditiveClassifier,
    AdditiveRegressor,
    NaturalSplineTransformer,
    SmoothingSplineRegressor,
)

X, Y = sl.datasets.sine()["x"][:, None], sl.datasets.sine()["y"]


@pytest.mark.parametrize(
    ("lam", "failures"), [(1.0, []), (None, ["check_sample_weight_equivalence_on_dense_data"])]
)
def test_common_checks(lam, failures):
    # A criterion counts rows, so it tells a repeated row from a doubled weight.
    results = check_estimator(SmoothingSplineRegressor(lam, column=0), on_fail=None, on_skip=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert len(results) > 40
    assert {name: error for name, error in failed.items() if name not in failures} == {}


def test_pipeline_gives_the_plain_fit():
    model = clone(make_pipeline(StandardScaler(), SmoothingSplineRegressor())).fit(X, Y)
    assert_allclose(model.predict(X), sl.smoothing_spline(X, Y).fitted, atol=1e-8)


def test_grid_search():
    folds = KFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(SmoothingSplineRegressor(), {"df": [2, 10, 100]}, cv=folds).fit(X, Y)
    assert search.best_estimator_.df_ == pytest.approx(10)


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_time_stamps(zone):
    table = pd.DataFrame({"t": pd.date_range("2024-01-01", periods=200, freq="h", tz=zone)})
    model = SmoothingSplineRegressor().fit(table, Y)
    assert model.lam_ == pytest.approx(sl.smoothing_spline(table["t"], Y).lam)
    assert_allclose(model.predict(table), sl.smoothing_spline(X, Y).fitted, atol=1e-8)


def test_several_features_are_refused():
    with pytest.raises(ValueError, match="X has 2 features.*column="):
        SmoothingSplineRegressor().fit(np.hstack([X, X]), Y)


def test_a_mask_is_not_ignored():
    hidden = np.arange(len(Y)) == 7
    with pytest.raises(ValueError, match="NaN"):
        SmoothingSplineRegressor().fit(np.ma.array(X, mask=hidden), Y)
    with pytest.raises(ValueError, match="missing"):
        AdditiveRegressor().fit(X, np.ma.array(Y, mask=hidden))


@pytest.mark.parametrize("column", [0, "t"])
def test_one_column_of_a_mixed_frame(column):
    table = pd.DataFrame({"t": pd.date_range("2024-01-01", periods=200), "z": Y, "note": "a"})
    model = SmoothingSplineRegressor(column=column).fit(table, Y)
    assert_allclose(model.predict(table), sl.smoothing_spline(X, Y).fitted, atol=1e-8)


@pytest.mark.parametrize("kind", [AdditiveRegressor, AdditiveClassifier, NaturalSplineTransformer])
def test_common_checks_for_many_features(kind):
    results = check_estimator(kind(), on_fail=None, on_skip=None)
    assert len(results) > 40
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    # In scikit-learn 1.6.0 this check crashes on its own integer data, before it calls the fit.
    if "Cannot cast ufunc 'subtract'" in str(failed.get("check_positive_only_tag_during_fit")):
        del failed["check_positive_only_tag_during_fit"]
    assert failed == {}


def people():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.uniform(20, 70, 400), "sex": rng.choice(["f", "m"], 400)})
    return table, np.sin(table.age / 8) + (table.sex == "m") + rng.normal(0, 0.3, 400)


def test_the_additive_estimators_give_the_plain_fits():
    table, y = people()
    padded = table.assign(months=12 * table.age, site=1.0)
    assert_allclose(
        AdditiveRegressor().fit(padded, y).predict(padded), sl.additive_model(table, y).fitted
    )
    model = AdditiveClassifier().fit(table, np.where(y > 0.5, "high", "low"))
    plain = sl.additive_model(table, y <= 0.5, family="binomial")
    assert_allclose(model.predict_proba(table), np.c_[1 - plain.fitted, plain.fitted], atol=1e-9)


def test_a_grid_search_chooses_between_lists_of_terms():
    table, y = people()
    choices = [[sl.linear("age"), sl.factor("sex")], [sl.smooth("age"), sl.factor("sex")]]
    search = GridSearchCV(AdditiveRegressor(), {"terms": choices}, cv=3).fit(table, y)
    assert search.best_index_ == 1
    assert_allclose(pickle.loads(pickle.dumps(search)).predict(table), search.predict(table))


def test_separated_classes_are_still_classified():
    X, y = load_iris(return_X_y=True)
    model = AdditiveClassifier().fit(X, y)
    assert model.separated_[0]
    assert model.score(X, y) > 0.95


def test_the_transformer_in_a_column_transformer():
    table, y = people()
    columns = ColumnTransformer(
        [("ns", NaturalSplineTransformer(5), ["age"]), ("sex", OrdinalEncoder(), ["sex"])]
    ).set_output(transform="pandas")
    pipeline = make_pipeline(columns, LinearRegression()).fit(table, y)
    out = columns.transform(table[:3])
    assert list(out.columns) == [*(f"ns__age_ns_{k}" for k in range(1, 6)), "sex__sex"]
    assert_allclose(out.iloc[:, :5], sl.ns(table.age, 5)[:3])
    assert pipeline.score(table, y) > 0.85


@pytest.mark.filterwarnings("ignore:.*new level")
@pytest.mark.parametrize("twin", [False, True], ids=["one column", "the same row in two"])
@pytest.mark.parametrize("family", ["gaussian", "poisson", "classifier"])
def test_a_rare_level_barely_moves_a_cross_validation(family, twin):
    table, y = people()
    model = AdditiveRegressor(family=family)
    if family == "classifier":
        model, y = AdditiveClassifier(), y > 0.5
    elif family == "poisson":
        y = np.random.default_rng(0).poisson(np.exp(y)) * (table.index != 7)
    rare = table.assign(sex=table.sex.where(table.index != 7, "x"))
    if twin:
        rare["site"] = np.where(table.index == 7, "away", "home")
    scores = [cross_val_score(model, X, y, cv=3, error_score="raise") for X in (table, rare)]
    assert_allclose(*scores, atol=0.03)


@pytest.mark.parametrize("terms", [None, [sl.smooth("age", by="sex")]])
def test_a_new_level_gets_the_average_of_the_fitted_ones(terms):
    table, y = people()
    model = AdditiveRegressor(terms).fit(table, y)
    with pytest.warns(UserWarning, match="new level in 1 of"):
        new, known = model.predict(pd.DataFrame({"age": 30, "sex": ["x", "f"]}))
    assert new == pytest.approx(model.predict(table.assign(age=30)).mean())
    assert known == pytest.approx(model.model_({"age": 30, "sex": "f"}))
    with pytest.raises(ValueError, match="none of them match"):
        model.predict(table.assign(sex=table.sex.str.upper()))


@pytest.mark.parametrize(
    "kind",
    [SmoothingSplineRegressor, AdditiveRegressor, AdditiveClassifier, NaturalSplineTransformer],
)
def test_the_remedy_for_missing_values_is_one_that_an_estimator_has(kind):
    table, y = people()
    table, y = table[["age"]], 1.0 * (y > 0.5)
    gappy, fitted = table.mask(table.age > 69), kind().fit(table, y)
    for call in lambda X: kind().fit(X, y), getattr(fitted, "predict", None) or fitted.transform:
        with pytest.raises(ValueError, match="missing values, at.*SimpleImputer") as caught:
            call(gappy)
        assert "drop" not in str(caught.value)


@pytest.mark.parametrize("kind", [AdditiveRegressor, AdditiveClassifier])
def test_labels_are_declared_and_may_come_from_an_imputer(kind):
    table, y = people()
    assert get_tags(kind()).input_tags.categorical
    imputed = make_pipeline(SimpleImputer(strategy="most_frequent"), kind()).fit(table, 1 * (y > 0))
    assert_allclose(imputed.predict(table), kind().fit(table, 1 * (y > 0)).predict(table))
