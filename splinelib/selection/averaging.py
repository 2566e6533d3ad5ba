"""How probable each λ is, so that a band can allow for its uncertainty."""

import numpy as np

from splinelib.arrays import Floats


def lam_shares(sizes: Floats, deviances: Floats) -> Floats:
    """The probability of each λ on a grid, given its -2 log restricted likelihood.

    The prior is uniform in `sizes`, which are the df or their logarithms. Either is proper, needs
    no unit, and treats every basis alike.
    """
    widths = np.abs(np.gradient(sizes)) + 1e-12
    shares = np.exp((deviances.min() - deviances) / 2) * widths
    return np.asarray(shares / shares.sum())
