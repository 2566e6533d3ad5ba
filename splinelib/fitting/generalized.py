"""P-splines for counts, amounts and shares: a spline for the log, or the log odds, of the mean.

Chapter 13, "A Poisson spline from scratch". The fit is Theorem 17.1 with a single term.
"""

from typing import Any

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.calculus import subdivided
from splinelib.families import Family
from splinelib.families.response import Known, Response, counted_rows
from splinelib.fitting.likelihood_curve import Nodes, SolvedCurve, curve_design, solve_curve
from splinelib.fitting.sampling_weights import design_effect, scaled
from splinelib.inference.auto import noise_test
from splinelib.inputs.data import Data
from splinelib.inputs.options import Smoothness
from splinelib.results.generalized import GeneralizedFit
from splinelib.selection.basis_size import grown
from splinelib.solvers.posterior import BasisPosterior
from splinelib.solvers.quadrature import gauss_rule, power_sums
from splinelib.terms.layout import MAX_ITERATED_KNOTS, Layout, lay_out

_CELLS_A_PIECE = 2
_CELLS_BY_RANK = 32
_ROWS_A_CELL = 20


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
        rule = _rule(layout, x, response, family)
        return solve_curve(layout, family, Nodes(x, response), rule, smoothness, noise == "auto")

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


def _rule(layout: Layout, x: Floats, response: Response, family: Family) -> Nodes | None:
    """A few hundred rows with nearly the likelihood of many, if the family can tally its rows."""
    if not response.is_exposure:  # An offset on the log odds cannot be tallied, as a size can.
        return None
    edges = subdivided(layout.breaks, _CELLS_A_PIECE)
    if len(x) < _ROWS_A_CELL * len(edges) or (tallies := family.tallies(response)) is None:
        return None
    x = layout.folded(x)
    # Cells also follow the rows, which may crowd into a small part of one piece.
    sample = np.sort(x[:: len(x) // 1024 + 1])
    if np.diff(sample.searchsorted(edges)).max() > len(sample) / _CELLS_BY_RANK:
        edges = np.union1d(edges, sample[:: len(sample) // _CELLS_BY_RANK])
    rules = [gauss_rule(edges, power_sums(edges, x, weights)) for _, weights in tallies.outcomes]
    nodes, masses = np.hstack(rules)
    y = np.repeat([y for y, _ in tallies.outcomes], [len(rule[0]) for rule in rules])
    totals = None
    if tallies.events is not None:
        events, events_masses = gauss_rule(edges, power_sums(edges, x, tallies.events))
        design = curve_design(layout.basis, events, np.eye(layout.basis.count))
        totals = design.transpose_times(events_masses)
    return Nodes(nodes, Response(y, masses), totals)
