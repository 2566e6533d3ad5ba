"""The stored output of each R script is what the script gives, and the book quotes it truly."""

import json
import re

import nbformat
import pytest

from splinelib.datasets import r_session
from tests.references.refresh import ROOT, SCRIPTS, run_script

# Another version of R or another BLAS rounds differently, and a search for λ turns that into a
# slightly different stopping point. A changed script or input moves the numbers by far more.
TOLERANCE = 1e-6


def leaves(node, path=""):
    """Yield each number, string or flag of a JSON document, with its path."""
    if isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(child, f"{path}/{key}")
    else:
        yield path, node


SLOW = {"building_a_gam.R": pytest.mark.slow, "regression_chapters.R": pytest.mark.slow}


@pytest.mark.parametrize(
    "script", [pytest.param(path, id=path.name, marks=SLOW.get(path.name, ())) for path in SCRIPTS]
)
def test_stored_output_is_current(script, rscript, need_r_packages):
    need_r_packages(script.read_text(encoding="utf-8"))
    stored = json.loads(script.with_suffix(".json").read_bytes())
    fresh = json.loads(run_script(script, rscript))
    assert stored.pop("versions").keys() == fresh.pop("versions").keys()
    assert dict(leaves(fresh)) == {
        path: pytest.approx(value, TOLERANCE, TOLERANCE) if isinstance(value, float) else value
        for path, value in leaves(stored)
    }


def test_a_missing_package_is_named_in_a_skip(need_r_packages):
    need_r_packages("library(stats)\n# library(absent1)")
    with pytest.raises(pytest.skip.Exception, match="R lacks the packages absent1, absent2$"):
        need_r_packages("library(stats); library(absent1); absent2::f(base::pi)")


def test_r_code_in_the_book_is_quoted_from_the_script():
    notebook = nbformat.read(ROOT / "chapters/09-many-libraries.ipynb", as_version=4)
    text = "\n".join(cell.source for cell in notebook.cells)
    listings = re.findall(r"^```r\n(.*?)^```", text, flags=re.DOTALL | re.MULTILINE)
    assert listings
    assert set("".join(listings).splitlines()) <= set(r_session.script().splitlines())
