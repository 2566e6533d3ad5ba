"""Other ways to solve the exercises of chapters 17 and 18, as a reader would from their text."""

import re

import numpy as np
import pytest

import splinelib as sl
from splinelib.exercises import find_exercise
from splinelib.exercises._page import run_exercise
from tests.notebooks.chapter_code import cells_of, run_after

TRIAL = """
def rate_ratio(seizures, baseline, treated):
    table = {"drug": treated, "b": np.log(baseline)}
    terms = [sl.factor("drug"), sl.smooth("b")]
    fit = sl.additive_model(table, seizures, terms=terms, family="negative_binomial"%s)
"""
BY_ROWS = """
    r, low, high = np.exp(fit.contrast({"drug": True, "b": 3}, {"drug": False, "b": 3}))
"""
BY_COEFFICIENT = """
    estimate, error, _ = fit.coefficients["drug=True"]
    return np.exp([estimate, estimate - 1.96 * error, estimate + 1.96 * error])
"""
CLASSICAL = ', noise="classical"'
SHORT_SOLUTION = next(
    code
    for cell in cells_of(18, "markdown")
    for code in re.findall(r"```python\n(.*?)```", cell, flags=re.DOTALL)
    if "rcs(" in code
)
RIGHT = {
    "17.2 by rows": """
def tensor_design(A, B):
    return [np.kron(a, b) for a, b in zip(A, B)]
""",
    "17.2 by columns": """
def tensor_design(A, B):
    return np.column_stack([a * b for a in A.T for b in B.T])
""",
    "17.3 by two rows": TRIAL % "" + BY_ROWS + "    return r, low, high",
    "17.3 as for the chicks": TRIAL % CLASSICAL + BY_ROWS + "    return r, low, high",
    "17.3 with a pair of limits": TRIAL % "" + BY_ROWS + "    return r, (low, high)",
    "17.3 by the coefficient": TRIAL % "" + BY_COEFFICIENT,
    "17.3 by the classical coefficient": TRIAL % CLASSICAL + BY_COEFFICIENT,
    "18.2 by a factor": """
def ratio_interval(row, reference_row, beta, V):
    ratio = np.exp(row @ beta) / np.exp(reference_row @ beta)
    variance = row @ V @ row - 2 * row @ V @ reference_row + reference_row @ V @ reference_row
    factor = np.exp(1.959964 * variance**0.5)
    return ratio / factor, ratio * factor
""",
    "18.2 by the chapter's ratios": """
def ratio_interval(row, reference_row, beta, V):
    return ratios(np.array, [row], reference_row, beta, V)[0, 1:]
""",
    "18.4 as the solution says": SHORT_SOLUTION,
    "18.4 by logistic and ns": """
def nonlinearity(x, y, others):
    def deviance(columns):
        X = np.c_[np.ones(len(x)), columns, others]
        beta, V = logistic(X, y)
        return 2 * np.sum(np.logaddexp(0, X @ beta) - y * (X @ beta))

    knots = np.percentile(x, [5, 35, 65, 95])
    return deviance(x) - deviance(sl.ns(x, knots=knots[1:-1], boundary=knots[[0, -1]]))
""",
}
BY_STATSMODELS = """
def nonlinearity(x, y, others):
    table = pd.DataFrame({"y": y, "x": x} | {f"o{j}": c for j, c in enumerate(others.T)})
    rest = "".join(f" + {name}" for name in table.columns[2:])
    k = np.percentile(x, [5, 35, 65, 95])
    larger = smf.logit("y ~ ns(x, knots=k[1:-1], boundary=k[[0, -1]])" + rest, table)
    return 2 * (larger.fit(disp=0).llf - smf.logit("y ~ x" + rest, table).fit(disp=0).llf)
"""


@pytest.mark.parametrize("way", RIGHT)
def test_a_right_answer_passes_in_the_page(way):
    number, said = way.split()[0], []
    code = f'{RIGHT[way]}\ncheck("{number}", {find_exercise(number).solution.__name__})'
    cells = cells_of(int(number[:2]), "code")
    assert run_exercise(number, code, cells, lambda _, text: said.append(text)), said


def test_statsmodels_solves_the_test_of_nonlinearity_in_a_notebook():
    names = run_after(18, f"np, ns, pd, smf\n{BY_STATSMODELS}")
    assert find_exercise("18.4").judge(names["nonlinearity"]).passed


def test_a_groups_effect_is_its_shrunken_mean():
    group, y = np.repeat([0, 1, 2], [2, 5, 9]), np.cos(np.arange(16))
    fit = sl.additive_model({"g": group}, y, terms=[sl.random_effect("g", lam=3)])
    sizes, effects = np.bincount(group), fit.terms["g"].effects
    alpha = fit.fitted[0] - effects[0]
    means = np.bincount(group, y - alpha) / sizes
    np.testing.assert_allclose(effects, means * sizes / (sizes + 3), atol=1e-8)


def test_aic_prefers_remls_curve_whenever_there_is_one():
    z, s = np.linspace(0.05, 3, 30)[:, None], np.linspace(0, 0.99, 9901)
    chosen = s[np.argmax(s * z**2 + np.log(1 - s), axis=1), None]
    fall = z**2 - (1 - chosen) ** 2 * z**2 - 2 * chosen
    np.testing.assert_allclose(fall, np.where(z > 1, (z - 1 / z) ** 2, 0), atol=1e-3)


def test_the_odds_ratios_worked_by_hand():
    x = np.array([0.0, 2, 3, 4])
    eta = sl.natural_basis(x, [0, 1, 2]) @ [-3, 1, -1 / 2]
    np.testing.assert_allclose(np.diff(eta), [1 / 2, -1 / 2, -1 / 2])


@pytest.mark.parametrize("count", [2, 4])
def test_the_share_that_equal_groups_keep(count):
    x = np.linspace(0, 1, 4000)
    assert x.reshape(count, -1).mean(axis=1).var() / x.var() == pytest.approx(1 - 1 / count**2)


def test_a_median_split_leaves_half_of_the_confounding():
    x, e, noise = np.random.default_rng(0).normal(size=(3, 200_000))
    slope = np.linalg.lstsq(np.c_[x + e, x > 0, x <= 0], x + noise, rcond=None)[0][0]
    left = 1 - 2 / np.pi
    assert slope == pytest.approx(left / (left + 1), abs=0.01)  # five standard errors
