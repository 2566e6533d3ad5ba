"""Other ways to read and solve the exercises of chapters 9, 13, 15, 16 and 19 to 21.

A right answer by any route must pass, and a fair misreading must be told what it misread.
"""

from functools import partial
from math import comb

import numpy as np
import pytest
from scipy import interpolate, signal, special

import splinelib as sl
from splinelib.exercises import find_exercise


def r_lambda_by_rescaling(lam, x, weights):
    return lam * len(weights) / sum(weights) / (max(x) - min(x)) ** 3


def r_lambda_by_roughness(lam, x, weights):
    x = np.sort(x)
    unit = (x - x[0]) / (x[-1] - x[0])
    given, mapped = (sl.interpolating_spline(at, x**2).roughness() for at in (x, unit))
    return lam * given / mapped / weights.mean()


def knots_as_a_list(x, df):
    return [min(x)] * 3 + list(np.percentile(x, np.linspace(0, 100, df - 1))) + [max(x)] * 3


def knots_from_bs(x, df):
    return np.concatenate([np.full(4, x.min()), sl.bs(x, df=df).knots, np.full(4, x.max())])


def predict_end_by_end(x, y, lam, x_new):
    spline = interpolate.make_smoothing_spline(x, y, lam=lam)
    values = spline(x_new)
    for end, beyond in (x[0], x_new < x[0]), (x[-1], x_new > x[-1]):
        values[beyond] = spline(end) + spline.derivative()(end) * (x_new[beyond] - end)
    return values


def predict_by_the_library(x, y, lam, x_new):
    return sl.smoothing_spline(x, y, lam=lam)(x_new)


def knot_rules(time, count):
    shares = np.linspace(0, 1, count + 2)[1:-1]
    return [np.quantile(z, shares) for z in (time, np.unique(time), [time.min(), time.max()])]


def peaks_by_least_squares(time, accel, count):
    designs = [np.c_[np.ones(len(time)), sl.ns(time, knots=k)] for k in knot_rules(time, count)]
    return tuple(min(X @ np.linalg.lstsq(X, accel)[0]) for X in designs)


def peaks_of_fits(time, accel, count, at=None, sign=1):
    fits = [sl.regression_spline(time, accel, k, natural=True) for k in knot_rules(time, count)]
    return [sign * fit(time if at is None else at).min() for fit in fits]


def staircase_by_patient(times, died, t, at_risk=np.greater_equal):
    return sum(1 / at_risk(times, s).sum() for s in times[died] if s <= t)


def staircase_by_the_library(times, died, t):
    steps, heights = sl.nelson_aalen(times, died)
    return heights[steps <= t][-1]


def step_by_working_response(X, y, penalty, beta):
    mu = special.expit(X @ beta)
    W = np.diag(mu * (1 - mu))
    z = X @ beta + (y - mu) / np.diag(W)
    return np.linalg.solve(X.T @ W @ X + penalty, X.T @ W @ z)


def step_by_inverse(X, y, penalty, beta):
    mu = np.exp(X @ beta) / (1 + np.exp(X @ beta))
    hessian = -X.T @ np.diag(mu - mu**2) @ X - penalty
    return list(beta - np.linalg.inv(hessian) @ (X.T @ (y - mu) - penalty @ beta))


def ratio_in_three_numbers(times, events, first, second, errors=1.959964):
    rates, variance = [], 0
    for a, b in first, second:
        count = events[(times > a) & (times <= b)].sum()
        rates.append(count / sum(min(t, b) - a for t in times if t > a))
        variance += 1 / count
    ratio, factor = rates[1] / rates[0], np.exp(errors * variance**0.5)
    return ratio, ratio / factor, ratio * factor


def ratio_and_a_pair(times, events, first, second):
    ratio, low, high = ratio_in_three_numbers(times, events, first, second)
    return ratio, (low, high)


def bernstein(p, t):
    return np.transpose([comb(p, j) * t**j * (1 - t) ** (p - j) for j in range(p + 1)])


def cubic_by_interpolation(points):
    t = np.linspace(0, 1, 4)
    return np.linalg.solve(bernstein(3, t), bernstein(2, t) @ points)


def cubic_by_its_legs(points):
    a, b, c = points
    return [a, a + 2 / 3 * (b - a), c + 2 / 3 * (b - c), c]


def part_by_interpolation(points, t):
    p, s = len(points) - 1, np.linspace(0, 1, len(points))
    return np.linalg.solve(bernstein(p, s), bernstein(p, s * t) @ points)


def part_by_shorter_curves(points, t):
    return [bernstein(k, t) @ points[: k + 1] for k in range(len(points))]


def share_by_scipy(x, y, lam):
    t = np.arange(len(x))
    f, g = (interpolate.make_smoothing_spline(t, z, lam=lam) for z in (x, y))
    velocity, bend = (f(t[1:-1], k) + 1j * g(t[1:-1], k) for k in (1, 2))
    return np.mean((bend / velocity).imag < 0)


def share_by_curvature(x, y, lam):
    t = np.arange(len(x))
    fits = [sl.smoothing_spline(t, z, lam=lam) for z in (x, y)]
    (dx, dy), (ddx, ddy) = ([fit(t[1:-1], derivative=k) for fit in fits] for k in (1, 2))
    return sum((dx * ddy - dy * ddx) / (dx**2 + dy**2) ** 1.5 < 0) / (len(x) - 2)


def share_by_differences(x, y, lam):
    t = np.arange(len(x))
    dx, dy = (np.diff(sl.smoothing_spline(t, z, lam=lam).fitted) for z in (x, y))
    return np.mean(dx[:-1] * dy[1:] - dy[:-1] * dx[1:] < 0)


def neighbours_by_loop(x, residuals):
    r = [value for _, value in sorted(zip(x, residuals, strict=True))]
    return sum(r[i] * r[i + 1] for i in range(len(r) - 1)) / sum(value**2 for value in r)


def neighbours_by_correlate(x, residuals):
    lags = np.correlate(*[residuals[x.argsort()]] * 2, "full")[len(x) - 1 :]
    return lags[1] / lags[0]


def neighbours_by_corrcoef(x, residuals):
    r = residuals[x.argsort()]
    return np.corrcoef(r[:-1], r[1:])[0, 1]


def next_reading_by_interval(x, y, x_new):
    return sl.smoothing_spline(x, y, noise="classical").interval(x_new, kind="prediction")


def next_reading_by_hypot(x, y, x_new):
    fit = sl.smoothing_spline(x, y, noise="classical")
    return fit(x_new) + np.array([-1.96, 1.96]) * np.hypot(fit.sigma, fit.standard_error(x_new))


def flagged_by_hand(age, y, curve=1):
    fit = sl.smoothing_spline(age, y, df=12, noise="classical")
    outside = abs(fit.residuals) > 1.96 * np.hypot(fit.sigma, curve * fit.standard_error(age))
    return [outside[group].sum() / group.sum() for group in (age < 10, age >= 10)]


def flagged_group_by_group(age, y, noise="classical"):
    fit, shares = sl.smoothing_spline(age, y, df=12, noise=noise), []
    for group in age < 10, age >= 10:
        low, high = fit.interval(age[group], kind="prediction")
        shares.append(1 - np.mean((low <= y[group]) & (y[group] <= high)))
    return shares


def weights_by_scipy(half, degree, h):
    return signal.savgol_coeffs(2 * half + 1, degree, deriv=1, delta=h, use="dot")


def weights_by_polyfit(half, degree, h):
    return [np.polyfit(h * np.arange(-half, half + 1), e, degree)[-2] for e in np.eye(2 * half + 1)]


def loess_by_normal_equations(x, y, k, own_row_counts=False):
    total = 0
    for i, distance in enumerate(abs(x - x[:, None])):
        w = np.clip(1 - (distance / np.sort(distance)[k - own_row_counts]) ** 3, 0, 1) ** 3
        w[i], X = 0, np.vander(x - x[i], 3)
        total += (y[i] - np.linalg.solve(X.T * w @ X, X.T * w @ y)[-1]) ** 2
    return total / len(x)


def loess_on_the_nearest(x, y, k):
    errors = []
    for i in range(len(x)):
        near = sorted(set(range(len(x))) - {i}, key=lambda j: abs(x[j] - x[i]))[:k]
        u = abs(x[near] - x[i]) / abs(x[near[-1]] - x[i])
        parabola = np.polynomial.Polynomial.fit(x[near], y[near], 2, w=(1 - u**3) ** 1.5)
        errors.append(y[i] - parabola(x[i]))
    return np.mean(np.square(errors))


def level_by_refitting(x, y, lam):
    fits = (sl.smoothing_spline(x[:k], y[:k], lam=lam, order=1) for k in range(2, len(x) + 1))
    return [y[0], *(fit.fitted[-1] for fit in fits)]


def level_from_a_huge_variance(x, y, lam):
    a, P, levels = 0, 1e9, []
    for gap, reading in zip(np.diff(x, prepend=x[0]), y, strict=True):
        P += gap / lam
        a, P = a + P / (P + 1) * (reading - a), P - P**2 / (P + 1)
        levels.append(a)
    return levels


def scores_by_refitting(y, lam, sigma):
    scores = []
    for k in range(2, len(y)):
        fit = sl.smoothing_spline(np.arange(k + 1), y[: k + 1], lam=lam, noise="classical")
        scores.append(fit(k, 1) / (fit.standard_error(k, 1) / fit.sigma * sigma))
    return scores


def scores_from_an_exact_start(y, lam, sigma):
    T, Q = np.array([[1, 1], [0, 1]]), np.array([[2, 3], [3, 6]]) / (6 * lam)
    a, P, scores = np.array([y[1], y[1] - y[0]]), np.array([[1, 1], [1, 2 + Q[0, 0]]]), []
    for reading in y[2:]:
        before = np.linalg.inv(T @ P @ T.T + Q)
        P = np.linalg.inv(before + np.diag([1, 0]))
        a = P @ (before @ T @ a + [reading, 0])
        scores.append(a[1] / sigma / P[1, 1] ** 0.5)
    return scores


def risk_by_matrices(n, lam, sigma, roughness):
    second = np.roll(np.eye(n), 1, 0) - 2 * np.eye(n) + np.roll(np.eye(n), -1, 0)
    omega = n**3 * second @ np.linalg.solve(np.eye(n) + second / 6, second)
    S = np.linalg.inv(np.eye(n) + lam * omega)
    bias = np.linalg.eigvalsh(lam**2 * S @ omega @ S)[-1]
    return (roughness * bias + sigma**2 * np.trace(S @ S)) / n


def risk_wave_by_wave(n, lam, sigma, roughness):
    angles = np.pi * np.arange(1, n) / n
    d = 48 * n**3 * np.sin(angles) ** 4 / (2 + np.cos(2 * angles))
    s = 1 / (1 + lam * d)
    return max((1 - s) ** 2 * roughness / d) / n + sigma**2 * (1 + s @ s) / n


def thinning_by_scipy(hours, temp, step):
    spline = interpolate.CubicSpline(hours[::step], temp[::step], bc_type="natural")
    errors = np.delete(spline(hours) - temp, np.s_[::step])
    return np.linalg.norm(errors) / len(errors) ** 0.5


def thinning_by_no_penalty(hours, temp, step):
    fit = sl.smoothing_spline(hours[::step], temp[::step], lam=0)
    return np.mean([(fit(hours[i]) - temp[i]) ** 2 for i in range(len(temp)) if i % step]) ** 0.5


RIGHT = {
    "9.2": [r_lambda_by_rescaling, r_lambda_by_roughness],
    "9.3": [knots_as_a_list, knots_from_bs],
    "9.5": [predict_end_by_end, predict_by_the_library],
    "9.6": [peaks_by_least_squares, peaks_of_fits],
    "13.2": [staircase_by_patient, staircase_by_the_library],
    "13.3": [step_by_working_response, step_by_inverse],
    "13.5": [ratio_in_three_numbers, ratio_and_a_pair],
    "15.2": [cubic_by_interpolation, cubic_by_its_legs],
    "15.3": [part_by_interpolation, part_by_shorter_curves],
    "15.4": [share_by_scipy, share_by_curvature],
    "16.2": [neighbours_by_loop, neighbours_by_correlate],
    "16.3": [next_reading_by_interval, next_reading_by_hypot],
    "16.4": [flagged_by_hand, flagged_group_by_group],
    "19.2": [weights_by_scipy, weights_by_polyfit],
    "19.4": [loess_by_normal_equations, loess_on_the_nearest],
    "20.2": [level_by_refitting, level_from_a_huge_variance],
    "20.4": [scores_by_refitting, scores_from_an_exact_start],
    "21.3": [risk_by_matrices, risk_wave_by_wave],
    "21.4": [thinning_by_scipy, thinning_by_no_penalty],
}
MISREAD = [
    ("9.6", partial(peaks_of_fits, at=np.linspace(2.4, 57.6, 500)), "observed times"),
    ("9.6", partial(peaks_of_fits, sign=-1), "sign"),
    ("13.5", partial(ratio_in_three_numbers, errors=2), "1.96"),
    ("15.4", share_by_differences, "derivatives"),
    ("16.2", neighbours_by_corrcoef, "corrcoef"),
    ("16.4", partial(flagged_by_hand, curve=0), "curve is uncertain"),
    ("16.4", partial(flagged_group_by_group, noise="auto"), "classical"),
    ("19.4", partial(loess_by_normal_equations, own_row_counts=True), "other rows"),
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
