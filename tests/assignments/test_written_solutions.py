"""The numbers in the pen solutions, the exam's scheme and the project's notes, found afresh."""

import nbformat
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.integrate import quad
from scipy.interpolate import CubicSpline
from scipy.stats import nbinom, norm

import splinelib as sl
from tools import ROOT

ASSIGNMENTS = ROOT / "assignments"


def says(name, *phrases):
    text = "\n".join(cell.source for cell in nbformat.read(ASSIGNMENTS / f"{name}.ipynb", 4).cells)
    for phrase in phrases:
        assert phrase in text


def test_set_1():
    spline, x = sl.interpolating_spline([0, 1, 3], [1, 2, -8]), np.linspace(0, 3, 13)
    assert spline(x) == pytest.approx(1 + 2 * x - x**3 + 1.5 * np.maximum(x - 1, 0) ** 3)
    says("set-1", f"-8-2\\cdot7={spline(5):.0f}$")


def test_set_2():
    height, time = 3, 2
    ride = CubicSpline([0, time], [0, height], bc_type="clamped")
    least = quad(lambda t: ride(t, 2) ** 2, 0, time)[0]
    says("set-2", f"\\frac{{{least * time**3 / height**2:.0f}H^2}}{{T^3}}")


def test_set_3():
    at_zero, at_two = (np.diff(norm(t / 4, 1 / 4).cdf([t - 0.98, t + 0.98]))[0] for t in (0, 2))
    says("set-3", f"={at_zero:.4f}$", f"={at_two:.3f}$")


def test_set_4():
    # With a gamma level, a count and a patient's total are both negative binomial.
    count, total = (nbinom(1 / 0.15, 1 / (1 + 0.15 * mean)).var() for mean in (20, 100))
    says("set-4", f"\\sqrt{{{total / 5:.0f}/{count:.0f}}}=2$")


def test_exam_question_3():
    d, z = np.array([0, 0, 1, 3, 9]), np.array([12, 5, 6, 4, 1])
    for lam in (1, 1e12):
        S = np.linalg.inv(np.eye(5) + lam * np.diag(d))
        rss = np.sum((z - S @ z) ** 2)
        says(
            "exam",
            f"({rss:.4g}/5)/{1 - np.trace(S) / 5:.2g}^2={5 * rss / (5 - S.trace()) ** 2:.2f}",
        )


def test_exam_question_5():
    change, V = np.array([-1, 1]), np.array([[0.25**2, 0.06], [0.06, 0.3**2]])
    low, high = np.exp(norm(0.9 - 0.2, np.sqrt(change @ V @ change)).interval(0.95))
    says("exam", f"or {low:.2f} and {high:.2f}")


def test_exam_question_6():
    # Add precisions, which is another route than the filter's.
    T, Q = np.array([[1, 1], [0, 1]]), 6 * np.array([[1 / 3, 1 / 2], [1 / 2, 1]])
    precision = np.linalg.inv(T @ T.T + Q)
    P = np.linalg.inv(precision + np.diag([1, 0]))
    a = P @ (precision @ T @ [2, 1] + [8, 0])
    says(
        "exam",
        "mean is $({:.0f},{:.0f})$".format(*a),
        "({:.1f},{:.1f};\\,{:.1f},{:.1f})".format(*P.flat),
    )


def test_the_notes_on_gag():
    gag = pd.read_csv(ASSIGNMENTS / "project" / "gag.csv")
    says("project", f"has {len(gag)} children")
    assert 0.2 < np.mean(gag["GAG"][gag["Age"].between(1.5, 2.5)] < 15) < 0.8
    assert np.mean(gag["GAG"][gag["Age"].between(8, 12)] < 15) > 0.97


def test_the_notes_on_seat_belts():
    road = pd.read_csv(ASSIGNMENTS / "project" / "seatbelts.csv")
    months = np.eye(12)[road.index % 12]
    designs = [np.c_[road["law"], months, sl.ns(road.index, df=df)] for df in range(2, 21)]
    front, rear = (
        [sm.OLS(np.log(road[seat].to_numpy()), X).fit() for X in designs]
        for seat in ("front", "rear")
    )
    falls = [1 - np.exp(fit.params[0]) for fit in front]
    says("project", f"Only {road['law'].sum()} months", f"{min(falls):.0%} and {max(falls):.0%}")
    assert front[-1].bse[0] > 2 * front[0].bse[0]
    assert min(fit.pvalues[0] for fit in rear) > 0.05


def test_the_notes_on_light_chains():
    people = pd.read_csv(ASSIGNMENTS / "project" / "flchain.csv")
    unknown = people["creatinine"].isna()
    rest, theirs = people.groupby(unknown)["death"].mean()
    flc = np.log(people["kappa"] + people["lambda"])
    knots = flc.quantile([0.05, 0.35, 0.65, 0.95])
    X = np.c_[sl.natural_basis(flc, knots)[:, 1:], people["age"], people["sex"] == "M"]
    beta = sm.PHReg(people["futime"], X, people["death"]).fit().params
    median, high = sl.natural_basis(flc.quantile([0.5, 0.9]), knots)[:, 1:] @ beta[:3]
    says(
        "project",
        f"missing for {unknown.sum():,} people",
        f"{theirs:.0%} of them died, against {rest:.0%}",
        f"about {np.exp(high - median):.1f}.",
    )
