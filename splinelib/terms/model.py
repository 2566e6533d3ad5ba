"""All the terms of an additive model, side by side: its design X and penalties Sⱼ (chapter 17)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.terms.basis import RawBasis, strips_of
from splinelib.terms.design import Design, Effects, Transform
from splinelib.terms.strips import Strips
from splinelib.terms.term import ModelTerm


@dataclass(frozen=True, eq=False)
class ModelTerms:
    """The intercept, which is coefficient 0, and `terms`.

    `blocked` lists the random effects, all of one grouping, that are too many for a dense matrix.
    Their coefficients come last.
    """

    bases: tuple[RawBasis, ...]
    terms: tuple[ModelTerm, ...]
    blocked: tuple[int, ...] = ()

    @property
    def blocked_group(self) -> int | None:
        """The place in the table of the grouping that is `blocked`."""
        return self.bases[self.terms[self.blocked[0]].basis].group if self.blocked else None

    def subject_basis(self, correlated_within: int | None = None) -> RawBasis | None:
        """The basis whose groups the sandwich compares: that of the first random term that
        `clusters_errors`, or whose grouping is the one that the noise is `correlated_within`."""
        for term in self.terms:
            raw = self.bases[term.basis]
            if term.is_random and (term.kind.clusters_errors or raw.group == correlated_within):
                return raw
        return None

    @cached_property
    def is_random(self) -> Array:
        """Which coefficients are random effects."""
        mask = np.zeros(self.size, bool)
        for term, span in zip(self.terms, self.spans, strict=True):
            mask[span] = term.is_random
        return mask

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
        return strips_of([self.bases[b] for b in chosen], [self.raw_starts[b] for b in chosen], x)

    def values(self, j: int, x: Sequence[Floats], coefficients: Floats) -> Floats:
        """Term j at some rows, given all the model's coefficients."""
        term = self.terms[j]
        return self.bases[term.basis].values(x, self.raw_coefficients(j, coefficients), term.level)

    def raw_coefficients(self, j: int, coefficients: Floats) -> Floats:
        """Those of term j's raw functions."""
        transform, own = self.terms[j].transform, coefficients[self.spans[j]]
        return own if transform is None else transform @ own

    def unseen_variance(
        self, x: Sequence[Floats], lams: Floats, coefficients: Floats, fitted_x: Sequence[Floats]
    ) -> Floats:
        """The variance of the random effects of groups that the fit has not seen, over σ².

        An effect whose penalty is λ has the variance σ²/λ. `lams` are in the user's units.
        """
        variance = np.zeros(len(x[0]))
        for term, own, span in zip(self.terms, self.penalty_spans, self.spans, strict=True):
            if term.is_random:
                raw = self.bases[term.basis]
                multipliers = lams[own] / np.exp(term.log_units)
                one_group = term.penalties[:, :: raw.size // raw.size_a_group]
                # An infinite λ adds nothing to an effect that its penalty leaves alone.
                precisions = (np.where(one_group > 0, multipliers[:, None], 0) * one_group).sum(0)
                prior = 1 / np.maximum(precisions, 1e-300)
                unseen = raw.rows(x) * ~raw.groups(x)[1][:, None]
                spread = unseen**2 @ prior
                if term.kind.clusters_errors and unseen.any():
                    seen = _scaled_moments(coefficients[span], prior, raw.rows(fitted_x))
                    spread = np.maximum(spread, (unseen @ seen * unseen).sum(axis=1))
                variance += spread
        return variance

    def term_points(self, j: int, own: Sequence[Floats]) -> list[Floats]:
        """Rows for the model, from the `arguments` of term j's basis.

        A term by group is given its group, and a random slope a multiplier of 1.
        """
        term, raw, count = self.terms[j], self.bases[self.terms[j].basis], len(own[0])
        x = [np.full(count, raw.origin + 1)] * (
            1 + max(max((b.group or 0, *b.columns, *b.arguments)) for b in self.bases)
        )
        for place, column in zip(raw.arguments, own, strict=True):
            x[place] = column
        if term.level is not None and raw.codes is not None:
            x[raw.group or 0] = np.full(count, raw.codes[term.level])
        return x

    def design(
        self, x: Sequence[Floats], only: int | None = None, strips: Strips | None = None
    ) -> Design:
        """The design at some rows. With `only`, all columns but that term's are 0."""
        transform, starts = [], self.raw_starts
        if only is None:  # The intercept is the sum of the functions of a basis that sums to 1.
            # If there is none, the builder has put a `ConstantBasis` last.
            b = next((t.basis for t in self.terms if t.kind.sums_to_one), len(self.bases) - 1)
            raw = slice(starts[b], starts[b] + self.bases[b].size)
            transform.append(Transform(raw, slice(0, 1), np.ones((self.bases[b].size, 1))))
        for j, (term, span) in enumerate(zip(self.terms, self.spans, strict=True)):
            if only in (None, j) and j not in self.blocked:
                size = term.size if term.transform is None else len(term.transform)
                start = starts[term.basis] + (term.level or 0) * size
                transform.append(Transform(slice(start, start + size), span, term.transform))
        effects, shared_size = None, self.size - sum(self.terms[j].size for j in self.blocked)
        if self.blocked and only in (None, *self.blocked):
            bases = [self.bases[self.terms[j].basis] for j in self.blocked]
            places, known = bases[0].groups(x)
            values = [
                basis.rows(x).T * (known & (only in (None, j)))
                for j, basis in zip(self.blocked, bases, strict=True)
            ]
            levels = bases[0].size // bases[0].size_a_group
            effects = Effects(places.astype(np.uint32), np.vstack(values), levels)
        strips = strips or self.strips(x, None if only is None else self.terms[only].basis)
        return Design(
            strips, sum(self.bases[b].size for b in starts), transform, shared_size, effects
        )


def _scaled_moments(effects: Floats, prior: Floats, rows: Floats) -> Floats:
    """The fitted subjects' second moments, scaled to give the prior's mean variance at `rows`.

    Fitted curves show where subjects differ most, such as at a peak, but are shrunk toward 0.
    """
    each = effects.reshape(len(prior), -1)
    moments, gram = each @ each.T, rows.T @ rows
    total = np.sum(moments * gram)
    return np.asarray(moments / total * (prior @ np.diag(gram)) if total > 0 else moments)
