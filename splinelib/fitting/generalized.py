"""P-splines for counts, amounts and shares: a spline for the log, or the log odds, of the mean.

Chapter 13, "A Poisson spline from scratch". The fit is Theorem 17.1 with a single term.
"""

from typing import Any

import numpy as np

from splinelib.arrays import Floats
from splinelib.families import Family
from splinelib.families.response import Known, counted_rows
from splinelib.fitting.likelihood_curve import Nodes, SolvedCurve, solve_curve
from splinelib.fitting.sampling_weights import design_effect, scaled
from splinelib.inference.auto import noise_test
from splinelib.inputs.data import Data
from splinelib.inputs.options import Smoothness
from splinelib.results.generalized import GeneralizedFit
from splinelib.selection.basis_size import grown
from splinelib.solvers.posterior import BasisPosterior
from splinelib.terms.layout import MAX_ITERATED_KNOTS, Layout, lay_out


def fit_generalized(
    data: Data,
    family: Family,
    known: Known,
    options: tuple[Any, ...],
    smoothness: Smoothness,
    noise: str,
) -> GeneralizedFit:
    """`options` are those of `lay_out`, from the knots on."""
    family.check_support(data)

    def fit(divisor: float, noise: str = "classical", grow: bool = False) -> GeneralizedFit:
        return _fit(scaled(data, divisor), family, known, options, smoothness, noise, grow)

    divisor = design_effect(data, [data.x], known, family, noise, fit)
    return fit(divisor, noise, grow=options[0] is None)


def _fit(
    data: Data,
    family: Family,
    known: Known,
    options: tuple[Any, ...],
    smoothness: Smoothness,
    noise: str,
    grow: bool,
) -> GeneralizedFit:
    rows, response = counted_rows(data, known)
    x = data.x[rows]
    if known.exposure is not None and x.min() == x.max():
        raise ValueError("x has one distinct value with positive exposure; a curve needs two.")

    def fit_on(layout: Layout) -> SolvedCurve:
        return solve_curve(layout, family, Nodes(x, response), None, smoothness, noise == "auto")

    def examine(curve: SolvedCurve) -> tuple[Floats, float]:
        unshaped = curve.choice.mode  # No knots can cure the pattern that a wrong shape leaves.
        return unshaped.point.scores, float(unshaped.solution.edf.sum())

    layout = lay_out(x, data.axis, *options)
    if grow:
        cap = 100 if layout.penalty_name == "ridge" else MAX_ITERATED_KNOTS
        curve, at_cap = grown(x, layout, smoothness, cap, fit_on, examine, None, noise_test(noise))
    else:
        curve, at_cap = fit_on(layout), False
    fitted_family = curve.choice.likelihood.family
    return GeneralizedFit(
        _title=f"{fitted_family.title} {layout.title}",
        _data=data,
        **curve.fields(len(x)),
        _constrained_posterior=BasisPosterior(curve.layout.basis, curve.held_root),
        family=family.name,
        _exposure=known.exposure,
        _offset=known.offset,
        noise=noise,
        theta=fitted_family.theta,
        _dispersion=curve.choice.dispersion.factor,
        _dispersion_dof=curve.choice.band_dof(noise),
        _lam_df=curve.choice.lam_df(np.array([curve.criterion is not None])),
        _lam_uncertainty=curve.further_root() if noise == "auto" else None,
        _at_cap=at_cap,
    )
