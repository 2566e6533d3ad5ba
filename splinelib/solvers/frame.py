"""The Demmler–Reinsch directions, as coordinates for fits that must iterate.

In them the penalty is diagonal, so a step keeps its digits at any λ from 0 to infinity.
"""

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.bsplines import BSplines
from splinelib.solvers.demmler_reinsch import DemmlerReinsch


class Frame:
    """Coordinates a, with coefficients ``directions @ a`` and penalty ``Σ eigenvalues * a**2``.

    `expanded` is `directions` for the B-splines themselves, which differ in a periodic basis.
    """

    def __init__(self, solver: DemmlerReinsch, basis: BSplines) -> None:
        self.solver = solver
        self.directions = np.hstack([solver.directions, solver.unseen])
        self.expanded = basis.expand(self.directions)
        null_space, unseen = np.zeros(solver.null_dimension), np.ones(solver.unseen.shape[1])
        self.eigenvalues = np.concatenate([null_space, 1 / solver.inverse_eigenvalues, unseen])

    def coefficients(self, coefficients: Floats) -> Floats:
        return self.directions[:, : len(coefficients)] @ coefficients
