"""The first fit of a search for λ, or the reason that the likelihood has no maximum."""

import math
from dataclasses import replace

import numpy as np

from splinelib.arrays import Floats
from splinelib.selection.several_lambdas import BELOW
from splinelib.solvers.irls import (
    Constraint,
    Likelihood,
    Mode,
    NoMaximumError,
    irls,
    is_drifting,
    separation,
)
from splinelib.solvers.least_squares import Penalties

ROUGH = 0.1
"""The tolerance of a fit that only leads to another."""


class SeparationError(NoMaximumError):
    """Even the smoothest fit has no maximum. `drift` is how the coefficients run off."""

    drift: Floats


def first_mode(
    likelihood: Likelihood,
    penalties: Penalties,
    log_lams: Floats,
    flat: Floats,
    guess: Floats | None,
    tolerance: float | None,
    constraint: Constraint | None,
) -> Mode:
    """The fit from `guess`, or failing that from `flat`, the coefficients of a constant η."""

    def descend(stages: Floats | list[Floats], coefficients: Floats) -> Mode | None:
        try:
            for stage in stages:
                coefficients = irls(
                    likelihood, penalties, stage, coefficients, ROUGH, constraint
                ).coefficients
            return irls(likelihood, penalties, log_lams, coefficients, tolerance, constraint)
        except NoMaximumError:
            return None

    mode = None if guess is None else descend([], guess)
    if mode is None:  # From a constant, a small λ is reached by stages, or steps overshoot.
        middle = np.maximum((penalties.low + penalties.high) / 2, log_lams)
        finite = np.maximum(log_lams, penalties.low - 2 * BELOW)
        depth = np.subtract(middle, finite, where=finite < middle, out=np.zeros(len(middle)))
        heights = np.arange(depth.max(initial=0), 3, -3)
        mode = descend([finite + np.minimum(depth, height) for height in heights], flat)
    if mode is not None and not is_drifting(likelihood, mode):
        return mode
    if (drift := separation(likelihood, ~penalties.penalized, flat)) is not None:
        error = SeparationError()
        error.drift = drift
        raise error
    unpenalized = (log_lams > -np.inf) @ penalties.diagonals == 0
    loosened = (unpenalized & penalties.penalized).any()
    if mode is None or (loosened and separation(likelihood, unpenalized, flat) is not None):
        raise NoMaximumError
    return mode


def piloted_mode(
    likelihood: Likelihood, penalties: Penalties, log_lams: Floats, flat: Floats, rough: bool
) -> Mode | None:
    """The fit to many rows, from a pilot fit to a few; None if that does not serve.

    If the few are not separated, neither is the whole. A `rough` fit ends after about one pass.
    """
    design, events = likelihood.design, likelihood.family.events(likelihood.response)
    every = int(min(design.rows / 5000, design.rows / 30 / design.size, events / 10 / design.size))
    if every < 4 or likelihood.totals is not None:
        return None
    rows = slice(None, None, every)
    few = replace(likelihood, design=design.part(rows), response=likelihood.response.part(rows))
    try:
        pilot = irls(few, penalties, log_lams - math.log(every), flat, ROUGH)
        if is_drifting(few, pilot) or pilot.solution.pivots.min() < 1e-8:
            return None
        tolerance = 0.05 * every * float(pilot.point.information.sum()) if rough else None
        return irls(likelihood, penalties, log_lams, pilot.coefficients, tolerance)
    except NoMaximumError:
        return None
