"""Random intercepts and slopes: an effect for each group, with a ridge penalty (chapter 17)."""

from collections.abc import Hashable, Sequence

import numpy as np

from splinelib.arrays import extent
from splinelib.terms.basis import GroupBasis, RawBasis
from splinelib.terms.term import ModelTerm, Request, Term, View


class RandomEffect(Term):
    label = "random"
    view = View.LEVELS
    is_random = True

    @property
    def named_after(self) -> tuple[Hashable, ...]:
        return (self.group, *self.columns)

    def size_a_group(self, request: Request) -> int:
        return 1

    def lay_out(self, request: Request, model: Sequence[Term]) -> tuple[RawBasis, list[ModelTerm]]:
        origin = 0.0
        if self.columns and self.has_heights_in(model):
            # From a distant 0, such as for years, independent slopes could not fan out in the data.
            low, high, _ = extent(request.x[0])
            origin = low if max(low, -high) > 2 * (high - low) else 0.0
        basis = GroupBasis(origin=origin, **request.places)
        ridge = np.ones((1, basis.size))
        return basis, [ModelTerm(self.name, type(self), None, ridge, np.zeros(1))]


def random_effect(
    column: Hashable,
    *,
    slope: Hashable | None = None,
    lam: float | None = None,
    df: float | None = None,
) -> Term:
    """An effect for each level of a column, drawn from one normal distribution of mean 0.

    The penalty is λ times the sum of the squared effects. A level that the fit has not seen has the
    effect 0, and so does every row if the column is left out: that gives the population's curve.

    Parameters
    ----------
    column : str, or int if the columns have no names
        Labels, as for :func:`factor`.
    slope : str, optional
        Each effect then multiplies this column, under the key ``"column:slope"``. Slopes are taken
        to be independent of a random intercept, which is the effect where `slope` is 0. For time
        stamps, or if 0 is further from the values than twice their range, it is the effect at the
        least value. The origin matters, so choose one where height and slope are unrelated.
    lam, df : float, optional
        The noise variance over the variance of the effects, or their df. By default REML chooses.
    """
    columns = () if slope is None else (slope,)
    return RandomEffect(columns, column, lam=lam, df=df).checked()
