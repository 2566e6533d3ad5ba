"""A factor, and an interaction of two (chapters 17 and 22).

As in R, a factor's coefficients are the differences from its first level, and an interaction's are
differences of those differences.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from splinelib.arrays import Array, Floats, Indices
from splinelib.inputs.columns import listed
from splinelib.inputs.table import Roles
from splinelib.terms.basis import GroupBasis, RawBasis, find_codes
from splinelib.terms.rows import Rows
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


@dataclass(frozen=True, eq=False)
class CellBasis(GroupBasis):
    """An effect for each cell. A column of `cells` holds a pair of codes, in rising order, of the
    two factors at the `places` in the table."""

    places: tuple[int, ...] = ()
    cells: Floats = field(default_factory=lambda: np.zeros((2, 0)))

    @property
    def size(self) -> int:
        return int(self.cells.shape[1])

    @property
    def arguments(self) -> tuple[int, ...]:
        return self.places

    @property
    def levels(self) -> list[Floats]:
        return list(self.cells)

    @cached_property
    def _two_way_table(self) -> tuple[list[Floats], Indices]:
        """Each factor's codes, and the number of each cell; -1 for one that did not occur."""
        codes = [np.unique(own) for own in self.cells]
        numbers = np.full([len(own) for own in codes], -1)
        numbers[tuple(map(np.searchsorted, codes, self.cells))] = np.arange(self.size)
        return codes, numbers

    def groups(self, x: Sequence[Floats]) -> tuple[Indices, Array]:
        codes, numbers = self._two_way_table
        (first, has_first), (second, has_second) = (
            find_codes(own, x[place]) for own, place in zip(codes, self.places, strict=True)
        )
        found = numbers.take(first * len(codes[1]) + second)
        if (is_new := (found < 0) | ~(has_first & has_second)).any():
            raise ValueError(
                "No fitted row had the pair of levels that the new points have at positions "
                f"{listed(np.flatnonzero(is_new))}, so their interaction is not determined there."
            )
        return found, ~is_new


class Interaction(Term):
    """Its `group` is one factor, and its one column the other."""

    label = "interaction"
    view = View.LEVELS
    sums_to_one = True

    @property
    def named_after(self) -> tuple[Hashable, ...]:
        return (self.group, *self.columns)

    @property
    def roles(self) -> Roles:
        return Roles(factors=self.named_after)

    def companions(self, model: Sequence[Term]) -> list[Term]:
        """Both factors themselves."""
        present = [term.group for term in model if isinstance(term, Factor)]
        return [Factor((), name) for name in self.named_after if name not in present]

    def request(self, rows: Rows) -> Request:
        rows.check_levels(self.columns[0], rows.distinct(self.columns[0]))
        return super().request(rows)

    def size_a_group(self, request: Request) -> int:
        return len(request.rows.distinct(self.columns[0]))

    def lay_out(self, request: Request, model: Sequence[Term]) -> tuple[RawBasis, list[ModelTerm]]:
        rows, (first, second) = request.rows, self.named_after
        down, across = request.codes, rows.distinct(second)
        assert down is not None
        occurs = np.zeros((len(down), len(across)), bool)
        occurs[find_codes(down, rows[first])[0], find_codes(across, rows[second])[0]] = True
        i, j = np.nonzero(occurs)
        cells = np.array([down[i], across[j]])
        free = _beyond_main_effects(cells)
        if not free.any():
            raise ValueError(
                f"{first!r} and {second!r} have too few pairs of levels to show an interaction: "
                "their own effects already fit every pair that occurs. Leave out by=."
            )
        basis = CellBasis(places=(rows.place[first], rows.place[second]), cells=cells)
        transform, no_penalty = np.eye(len(free))[:, free], np.zeros((0, free.sum()))
        return basis, [ModelTerm(self.name, type(self), transform, no_penalty, np.zeros(0))]


def _beyond_main_effects(cells: Floats) -> Array:
    """Which cells get a coefficient: those whose two levels earlier cells have already linked.

    In a full table these are the cells outside its first row and column.
    """
    first, second = (np.unique(codes, return_inverse=True)[1] for codes in cells)
    second += first.max() + 1
    linked_to, free = np.arange(second.max() + 1), np.zeros(len(first), bool)
    for cell, (a, b) in enumerate(zip(first, second, strict=True)):
        free[cell] = linked_to[a] == linked_to[b]
        linked_to[linked_to == linked_to[b]] = linked_to[a]
    return free


def factor(column: Hashable, *, by: Hashable | None = None) -> Term:
    """A separate level for each distinct value of a column, with no penalty.

    The column may hold text, Booleans, categoricals, numbers or dates. Levels are sorted, unless a
    categorical gives their order. A level that the fit has not seen is an error.

    Parameters
    ----------
    column : str, or int if the columns have no names
    by : str, optional
        A second factor, for their interaction, under a key such as ``"diet:sex"``. Both factors
        are added if the model lacks them, and each one's effects and test are then those at the
        other's first level. A pair of levels that the fit has not seen is an error.
    """
    return (Factor((), column) if by is None else Interaction((by,), column)).checked()
