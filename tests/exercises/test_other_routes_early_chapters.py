"""Other ways to read and solve the exercises of chapters 1 to 8, 10 to 12 and 14.

A right answer by any route must pass, and a fair misreading must be told what it misread.
"""

from functools import partial
from math import perm

import numpy as np
import pytest
from scipy import interpolate, optimize, spatial, special, stats

import splinelib as sl
from splinelib.exercises import find_exercise

natural = partial(interpolate.CubicSpline, bc_type="natural")


def unit(n, j):
    return np.eye(n)[j]


def least_squares(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


def nudge_in_place(x, y, j, grid):
    before = natural(x, y)(grid)
    y[j] += 1
    return natural(x, y)(grid) - before


def roughness_by_a_loop(heights, h):
    triples = zip(heights, heights[1:], heights[2:], strict=False)
    return sum(h * ((a - 2 * b + c) / h**2) ** 2 for a, b, c in triples)


def powers_as_lists(x, knots, p):
    return [[v**k for k in range(p + 1)] + [max(v - knot, 0) ** p for knot in knots] for v in x]


def best_knot_by_absolute_values(x, y, candidates):
    designs = [np.c_[np.ones(len(x)), x, abs(x - knot)] for knot in candidates]
    return candidates[np.argmin([np.linalg.norm(y - X @ least_squares(X, y)) for X in designs])]


def best_knot_by_fits(x, y, candidates):
    return min(
        candidates, key=lambda k: np.var(sl.regression_spline(x, y, [k], degree=1).residuals)
    )


def jumps_by_factorials(x, pieces):
    def at(piece, u, k):
        return sum(perm(j, k) * piece[j] * u ** (j - k) for j in range(k, 4))

    joins = zip(pieces, pieces[1:], np.diff(x), strict=False)
    return [[at(right, 0, k) - at(left, h, k) for k in range(4)] for left, right, h in joins]


def jumps_by_tiny_steps(x, pieces, step=1e-12):
    f = interpolate.PPoly(pieces.T[::-1], x)
    return np.transpose([f(x[1:-1] + step, k) - f(x[1:-1] - step, k) for k in range(4)])


def slopes_by_a_system(x, y, first):
    means = (np.eye(len(x)) + np.eye(len(x), k=-1)) / 2
    return np.linalg.solve(means, np.r_[first / 2, np.diff(y) / np.diff(x)])


def slopes_by_alternating_sums(x, y, first):
    signs = (-1) ** np.arange(len(x))
    return signs * np.cumsum(signs * np.r_[first, 2 * np.diff(y) / np.diff(x)])


def omega(x):
    h = np.diff(x)
    Q = np.diff(np.diff(np.eye(len(x)), axis=0) / h[:, None], axis=0).T
    R = np.diag(h[:-1] + h[1:]) / 3 + (np.diag(h[1:-1], 1) + np.diag(h[1:-1], -1)) / 6
    return Q @ np.linalg.inv(R) @ Q.T


def roughness_piece_by_piece(x, heights):
    c = natural(x, heights)(x, 2)
    return np.diff(x) @ (c[:-1] ** 2 + c[:-1] * c[1:] + c[1:] ** 2) / 3


def ties_by_incidence(x, y, lam):
    N = 1.0 * (x[:, None] == np.unique(x))
    return np.linalg.solve(N.T @ N + lam * omega(np.unique(x)), N.T @ y)


def second_differences(n):
    return np.eye(n - 2, n) - 2 * np.eye(n - 2, n, 1) + np.eye(n - 2, n, 2)


def whittaker_by_stacking(y, weights, lam):
    X = np.vstack([np.diag(np.sqrt(weights)), lam**0.5 * second_differences(len(y))])
    return least_squares(X, np.r_[np.sqrt(weights) * y, np.zeros(len(y) - 2)])


def whittaker_by_inverse(y, weights, lam):
    D, W = second_differences(len(y)), np.diag(weights)
    return np.linalg.inv(W + lam * D.T @ D) @ W @ y


def line_by_least_squares(t, degree):
    x = np.linspace(t[degree], t[-degree - 1], 200)
    return least_squares(interpolate.BSpline.design_matrix(x, t, degree).toarray(), x)


def de_boor_by_recursion(x, t, beta, degree):
    def blend(j, k):
        if k == degree:
            return beta[j]
        ramp = (x - t[j]) / (t[j + k + 1] - t[j])
        return ramp * blend(j, k + 1) + (1 - ramp) * blend(j - 1, k + 1)

    return blend(np.searchsorted(t, x, side="right") - 1, 0)


def left_out_by_reweighting(S, y):
    others = S - np.diag(np.diag(S))
    return others @ y / others.sum(axis=1)


def gcv_by_norms(S, y, price):
    spare = len(y) - price * np.trace(S)
    return len(y) * np.linalg.norm(y - S @ y) ** 2 / spare**2 if spare > 0 else 1e9


def gcv_by_where(S, y, price):
    share = price * S.diagonal().mean()
    return np.where(share >= 1, 1e9, np.mean((y - S @ y) ** 2) / (1 - share) ** 2)


def buffered(x, y, lam, buffer, by_weights):
    errors = []
    for i in range(len(x)):
        far = abs(np.arange(len(x)) - i) > buffer
        if by_weights:
            fit = sl.smoothing_spline(x, y, weights=1.0 * far, lam=lam)
        else:
            fit = sl.smoothing_spline(x[far], y[far], lam=lam)
        errors.append(y[i] - fit(x[i]))
    return np.mean(np.square(errors))


def leanest(age, bmi, lams, score=lambda fit: fit.score("loocv"), on_grid=False):
    fit = min((sl.smoothing_spline(age, bmi, lam=lam) for lam in lams), key=score)
    ages = np.linspace(1, age.max(), 2000) if on_grid else np.unique(age[age > 1])
    return fit.df, ages[fit(ages).argmin()]


def band(S, y, z=1.96):
    half = z * np.sqrt(np.sum((y - S @ y) ** 2) / (len(y) - np.trace(S)) * np.diag(S))
    return S @ y - half, S @ y + half


def change_by_contrast(S, y, sigma, start, end):
    a = unit(len(y), end) - unit(len(y), start)
    return [a @ S @ y, sigma * np.sqrt(a @ S @ a)]


def change_by_entries(S, y, sigma, start, end):
    variance = S[end, end] + S[start, start] - 2 * S[start, end]
    return (S[end] - S[start]) @ y, sigma * variance**0.5


def turning_ages(age, pay, kind):
    ages = sorted(set(age))
    low, high = sl.smoothing_spline(age, pay).interval(ages, derivative=1, kind=kind)
    return max(a for a, end in zip(ages, low, strict=True) if end > 0), int(sum(high < 0))


def turning_ages_row_by_row(age, pay, kind):
    ages = np.unique(age)
    ends = np.transpose(sl.smoothing_spline(age, pay).interval(ages, 0.95, derivative=1, kind=kind))
    return np.array([ages[(ends > 0).all(axis=1)][-1], (ends < 0).all(axis=1).sum()])


def bumps_by_squares(points, centres, gamma):
    squares = (points**2).sum(1)[:, None] + (centres**2).sum(1) - 2 * points @ centres.T
    return np.exp(-gamma * squares)


def sweep(S1, S2, y, f2, centre_each):
    centred = y if centre_each else y - y.mean()
    f1 = S1 @ (centred - f2)
    f1 = f1 - centre_each * f1.mean()
    f2 = S2 @ (centred - f1)
    return f1, f2 - centre_each * f2.mean()


def gains_by_rows(age, wage, education):
    groups = [education == level for level in sorted(set(education))]
    fits = [sl.smoothing_spline(age[rows], wage[rows], lam=5000) for rows in groups]
    return [fit(50) - fit(30) for fit in fits]


def gains_by_weights(age, wage, education):
    fit = partial(sl.smoothing_spline, age, wage, lam=5000)
    ends = [fit(weights=1.0 * (education == level))([30, 50]) for level in np.unique(education)]
    return np.diff(ends).ravel()


def trend(t, y, period, spacing=np.median):
    return sl.smoothing_spline(t, y, lam=(period / (2 * np.pi)) ** 4 / spacing(np.diff(t))).fitted


def faulty(t, y, lam, limit, by_weights):
    kept = np.ones(len(t), bool)
    while True:
        errors = np.zeros(len(t))
        if by_weights:
            fit = sl.smoothing_spline(t, y, weights=1.0 * kept, lam=lam)
            errors = kept * fit.residuals / (1 - fit.leverage)
        else:
            fit = sl.smoothing_spline(t[kept], y[kept], lam=lam)
            errors[kept] = fit.residuals / (1 - fit.leverage)
        if abs(errors).max() <= limit:
            return ~kept
        kept[abs(errors).argmax()] = False


def lead(rate, jobless, period, correlate=lambda a, b: np.corrcoef(a, b)[0, 1]):
    n = len(rate)
    a, b = (series - trend(np.arange(n), series, period) for series in (rate, jobless))
    found = [correlate(a[: n - lag], b[lag:]) for lag in range(37)]
    return np.argmax(found), max(found)


def rising_by_bounds(X, y):
    sums = np.tril(np.ones((X.shape[1],) * 2))
    lowest = np.r_[-np.inf, np.zeros(X.shape[1] - 1)]
    return sums @ optimize.lsq_linear(X @ sums, y, (lowest, np.inf), method="bvls").x


def rising_by_coordinates(X, y):
    sums = np.tril(np.ones((X.shape[1],) * 2))
    gram, target, steps = sums.T @ X.T @ X @ sums, sums.T @ X.T @ y, np.zeros(X.shape[1])
    for _ in range(2000):
        for j in range(len(steps)):
            steps[j] += (target[j] - gram[j] @ steps) / gram[j, j]
            steps[j] = max(steps[j], 0) if j else steps[j]
    return sums @ steps


def quantile_by_programming(X, y, tau):
    dual = optimize.linprog(-y, A_eq=X.T, b_eq=np.zeros(X.shape[1]), bounds=(tau - 1, tau))
    return -dual.eqlin.marginals


def quantile_by_reweighting(X, y, tau):
    w = np.ones(len(y))
    for _ in range(1000):
        beta = np.linalg.solve((X.T * w) @ X, X.T @ (w * y + 2 * tau - 1))
        w = 1 / np.maximum(abs(y - X @ beta), 1e-6)
    return beta


def gaps(X, y, row, solve):
    return np.diff([row @ solve(np.asarray(X), y, tau) for tau in (0.1, 0.5, 0.9)])


def forwards_from_prices(years, yields):
    prices = np.exp(-years * yields / 100)
    return 100 * np.log(prices[:-1] / prices[1:]) / np.diff(years)


def log_return(years, yields, spline=sl.interpolating_spline):
    return spline(np.r_[0, years], np.r_[0, years * yields])


def price(years, yields, coupon, term, spline=sl.interpolating_spline):
    f = log_return(years, yields, spline)
    return sum((coupon + 100 * (t == term)) * np.exp(-f(t) / 100) for t in range(1, term + 1))


def forecast_errors(years, history, ahead, spline=sl.interpolating_spline):
    curves = [log_return(years, row, spline) for row in history]
    pairs = zip(curves, curves[12 * ahead :], strict=False)
    errors = [(f(ahead + 1) - f(ahead) - later(1), f(1) - later(1)) for f, later in pairs]
    return np.abs(errors).mean(axis=0)


RIGHT = {
    "1.2": [nudge_in_place, lambda x, y, j, grid: natural(x, unit(len(x), j))(grid)],
    "1.3": [
        roughness_by_a_loop,
        lambda g, h: h * np.sum(np.convolve(g, [1, -2, 1], "valid") ** 2) / h**4,
    ],
    "2.2": [powers_as_lists, lambda x, knots, p: sl.truncated_power_basis(x, knots, degree=p)],
    "2.3": [best_knot_by_absolute_values, best_knot_by_fits],
    "3.3": [jumps_by_factorials, jumps_by_tiny_steps, partial(jumps_by_tiny_steps, step=1e-9)],
    "3.4": [slopes_by_a_system, slopes_by_alternating_sums],
    "4.2": [roughness_piece_by_piece, lambda x, heights: heights @ omega(x) @ heights],
    "4.4": [ties_by_incidence, lambda x, y, lam: sl.smoothing_spline(x, y, lam=lam)(np.unique(x))],
    "5.2": [
        lambda x, lam: np.trace(np.linalg.inv(np.eye(len(x)) + lam * omega(x))),
        lambda x, lam: sl.smoothing_spline(x, np.zeros(len(x)), lam=lam).df,
    ],
    "5.4": [whittaker_by_stacking, whittaker_by_inverse],
    "6.2": [line_by_least_squares, lambda t, p: np.convolve(t[1:-1], np.ones(p) / p, "valid")],
    "6.4": [de_boor_by_recursion, lambda x, t, beta, p: interpolate.BSpline(t, beta, p)(x)],
    "7.2": [left_out_by_reweighting, lambda S, y: y - (y - S @ y) / (1 - np.diag(S))],
    "7.4": [gcv_by_norms, gcv_by_where],
    "7.6": [partial(buffered, by_weights=False), partial(buffered, by_weights=True)],
    "7.7": [
        leanest,
        partial(leanest, score=lambda f: np.sum((f.residuals / (1 - f.leverage)) ** 2)),
    ],
    "8.2": [band, lambda S, y: np.array(band(S, y, z=special.ndtri(0.975)))],
    "8.4": [change_by_contrast, change_by_entries],
    "8.6": [turning_ages, turning_ages_row_by_row],
    "10.3": [
        bumps_by_squares,
        lambda p, c, gamma: np.exp(-gamma * spatial.distance_matrix(p, c) ** 2),
    ],
    "10.4": [
        lambda rho: special.xlogy(rho**2, rho) / (8 * np.pi),
        lambda rho: rho**2 * np.log(rho + 1e-300) / (8 * np.pi),
    ],
    "10.5": [partial(sweep, centre_each=False), partial(sweep, centre_each=True)],
    "10.7": [gains_by_rows, gains_by_weights],
    "11.2": [trend, partial(trend, spacing=np.min)],
    "11.3": [partial(faulty, by_weights=False), partial(faulty, by_weights=True)],
    "11.4": [lead, partial(lead, correlate=lambda a, b: stats.pearsonr(a, b).statistic)],
    "12.2": [
        lambda y, fitted, tau: np.maximum(tau * (y - fitted), (tau - 1) * (y - fitted)).sum(),
        lambda y, fitted, tau: (y - fitted) @ (tau - (y < fitted)),
    ],
    "12.3": [rising_by_bounds, rising_by_coordinates],
    "12.5": [
        partial(gaps, solve=quantile_by_programming),
        partial(gaps, solve=quantile_by_reweighting),
    ],
    "14.2": [forwards_from_prices, lambda t, y: y[1:] + t[:-1] * np.diff(y) / np.diff(t)],
    "14.3": [price, partial(price, spline=natural)],
    "14.4": [forecast_errors, partial(forecast_errors, spline=natural)],
}
MISREAD = [
    ("7.7", partial(leanest, on_grid=True), "observed ages"),
    ("11.2", partial(trend, spacing=np.mean), "gap"),
    ("14.2", lambda years, yields: forwards_from_prices(years, yields) / 100, "per cent"),
]


@pytest.mark.parametrize(
    ("number", "route"), [(number, route) for number in RIGHT for route in RIGHT[number]]
)
def test_a_right_answer_by_another_route_passes(number, route):
    verdict = find_exercise(number).judge(route)
    assert verdict.passed, verdict.message


@pytest.mark.parametrize(("number", "attempt", "words"), MISREAD)
def test_a_fair_misreading_is_explained(number, attempt, words):
    verdict = find_exercise(number).judge(attempt)
    assert not verdict.passed
    assert words in verdict.message.splitlines()[0]
