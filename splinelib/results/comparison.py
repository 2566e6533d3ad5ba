"""Compare fits to the same rows by AIC (chapter 22)."""

from __future__ import annotations

import math

import numpy as np

from splinelib.arrays import Array
from splinelib.results.additive import AdditiveFit
from splinelib.results.family import FamilyFit
from splinelib.results.mean import MeanFit
from splinelib.results.model_summary import as_columns


def compare(*fits: MeanFit, **named: MeanFit) -> dict[str, Array]:
    """A row for each fit, with its df, log likelihood and AIC, as columns for a DataFrame.

    `df` is what AIC counts: the fit's own, one for each of σ or φ, θ and ρ, and an allowance for
    each estimated λ (Wood, Pya and Säfken, 2016). `delta_aic` is the distance above the lowest AIC;
    a gap under 2 is weak evidence. Families may differ, but a probability cannot be set beside a
    density: compare counts with counts, and a Tweedie fit to exact zeros only with another.

    Parameters
    ----------
    fits, named
        Models or curves for the mean of one y, on the same rows. A keyword names its row.

    Examples
    --------
    >>> import splinelib as sl
    >>> wage = sl.datasets.wage()
    >>> line = sl.additive_model(wage, "wage_kusd", terms=[sl.linear("age_years")])
    >>> curve = sl.additive_model(wage, "wage_kusd", terms=[sl.smooth("age_years")])
    >>> found = sl.compare(line=line, curve=curve)
    >>> list(found), found["delta_aic"].round(-1).tolist()
    (['model', 'df', 'log_likelihood', 'aic', 'delta_aic'], [150.0, 0.0])
    """
    everything = [*fits, *named.values()]
    if not everything or not all(isinstance(fit, MeanFit) for fit in everything):
        raise TypeError(
            "compare takes fits to the mean of y, one after another, as in compare(small, large). "
            "A quantile, a hazard or one term of a model has no such likelihood."
        )
    names = [*map(_describe, fits), *named]
    for name, fit in zip(names, everything, strict=True):
        _check_same_rows(names[0], everything[0], name, fit)
        if math.isnan(fit.log_likelihood):
            raise ValueError(
                f'"{name}" has no likelihood. For amounts use family="gamma" or "tweedie", for '
                'shares "beta", and for AR(1) noise with tied x an additive model.'
            )
    least = min(fit.aic for fit in everything)
    return as_columns(
        [
            {"model": name, "df": fit._aic_df, "log_likelihood": fit.log_likelihood}
            | {"aic": fit.aic, "delta_aic": fit.aic - least}
            for name, fit in zip(names, everything, strict=True)
        ]
    )


def _describe(fit: MeanFit) -> str:
    if not isinstance(fit, AdditiveFit):
        return fit._title
    terms = fit._terms.terms
    words = " + ".join(f"{term.kind.label}({fit._term_label(j)})" for j, term in enumerate(terms))
    return words if fit._family.is_least_squares else f"{fit.family}: {words}"


def _check_same_rows(first_name: str, first: MeanFit, name: str, fit: MeanFit) -> None:
    (y, counts), (other_y, other_counts) = _rows_of(first), _rows_of(fit)
    is_same_input = len(first.kept) == len(fit.kept)
    if len(y) != len(other_y) or (is_same_input and (first.kept != fit.kept).any()):
        raise ValueError(
            f'"{first_name}" and "{name}" were fitted to different rows ({len(y):,} and '
            f"{len(other_y):,}), so their likelihoods cannot be compared. Drop every row that has "
            "a missing value in any of their columns first, and fit both to the rest."
        )
    if not np.array_equal(y, other_y):
        raise ValueError(
            f'"{first_name}" and "{name}" were fitted to different y, or to different rows, so '
            'their likelihoods cannot be compared. In place of log y, try family="gamma".'
        )
    if not np.array_equal(counts, other_counts):
        raise ValueError(
            f'The weights of "{first_name}" and "{name}" stand for different numbers of rows, so '
            "their likelihoods cannot be compared. With survey weights, use the terms' p-values."
        )


def _rows_of(fit: MeanFit) -> tuple[Array, Array]:
    """The y that count, and how many rows each stands for."""
    if not isinstance(fit, FamilyFit):
        return (y := fit._data.counted()[1]), np.ones(len(y))
    response = fit._response
    repeats = fit._family.repeats(response)
    return response.y, np.ones(len(response.y)) if repeats is None else repeats
