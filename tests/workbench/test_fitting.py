"""The workbench's Python: its curves, its words, and the program that it hands to the reader."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import splinelib as sl
from splinelib.workbench import page

NAMES = ["\"); raise SystemExit  # '''\\\n$x^$", "{y} λ"]
RNG = np.random.default_rng(0)
X = np.sort(RNG.uniform(0, 10, 150))
MEAN = np.exp(np.sin(X))
DAYS = np.datetime_as_string(np.datetime64("2024-01-01") + np.arange(150))
Y = {
    "measurement": RNG.normal(MEAN, 0.3),
    "amount": RNG.lognormal(np.log(MEAN), 0.4),
    "count": RNG.poisson(3 * MEAN),
    "yes or no": RNG.random(150) < MEAN / 3,
}
WITH_ZEROS = RNG.gamma(2, MEAN) * (RNG.random(150) < 0.5)
DRIFT = np.convolve(RNG.normal(0, 0.2, 189), 0.8 ** np.arange(40), "valid")  # AR(1) noise


def request(kind, y=None, x=X, period=None, shape=None):
    y = np.asarray(Y[kind] if y is None else y, float).tolist()
    table = {"x": x.tolist(), "y": y, "names": NAMES, "rows": list(range(12, 12 + len(y)))}
    return table | {"kind": kind, "period": period, "shape": shape}


def curve(asked, df=None):
    return page.curve(asked, df, lambda *stage: None)


def checks(asked, df=None):
    return page.checks(asked, df, lambda *stage: None)["checks"]


@pytest.mark.filterwarnings("ignore:.*non-interactive")
@pytest.mark.parametrize(
    ("asked", "df"),
    [
        (request("measurement"), None),
        (request("measurement", x=DAYS, period=30.5), 4.0),
        (request("amount", shape="concave"), 5.0),
        (request("amount", WITH_ZEROS, x=DAYS), None),
        (request("amount", np.exp(DRIFT), x=DAYS), None),
        (request("count", period=6.3), None),
        (request("yes or no"), 3.0),
    ],
    ids=lambda value: value["kind"] if isinstance(value, dict) else value,
)
def test_the_generated_program_gives_what_the_page_shows(asked, df, capsys):
    result, names = curve(asked, df), {}
    plt.switch_backend("agg")
    exec(result["code"], names)
    figure = plt.figure(plt.get_fignums()[-2])
    figure.draw_without_rendering()  # Read as mathematics, the name of x would fail here.
    plt.close("all")
    assert [names["x_name"], names["y_name"]] == NAMES
    assert figure.axes[0].get_ylabel() == NAMES[1]
    assert_array_equal(names["grid"], np.array(result["grid"], names["grid"].dtype))
    for name, column in result["columns"].items():
        assert_array_equal(names[name], column)
    assert result["summary"] in capsys.readouterr().out


def test_the_slider_starts_from_reml_and_returns_to_it():
    asked = request("measurement")
    first = curve(asked)
    assert first["remlDf"] == sl.penalized_spline(X, Y["measurement"]).df
    line = np.polyval(np.polyfit(X, Y["measurement"], 1), first["grid"])
    assert_allclose(curve(asked, first["stops"][0])["columns"]["curve"], line, atol=1e-8)
    assert curve(asked)["columns"] == first["columns"]


@pytest.mark.parametrize(
    "asked",
    [
        request("count", x=np.arange(150.0), period=7),
        request("measurement", Y["measurement"][:6], x=X[:6]),
        request("amount", x=np.exp(X)),
    ],
)
def test_the_data_allow_the_sliders_last_stop(asked):
    assert "error" not in curve(asked, curve(asked)["stops"][-1])


def test_the_slider_goes_well_past_a_choice_that_nearly_fills_the_default_knots():
    x = np.linspace(0, 10, 400)
    asked = request("measurement", np.sin(3 * x) + np.random.default_rng(1).normal(0, 0.05, 400), x)
    first = curve(asked)
    assert first["stops"][-1] > max(1.8 * first["remlDf"], 40)
    last = curve(asked, first["stops"][-1])
    assert f"df = {first['stops'][-1]:.1f}" in last["figures"][0]


def test_an_amount_gives_the_geometric_mean_and_a_slope_in_per_cent():
    x = np.linspace(0, 10, 400)
    y = np.exp(1 + 0.05 * x + np.resize([0.5, -0.5, -0.5, 0.5], 400))
    result = curve(request("amount", y, x), 2.0)
    assert_allclose(result["columns"]["curve"], np.exp(1 + 0.05 * np.array(result["grid"])))
    assert_allclose(result["columns"]["slope"], 5)
    assert "geometric mean" in result["meaning"]


def test_an_amount_with_zeros_gives_the_mean_in_any_unit():
    result, tiny = (curve(request("amount", WITH_ZEROS * unit)) for unit in (1, 1e-6))
    fitted = np.interp(X, result["grid"], result["columns"]["curve"])
    assert fitted.sum() == pytest.approx(WITH_ZEROS.sum(), rel=1e-3)  # the grid's own error
    for name in ("curve", "low", "high"):
        assert_allclose(np.array(tiny["columns"][name]) * 1e6, result["columns"][name], rtol=1e-3)


def test_the_words_place_a_trough_and_claim_none_in_noise():
    x = np.linspace(0, 10, 400)
    noise = np.resize([0.5, -0.5, -0.5, 0.5], 400)
    assert "at x = 3.0, and" in curve(request("measurement", (x - 3) ** 2 + noise, x))["extremes"]
    assert "no clear change" in curve(request("measurement", noise, x), 4.0)["extremes"]


@pytest.mark.parametrize(("kind", "y"), [("measurement", DRIFT), ("amount", np.exp(DRIFT))])
def test_correlated_noise_adds_a_second_reading_to_the_plot_the_table_and_the_words(kind, y):
    x = np.arange(150.0)
    result = curve(request(kind, y, x))
    slow = sl.penalized_spline(x, DRIFT).slow_reading(result["grid"])
    assert_allclose(result["columns"]["slow"], np.exp(slow) if kind == "amount" else slow, 1e-6)
    assert "if the wiggles are noise" in result["figures"][0]
    assert "two readings" in result["meaning"]
    assert "slow" not in curve(request(kind))["columns"]


def test_checks_answer_questions_and_name_the_readers_own_row():
    wild = Y["measurement"] + 5 * (np.arange(150) == 40)
    outliers = checks(request("measurement", wild))[-1]
    assert (outliers["answer"], "in row 52" in outliers["finding"]) == ("No", True)
    pattern = checks(request("measurement"), 2.0)[0]
    assert (pattern["answer"], "Raise df" in pattern["advice"]) == ("No", True)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (request("amount", np.r_[1, -2, np.ones(148)]), "In row 13, y is -2"),
        (request("count", np.r_[1, 1, 2.5, np.ones(147)]), "In row 14, y is 2.5"),
        (request("measurement", np.ones(150)), "the same in every row"),
        (request("measurement", [1, 2, 4], X[:3]), "needs 6 complete rows"),
        (request("measurement", shape='"); print("'), "shape"),
    ],
)
def test_a_table_that_cannot_be_fitted_is_told_why(asked, message):
    assert message in curve(asked)["error"]
