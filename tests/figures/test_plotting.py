"""One description of a plot, drawn by Matplotlib and by the page."""

import base64
import itertools
import json

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import same_color
from numpy.testing import assert_allclose, assert_array_equal

import splinelib as sl
from splinelib.plotting import Plot, draw_panels, in_page, plot_data, show
from tools import ROOT
from tools.node import run_program

X = np.linspace(0, 6, 40)
Y = np.sin(X) + np.random.default_rng(0).normal(0, 0.2, 40)
NAME = '$x^$ <img src="none" onerror="throw 1">'


@pytest.fixture(autouse=True)
def closed():
    yield
    plt.close("all")


def sent(draw):
    figures = []
    with in_page.sending_to(figures.append):
        draw()
    return [json.loads(figure) for figure in figures]


def values(mark):
    return [np.frombuffer(base64.b64decode(packed["base64"])) for packed in mark["values"]]


def model():
    rng = np.random.default_rng(1)
    table = {name: rng.random(120) for name in (NAME, "u", "v")}
    table |= {"arm": rng.choice(["a", "placebo", "c"], 120), "id": rng.integers(0, 9, 120)}
    terms = [sl.smooth(NAME), sl.factor("arm"), sl.tensor("u", "v"), sl.random_effect("id")]
    y = np.sin(5 * table[NAME]) + table["u"] * table["v"] + table["id"] / 9
    return sl.additive_model(table, rng.normal(y, 0.2), terms=terms)


def test_both_ways_of_drawing_get_the_same_numbers():
    fit = sl.smoothing_spline(X, Y)
    ax, (figure,) = fit.plot(), sent(fit.plot)
    points, line, band = figure["panels"][0]["marks"][:3]
    assert_array_equal(values(points), ax.lines[0].get_data())
    assert_array_equal(values(line), ax.lines[1].get_data())
    at, *limits = values(band)
    assert_allclose(limits, fit.interval(at))
    assert [mark["label"] for mark in (points, line, band)] == ax.get_legend_handles_labels()[1]


def test_lines_take_colours_in_turn_and_a_band_follows_its_line():
    plot = Plot().line(X, np.column_stack([X, -X]), label="two").band(X, 0, Y)
    ax, marks = plot.draw(), sent(plot.draw)[0]["panels"][0]["marks"]
    assert not same_color(ax.lines[0].get_color(), ax.lines[1].get_color())
    assert same_color(ax.collections[0].get_facecolor()[0][:3], ax.lines[1].get_color())
    assert marks[0]["colour"] != marks[1]["colour"] == marks[2]["colour"]
    assert [mark["label"] for mark in marks] == ["two", None, None]


def test_the_page_gets_each_figure_once_with_all_that_was_drawn_on_it():
    def cell():
        Plot("not this").line(X, Y, label="mine").show(plot_data(X, Y))
        draw_panels([Plot().line(X, Y), Plot().points(X, Y)])
        show()

    first, second = sent(cell)
    assert first["panels"][0]["x"]["label"] == "x"
    assert [mark["label"] for mark in first["panels"][0]["marks"]] == ["data", "mine"]
    assert len(second["panels"]) == 2
    assert not plt.get_fignums()


def test_a_matplotlib_call_in_the_page_says_what_to_use():
    with pytest.raises(AttributeError, match=r"ax.grid belongs to Matplotlib.*sl\.Plot"):
        sent(lambda: plot_data(X, Y).grid())
    assert not in_page.is_listening()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: Plot().line(X, Y[1:]), "x has 40, y has 39"),
        (lambda: Plot().points(X, Y, colour="C0"), "colour is 'C0'"),
        (lambda: Plot().contours(X, X[1:], np.zeros((40, 39))), "a row for each y"),
        (lambda: draw_panels([Plot()], plt.subplots(2)[1]), "axes has 2 entries"),
    ],
)
def test_bad_input_is_named(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()


@pytest.mark.parametrize("width", [360, 900])
def test_the_page_draws_every_kind_of_plot(page, tmp_path, width):
    script, source = tmp_path / "plot.js", ROOT / "tools/in_page/browser/plot.js"
    options = ["--bundle", "--global-name=plots", "--log-level=warning", f"--outfile={script}"]
    assert run_program("esbuild", str(source), *options) == 0
    days = np.datetime64("2024-01-01") + np.arange(40)
    fit = sl.smoothing_spline(days, Y)
    chart = sl.percentile_curves(X, Y, quantiles=[0.25, 0.75])
    figures = sent(lambda: (fit.plot(), fit.check().plot(), model().plot(), chart.plot()))
    errors = []
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda message: errors.append(message.text))
    page.set_viewport_size({"width": width, "height": 640})
    page.add_script_tag(path=script)
    page.evaluate("figures => figures.forEach(f => plots.drawPlot(document.body, f))", figures)
    assert page.locator(".live-panel").count() == 1 + 4 + 4 + 1
    assert page.locator("[data-mark='data'] path").first.get_attribute("d").count("M") == 40
    labels = page.locator(".live-picture text").all_text_contents()
    assert {NAME, "placebo"} <= set(labels)
    assert any("Jan" in label for label in labels)
    assert "NaN" not in page.inner_html("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert not errors


@pytest.mark.parametrize("days", [0.5, 40, 400, 17_000])
def test_dates_do_not_run_together_in_a_small_panel(days):
    times = np.datetime64("1968-01-01T00:00") + (X * days * 240).astype("m8[m]")
    ax = draw_panels([Plot().points(times, Y)] * 2)[0]
    ax.figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.get_xticklabels()]
    assert len(boxes) >= 2
    assert not any(left.overlaps(right) for left, right in itertools.pairwise(boxes))
