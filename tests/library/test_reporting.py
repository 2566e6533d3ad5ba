"""Getting the answer out: columns by name, tables, slopes, missing points and plots."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from statsmodels.genmod.families import Poisson
from statsmodels.genmod.generalized_linear_model import GLM

import splinelib as sl

pytestmark = pytest.mark.filterwarnings("error")

RNG, N = np.random.default_rng(0), 200
ROWS = pd.DataFrame({"x": RNG.random(N), "z": RNG.random(N), "g": RNG.choice(list("pq"), N)})
ROWS["time"], ROWS["w"] = RNG.uniform(1, 9, N), RNG.integers(1, 4, N)
ROWS["y"] = RNG.poisson(ROWS["time"] * np.exp(np.sin(5 * ROWS["x"]) * ROWS["z"]))
TERMS = [sl.smooth("x"), sl.linear("z"), sl.tensor("x", "z"), sl.factor("g")]


@pytest.fixture(scope="module")
def fit():
    options = {"family": "poisson", "exposure": "time", "missing": "drop"}
    return sl.additive_model(ROWS, "y", terms=TERMS, **options)


def test_names_stand_for_columns_and_those_get_no_default_term():
    named = sl.additive_model(ROWS, "y", family="poisson", exposure="time", weights="w")
    options = {"family": "poisson", "exposure": ROWS["time"], "weights": ROWS["w"]}
    assert_array_equal(
        named.fitted, sl.additive_model(ROWS[["x", "z", "g"]], ROWS["y"], **options).fitted
    )
    assert (
        list(named.terms) == ["x", "z", "g"] and named.terms["x"]._data.y_label == "effect on log y"
    )
    assert_allclose(named(ROWS.to_numpy()), named(ROWS))


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ("bwt", {}, "y names 'bwt', but the columns of X are 'x', 'z'"),
        ("y", {"weights": "n"}, "weights names 'n'"),
        ("y", {"terms": [sl.smooth("y")]}, "no term can use"),
    ],
)
def test_a_wrong_name_is_refused(y, options, message):
    with pytest.raises(ValueError, match=message):
        sl.additive_model(ROWS, y, **options)


def test_the_tables_hold_what_the_methods_give(fit):
    terms = pd.DataFrame(fit.table()).set_index("term")
    assert terms["p_value"].to_dict() == {name: term.p_value for name, term in fit.terms.items()}
    assert terms["df"].sum() + 1 == pytest.approx(fit.df)
    coefficients = pd.DataFrame(fit.coefficient_table()).set_index("coefficient")
    assert_allclose(
        coefficients.loc["g=q", ["estimate", "lower", "upper"]], fit.terms["g"].contrast("q", "p")
    )
    new = {"x": [0.2, 0.6], "z": 0.5, "g": "p"}
    found = pd.DataFrame(fit.table(new, 0.8))
    assert found[["x", "z", "g"]].equals(pd.DataFrame(new))
    assert_allclose(found[["estimate", "lower", "upper"]].T, [fit(new), *fit.interval(new, 0.8)])
    assert [len(pd.DataFrame(term.table())) for term in fit.terms.values()] == [N, N, N, 2]


def test_a_curve_on_time_stamps_has_a_table():
    days = pd.Series(pd.date_range("2024-01-01", periods=N), name="estimate")
    curve = sl.smoothing_spline(days, ROWS["y"])
    found = pd.DataFrame(curve.table())
    assert (found["estimate (x)"] == days).all()
    assert_allclose(
        found[["estimate", "standard_error"]].T, [curve.fitted, curve.standard_error(days)]
    )


def test_a_models_slope_is_the_exact_derivative_of_its_term():
    model, at = sl.additive_model(ROWS, "y", terms=[sl.smooth("x")]), np.linspace(0, 1, 600)
    term = model.terms["x"]
    expected = [term(at, 1), *term.interval(at, derivative=1)]
    assert_allclose(model.slope({"x": at}, "x"), expected, atol=1e-4)


def test_a_slope_under_a_link_is_the_delta_methods():
    options, at = {"family": "poisson", "noise": "classical"}, np.linspace(0, 1, 600)
    model = sl.additive_model(ROWS, "y", terms=[sl.linear("x")], **options)
    glm = GLM(ROWS["y"], np.vander(ROWS["x"], 2, increasing=True), Poisson()).fit(tol=1e-12)
    a, b = glm.params
    mean = np.exp(a + b * at)
    gradient = np.array([b * mean, (1 + b * at) * mean])  # of the slope, b × mean, in a and b
    half = stats.norm.ppf(0.975) * np.sqrt((gradient * (glm.cov_params().values @ gradient)).sum(0))
    expected = [b * mean, b * mean - half, b * mean + half]
    assert_allclose(model.slope({"x": at}, "x"), expected, rtol=1e-6)


def test_a_slope_counts_every_term_in_its_column_and_the_exposure(fit):
    new, step = {"x": 0.3, "z": 0.7, "g": "q"}, 1e-4
    rise = fit(new | {"z": 0.7 + step}) - fit(new | {"z": 0.7 - step})
    assert fit.slope(new, "z")[0] == pytest.approx(rise / (2 * step), rel=1e-6)
    assert_allclose(fit.slope(new, "z", exposure=3), np.multiply(3, fit.slope(new, "z")))
    with pytest.raises(ValueError, match="use contrast"):
        fit.slope(new, "g")


def test_new_rows_with_missing_values_give_nan_if_the_fit_dropped_those(fit):
    new = ROWS[:6].astype({"z": "Float64"})
    new.loc[0, "x"], new.loc[2, "z"], new.loc[3, "g"], new.loc[4, "y"] = np.nan, pd.NA, None, np.nan
    whole, reference = new.index.isin([1, 4, 5]), ROWS[:1]
    for ask in [
        fit,
        fit.standard_error,
        fit.linear_predictor,
        fit.prediction_interval,
        lambda rows: fit.interval(rows, kind="simultaneous"),
        lambda rows: fit.interval(rows, exposure="time"),
        lambda rows: fit.slope(rows, "x"),
        lambda rows: fit.contrast(rows, reference),
    ]:
        found = np.array(ask(new))
        assert np.isnan(found[..., ~whole]).all()
        assert_allclose(found[..., whole], ask(new[whole]), rtol=0.01)  # One band is simulated.
    assert (np.isnan(fit.draws(new, 2)) == ~whole).all()
    assert np.isnan(fit({"x": np.nan, "z": 0.5, "g": "p"}))
    assert np.isnan(fit(ROWS[:2], exposure=[np.nan, 1])).tolist() == [True, False]
    with pytest.raises(ValueError, match="missing"):
        sl.additive_model(ROWS, "y", terms=TERMS)(new)


def test_a_curve_that_dropped_rows_gives_nan_too():
    curve = sl.smoothing_spline(ROWS["x"], ROWS["y"], missing="drop")
    assert_allclose(curve.interval([None, 0.5]), np.transpose([[np.nan] * 2, curve.interval(0.5)]))
    with pytest.raises(ValueError, match="missing"):
        curve.integral(np.nan)


def test_a_tensors_plot_is_blank_far_from_the_data():
    x = np.random.default_rng(1).random(N)
    table = {"x": x, "z": x + ROWS["z"] / 5}
    model = sl.additive_model(
        table, np.sin(6 * x) + 9 * (table["z"] - x), terms=[sl.tensor("x", "z")]
    )
    across, up, heights = model.terms["x:z"]._plot(None).marks[0].values
    off_diagonal = np.abs(up[:, None] - 0.1 - across)
    assert (
        np.isnan(heights[off_diagonal > 0.3]).all()
        and np.isfinite(heights[off_diagonal < 0.05]).all()
    )


def test_a_factor_is_not_flattened_by_the_curves_axis():
    plt = pytest.importorskip("matplotlib.pyplot")
    y = 100 * ROWS["x"] + (ROWS["g"] == "q") + np.random.default_rng(1).normal(0, 0.3, N)
    curve, other, levels = sl.additive_model(ROWS[["x", "z", "g"]], y).plot()
    assert curve.get_ylim() == other.get_ylim() and np.ptp(levels.get_ylim()) < 3
    plt.close("all")
