"""The error that a model's own variance misses, by the sandwich estimate.

The scores Xᵀs have the variance XᵀWX only if the model of the noise is right. The sandwich puts
their observed variance in its place: from row to row under sampling weights, and from subject to
subject in repeated measures. That estimate is noisy, and too small wherever events happen to be
absent, so it is believed only in the directions in which it is the greater.

Each function takes scores for σ = 1, and some `directions` as columns of coefficients. It returns
E, such that E @ E.T is the excess variance of the scores in those directions.
"""

import numpy as np

from splinelib.arrays import Floats
from splinelib.terms.arrow import Gram
from splinelib.terms.basis import RawBasis
from splinelib.terms.design import Design
from splinelib.terms.model import ModelTerms


def excess_root(design: Design, scores: Floats, information: Floats, directions: Floats) -> Floats:
    """For sampling weights: the positive part of Xᵀ diag(s² - W) X."""
    observed, expected = design.gram(scores**2), design.gram(information)
    return _positive_root(directions.T @ (observed.times(directions) - expected.times(directions)))


def subject_excess_root(
    terms: ModelTerms,
    basis: RawBasis,
    x: list[Floats],
    scores: Floats,
    gram: Gram,
    penalty: Floats,
    directions: Floats,
) -> Floats:
    """For the groups of `basis`, at the rows x of a fit whose penalty has this diagonal.

    Random curves and AR(1) noise (chapter 22) let subjects differ alike all along the curve. Where
    they differ most, as in the height of a peak, the population's curve is less sure than that.
    """
    assert basis.codes is not None
    count, is_random = len(basis.codes), terms.is_random
    sums = terms.design(x).sums(basis.groups(x)[0].astype(np.uint32), count, scores)
    # A subject's own effects are at their best, so only the other coefficients have any score.
    each = sums @ (directions * ~is_random[:, None])[: sums.shape[1]]
    expected = gram.times(directions) + (penalty * is_random)[:, None] * directions
    return _positive_root(each.T @ each * count / (count - 1) - directions.T @ expected)


def _positive_root(matrix: Floats) -> Floats:
    eigenvalues, vectors = np.linalg.eigh(matrix)
    return np.asarray(vectors[:, eigenvalues > 0] * np.sqrt(eigenvalues[eigenvalues > 0]))
