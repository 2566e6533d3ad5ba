"""Every exercise works as in the page: no SciPy, Numba, pandas or Matplotlib, no other cell."""

import json
import subprocess
import sys

import pytest

from tests.exercises.attempts import settings
from tools import ROOT


@pytest.fixture(scope="module")
def results():
    command = [sys.executable, "-m", "tests.exercises.numpy_alone"]
    return json.loads(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout)


@pytest.mark.parametrize("number", settings())
def test_the_stub_the_solution_and_each_mistake_get_their_verdicts(results, number):
    result = results[number]
    assert "failure" not in result, result["failure"]

    def assert_verdict(reports, kind, words):
        shown = [report for report in reports if report[0] not in ("printed", "stage")]
        everything = "\n".join(text for _, text in shown)
        assert [kind for kind, _ in shown] == [kind], everything
        assert words in everything

    assert_verdict(result["solution"], "right", "is right")
    assert_verdict(result["stub"], "wrong", "is waiting for you")
    for message, reports in result["mistakes"].items():
        assert_verdict(reports, "wrong", f"not yet: {message}.")
