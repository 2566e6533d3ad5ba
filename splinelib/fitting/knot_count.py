"""Choose a regression spline's number of knots by cross-validation."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from splinelib import progress
from splinelib.arrays import read_only
from splinelib.fitting.regression import UndeterminedError, check_degree, fit_regression
from splinelib.inputs.data import check_data
from splinelib.inputs.options import check_choice, check_count
from splinelib.results.knot_count import KnotCountChoice
from splinelib.solvers.criteria import block_edges


@progress.reported
def choose_knot_count(
    x: ArrayLike,
    y: ArrayLike,
    counts: Iterable[int] = range(21),
    folds: int = 10,
    *,
    blocked: bool = False,
    degree: int = 3,
    natural: bool = False,
    weights: ArrayLike | None = None,
    noise: str = "auto",
    missing: str = "raise",
) -> KnotCountChoice:
    """Cross-validate the number of interior knots of a regression spline.

    The rows are sorted by x and dealt out to the folds in turn, so nothing is random. Each
    fold's knots go at quantiles of its own training rows.

    Parameters
    ----------
    x, y : array_like, shape (n,)
    counts : iterable of int
        The numbers of knots to try.
    folds : int
    blocked : bool
        Make each fold a run of neighbouring x, for correlated noise. The end folds then
        extrapolate, so ``natural=True`` suits it best.
    noise : {"auto", "classical"}
        For the band of the chosen fit.
    degree, natural, weights, missing
        As for :func:`regression_spline`.

    Returns
    -------
    KnotCountChoice

    Examples
    --------
    >>> import numpy as np, splinelib as sl
    >>> x = np.linspace(-1, 1, 201)
    >>> sl.choose_knot_count(x, np.abs(x), [0, 1, 2], degree=1).best
    1
    """
    if not isinstance(counts, Iterable):
        raise TypeError(f"counts must be a list of knot counts, such as range(21); got {counts}.")
    tried = np.unique([check_count(count, "counts") for count in counts])
    folds = check_count(folds, "folds", 2)
    degree = check_degree(degree, natural)
    check_choice(noise, "noise for a choice of knots", ("auto", "classical"))
    data = check_data(x, y, weights, missing)
    order = np.lexsort((data.weights, data.y, data.x))
    order = order[data.weights[order] > 0]
    xs, ys, ws = data.x[order], data.y[order], data.weights[order]
    if blocked:
        distinct, rank = np.unique(xs, return_inverse=True)
        fold_of_row = block_edges(len(distinct), folds).searchsorted(rank, side="right") - 1
    else:
        fold_of_row = np.arange(len(xs)) % folds

    errors = np.zeros(len(tried))
    for fold in range(fold_of_row.max() + 1):
        out = fold_of_row == fold
        x_out, y_out, shares = xs[out], ys[out], ws[out] / ws.sum()
        kept_weights = None if weights is None else ws[~out]
        training = replace(data, x=xs[~out], y=ys[~out], given_weights=kept_weights)
        for k, count in enumerate(tried):
            try:
                curve = fit_regression(training, count, degree, natural)._curve
                errors[k] += shares @ (y_out - curve(x_out)) ** 2
            except UndeterminedError:
                errors[k] = np.inf
    if not np.isfinite(errors).any():
        raise ValueError(
            "counts has no number of knots that every fold's data can determine; "
            "try smaller counts, a lower degree or more folds."
        )
    rounding = (1e-13 * np.abs(ys).max()) ** 2
    best = int(tried[np.argmax(errors <= errors.min() + rounding)])
    fit = fit_regression(data, best, degree, natural, noise)
    return KnotCountChoice(read_only(tried), read_only(errors), best, fit)
