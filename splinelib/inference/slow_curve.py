"""The posterior of a curve in one x under correlated noise: step 2 of "The default band".

Its mean is `fit.slow_reading`, the curve that is left if the wiggles are noise.
"""

import math

import numpy as np

from splinelib.arrays import Floats, batches
from splinelib.bases.bsplines import BSplines
from splinelib.bases.knots import adapted_breaks
from splinelib.bases.penalties import Penalty, penalized_basis
from splinelib.inference.cells import Cells
from splinelib.inference.correlation import NoiseModel, SerialFinding
from splinelib.inference.mixture import Component
from splinelib.inference.working_fit import Mixture
from splinelib.noise.whitener import Whitener
from splinelib.selection.averaging import average_over_lam
from splinelib.solvers.demmler_reinsch import DemmlerReinsch
from splinelib.solvers.posterior import BasisPosterior
from splinelib.solvers.reduction import Reduced


def slow_basis(finding: SerialFinding, order: int = 2) -> tuple[BSplines, Penalty]:
    """Enough knots that the penalty, and not the basis, sets the smoothness."""
    x, count = finding.cells.x, min(math.ceil(10 + 2 * finding.df), 200)
    return penalized_basis(adapted_breaks(x, x[0], x[-1], count), 2 * order - 1, "curvature", order)


def slow_curve(
    finding: SerialFinding,
    fitted: Floats,
    basis: BSplines,
    penalty: Penalty,
    most_df: float,
    weight_unit: float,
) -> Mixture:
    """Averaged over the finding's models and over λ. `fitted` is the fit's curve at the cells.

    The mixture is given as the one normal that has its mean and covariance.
    """
    cells, centre = finding.cells, float(fitted.mean())
    y = cells.residuals + (fitted - centre - finding.features_at(cells.x)) / cells.unit
    shares, means, roots, variance, df = [], [], [], 0.0, 0.0
    for model, probability in finding.models:
        solver = DemmlerReinsch(_whitened(cells, model, basis, y), *penalty.split)
        average = average_over_lam(solver, most_df)
        shares.append(probability * average.shares)
        means.append(average.means)
        roots.append(math.sqrt(probability) * average.root)
        variance, df = variance + probability * average.variance, df + probability * average.df
    share, each = np.concatenate(shares), np.hstack(means)
    # Var β = E Var(β | λ, noise) + Var E(β | λ, noise)
    root = np.hstack([*roots, (each - (each @ share)[:, None]) * np.sqrt(share)])
    root = np.asarray(np.linalg.qr(root.T, mode="r")).T
    sd = cells.unit * math.sqrt(finding.row_variance(variance) * weight_unit)
    mean = basis.curve(each @ share, centre, cells.unit)
    posterior = BasisPosterior(basis, root * (cells.unit / sd))
    return Mixture([Component(1.0, mean, posterior, sd)], sd, solver.reml_dof, df)


def _whitened(cells: Cells, model: NoiseModel, basis: BSplines, y: Floats) -> Reduced:
    """The generalized least-squares problem, by a QR decomposition of some rows at a time."""
    phi, roots = model.correlations(cells.steps), np.sqrt(cells.weights)
    whitener = Whitener(np.zeros(len(y)), roots, phi, model.share)
    triangle, state = np.zeros((0, basis.size + 1)), np.zeros(3 * (basis.size + 1))
    for part in batches(len(y), 16):
        rows = whitener.times(np.column_stack([basis.matrix(cells.x[part]), y[part]]), part, state)
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, rows]), mode="r"))
    return Reduced(triangle[:, :-1], triangle[:, -1], 0.0, len(y))
