"""Lay out the terms that were asked for on the rows of a table, and centre them (chapter 17)."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from splinelib.arrays import Floats
from splinelib.inputs.options import check_size
from splinelib.terms.basis import ConstantBasis, RawBasis
from splinelib.terms.model import ModelTerms
from splinelib.terms.rows import Rows
from splinelib.terms.strips import ONE_GROUP, WIDTH, Strips, add_rows
from splinelib.terms.term import ModelTerm, Request

MAX_COEFFICIENTS = 2000
MAX_CROSS_TERMS = 20_000_000
_BLOCKED_FROM = 64
"""From this many random effects of one grouping on, they are held in blocks; see `arrow`."""


class Builder(Rows):
    """Rows that remember the terms last laid out on them."""

    _laid_out: Mapping[Request, tuple[RawBasis, list[ModelTerm]]] | None = None

    def build(
        self, requests: Sequence[Request], select: bool = False
    ) -> tuple[ModelTerms, list[int], Strips]:
        """The terms, the request that each came from, and their strips at the rows.

        With `select`, each smooth term whose df is not given may be removed whole.
        """
        apart, specs = check_model_size(requests), [request.spec for request in requests]
        # A request that has not grown since the last fit is not laid out again.
        last = self._laid_out or {}
        laid_out = {r: last.get(r) or r.spec.lay_out(r, specs) for r in requests}
        # Each request refers to these rows, so a strong reference would delay freeing them.
        self._laid_out = WeakKeyDictionary(laid_out)
        bases, terms = [], []
        for b, (basis, own) in enumerate(laid_out.values()):
            bases.append(basis)
            if select and specs[b].is_smooth and specs[b].df is None:
                own = [term.with_selection() for term in own]
            terms += [replace(term, basis=b) for term in own]
        if not any(term.kind.sums_to_one for term in terms):
            bases.append(ConstantBasis())
        origins = [term.basis for term in terms]
        blocked = tuple(j for j, b in enumerate(origins) if b in apart)
        model = ModelTerms(tuple(bases), tuple(_uniquely_named(terms, bases)), blocked)
        strips = model.strips(self.x)
        sums = np.zeros((1, sum(bases[b].size for b in model.raw_starts) + WIDTH - 1))
        add_rows(*strips, ONE_GROUP, self.weights / self.weights.sum(), sums)
        centred = tuple(_centred(term, model, sums[0]) for term in model.terms)
        return replace(model, terms=centred), origins, strips


def shared_size(requests: Sequence[Request]) -> tuple[int, list[int]]:
    """How many coefficients need a dense matrix, and which requests are held apart from those."""
    sizes: dict[Hashable, int] = {}
    for request in requests:
        if request.spec.is_random:
            sizes[request.spec.group] = sizes.get(request.spec.group, 0) + request.size
    largest = max(sizes, key=sizes.__getitem__, default=None)
    apart = [
        b
        for b, request in enumerate(requests)
        if request.spec.is_random
        and request.spec.group == largest
        and sizes[largest] >= _BLOCKED_FROM
    ]
    return 1 + sum(request.size for b, request in enumerate(requests) if b not in apart), apart


def fits_limits(requests: Sequence[Request]) -> bool:
    size, apart = shared_size(requests)
    effects = sum(requests[b].size for b in apart)
    return size <= MAX_COEFFICIENTS and size * effects <= MAX_CROSS_TERMS


def check_model_size(requests: Sequence[Request]) -> list[int]:
    """Refuse a model that is too large. Returns the requests whose effects are held in blocks."""
    size, apart = shared_size(requests)
    remedy = "Use fewer knots, columns or levels. One grouping's random effects do not count."
    check_size(size, MAX_COEFFICIENTS, "coefficients", remedy)
    effects, what = sum(requests[b].size for b in apart), "random effects times other coefficients"
    check_size(size * effects, MAX_CROSS_TERMS, what, "Use fewer knots, columns or levels.")
    return apart


def _centred(term: ModelTerm, model: ModelTerms, means: Floats) -> ModelTerm:
    """With a weighted mean of 0 over all the rows, if its raw functions sum to 1."""
    if term.transform is None or not term.kind.sums_to_one:
        return term
    start = model.raw_starts[term.basis]
    own = means[start : start + model.bases[term.basis].size].reshape(-1, len(term.transform))
    return replace(term, transform=term.transform - own.sum(axis=0) @ term.transform)


def _uniquely_named(terms: list[ModelTerm], bases: list[RawBasis]) -> list[ModelTerm]:
    """A second term in the same columns has its kind, or its period, added to its name."""
    named: dict[Hashable, ModelTerm] = {}
    seen = set()
    for term in terms:
        label, periods = term.kind.label, list(bases[term.basis].periods.values())
        sort = f"period {periods[0]:g}" if periods else label
        if (term.name, sort) in seen:
            raise ValueError(f"terms has the {label} term {term.name!r} twice; give it once.")
        seen.add((term.name, sort))
        name = f"{term.name} ({sort})" if term.name in named else term.name
        named[name] = replace(term, name=name)
    return list(named.values())
