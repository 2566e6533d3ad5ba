"""A factor (chapter 17). Its coefficients are the differences from its first level."""

from collections.abc import Hashable, Sequence

import numpy as np

from splinelib.terms.basis import GroupBasis, RawBasis
from splinelib.terms.term import ModelTerm, Request, Term, View


class Factor(Term):
    label = "factor"
    view = View.LEVELS
    sums_to_one = True

    @property
    def named_after(self) -> tuple[Hashable, ...]:
        return (self.group,)

    def size_a_group(self, request: Request) -> int:
        return 1

    def lay_out(self, request: Request, model: Sequence[Term]) -> tuple[RawBasis, list[ModelTerm]]:
        basis = GroupBasis(**request.places)
        transform, no_penalty = np.eye(basis.size)[:, 1:], np.zeros((0, basis.size - 1))
        return basis, [ModelTerm(self.name, type(self), transform, no_penalty, np.zeros(0))]


def factor(column: Hashable) -> Term:
    """A separate level for each distinct value of a column, with no penalty.

    The column may hold text, Booleans, categoricals, numbers or dates. Levels are sorted, unless a
    categorical gives their order. A level that the fit has not seen is an error.
    """
    return Factor((), column).checked()
