"""The error of a quantile curve.

The working response z has a known variance, so the prior behind the penalty gives the true
coefficients a normal posterior, with mean b and covariance V. To first order the fitted
coefficients β are those of least squares on z with the check loss's weights. They have
the mean square error V + (β - b)(β - b)ᵀ, which is averaged over the posterior of λ.

Correlated noise moves all levels up or down together. So it is sought, as for least squares, in
the residuals of the pilot's centre, and the error of that centre is added to the level's own.
"""

import math
from dataclasses import replace

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference.mixture import Component, Sum
from splinelib.selection.averaging import average_over_lam
from splinelib.solvers.demmler_reinsch import DemmlerReinsch
from splinelib.solvers.posterior import Points, Posterior
from splinelib.solvers.quantile.working import Working


def error_root(working: Working, lam: float) -> Floats:
    """F, for which F @ F.T is the mean square error of the coefficients at this λ."""
    design = working.model.design
    if working.model.is_exact:
        return np.zeros((design.size, design.width + 1))
    coefficients = design.in_basis_order(working.like_check_loss.coefficients(lam))
    solver = DemmlerReinsch(working.efficient().dense(), *design.penalty.split)
    average = average_over_lam(solver, is_variance_one=True)
    shifts = (average.means - coefficients[:, None]) * np.sqrt(average.shares)
    # A rounded quantile is a staircase, which lies uniformly within half a step of the curve.
    steps = np.full((design.size, 1), working.model.step / math.sqrt(12))
    return np.hstack([average.root, shifts, steps])


def for_level(of_centre: Component, working: Working, own: Posterior) -> Component:
    """A component of the centre's posterior, moved to a quantile and with its `own` error added.

    What the fit took for wiggles is then noise. So the noise is wider than the residuals, and the
    quantile lies further from the centre in proportion.
    """
    model, y_scale = working.model, working.model.problem.y_scale
    residual_scale = y_scale * math.sqrt(np.mean(model.precisions * model.noise() ** 2))
    further = (of_centre.scale / residual_scale - 1) * working.shift * y_scale
    x, scale = model.scale_curve

    def mean(points: Points, derivative: int) -> Floats:
        if derivative:
            return of_centre.mean(points, derivative)
        return of_centre.mean(points, 0) + further * np.interp(
            model.design.basis.folded(points), x, scale
        )

    posterior = Sum(of_centre.posterior, own, y_scale / of_centre.scale)
    return replace(of_centre, mean=mean, posterior=posterior)
