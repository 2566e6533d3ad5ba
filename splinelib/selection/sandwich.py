"""The error that sampling weights add where they are heavier than their one design effect says.

The scores Xᵀs have the variance XᵀWX only if the weights count rows. The sandwich estimate puts
Xᵀdiag(s²)X in its place. That is too small wherever events happen to be absent, so it is believed
only in the directions in which it is the greater.
"""

import numpy as np

from splinelib.arrays import Floats
from splinelib.terms.design import Design


def excess_root(design: Design, scores: Floats, information: Floats, root: Floats) -> Floats:
    """E, such that E @ E.T is the positive part of rootᵀ Xᵀ diag(s² - W) X root."""
    observed, expected = design.gram(scores**2), design.gram(information)
    columns = [observed.times(column) - expected.times(column) for column in root.T]
    eigenvalues, vectors = np.linalg.eigh(np.array(columns) @ root)
    return np.asarray(vectors[:, eigenvalues > 0] * np.sqrt(eigenvalues[eigenvalues > 0]))
