"""XᵀWX and its penalized inverse, for a model whose last coefficients are many random effects.

A row touches only its own group's effects, so their part of the matrix is block diagonal, and the
whole is shaped like an arrow. Eliminating the blocks first costs time and memory in proportion to
the number of groups. With k effects for each of G groups, the coefficients are m shared ones and
then k runs of G. A model with no such effects has k = 0, and these are plain dense matrices.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.compiling import compiled, each_column, each_row
from splinelib.triangular import invert_upper


@dataclass(frozen=True, eq=False)
class Gram:
    """`shared` is m × m, `cross` is kG × m, and `blocks` is G × k × k."""

    shared: Floats
    cross: Floats | None = None
    blocks: Floats | None = None

    @cached_property
    def diagonal(self) -> Floats:
        shared = self.shared.diagonal()
        return shared if self.blocks is None else np.append(shared, _diagonals(self.blocks))

    def times(self, vector: Floats) -> Floats:
        """The product with a vector, or with each column of a matrix."""
        if self.cross is None or self.blocks is None:
            return self.shared @ vector
        head, tail = vector[: len(self.shared)], vector[len(self.shared) :]
        below = self.cross @ head + blocks_times(self.blocks, tail)
        return np.concatenate([self.shared @ head + self.cross.T @ tail, below])

    def invert(self, penalty: Floats) -> tuple["Covariance", Floats]:
        """(XᵀWX + diag(penalty))⁻¹, and its Cholesky pivots, squared, over its diagonal.

        Raises LinAlgError if the matrix is singular to rounding.
        """
        size, matrix, blocks = len(self.shared), self.shared.copy(), None
        diagonal = self.diagonal + penalty
        if not diagonal.min() > 0:
            raise np.linalg.LinAlgError("A coefficient has neither information nor a penalty.")
        matrix.flat[:: size + 1] = diagonal[:size]
        if self.cross is not None and self.blocks is not None:
            blocks, slots = self.blocks.copy(), np.arange(self.blocks.shape[1])
            blocks[:, slots, slots] = diagonal[size:].reshape(len(slots), -1).T
            block_pivots = _diagonals(np.linalg.cholesky(blocks)) ** 2 / diagonal[size:]
            blocks = 1 / blocks if len(slots) == 1 else np.asarray(np.linalg.inv(blocks), float)
            absorbed = blocks_times(blocks, self.cross)
            matrix -= self.cross.T @ absorbed
        scales = diagonal[:size] ** -0.5
        lower = np.linalg.cholesky(matrix * scales * scales[:, None])
        root, pivots = invert_upper(lower.T) * scales[:, None], lower.diagonal() ** 2
        if blocks is not None:
            root, pivots = np.vstack([root, -absorbed @ root]), np.append(pivots, block_pivots)
        return Covariance(root, blocks), pivots


@dataclass(frozen=True, eq=False)
class Covariance:
    """``root @ root.T``, plus `blocks` (G × k × k) among each group's own random effects."""

    root: Floats
    blocks: Floats | None = None

    @property
    def shared_size(self) -> int:
        return len(self.root) - (0 if self.blocks is None else self.blocks[:, 0].size)

    @cached_property
    def shared(self) -> Floats:
        """The covariance of the shared coefficients."""
        root = self.root[: self.shared_size]
        return root @ root.T

    @cached_property
    def diagonal(self) -> Floats:
        diagonal = np.einsum("ij,ij->i", self.root, self.root)
        if self.blocks is not None:
            diagonal[self.shared_size :] += _diagonals(self.blocks)
        return np.asarray(diagonal)

    @cached_property
    def within_groups(self) -> Floats:
        """The whole covariance of each group's own effects, in the shape of `blocks`."""
        assert self.blocks is not None
        own = self.root[self.shared_size :].reshape(self.blocks.shape[1], len(self.blocks), -1)
        return self.blocks + own.swapaxes(0, 1) @ own.transpose(1, 2, 0)

    def root_columns(self) -> Floats:
        """A root with few columns, which is right for any sum over pairs of rows in one group."""
        if self.blocks is None:
            return self.root
        roots = np.linalg.cholesky(self.blocks).swapaxes(0, 1).reshape(-1, self.blocks.shape[1])
        return np.hstack([self.root, np.pad(roots, ((self.shared_size, 0), (0, 0)))])

    def times(self, vectors: Floats) -> Floats:
        product = self.root @ (self.root.T @ vectors)
        if self.blocks is not None:
            product[self.shared_size :] += blocks_times(self.blocks, vectors[self.shared_size :])
        return product

    def scaled(self, factor: float) -> "Covariance":
        """The covariance of `factor` times the coefficients."""
        blocks = None if self.blocks is None else self.blocks * factor * factor
        return Covariance(self.root * factor, blocks)

    def trace_products(self, diagonals: Floats) -> Floats:
        """tr(V Sᵢ V Sⱼ) for every pair of diagonal matrices, given as the rows of `diagonals`."""
        if self.blocks is None:
            return diagonals @ self.shared**2 @ diagonals.T
        used = [np.flatnonzero(row) for row in diagonals]
        parts = [
            self.root[u] * np.sqrt(row[u, None]) for row, u in zip(diagonals, used, strict=True)
        ]
        folded = np.array([(part.T @ part).ravel() for part in parts])
        extra = self.blocks * (2 * self.within_groups - self.blocks)
        tails = diagonals[:, self.shared_size :]
        return np.asarray(folded @ folded.T + tails @ blocks_times(extra, tails.T))


def _diagonals(blocks: Array) -> Floats:
    return blocks.diagonal(0, 1, 2).T.ravel()


def blocks_times(blocks: Floats, vectors: Floats) -> Floats:
    """A block diagonal matrix (G × k × k) times vectors whose entries are k runs of G."""
    groups, slots, _ = blocks.shape
    columns = vectors.reshape(slots, groups, -1)
    product = (
        blocks[:, 0] * columns if slots == 1 else (blocks @ columns.swapaxes(0, 1)).swapaxes(0, 1)
    )
    return np.asarray(product.reshape(vectors.shape))


def add_group_products(groups: Array, left: Floats, right: Floats, sums: Floats) -> None:
    """Add to sums[g] the product leftᵀ @ right over the rows of group g."""
    _add_group_products(groups, np.ascontiguousarray(left), np.ascontiguousarray(right), sums)


@compiled
def _add_group_products(groups: Array, left: Floats, right: Floats, sums: Floats) -> None:
    for i in range(len(groups)):
        for a in each_row(left.shape[1]):
            for b in each_column(right.shape[1]):
                sums[groups[i], a, b] += left[i, a] * right[i, b]
