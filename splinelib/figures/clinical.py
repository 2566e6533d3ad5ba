"""The hazard ratio for age in breast cancer, as a restricted cubic spline and in groups."""

import numpy as np

import splinelib as sl
from splinelib.arrays import Floats
from splinelib.inference.likelihood_ratio import f_tail

from . import colours
from .live import LiveFigure, Scene, frames

GROUPS = {"none": 1, "halves": 2, "quartiles": 4}
OUTER_QUANTILE = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}


def _cox(X: Floats, time: Floats, event: np.ndarray) -> tuple[Floats, Floats, float]:
    """Coefficients, covariance and log partial likelihood, with Breslow's rule for ties."""
    X = X - X.mean(axis=0)
    at_risk, beta = time >= time[event, None], np.zeros(X.shape[1])
    for _ in range(50):
        hazards = at_risk * np.exp(X @ beta)
        shares = hazards / hazards.sum(axis=1, keepdims=True)
        means = shares @ X
        covariance = np.linalg.inv(X.T * shares.sum(axis=0) @ X - means.T @ means)
        step = covariance @ (X[event] - means).sum(axis=0)
        if np.abs(step).max() < 1e-9:
            return beta, covariance, float(np.sum(X[event] @ beta - np.log(hazards.sum(axis=1))))
        beta = beta + step
    raise RuntimeError("Newton's method did not converge.")


def hazard_ratio_explorer() -> LiveFigure:
    """Chapter 18's adjusted hazard ratio for age, with its 95% band.

    The state is ``reference``, an age; ``knots``, their number; and ``groups``, to compare with.

    Examples
    --------
    >>> hazard_ratio_explorer().state
    {'reference': 50, 'knots': 4, 'groups': 'none'}
    """
    women = sl.datasets.breast_cancer()
    age, grade = women["age_years"], women["grade"]
    others = [np.log(women["positive_nodes"]), women["size_mm"], women["hormone_therapy"]]
    others += [grade == 2, grade == 3]
    ages = np.arange(25.0, 81)

    def fit(columns: Floats) -> tuple[Floats, Floats, float]:
        X, size = np.column_stack([columns, *others]), columns.shape[1]
        beta, covariance, likelihood = _cox(X, women["time_days"], women["event"])
        return beta[:size], covariance[:size, :size], likelihood

    def knots_at(count: int) -> Floats:
        outer = OUTER_QUANTILE[count]
        return np.quantile(age, np.linspace(outer, 1 - outer, count))

    def spline(x: Floats, count: int) -> Floats:
        at = knots_at(count)
        return sl.ns(x, knots=at[1:-1], boundary=at[[0, -1]])

    def steps(x: Floats, count: int) -> Floats:
        return (x[:, None] > np.quantile(age, np.arange(1, count) / count)).astype(float)

    splines = {count: fit(spline(age, count)) for count in OUTER_QUANTILE}
    grouped = {count: fit(steps(age, count))[0] for count in GROUPS.values()}
    linear = fit(age[:, None])[2]

    def curve(reference: int, count: int) -> tuple[Floats, ...]:
        beta, covariance, _ = splines[count]
        a = spline(ages, count) - spline(np.array([reference]), count)
        margin = 1.96 * np.sqrt(np.sum(a @ covariance * a, axis=1))
        return np.exp(a @ beta), np.exp(a @ beta - margin), np.exp(a @ beta + margin)

    def staircase(reference: int, groups: str) -> Floats:
        count = GROUPS[groups]
        a = steps(ages, count) - steps(np.array([reference]), count)
        return np.repeat(np.exp(a @ grouped[count]), 2)

    def marks(count: int) -> Floats:
        return np.r_[knots_at(count), np.full(max(OUTER_QUANTILE) - count, np.nan)]

    def p_value(count: int) -> str:
        return f"{f_tail(2 * (splines[count][2] - linear), count - 2, np.inf):.5f}"

    scene = Scene(
        "The hazard ratio against age, with a confidence band that closes at the reference age. "
        "It is high for the youngest women, which a model with age groups hides."
    )
    reference = scene.slider("reference", range(30, 76, 5), value=50, label="Reference age")
    knots = scene.slider("knots", list(OUTER_QUANTILE), value=4, label="Knots")
    groups = scene.choice("groups", list(GROUPS), label="Age groups")
    ratio, low, high = frames(curve, reference, knots)
    panel = scene.panel("Age (years)", "Hazard ratio", y_scale="log", y_limits=(0.3, 10))
    panel.vertical_lines(frames(marks, knots), label="knots", colour=colours.KNOT, opacity=0.4)
    panel.horizontal_lines(1, name="no difference", colour=colours.DATA)
    panel.band(ages, low, high, label="95% band", keep_in_view=True)
    panel.line(ages, ratio, label="spline")
    panel.line(
        (ages[:, None] + [-0.5, 0.5]).ravel(),
        frames(staircase, reference, groups),
        label="groups",
        colour=colours.RIVAL,
        visible=groups.index,
    )
    panel.points(reference, 1, name="reference", colour=colours.FIT, size=5)
    scene.readout("Ratio at age 30", ratio[list(ages).index(30)], decimals=2, colour=colours.FIT)
    scene.readout("p for non-linearity", frames(p_value, knots))
    return LiveFigure(scene)
