"""What a fit and its checks say, for someone who has not read the book."""

import math
import re

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.results.checks import Checks
from splinelib.workbench.script import Script

#: For each check: the question that it asks, and what to do if the answer is no.
QUESTIONS = {
    "pattern": (
        "Is the curve flexible enough?",
        "It misses part of the shape. Raise df, or drop the period or the shape if you set one. "
        "If the data have a jump, fit its two sides apart.",
    ),
    "spread": (
        "Do the points scatter as the model expects?",
        "This does little harm to the curve. If y is never negative, and scatters more where it is "
        "larger, it may be better fitted as an amount.",
    ),
    "correlation": (
        "Is each row's noise independent of its neighbours'?",
        "Neighbours err together, so some wiggles may be noise that lingers. If you know that the "
        "trend is slow, lower df.",
    ),
    "outliers": (
        "Is every row within reach of the curve?",
        "Look that row up. If it is a slip, correct or remove it, and report that you did.",
    ),
    "basis": (
        "Does the curve have enough knots?",
        "The data have more detail than it can follow. Fit a shorter stretch of x.",
    ),
}
#: Findings that need the check's own name to make sense.
REWORDED = {
    "none is left": "no pattern is left about the curve",
    "no change found": "the scatter is about the same all along x",
}
ANSWERS = {"ok": "Yes", "look": "No", "cannot tell": "Cannot tell"}


def meaning(script: Script, is_correlated: bool) -> str:
    words = [script.method.meaning]
    if script.shape in ("convex", "concave") and script.method.scale:
        words.append(f"It is its {script.method.scale} that is held {script.shape}.")
    if is_correlated:
        words.append(
            "Neighbouring rows err together, so the data have two readings: the solid curve if its "
            "wiggles are real, and the dashed one if they are noise. The band allows for both."
        )
    return " ".join(words)


def extremes(grid: Array, curve: Floats, low: Floats, high: Floats) -> str:
    """Where the curve is lowest and highest, to two digits of the band's width there.

    With no interval: the band covers least at a peak, as chapter 16 shows.
    """
    if low.max() <= high.min():
        return "A level line fits inside the band, so the data show no clear change."
    lowest, highest = (
        f"{_rounded(curve[i], high[i] - low[i])} at x = {_place(grid, i)}"
        for i in (curve.argmin(), curve.argmax())
    )
    return (
        f"The curve is lowest, {lowest}, and highest, {highest}. Smoothing flattens a sharp "
        "peak or dip, so the true one may reach beyond the band."
    )


def in_plain_words(checks: Checks, script: Script, rows: Array) -> list[dict[str, str]]:
    """Each check as a question and its answer. `rows` are the numbers in the reader's table."""
    worded = []
    for check in checks:
        if check.name == "spread" and not script.method.checks_spread:
            continue
        question, advice = QUESTIONS.get(check.name, (check.name.capitalize(), ""))
        finding = re.sub(r"at position (\d+)", lambda p: f"in row {rows[int(p[1])]}", check.finding)
        finding = REWORDED.get(finding, finding).replace("the row in row", "row")
        worded.append(
            {"question": question, "verdict": check.verdict, "answer": ANSWERS[check.verdict]}
            | {"finding": f"{finding[:1].upper()}{finding[1:]}."}
            | {"advice": advice if check.verdict == "look" else ""}
        )
    return worded


def _rounded(value: float, width: float) -> str:
    if not 1e-9 < width < 1e9:
        return f"{value:.6g}".replace("-", "−")
    digits = 1 - math.floor(math.log10(width))
    return f"{round(value, digits) + 0:.{max(digits, 0)}f}".replace("-", "−")


def _place(grid: Array, i: np.intp) -> str:
    """No finer than the grid can tell."""
    if grid.dtype.kind != "M":
        return _rounded(grid[i], (grid[-1] - grid[0]) / 10)
    is_long = grid[-1] - grid[0] > np.timedelta64(30, "D")
    return str(np.datetime_as_string(grid[i], "D" if is_long else "s")).replace("T", " ")
