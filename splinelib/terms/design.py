"""The design matrix X of a model at some rows, and the products with it that a fit needs.

These are the XᵀWX and XᵀWz of penalized IRLS (chapter 17). X is held as sparse raw functions B
and a small matrix for each term, so that a product costs time in proportion to the rows.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from splinelib.arrays import Array, Floats, writable
from splinelib.terms import strips
from splinelib.terms.arrow import Covariance, Gram, add_group_products
from splinelib.terms.strips import ONE_GROUP, WIDTH, Strips

_DENSE_UP_TO = 2_500_000
"""Up to this many products in XᵀWX, a dense X is faster than strips, and needs no compiling."""


class Transform(NamedTuple):
    """The coefficients `span` multiply ``raw basis functions @ matrix``; None is the identity."""

    raw: slice
    span: slice
    matrix: Floats | None


class Effects(NamedTuple):
    """Row i belongs to groups[i], and multiplies that group's effect a by values[a, i]."""

    groups: Array
    values: Floats
    levels: int


class Design:
    """Sparse raw basis functions, the `transform` that combine them, and last any `effects`."""

    def __init__(
        self,
        rows: Strips,
        raw_size: int,
        transform: Sequence[Transform],
        shared_size: int,
        effects: Effects | None = None,
    ) -> None:
        self.strips, self.transform, self.effects = rows, transform, effects
        self.rows, self.raw_size, self.shared_size = rows.first.shape[1], raw_size, shared_size
        self._padded = raw_size + WIDTH - 1
        self.size = self.shared_size + (len(effects.values) * effects.levels if effects else 0)
        self._is_dense = effects is None and self.rows * self.size * raw_size <= _DENSE_UP_TO

    def part(self, rows: Array | slice) -> "Design":
        kept = Strips(*(np.ascontiguousarray(part[:, rows]) for part in self.strips))
        effects = self.effects and self.effects._replace(
            groups=self.effects.groups[rows].copy(), values=self.effects.values[:, rows]
        )
        return Design(kept, self.raw_size, self.transform, self.shared_size, effects)

    def differenced(self, order: Array, phi: Floats) -> "Design":
        """The rows in this `order`, each less phi times the one before. Where the group of the
        `effects` changes, phi must be 0."""
        rows = Strips.empty(2 * len(self.strips.first), self.rows)
        strips.fill_differences(*self.strips, order, phi, *rows)
        effects = self.effects
        if effects:
            values = effects.values[:, order]
            values = values - phi * np.roll(values, 1, axis=1)
            effects = effects._replace(groups=effects.groups[order], values=values)
        return Design(rows, self.raw_size, self.transform, self.shared_size, effects)

    @cached_property
    def shared_matrix(self) -> Floats:
        """The dense X, without the columns of `effects`."""
        return self._combine(self.strips.dense(self.raw_size).T).T

    def times(self, coefficients: Floats) -> Floats:
        """X @ coefficients."""
        if self._is_dense:
            return self.shared_matrix @ coefficients[: self.size]
        result = strips.times(*self.strips, ONE_GROUP, self._expand(coefficients)[None])
        if self.effects:
            own = coefficients[self.shared_size :].reshape(-1, self.effects.levels)
            result += (own[:, self.effects.groups] * self.effects.values).sum(axis=0)
        return result

    def transpose_times(self, vector: Floats) -> Floats:
        """Xᵀ @ vector."""
        if self._is_dense:
            return vector @ self.shared_matrix
        shared = self.sums(ONE_GROUP, 1, vector)[0]
        if not self.effects:
            return shared
        groups, values, count = self.effects
        return np.concatenate([shared, *(np.bincount(groups, z * vector, count) for z in values)])

    def gram(self, weights: Floats) -> Gram:
        """XᵀWX."""
        if self._is_dense:
            weighted = self.shared_matrix * np.sqrt(weights)[:, None]
            return Gram(weighted.T @ weighted)
        half = np.zeros((self._padded, self._padded))
        strips.add_products(*self.strips, writable(weights), half)
        shared = self._combine(self._combine(half).T)
        if not self.effects:
            return Gram(shared + shared.T)
        groups, values, count = self.effects
        cross = np.vstack([self.sums(groups, count, z * weights) for z in values])
        blocks = np.zeros((count, len(values), len(values)))
        add_group_products(groups, (values * weights).T, values.T, blocks)
        return Gram(shared + shared.T, cross, blocks)

    def variances(self, covariance: Covariance) -> Floats:
        """The diagonal of X V Xᵀ."""
        if self._is_dense:
            spread = self.factor(covariance)
            return np.asarray(np.einsum("ij,ij->i", spread, spread))
        root = self._expand(covariance.root)
        result = strips.quadratic_forms(*self.strips, root @ root.T)
        if self.effects and covariance.blocks is not None:
            groups, values, count = self.effects
            own = covariance.root[self.shared_size :].reshape(len(values), count, -1)
            for z, own_root, within in zip(
                values, own, covariance.within_groups.swapaxes(0, 1), strict=True
            ):
                result += z * np.einsum("ib,bi->i", within[groups], values)
                result += 2 * z * strips.times(*self.strips, groups, own_root @ root.T)
        return np.maximum(result, 0)

    def factor(self, covariance: Covariance) -> Floats:
        """F, with a row for each row of X, such that F @ F.T = X V Xᵀ."""
        factor = self.shared_matrix @ covariance.root[: self.shared_size]
        if not self.effects or covariance.blocks is None:
            return factor
        groups, values, count = self.effects
        own = covariance.root[self.shared_size :].reshape(len(values), count, -1)
        factor += np.einsum("ai,aim->im", values, own[:, groups])
        present, place = np.unique(groups, return_inverse=True)
        roots = np.linalg.cholesky(covariance.blocks[present])[place]
        extra = np.zeros((self.rows, len(present), len(values)))
        extra[np.arange(self.rows), place] = np.einsum("ai,iab->ib", values, roots)
        return np.hstack([factor, extra.reshape(self.rows, len(present) * len(values))])

    def sums(self, groups: Array, count: int, weights: Floats) -> Floats:
        """For each group, the weighted sum of its rows of the shared columns."""
        sums = np.zeros((count, self._padded))
        strips.add_rows(*self.strips, groups, writable(weights), sums)
        return self._combine(sums.T).T

    def run_sums(self, edges: Array, weights: Floats) -> tuple[Floats, Array]:
        """The weighted sum of each run of rows, and its group. A run lies within one group, and
        its row has the shared columns and then those of that group's `effects`."""
        runs = np.arange(len(edges) - 1, dtype=np.uint32).repeat(np.diff(edges))
        shared = self.sums(runs, len(edges) - 1, weights)
        if not self.effects:
            return shared, ONE_GROUP
        own = np.add.reduceat(self.effects.values * weights, edges[:-1], axis=1)
        return np.hstack([shared, own.T]), self.effects.groups[edges[:-1]]

    def _combine(self, raw: Floats) -> Floats:
        """From a row for each raw basis function to a row for each shared coefficient."""
        result = np.zeros((self.shared_size, *raw.shape[1:]))
        for rows, span, matrix in self.transform:
            result[span] = raw[rows] if matrix is None else matrix.T @ raw[rows]
        return result

    def _expand(self, coefficients: Floats) -> Floats:
        """The transpose of `_combine`."""
        result = np.zeros((self._padded, *coefficients.shape[1:]))
        for rows, span, matrix in self.transform:
            result[rows] += coefficients[span] if matrix is None else matrix @ coefficients[span]
        return result


class GramSums:
    """A design's `Gram`, added up from dense rows such as `Design.run_sums` gives."""

    def __init__(self, design: Design) -> None:
        effects, self._size = design.effects, design.shared_size
        groups, slots = (effects.levels, len(effects.values)) if effects else (0, 0)
        self._shared = np.zeros((self._size, self._size))
        self._own = np.zeros((groups, slots, self._size + slots))

    def add(self, rows: Floats, groups: Array, factor: float) -> None:
        shared = rows[:, : self._size]
        self._shared += factor * (shared.T @ shared)
        if len(self._own):
            add_group_products(groups, factor * rows[:, self._size :], rows, self._own)

    @property
    def gram(self) -> Gram:
        if not len(self._own):
            return Gram(self._shared)
        cross = self._own[:, :, : self._size].swapaxes(0, 1).reshape(-1, self._size)
        return Gram(self._shared, cross, self._own[:, :, self._size :])

    def plus(self, other: Gram, factor: float) -> Gram:
        own = self.gram
        pairs = (own.cross, other.cross), (own.blocks, other.blocks)
        rest = [a + factor * b for a, b in pairs if a is not None and b is not None]
        return Gram(own.shared + factor * other.shared, *rest)
