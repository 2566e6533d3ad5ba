"""The page "The default band", coded from scratch with dense matrices, for a smoothing spline on
at most 512 distinct x. It shares nothing with the library but the knots of the slow curve."""

from types import SimpleNamespace

import numpy as np
from scipy import optimize, stats
from scipy.interpolate import BSpline
from scipy.linalg import cho_factor, cho_solve

from splinelib.bases.knots import adapted_breaks


def price(count):
    return max(np.log(count), 5.02)


def wiener(x):
    low, high = np.minimum.outer(x - x[0], x - x[0]), np.maximum.outer(x - x[0], x - x[0])
    return low**2 * (3 * high - low) / 6


def line(x):
    return np.column_stack([np.ones(len(x)), (x - x[0]) / (x[-1] - x[0])])


def restricted(covariance, T, y):
    """The deviance, and the estimate of σ²."""
    factor = cho_factor(covariance)
    solved = cho_solve(factor, np.column_stack([T, y]))
    gram, moments, dof = T.T @ solved[:, :-1], T.T @ solved[:, -1], len(y) - T.shape[1]
    variance = (y @ solved[:, -1] - moments @ np.linalg.solve(gram, moments)) / dof
    log_det = 2 * np.log(np.diag(factor[0])).sum() + np.linalg.slogdet(gram)[1]
    return dof * np.log(variance) + log_det, variance


def precision(covariance, T):
    """The matrix that takes y to Σ⁻¹e, for the residuals e from T."""
    inverse = np.linalg.inv(covariance)
    return inverse - inverse @ T @ np.linalg.pinv(T.T @ inverse @ T, 1e-13) @ T.T @ inverse


def bottom(values):
    j = int(np.argmin(values))
    if j in (0, len(values) - 1):
        return values[j]
    a, b, c = np.polyfit([-1, 0, 1], values[j - 1 : j + 2], 2)
    return c - b * b / (4 * a)


def up_to(start, factor, stop):
    return [tau for tau in start * factor ** np.arange(40.0) if tau <= stop]


def spline(x, y, w, lam):
    """The smoother matrix, the deviance and σ²."""
    covariance = np.diag(1 / w) + wiener(x) / lam
    return np.eye(len(x)) - precision(covariance, line(x)) / w[:, None], *restricted(
        covariance, line(x), y
    )


def step_1(x, r, h):
    """The variance at each row, and the limit on the degrees of freedom."""
    n = len(x)
    count = min(n // 4, 128) | 1
    left = np.arange(count // 2 + 1) * n // count
    bins = np.split(np.arange(n), np.append(left[1:], n - left[:0:-1]))
    rank = np.concatenate([np.full(len(rows), rows.mean() + 0.5) for rows in bins])

    def changes(z):
        rho, size = max(z[1:] @ z[:-1] / (z @ z), 0), np.abs(z) - np.abs(z).mean()
        cosines = np.cos(np.pi * rank[:, None] / n * np.arange(1, min(count, 17)))
        explained = (size @ cosines) ** 2 * 2 / n
        statistic = explained.cumsum() / size.var() * (1 - rho**2) / (1 + rho**2)
        return (statistic > price(n) * np.arange(1, len(statistic) + 1)).any()

    if not (changes(r) and changes(r / np.sqrt(1 - h))):
        return np.ones(n), np.inf
    nu, middles = np.array([[(1 - h[rows]).sum(), rows.mean()] for rows in bins]).T
    logs = np.log([r[rows] @ r[rows] for rows in bins] / nu) + 1 / np.maximum(nu, 1)
    grid = np.linspace(0, 30, 61)
    start = grid[np.argmin([spline(middles, logs, nu, np.exp(t))[1] for t in grid])]
    best = optimize.minimize_scalar(
        lambda t: spline(middles, logs, nu, np.exp(t))[1], bounds=(start - 0.5, start + 0.5)
    )
    S = spline(middles, logs, nu, np.exp(best.x))[0]
    smooth, df = S @ logs, np.trace(S)
    ends = [smooth[j] + (smooth[j] - smooth[k]) / (middles[j] - middles[k]) * (i - middles[j])
            for i, j, k in [(0, 0, 1), (n - 1, -1, -2)]]  # fmt: skip
    places = np.interp([0, *middles, n - 1], np.arange(n), x)
    scatter = max(nu @ (logs - smooth) ** 2 / max(count - df, 1), 2)
    return np.exp(np.interp(x, places, [ends[0], *smooth, ends[1]])), 2 * nu.sum() / (df * scatter)


def first_look(z, df):
    first, second = (z[lag:] @ z[:-lag] / (z @ z) for lag in (1, 2))
    b, u = df / (len(z) - df), max(len(z) ** -0.5, 0.02)
    return first + b > u or min(first, second) + 2 * b < -3 * u


def compare(d, w, y):
    """The independent model and the correlated ones, at distances d from the first cell."""
    c, apart, sizes = len(y), np.abs(d - d[:, None]), np.sqrt(np.outer(w, w))
    kinds = [(0, 1)] + [(1, tau) for tau in up_to(0.4, 1.5, c)]
    kinds += [(a, tau) for a in (0.25, 0.6, 0.85) for tau in up_to(2, 2, c)]
    models, gs, K = [], np.geomspace(1, 2 * c, 16), wiener(d)
    for a, tau in kinds:
        noise = (a * np.exp(-apart / tau) + (1 - a) * np.eye(c)) / sizes
        covariances = [noise + K * 64 * (g / c) ** 4 for g in gs]
        deviances, variances = np.transpose([restricted(C, line(d), y) for C in covariances])
        extra, j = price(c) * (0 < a < 1), deviances.argmin()
        models.append(
            SimpleNamespace(
                a=a, tau=tau, noise=noise, extra=extra, deviances=deviances + extra, g=gs[j],
                least=bottom(deviances) + extra, covariance=covariances[j], variance=variances[j],
            )
        )  # fmt: skip
    return models


def best_of(models):
    return min(models, key=lambda model: model.least)


def columns(shape, x):
    kind, centre, width = shape
    t = (x - centre) / width
    value, slope = {
        "cycle": (np.cos(t), np.sin(t)),
        "peak": (np.exp(-t * t), t * np.exp(-t * t)),
        "step": (np.tanh(t), 1 - np.tanh(t) ** 2),
    }[kind]
    return np.column_stack([value, slope, t * slope])


def candidates(x, scores):
    c, span, found = len(x), x[-1] - x[0], []
    for width in up_to(1, 2, c / 8):
        for kind, values, shift in ("peak", scores, 0), ("step", scores.cumsum()[:-1], 0.5):
            lags = np.arange(len(values)) - np.arange(len(values))[:, None]
            kernel = np.exp(-((lags / width) ** 2)) * (np.abs(lags) <= 3 * width)
            middle, half = np.abs(kernel @ values).argmax() + shift, width * (1 - shift)
            ranks = np.clip([middle - half, middle, middle + half], 0, c - 1)
            low, centre, high = np.interp(ranks, np.arange(c), x)
            if kind == "step" or width > 1:
                found.append((kind, centre, (high - low) * half / (ranks[2] - ranks[0])))
    rounded = x[0] + np.rint((x - x[0]) / span * 2 * (c - 1)) * span / (2 * (c - 1))
    cycles, middle = np.arange(1.5, (c - 1) / 2 + 1e-9, 1 / 8), (x[0] + x[-1]) / 2
    for low in up_to(1.5, 2, cycles[-1]):
        speeds = 2 * np.pi * cycles[(low <= cycles) & (cycles < 2 * low)] / span
        sums = np.exp(1j * speeds[:, None] * (rounded - middle)) @ scores
        j = np.abs(sums).argmax()
        found.append(
            ("cycle", middle + np.arctan(np.tan(np.angle(sums[j]))) / speeds[j], 1 / speeds[j])
        )
    return found


def fit_shapes(shapes, x, y, model):
    """The shapes' fitted sum at x, and its covariance there."""
    G = np.hstack([columns(shape, x) for shape in shapes])
    P = precision(model.covariance, line(x))
    V = np.linalg.inv(G.T @ P @ G)
    return G @ V @ G.T @ P @ y, G, model.variance * V


def step_2(x, y, w, r):
    """The posterior mean and variance at x, or None."""
    c, w, p = len(x), w / w.mean(), price(len(x))
    d = (x - x[0]) / np.median(np.diff(x))
    models, shapes, rest = compare(d, w, y), [], y
    while len(shapes) < 6:
        best = best_of(models)
        P = precision(best.covariance, np.hstack([line(x), *(columns(s, x) for s in shapes)]))
        options = candidates(x, P @ y)
        Gs = [columns(shape, x) for shape in options]
        gains = [y @ P @ G @ np.linalg.pinv(G.T @ P @ G) @ G.T @ P @ y for G in Gs]
        trial = [*shapes, options[np.argmax(gains)]]
        after = compare(d, w, left := y - fit_shapes(trial, x, y, best)[0])
        if best.least - best_of(after).least < (
            2 * np.log(50 * c) if trial[-1][0] == "cycle" else 4 * p
        ):
            break
        models, shapes, rest = after, trial, left
    best, features, spread = best_of(models), np.zeros(c), 0
    if shapes:
        features, G, V = fit_shapes(shapes, x, y, best)
        G, features = G - w @ G / c, features - w @ features / c
        spread = np.einsum("ij,jk,ik->i", G, V, G)

    def smooth(tau):
        z = np.abs(d - d[:, None]) / tau
        signals = [q * (1 + z) * np.exp(-z) for q in np.geomspace(0.1, 1e5, 16)]
        return bottom([restricted(np.diag(1 / w) + K, line(d), rest)[0] for K in signals])

    smoothest = min(map(smooth, up_to(3, 1.5, c)))
    unpriced = min(model.least - model.extra for model in models)
    gaps, squares, bar = np.diff(x), w * r * r, 2.71
    is_skewed = np.median(gaps) > 1.125 * gaps.min() and gaps.mean() > 2 * np.median(gaps)
    if is_skewed or w.max() > 100 * w.min():
        bar += 4 * p
    if gaps.max() > 1.125 * gaps.min():
        bar *= max(squares.var() / squares.mean() ** 2 / 2, 1)
    if models[0].least - best_of(models[1:]).least > bar and smoothest >= unpriced - 2.71:
        for model in models[1:]:
            rho = np.exp(-1 / model.tau)
            model.mass = rho / model.tau * np.exp((best.least - model.deviances) / 2).sum()
            model.long_run = model.variance * (1 + 2 * model.a * rho / (1 - rho))
        ranked = sorted(models[1:], key=lambda model: model.long_run)
        levels = np.cumsum([model.mass for model in ranked])
        picks = [ranked[j] for j in levels.searchsorted(levels[-1] * np.array([1, 3, 5]) / 6)]
    else:
        kinds = {shape[0] for shape in shapes}
        share = (w @ (features * r)) ** 2 / max(w @ features**2 * (w @ r**2), 1e-300)
        if not (kinds == {"step"} or (kinds - {"peak"} and -c * np.log(1 - share) > 4 * p)):
            return None
        picks = models[:1]
    breaks = adapted_breaks(x, x[0], x[-1], min(int(np.ceil(10 + 2 * (1 + best.g))), 200))
    mean, variance = mixture([on_basis(x, y - features, m.noise, breaks) for m in picks])
    return mean + features, variance + spread


def on_basis(x, y, noise, breaks):
    """For each λ: df, the deviance, and the posterior mean and variance at x."""
    basis = BSpline(np.r_[[x[0]] * 3, breaks, [x[-1]] * 3], np.eye(len(breaks) + 2), 3)
    nodes = breaks[:-1, None] + np.diff(breaks)[:, None] * (0.5 + np.array([-1, 1]) / 12**0.5)
    bends, X = basis(nodes.ravel(), 2), basis(x)
    penalty = bends.T @ (bends * np.diff(breaks).repeat(2)[:, None] / 2)
    weighted = np.linalg.solve(noise, X)
    for lam in np.geomspace(1e-14, 1e3, 150) * np.ptp(x) ** 3:
        V = np.linalg.inv(X.T @ weighted + lam * penalty)
        mean = X @ V @ weighted.T @ y
        variance = y @ np.linalg.solve(noise, y - mean) / (len(y) - 2)
        log_det = -np.linalg.slogdet(V)[1] - len(breaks) * np.log(lam)
        deviance = (len(y) - 2) * np.log(variance) + log_det
        yield np.sum(X @ V * weighted), deviance, mean, variance * np.sum(X @ V * X, axis=1)


def step_3(x, y, w):
    def fits():
        for lam in np.geomspace(1e-9, 1e3, 100) * np.ptp(x) ** 3 * w.mean():
            S, deviance, variance = spline(x, y, w, lam)
            yield np.trace(S), deviance, S @ y, variance * np.diag(S) / w

    return mixture([fits()])


def mixture(scans):
    """The scans count alike. Within each, the prior is flat in log df."""
    first = second = 0
    for scan in scans:
        dfs, deviances, means, variances = map(np.array, zip(*scan, strict=True))
        shares = np.abs(np.gradient(np.log(dfs))) * np.exp((deviances.min() - deviances) / 2)
        shares /= shares.sum() * len(scans)
        first, second = first + shares @ means, second + shares @ (variances + means**2)
    return first, second - first**2


def default_band(x, y, lam):
    """Half the width of the 95% band at the rising x, and the steps that gave it."""
    n = len(x)
    S = spline(x, y, np.ones(n), lam)[0]
    r, df = y - S @ y, np.trace(S)
    v, dof = step_1(x, r, np.diag(S)) if n >= 20 else (np.ones(n), np.inf)
    steps, found = [1] * bool(dof < np.inf), None
    if n >= 20 and first_look(r / np.sqrt(v), df):
        found = step_2(x, y, 1 / v, r)
    if found is not None:
        steps.append(2)
    elif steps or n - df < 15 or df < 5:
        found, steps = step_3(x, y, 1 / v), [*steps, 3]
    else:
        return stats.t.ppf(0.975, round(n - df)) * np.sqrt(r @ r / (n - df) * np.diag(S)), steps
    mean, variance = found
    return stats.t.ppf(0.975, min(n - 2, dof)) * np.sqrt((S @ y - mean) ** 2 + variance), steps
