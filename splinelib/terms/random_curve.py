"""A random curve for each subject, with λs that all subjects share (chapter 22).

A subject's curve is a height, a slope and a wiggle. Each is a random effect with a variance of its
own, so the term has three λs however many subjects there are.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from splinelib.arrays import Floats
from splinelib.terms.basis import GroupBasis, RawBasis, SplineBasis
from splinelib.terms.margins import cubic_margin, place_breaks
from splinelib.terms.random_effect import RandomEffect
from splinelib.terms.rows import Rows
from splinelib.terms.term import ModelTerm, Request, Term


@dataclass(frozen=True, eq=False)
class SubjectBasis(GroupBasis):
    """For each group, the B-splines in one column times `transform`."""

    transform: Floats = field(default_factory=lambda: np.zeros((0, 0)))

    @property
    def size_a_group(self) -> int:
        return int(self.transform.shape[1])

    @property
    def arguments(self) -> tuple[int, ...]:
        return (*self.columns, *super().arguments)

    def rows(self, x: Sequence[Floats]) -> Floats:
        return SplineBasis(self.columns, self.margins).rows(x) @ self.transform


class RandomCurve(Term):
    label = "random curve"
    is_random = clusters_errors = True

    @property
    def named_after(self) -> tuple[Hashable, ...]:
        return (*self.columns, self.group)

    def each_lam(self, lam: Any) -> list[Any]:
        return list(lam) if np.ndim(lam) else [lam]

    def first_breaks(self, rows: Rows) -> tuple[Floats, ...]:
        (name,), table = self.columns, rows.table
        axis, mention = table.columns[name].axis, table.mention(name)
        return (place_breaks(rows[name], axis, self.knots, self.period, mention),)

    def size_a_group(self, request: Request) -> int:
        return len(request.breaks[0])

    def lay_out(self, request: Request, model: Sequence[Term]) -> tuple[RawBasis, list[ModelTerm]]:
        x, weights = request.x[0], request.rows.weights
        margin = cubic_margin(request.breaks[0], 2, self.period is not None, x)
        is_wiggle, transform = margin.eigenvalues > 0, margin.transform.copy()
        # Over all the rows, make the constant and the line orthonormal, and the wiggles orthogonal
        # to both. No penalty changes, and independent priors for the three then make sense.
        splines = SplineBasis((0,), (margin.basis,)).rows([x])
        gram = (splines.T * (weights / weights.sum())) @ splines
        null_space = transform[:, ~is_wiggle]
        lower = np.linalg.cholesky(null_space.T @ gram @ null_space)
        null_space = np.asarray(np.linalg.solve(lower, null_space.T), float).T
        transform[:, ~is_wiggle] = null_space
        transform[:, is_wiggle] -= null_space @ (null_space.T @ gram @ transform[:, is_wiggle])

        # A random intercept or slope for the same subjects already spans the height or the line.
        effects = [
            t.columns for t in model if isinstance(t, RandomEffect) and t.group == self.group
        ]
        kept = np.ones(len(is_wiggle), bool)
        kept[0], kept[1] = () not in effects, is_wiggle[1] or self.columns not in effects
        penalties = np.vstack([np.eye(len(kept))[~is_wiggle], margin.eigenvalues])[:, kept]
        log_units = np.append(np.zeros(len(penalties) - 1), margin.log_unit)
        if not (used := penalties.any(axis=1)).any():
            raise ValueError(
                f"{self.columns[0]!r} has only two distinct values, so a random curve adds nothing "
                "to the random intercept and slope. Leave it out."
            )
        basis = SubjectBasis(
            margins=(margin.basis,), transform=transform[:, kept], **request.places
        )
        for_all = penalties[used].repeat(basis.size // basis.size_a_group, axis=1)
        return basis, [ModelTerm(self.name, type(self), None, for_all, log_units[used])]


def random_curve(
    column: Hashable, by: Hashable, *, period: object = None, knots: Any = 8, lam: Any = None
) -> Term:
    """A smooth departure from the model for each subject, shrunk toward 0 as random effects are.

    Use it beside ``smooth(column)``, which is then the population's curve. Its key is such as
    ``"day:subject"``. It includes a random intercept and slope, unless the model has those. A
    subject that the fit has not seen has the curve 0, as does every row if `by` is left out.

    Parameters
    ----------
    column : str, or int if the columns have no names
    by : str
        The labels of the subjects.
    period, knots
        As for :func:`smooth`, but the 8 knots never grow. Time is linear in the number of subjects.
    lam : float or list, optional
        Three λs, or one for all. They multiply the subjects' sums of: the squared height at the
        mean of `column`; the squared slope for one standard deviation of it; and ∫f″². A height or
        slope that the term lacks has no λ. By default REML chooses them.

    Examples
    --------
    >>> import splinelib as sl
    >>> terms = [sl.smooth("time_days"), sl.random_curve("time_days", by="chick")]
    >>> fit = sl.additive_model(sl.datasets.chick_weight(), "weight_g", terms=terms)
    >>> round(fit({"time_days": 10})), round(fit({"time_days": 10, "chick": 1}))
    (107, 91)
    """
    if by is None:
        raise TypeError("random_curve needs by, the column that says whose row each is.")
    return RandomCurve((column,), by, 8 if knots is None else knots, period, lam=lam).checked()
