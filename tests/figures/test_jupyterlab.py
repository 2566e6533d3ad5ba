"""A live figure in a real JupyterLab: the browser and Python each see the other's moves."""

import nbformat
import pytest
from playwright.sync_api import expect

import splinelib as sl
from splinelib.figures import lambda_explorer
from tests.figures.driver import Driver
from tests.jupyterlab import PATIENCE_MS, serve

CELLS = [
    "from splinelib.figures import lambda_explorer\nfigure = lambda_explorer()\nfigure",
    "print('state:', figure.state['lam'], [round(knot, 1) for knot in figure.state['knots']])",
    "figure.state = {'lam': 0.01, 'knots': [4, 9]}",
]


@pytest.fixture
def notebook_url(chromium, tmp_path):
    """Serve a notebook of CELLS."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "figure.ipynb")
    with serve(tmp_path) as address:
        yield address("figure.ipynb")


def test_state_goes_both_ways(page, notebook_url):
    def run_cell(index):
        page.locator(".jp-Cell .cm-content").nth(index).click()
        page.keyboard.press("Control+Enter")

    page.set_default_timeout(PATIENCE_MS)
    page.set_viewport_size({"width": 1280, "height": 1200})
    page.goto(notebook_url)
    page.get_by_text("| Idle").wait_for()
    run_cell(0)
    shown = Driver(page, lambda_explorer())
    shown.set(lam=50)
    shown.drag("knots", 0, x=2)
    shown.handle("knots", 1).press("End")
    # JupyterLab would take this key to move to another cell, were it not kept for the figure.
    shown.handle("knots", 1).press("ArrowDown")

    printed = page.locator(".jp-OutputArea-output", has_text="state:")
    run_cell(1)
    expect(printed).to_have_text("state: 50.0 [2.0, 9.8]", timeout=PATIENCE_MS)

    run_cell(2)
    slider = shown.control("lam").locator("input")
    expect(slider).to_have_attribute("aria-valuetext", "0.01", timeout=PATIENCE_MS)
    x, y = sl.datasets.hill()["x"], sl.datasets.hill()["y"]
    shown.assert_curve("smoothing spline", sl.smoothing_spline(x, y, lam=0.01))
    shown.assert_curve("regression spline", sl.regression_spline(x, y, [4, 9]))

    # From another cell, a click on the slider gives it the arrow keys.
    shown.control("lam").locator(".live-track").click()
    position = int(slider.input_value())
    for key, step in [("Right", 1), ("Up", 1), ("Up", 1), ("Down", -1), ("Left", -1)]:
        page.keyboard.press(f"Arrow{key}")
        position += step
        expect(slider).to_have_value(str(position), timeout=PATIENCE_MS)
        expect(slider).to_be_focused()

    # Every other key is still JupyterLab's.
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(1)
    page.keyboard.press("Control+s")
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0, timeout=PATIENCE_MS)
    page.keyboard.press("Escape")
    expect(slider).not_to_be_focused(timeout=PATIENCE_MS)
    shown.control("lam").locator(".live-track").click()
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-InputPrompt").first).to_have_text("[4]:", timeout=PATIENCE_MS)
