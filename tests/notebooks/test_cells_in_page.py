"""Which of the chapters' cells the page offers to run. tests/book/test_cells.py runs them."""

import pytest

from tools import CHAPTERS
from tools.in_page.needs import needs
from tools.in_page.survey import Cell, fault_in_run, visible_cells


def test_at_least_85_per_cent_of_the_visible_cells_are_offered():
    cells = [cell for path in CHAPTERS.glob("*.ipynb") for cell in visible_cells(path)]
    refused = [cell.place for cell in cells if needs(cell.code, cell.earlier_cells)]
    assert len(refused) <= 0.15 * len(cells), refused


@pytest.mark.parametrize(
    ("code", "lacking"),
    [
        ("import math\nprint(x)", []),
        ("print(y)", ["SciPy"]),
        ("y = 2\nprint(y)", []),
        ("draw()", ["Matplotlib"]),
        ("sl.interpolating_spline(x, x).to_scipy()", ["SciPy"]),
        ("from splinelib.sklearn import SplineRegressor", ["scikit-learn"]),
        ("%time x", ["IPython"]),
    ],
)
def test_a_cell_needs_only_what_makes_its_own_names(code, lacking):
    earlier = [
        "import matplotlib.pyplot as plt\nfrom scipy import stats",
        "x = 1\ny = stats.norm.cdf(x)\ndef draw():\n    plt.plot(x)",
    ]
    assert list(needs(code, earlier)) == lacking


def test_a_run_is_held_to_the_notebooks_text_and_pictures():
    cell = Cell("", "", [], text="1.5\n", pictures=1)
    assert fault_in_run(cell, [("printed", "1.5\n"), ("plot", "")]) is None
    assert "1.6" in fault_in_run(cell, [("printed", "1.6\n"), ("plot", "")])
    assert "pictures" in fault_in_run(cell, [("printed", "1.5\n")])
