"""Chapter 16 is a notebook to copy: run it as a reader would, on other files."""

import io
import re
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import splinelib as sl
from tools import CHAPTERS

HILL = sl.datasets.hill()
DAYS = pd.date_range("2024-01-01", periods=40)


def reader_cells():
    """The code that remains when the asides and exercises are deleted."""
    heading = ""
    for cell in nbformat.read(CHAPTERS / "16-your-own-data.ipynb", as_version=4).cells:
        if cell.cell_type == "markdown":
            headings = [line for line in cell.source.splitlines() if line.startswith("## ")]
            heading = headings[-1] if headings else heading
        elif not heading.startswith(("## Aside", "## Exercises")):
            yield cell.source


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Edit step 1 to read `text` from a file, if given, and return the notebook's variables."""
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))

    def run(text, options=None, **settings):
        variables = {}
        with plt.rc_context():
            for source in reader_cells():
                exec(source, variables)
                if source.startswith("X, Y = "):
                    variables |= {"X": "when", "Y": "size", **settings}
                    if text is not None:
                        Path("mine.csv").write_text(text, encoding="utf-8")
                        arguments = "mine.csv", variables["X"], variables["Y"]
                        variables["table"] = variables["read_table"](*arguments, **options or {})
        return variables

    return run


def as_csv(x, y=HILL["y"], **style):
    return pd.DataFrame({"when": x, "size": y}).to_csv(index=False, **style)


@pytest.mark.parametrize(
    "x",
    [
        HILL["x"],
        1980 + np.arange(40),
        DAYS,
        pd.date_range("2024-03-30", periods=40, freq="2h", tz="Europe/London"),
    ],
    ids=["numbers", "years", "dates", "times across a change of the clocks"],
)
def test_shuffled_rows_with_ties_and_blanks_give_the_fit_of_the_clean_rows(run, x):
    x = pd.Series(x)[np.arange(40) // 2 * 2]
    header, *lines = as_csv(x).splitlines()
    lines += ["", ",", ",3.5", f"{x.iloc[0]},", f"{x.iloc[0]}, ", f"{x.iloc[0]},NA"]
    run("\n".join([header, *np.random.default_rng(0).permutation(lines)]))

    are_dates = x.dtype.kind == "M"
    saved = pd.read_csv("mine-curve-1.csv")
    at = pd.to_datetime(saved["when"], format="ISO8601") if are_dates else saved["when"]
    fit = sl.smoothing_spline(x, HILL["y"])
    expected = np.column_stack([fit(at), *fit.interval(at)])
    assert saved[["curve", "low_95", "high_95"]].to_numpy() == pytest.approx(expected, rel=1e-6)
    assert fit(at.iloc[[0, -1]]) == pytest.approx(fit.fitted[[0, -1]])


def test_a_european_file_is_read_and_answered_in_its_own_style(run):
    style = {"sep": ";", "decimal": ","}
    text = "Title\nand more\n" + as_csv(DAYS, date_format="%d.%m.%Y", **style)
    options = {"skiprows": 2, "parse_dates": ["when"], "date_format": "%d.%m.%Y", "thousands": "."}
    fit = run(text, options=options | style)["fit"]
    assert (fit.x == DAYS).all()
    assert fit.y == pytest.approx(HILL["y"])
    assert pd.read_csv("mine-curve-1.csv", **style)["curve"][0] == pytest.approx(fit.fitted[0])


def test_a_comma_at_the_end_of_each_row_does_not_shift_the_columns(run):
    header, *lines = as_csv(HILL["x"]).splitlines()
    fit = run("\n".join([header, *(f"{line}," for line in lines)]))["fit"]
    assert fit.x == pytest.approx(HILL["x"])


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (
            as_csv(DAYS[:12], range(12), date_format="%d/%m/%Y"),
            {},
            "'01/01/2024'(?s:.*)date_format",
        ),
        (
            as_csv(DAYS[:12], range(12), date_format="%d/%m/%Y"),
            {"options": {"parse_dates": ["when"]}},
            "read as text",
        ),
        (as_csv(DAYS) + "Total,170\n", {}, "'when' was read as text: row 41 holds 'Total'"),
        (as_csv(HILL["x"]) + "11,<0.1\n", {}, "'size' was read as text: row 41 holds '<0.1'"),
        (as_csv(HILL["x"], decimal=","), {}, "read as text(?s:.*)decimal"),
        ("when,size\n1,2,5\n2,3,5\n", {}, "more fields than the header"),
        (as_csv(HILL["x"], sep=";"), {}, r"no column 'when', only \['when;size'\]"),
        ("when,size\n", {}, "needs 6 complete rows"),
        (as_csv(range(9), range(9)), {}, "no noise"),
        (as_csv(HILL["x"], DAYS), {}, "'size' holds dates"),
        (as_csv(HILL["x"]), {"X": "size"}, "two different columns"),
    ],
    ids=lambda value: "" if not isinstance(value, str) or "\n" in value else value[:30],
)
def test_a_doubtful_file_stops_with_its_cause(run, text, settings, message):
    with pytest.raises(ValueError, match=message):
        run(text, **settings)
    assert not Path("mine-curve-1.csv").exists()


def test_numbers_that_may_be_thousands_or_dates_are_pointed_out(run, capsys):
    text = as_csv(DAYS, HILL["y"].round(3), date_format="%Y%m%d")
    run(text)
    printed = capsys.readouterr().out
    assert "CHECK 'when': is 20240101 a date?" in printed
    assert f"CHECK 'size': does {HILL['y'][0]:.3f} mean {1000 * HILL['y'][0]:.0f}?" in printed

    answers = {"parse_dates": ["when"], "date_format": "%Y%m%d", "decimal": "."}
    assert (run(text, options=answers)["fit"].x == DAYS).all()
    assert "CHECK" not in capsys.readouterr().out


def test_an_export_never_replaces_a_file(run):
    Path("mine-curve-1.csv").write_text("precious")
    run(as_csv(HILL["x"]))
    assert len(pd.read_csv("mine-curve-2.csv")) == 201
    assert Path("mine-curve-1.csv").read_text() == "precious"
    assert Path("mine.csv").read_text() == as_csv(HILL["x"])


def test_an_outlier_is_named_by_the_number_that_leaves_it_out(run):
    order = np.random.default_rng(0).permutation(40)
    y = np.where(order == 20, -999, HILL["y"][order])
    text = as_csv([0, *HILL["x"][order]], [np.nan, *y])
    variables = run(text)
    position = re.search(r"position (\d+)", variables["checks"]["outliers"].finding)[1]
    row = variables["row_numbers"][int(position)]
    assert variables["checks"].look == ["outliers"]
    assert np.abs(variables["z"]).argmax() == int(position)
    assert run(text, LEAVE_OUT=[row])["fit"].y == pytest.approx(y[order != 20])


def test_correlated_noise_is_reported_and_the_advised_setting_calms_the_curve(run, capsys):
    x, rng = np.linspace(0, 6, 300), np.random.default_rng(0)
    noise = lfilter([0.15], [1, -0.85], rng.standard_normal(300))
    text = as_csv(x, np.log1p(x) + noise)
    first = run(text)["fit"]
    assert "correlation (look)" in capsys.readouterr().out

    repaired = run(text, SMOOTHNESS={"noise": "ar1"})
    assert repaired["checks"]["correlation"].verdict == "ok"
    errors = [np.std(fit.fitted - np.log1p(x)) for fit in (first, repaired["fit"])]
    assert errors[1] < errors[0] / 1.5


def test_a_missed_peak_is_reported_and_the_advised_setting_finds_it(run):
    hours = [0, 0.27, 0.52, 1, 1.92, 3.5, 5.02, 7.03, 9, 12, 24.3]
    text = as_csv(hours, [0, 1.72, 7.91, 8.31, 8.33, 6.85, 6.08, 5.4, 4.55, 3.01, 0.9])
    assert "pattern" in run(text)["checks"].look
    found = run(text, SMOOTHNESS={"criterion": "loocv"})
    assert 0.5 < found["grid"][found["curve"].argmax()] < 2


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (np.arange(30), np.sqrt(np.arange(30) + 5)),
        (np.arange(6), [1, 3, 2, 5, 4, 4]),
        (np.linspace(0, 5, 8), [0.04, 0.62, 1.18, 0.87, 0.12, -0.31, -0.52, -0.67]),
        (np.arange(40) % 4, HILL["y"]),
        (HILL["x"], np.maximum(HILL["y"], 5)),
        (1e9 + HILL["x"], 1e-9 * HILL["y"]),
    ],
    ids=["no noise", "six rows", "interpolated", "four x", "a floor", "odd units"],
)
def test_awkward_tables_still_get_a_band(run, x, y):
    run(as_csv(x, y))
    result = pd.read_csv("mine-curve-1.csv")
    assert np.isfinite(result).all(axis=None)
    assert (result["low_95"] < result["high_95"]).all()


def test_the_table_that_step_1_suggests_typing_runs_and_writes_no_file(run):
    text = (CHAPTERS / "16-your-own-data.ipynb").read_text(encoding="utf-8")
    table = eval(re.search(r"table = (\{X: .*?\})", text)[1], {"X": "when", "Y": "size"})
    assert run(None, table=table)["fit"].y.tolist() == table["size"]
    assert not list(Path().iterdir())


@pytest.mark.parametrize("x", [HILL["x"], DAYS.to_numpy("datetime64[D]")], ids=["numbers", "dates"])
def test_a_typed_table_gives_the_same_curve_as_a_file(run, x):
    y = [np.nan, *HILL["y"][1:]]
    run(as_csv(x, y))
    typed = run(None, table={"when": list(x), "size": y})["curve_as_csv"]()
    typed, read = pd.read_csv(io.StringIO(typed)), pd.read_csv("mine-curve-1.csv")
    pd.testing.assert_frame_equal(typed, read, rtol=1e-6)


@pytest.mark.parametrize(
    ("x", "settings", "message"),
    [
        (range(39), {}, "39 values, but Y has 40"),
        (DAYS.astype(str).tolist(), {}, "without quotes"),
        ([None, *range(39)], {}, "np.nan for a missing one"),
        (range(40), {"LEAVE_OUT": [0]}, "from 1 to 40"),
    ],
)
def test_a_slip_in_typing_stops_with_its_cause(run, x, settings, message):
    with pytest.raises(ValueError, match=message):
        run(None, table={"when": x, "size": HILL["y"]}, **settings)


PEAKS = {
    "the chapter's": lambda x: 2 / (1 + ((x - 5) / 0.5) ** 2),
    "half as high": lambda x: 1 / (1 + ((x - 5) / 0.5) ** 2),
    "a narrow bell": lambda x: 2 * np.exp(-(((x - 3.3) / 0.3) ** 2) / 2),
    "lopsided": lambda x: 3 * (np.exp(-0.3 * x) - np.exp(-3 * x)),
    "broad": lambda x: np.sin(0.6 * x),
    "three alike": lambda x: np.sin(2 * x),
    "at the end": lambda x: 0.2 * x,
}
NOISES = {
    "even": lambda x, errors: errors,
    "growing": lambda x, errors: errors * (0.3 + x / 5),
    "correlated": lambda x, errors: lfilter([0.8], [1, -0.6], errors),
}
TRIALS = [(name, "even") for name in PEAKS] + [("lopsided", "growing"), ("lopsided", "correlated")]


@pytest.mark.parametrize(
    ("name", "noise"),
    [TRIALS[0], *(pytest.param(*trial, marks=pytest.mark.slow) for trial in TRIALS[1:])],
)
def test_the_printed_interval_holds_the_highest_value(run, capsys, name, noise):
    x, rng = np.linspace(0, 10, 100), np.random.default_rng(0)
    samples = PEAKS[name](x) + NOISES[noise](x, rng.normal(0, 0.3, (100, 100)))
    top, held = PEAKS[name](np.linspace(0, 10, 10_001)).max(), 0
    variables, answer = run(as_csv(x, samples[0])), list(reader_cells())[-2]
    for y in samples:
        fit = sl.smoothing_spline(x, y)
        capsys.readouterr()
        exec(answer, variables | {"y": y, "fit": fit, "curve": fit(variables["grid"])})
        ends = re.search(r"highest: .* interval (\S+) to (\S+)\)", capsys.readouterr().out)
        held += float(ends[1]) <= top <= float(ends[2])
    assert held >= 85
