"""The bundled data have the shapes, types and quirks that their docstrings state."""

import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from splinelib import datasets

ROWS = {
    "hill": 40,
    "sine": 200,
    "motorcycle": 133,
    "wage": 3000,
    "temperature": 8706,
    "unemployment": 574,
    "survival": 137,
    "heights": 52,
    "growth": 727,
    "pima": 200,
    "chick_weight": 578,
    "epilepsy": 236,
    "breast_cancer": 686,
    "ozone": 153,
}
MISSING = {"ozone_ppb": 37, "solar_ly": 7}


@pytest.mark.parametrize(("name", "rows"), ROWS.items())
def test_columns_have_the_stated_length(name, rows):
    assert {column.shape for column in getattr(datasets, name)().values()} == {(rows,)}


@pytest.mark.parametrize("name", datasets.__all__)
def test_columns_are_documented_and_lack_only_the_stated_values(name):
    load = getattr(datasets, name)
    for key, column in load().items():
        assert f"``{key}``" in load.__doc__
        blank = np.isin(column, ["", "nan"]) if column.dtype.kind == "U" else ~np.isfinite(column)
        assert blank.sum() == MISSING.get(key, 0)


@pytest.mark.parametrize("name", datasets.__all__)
def test_changing_a_result_does_not_change_the_next(name):
    load = getattr(datasets, name)
    for key, column in load().items():
        before = column.copy()
        column[:] = column[0]
        assert_array_equal(load()[key], before)


def test_every_table_has_its_terms():
    folder = files("splinelib.datasets")
    terms = (folder / "TERMS.md").read_text(encoding="utf-8")
    listed = {line.split("`")[1] for line in terms.splitlines() if line.startswith("| `")}
    assert listed == {table.name for table in (folder / "tables").iterdir()}


def test_loading_needs_no_pandas():
    program = (
        "import sys; from splinelib import datasets;"
        "[getattr(datasets, name)() for name in datasets.__all__];"
        "assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("simulate", "curve", "sigma"),
    [(datasets.hill, lambda x: 4 + 2.2 * np.sin(x / 1.8), 0.4), (datasets.sine, np.sin, 0.3)],
)
def test_simulated_examples_follow_their_formulas(simulate, curve, sigma):
    samples = [simulate(seed) for seed in range(250)]
    x = samples[0]["x"]
    assert_allclose(x, np.linspace(0, 10, x.size))
    assert_allclose(samples[0]["truth"], curve(x))
    # Spread across seeds at each x. With 10,000 draws or more, 3% is four standard errors.
    noise = np.array([sample["y"] - sample["truth"] for sample in samples])
    assert noise.std(axis=0, ddof=1).mean() == pytest.approx(sigma, rel=0.03)
    assert abs(noise.mean()) < 0.04 * sigma


def test_ozone_has_every_day_and_most_of_its_gaps_in_june():
    data = datasets.ozone()
    assert_array_equal(data["date"], np.arange("1973-05-01", "1973-10-01", dtype="datetime64[D]"))
    june = data["date"].astype("datetime64[M]") == np.datetime64("1973-06")
    assert np.isnan(data["ozone_ppb"][june]).sum() == 21
    assert np.isfinite(data["ozone_ppb"] + data["solar_ly"]).sum() == 111


def test_temperature_clock_ignores_daylight_saving():
    time = datasets.temperature()["time_est"]
    steps = np.diff(time).astype(int)
    assert steps.min() == 1
    assert (steps - 1).sum() == 24
    spring_change = time.astype("datetime64[D]") == np.datetime64("2013-03-10")
    assert spring_change.sum() == 24


def test_temperature_peaks_in_the_early_afternoon():
    data = datasets.temperature()
    hour = data["time_est"].astype(int) % 24
    mean_by_hour = np.bincount(hour, data["temp_f"]) / np.bincount(hour)
    assert 12 <= mean_by_hour.argmax() <= 15


def test_temperature_keeps_its_faulty_reading():
    data = datasets.temperature()
    row = np.searchsorted(data["time_est"], np.datetime64("2013-05-08T21"))
    assert_array_equal(data["temp_f"][row - 1 : row + 2], [57.02, 13.1, 57.2])


@pytest.mark.parametrize(
    ("load", "first", "last"),
    [(datasets.unemployment, "1967-07", "2015-04"), (datasets.yields, "1946-12", "1991-02")],
)
def test_monthly_series_have_no_gaps(load, first, last):
    assert_array_equal(
        load()["month"],
        np.arange(np.datetime64(first), np.datetime64(last) + np.timedelta64(1, "M")),
    )


def test_yields_have_a_row_for_each_month_and_a_column_for_each_maturity():
    data = datasets.yields()
    assert_array_equal(data["maturity_months"], [1, 2, 3, 5, 6, 11, 12, 36, 60, 120])
    assert data["yield_pct"].shape == (531, 10)


def test_survival_flags_can_select_rows():
    data = datasets.survival()
    assert data["time_days"][~data["died"]].size == 9
    assert data["time_days"][data["test_treatment"]].size == 68
