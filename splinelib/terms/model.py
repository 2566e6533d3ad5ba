"""The terms of an additive model, once they are laid out on data.

Each term is a set of raw basis functions, which are sparse; `axes`, which combine those into the
term's own coefficients; and penalties, which are diagonal in those coefficients. The raw functions
are B-splines in up to two columns, or a column itself, times the indicator of a group.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Array, Floats, Indices, batches
from splinelib.bases.bsplines import BSplines
from splinelib.terms.cubic_table import CubicTable
from splinelib.terms.design import Axes, Design, Effects
from splinelib.terms.strips import Strips, fill_products


@dataclass(frozen=True, eq=False)
class RawBasis:
    """`columns` and `group` are positions in the table. `codes` are the groups, sorted.

    There is one of `margins` for each of `columns`, except in a random slope. That has none, and
    multiplies its column less `origin`.
    """

    columns: tuple[int, ...] = ()
    margins: tuple[BSplines, ...] = ()
    group: int | None = None
    codes: Floats | None = None
    origin: float = 0.0

    @property
    def size_a_group(self) -> int:
        return math.prod(margin.count for margin in self.margins)

    @property
    def size(self) -> int:
        return self.size_a_group * (1 if self.codes is None else len(self.codes))

    @property
    def strip_count(self) -> int:
        return 4 if len(self.margins) == 2 else 1

    @property
    def periods(self) -> list[float]:
        return [float(np.ptp(m.breaks)) for m in self.margins if m.tails == "periodic"]

    def groups(self, x: Sequence[Floats]) -> tuple[Indices, Array]:
        """Each row's group, and whether that is one of `codes` at all."""
        assert self.codes is not None and self.group is not None
        given, last = x[self.group], len(self.codes) - 1
        if self.codes[-1] - self.codes[0] == last and not (self.codes % 1).any():
            places = (given - self.codes[0]).clip(0, last).astype(np.intp)
        else:
            places = np.minimum(self.codes.searchsorted(given), last)
        return places, self.codes[places] == given

    def multipliers(self, x: Sequence[Floats], known: Array) -> Floats:
        """What a group's effect is multiplied by in each row."""
        return known * (x[self.columns[0]] - self.origin if self.columns else 1.0)

    @cached_property
    def _tables(self) -> list[CubicTable]:
        return [CubicTable.of(margin) for margin in self.margins]

    def fill(self, x: Sequence[Floats], start: int, into: Strips, part: slice) -> None:
        """Write the rows at x to `part` of the strips. This basis starts at raw column `start`."""
        first, values = into.first[:, part], into.values[:, part]
        places, known = (0, None) if self.group is None else self.groups(x)
        if not self.margins:
            first[0], values[0] = start + places, 0
            values[0, :, 0] = 1 if known is None else self.multipliers(x, known)
            return
        last = into.first[-1, part], into.values[-1, part]
        self._tables[-1].fill(x[self.columns[-1]], start, *last)
        if known is not None:
            first[-1] = first[-1] + places * self.size_a_group
        if len(self.margins) == 2:
            outer, stride = self._tables[0].strip(x[self.columns[0]]), self.margins[1].count
            fill_products(outer.first[0], outer.values[0], stride, *into, part.start)


@dataclass(frozen=True, eq=False)
class ModelTerm:
    """One term. Curves by group are a term for each group, and share one raw basis.

    Attributes
    ----------
    kind : {"smooth", "linear", "factor", "tensor", "random"}
    basis : int
        Its place in `ModelTerms.bases`.
    level : int or None
        For a term by group, that group's place in the basis's `codes`.
    axes : ndarray or None
        A row for each raw function of the term, and a column for each coefficient; None for the
        identity. The constant is left out, and the term is centred over the rows. A factor's
        coefficients are differences from its first level, and a line's is its rise over the data.
    penalties : ndarray
        A row for each λ, holding the diagonal of its penalty. The null space is where all are 0.
    log_units : ndarray
        The log of the user's λ for a multiplier of 1 on each row of `penalties`.
    """

    name: Hashable
    kind: str
    basis: int
    level: int | None
    axes: Floats | None
    penalties: Floats
    log_units: Floats

    @property
    def size(self) -> int:
        return int(self.penalties.shape[1])

    @property
    def is_curve(self) -> bool:
        return self.kind in ("smooth", "linear")

    @property
    def is_factor(self) -> bool:
        return self.kind == "factor"

    @property
    def is_random(self) -> bool:
        return self.kind == "random"

    @property
    def null_space(self) -> Array:
        """Which coefficients have no penalty."""
        return np.asarray(~self.penalties.any(axis=0))


@dataclass(frozen=True, eq=False)
class ModelTerms:
    """The intercept, which is coefficient 0, and `terms`.

    `blocked` lists the random effects, all of one grouping, that are too many for a dense matrix.
    Their coefficients come last.
    """

    bases: tuple[RawBasis, ...]
    terms: tuple[ModelTerm, ...]
    blocked: tuple[int, ...] = ()

    @cached_property
    def spans(self) -> list[slice]:
        """Where each term's coefficients lie."""
        order = [j for j in range(len(self.terms)) if j not in self.blocked] + list(self.blocked)
        ends = np.cumsum([1] + [self.terms[j].size for j in order]).tolist()
        return [slice(*ends[order.index(j) : order.index(j) + 2]) for j in range(len(order))]

    @property
    def size(self) -> int:
        return 1 + sum(term.size for term in self.terms)

    @cached_property
    def penalty_spans(self) -> list[slice]:
        """Where each term's λs lie."""
        ends = np.cumsum([0] + [len(term.penalties) for term in self.terms]).tolist()
        return [slice(*ends[j : j + 2]) for j in range(len(self.terms))]

    @cached_property
    def diagonals(self) -> Floats:
        """A row for each λ of the model, holding the diagonal of its penalty."""
        diagonals = np.zeros((self.penalty_spans[-1].stop, self.size))
        for term, rows, span in zip(self.terms, self.penalty_spans, self.spans, strict=True):
            diagonals[rows, span] = term.penalties
        return diagonals

    @cached_property
    def raw_starts(self) -> dict[int, int]:
        """The first raw column of each basis that is held in strips."""
        apart = {self.terms[j].basis for j in self.blocked}
        held = [b for b in range(len(self.bases)) if b not in apart]
        starts = np.cumsum([0] + [self.bases[b].size for b in held]).tolist()
        return dict(zip(held, starts, strict=False))

    def strips(self, x: Sequence[Floats], only: int | None = None) -> Strips:
        """The raw functions at some rows: of every basis that is held in strips, or of one."""
        chosen = [b for b in self.raw_starts if only in (None, b)]
        ends = np.cumsum([0] + [self.bases[b].strip_count for b in chosen]).tolist()
        result = Strips.empty(ends[-1], len(x[0]))
        for part in batches(len(x[0]), 16):
            rows = [column[part] for column in x]
            for b, start, stop in zip(chosen, ends, ends[1:], strict=False):
                into = Strips(result.first[start:stop], result.values[start:stop])
                self.bases[b].fill(rows, self.raw_starts[b], into, part)
        return result

    def values(self, j: int, x: Sequence[Floats], coefficients: Floats) -> Floats:
        """Term j at some rows, given all the model's coefficients."""
        term, own = self.terms[j], coefficients[self.spans[j]]
        raw, own = self.bases[term.basis], own if term.axes is None else term.axes @ own
        if not raw.margins:
            places, known = raw.groups(x)
            return np.asarray(own[places] * raw.multipliers(x, known))
        if term.kind == "tensor":
            return self.design(x, j).times(coefficients)
        curve, column = raw.margins[0].curve(own), x[raw.columns[0]]
        if term.level is None:
            return curve(column)
        values, rows = np.zeros(len(column)), raw.groups(x)[0] == term.level
        values[rows] = curve(column[rows])
        return values

    def term_points(self, j: int, own: Sequence[Floats]) -> list[Floats]:
        """Rows for the model, from term j's own columns: a tensor's two, or the labels of groups.

        A term by group is given its group, and a random slope a multiplier of 1.
        """
        term, raw, count = self.terms[j], self.bases[self.terms[j].basis], len(own[0])
        x = [np.full(count, raw.origin + 1)] * (
            1 + max(max((b.group or 0, *b.columns)) for b in self.bases)
        )
        for place, column in zip(raw.columns if raw.margins else [raw.group], own, strict=True):
            x[place or 0] = column
        if term.level is not None and raw.codes is not None:
            x[raw.group or 0] = np.full(count, raw.codes[term.level])
        return x

    def design(
        self, x: Sequence[Floats], only: int | None = None, strips: Strips | None = None
    ) -> Design:
        """The design at some rows. With `only`, all columns but that term's are 0."""
        axes, starts = [], self.raw_starts
        if only is None:  # B-splines and a factor's indicators sum to 1, which is the intercept.
            random = {term.basis for term in self.terms if term.kind == "random"}
            b = next(b for b in starts if b not in random)
            raw = slice(starts[b], starts[b] + self.bases[b].size)
            axes.append(Axes(raw, slice(0, 1), np.ones((self.bases[b].size, 1))))
        for j, (term, span) in enumerate(zip(self.terms, self.spans, strict=True)):
            if only in (None, j) and j not in self.blocked:
                size = term.size if term.axes is None else len(term.axes)
                start = starts[term.basis] + (term.level or 0) * size
                axes.append(Axes(slice(start, start + size), span, term.axes))
        effects, shared_size = None, self.size - sum(self.terms[j].size for j in self.blocked)
        if self.blocked and only in (None, *self.blocked):
            bases = [self.bases[self.terms[j].basis] for j in self.blocked]
            places, known = bases[0].groups(x)
            values = [
                basis.multipliers(x, known & (only in (None, j)))
                for j, basis in zip(self.blocked, bases, strict=True)
            ]
            effects = Effects(places.astype(np.uint32), np.array(values), bases[0].size)
        strips = strips or self.strips(x, None if only is None else self.terms[only].basis)
        return Design(strips, sum(self.bases[b].size for b in starts), axes, shared_size, effects)
