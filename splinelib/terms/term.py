"""The `Term` interface: all that the engine knows of a term of an additive model (chapter 17).

A term passes through three stages.

1. A `Term` is what the user asked for, such as ``smooth("age")``. Each kind is one subclass.
2. A `Request` is that term on some rows, with its knots. It is cheap, so that a model that is too
   large can be refused, or its knots refined, before anything is built.
3. `Term.lay_out` turns a request into a `RawBasis` B and one or more `ModelTerm`s. Each of those
   has the design X = B @ transform, and penalties Sⱼ that are diagonal.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, ClassVar

import numpy as np

from splinelib.arrays import Array, Floats
from splinelib.inputs.table import Roles
from splinelib.terms.basis import RawBasis
from splinelib.terms.rows import Rows


class View(Enum):
    """What a fitted term is to its user, which decides its methods and its plot."""

    CURVE = auto()
    """A spline on the first of its basis's `margins`, with derivatives and integrals."""
    SURFACE = auto()
    """A function of two columns, drawn as contours."""
    LEVELS = auto()
    """An effect for each label."""
    FUNCTION = auto()
    """Any other function of columns, drawn along the first of them."""


@dataclass(frozen=True, eq=False, repr=False)
class Term(ABC):
    """A description of a term, to be given to :func:`additive_model` in `terms`.

    A new kind must give `label`, `size_a_group` and `lay_out`. The rest have defaults.
    """

    columns: tuple[Hashable, ...]
    group: Hashable | None = None
    knots: Any = None
    period: Any = None
    order: int = 2
    lam: Any = None
    df: Any = None

    label: ClassVar[str]
    """The word for this kind in messages, as in "the smooth term 'age'"."""
    view: ClassVar[View] = View.FUNCTION
    sums_to_one: ClassVar[bool] = False
    """Whether its raw functions sum to 1 in every row. The engine then centres the term. Any other
    term must itself leave out the constant, or penalize it."""
    is_random: ClassVar[bool] = False
    """Whether it is a `GroupBasis` of effects that are all penalized, alike in every group. Then
    unseen groups are allowed, and many groups cost time only in proportion to their number."""
    clusters_errors: ClassVar[bool] = False
    """For a random term, whether default bands and tests also heed how much its groups are seen to
    differ, by `selection.sandwich`."""
    is_smooth: ClassVar[bool] = False
    """Whether it takes a `knots`, `period`, `lam` or `df` that is given for the whole model."""

    # What was asked for.

    @property
    def named_after(self) -> tuple[Hashable, ...]:
        """The columns that make up its name."""
        return self.columns

    @property
    def name(self) -> Hashable:
        """The term's key in ``fit.terms``; for curves by group, the stem of their keys."""
        parts = self.named_after
        return parts[0] if len(parts) == 1 else ":".join(map(str, parts))

    @property
    def roles(self) -> Roles:
        """Which columns it reads as numbers, as factors and as random groups."""
        groups = () if self.group is None else (self.group,)
        if self.is_random:
            return Roles(self.columns, random=groups)
        return Roles(self.columns, factors=groups)

    def companions(self, model: Sequence[Term]) -> list[Term]:
        """The terms that it needs beside it, and that `model` lacks."""
        return []

    def has_heights_in(self, model: Sequence[Term]) -> bool:
        """Whether a factor or a random intercept gives each of its groups a height."""
        return any(other.group == self.group and not other.columns for other in model)

    def checked(self) -> Term:
        """This term, unless it has options that no data could suit."""
        for name in (*self.named_after, *([] if self.group is None else [self.group])):
            if name is None or not isinstance(name, Hashable):
                raise TypeError(
                    f"A term takes the name or position of a column; got a {type(name).__name__}. "
                    "Give the values to additive_model, in its table."
                )
        if self.group in self.columns:
            raise ValueError(
                f"{self.group!r} cannot both form a term's groups and vary within them."
            )
        if self.lam is not None and self.df is not None:
            raise ValueError("Both lam and df were given, but each fixes the other; give only one.")
        return self

    def each_lam(self, lam: Any) -> list[Any]:
        """The user's `lam` as a list: one λ for each penalty, or one for them all."""
        return [lam]

    def __repr__(self) -> str:
        is_by_group = self.group is not None and self.group not in self.named_after
        by = f" by {self.group!r}" if is_by_group else ""
        return f"<{self.label} term in {self.name!r}{by}>"

    # On the rows.

    def request(self, rows: Rows) -> Request:
        """Check the term's columns, and place its first knots."""
        codes = None
        if self.group is not None:
            rows.check_varies(self.group)
            codes = rows.distinct(self.group)
            if not self.is_random:
                rows.check_levels(self.group, codes)
        for name in self.columns:
            rows.check_varies(name)
        return Request(self, rows, self.first_breaks(rows), codes)

    @abstractmethod
    def size_a_group(self, request: Request) -> int:
        """How many coefficients it will have for each group, or a few more."""

    @abstractmethod
    def lay_out(self, request: Request, model: Sequence[Term]) -> tuple[RawBasis, list[ModelTerm]]:
        """Its raw functions, and the terms made of them. `model` lists every term, this one too."""

    # Knots, for a term that has any. `selection.term_size` decides when it needs more.

    def first_breaks(self, rows: Rows) -> tuple[Floats, ...]:
        """For each column, the interior and boundary knots of the first fit."""
        return ()

    def on_many_rows(self) -> Term:
        """The term to start from where a second fit would cost more than spare knots do."""
        return self

    def misfit(self, request: Request, scores: Floats) -> tuple[list[Floats], Floats]:
        """One or two columns, and the scores whose pattern over those would call for more knots."""
        return request.x, scores

    def finer_breaks(self, request: Request) -> tuple[tuple[Floats, ...], bool]:
        """The next knots to try, and whether the present ones are at their cap."""
        return request.breaks, False


@dataclass(frozen=True, eq=False)
class Request:
    """A term on some rows, with the knots of each of its columns and the groups that it has."""

    spec: Term
    rows: Rows
    breaks: tuple[Floats, ...]
    codes: Floats | None

    @property
    def size(self) -> int:
        """The number of its coefficients, or a little more."""
        return self.spec.size_a_group(self) * (1 if self.codes is None else len(self.codes))

    @property
    def x(self) -> list[Floats]:
        """The term's own columns."""
        return [self.rows[name] for name in self.spec.columns]

    @property
    def places(self) -> dict[str, Any]:
        """The arguments of a `RawBasis` that say where its columns and groups are."""
        place, group = self.rows.place, self.spec.group
        return {
            "columns": tuple(place[name] for name in self.spec.columns),
            "group": None if group is None else place[group],
            "codes": self.codes,
        }


@dataclass(frozen=True, eq=False)
class ModelTerm:
    """One term, laid out. Curves by group are a term for each group, and share one raw basis.

    Attributes
    ----------
    kind : subclass of Term
    transform : ndarray or None
        A row for each raw function of the term, and a column for each coefficient; None for the
        identity. This reparameterization imposes its constraint, and makes its penalties diagonal.
    penalties : ndarray
        A row for each λ, holding the diagonal of its penalty. The null space is where all are 0.
    log_units : ndarray
        The log of the user's λ for a multiplier of 1 on each row of `penalties`.
    level : int or None
        For a term by group, that group's place in the basis's `codes`.
    basis : int
        The place of its raw basis in `ModelTerms.bases`. The `Builder` fills this in.
    is_selected : bool
        Whether its last penalty is one that `with_selection` added.
    """

    name: Hashable
    kind: type[Term]
    transform: Floats | None
    penalties: Floats
    log_units: Floats
    level: int | None = None
    basis: int = 0
    is_selected: bool = False

    def with_selection(self) -> ModelTerm:
        """With a further penalty on its null space, by which REML can remove the whole term.

        This is the double penalty of Marra and Wood (2011), in chapter 22.
        """
        if not (len(self.penalties) and self.null_space.any()):
            return self
        penalties, log_units = (
            np.vstack([self.penalties, self.null_space]),
            np.append(self.log_units, 0),
        )
        return replace(self, penalties=penalties, log_units=log_units, is_selected=True)

    def without_selection(self) -> ModelTerm:
        if not self.is_selected:
            return self
        penalties, log_units = self.penalties[:-1], self.log_units[:-1]
        return replace(self, penalties=penalties, log_units=log_units, is_selected=False)

    @property
    def size(self) -> int:
        return int(self.penalties.shape[1])

    @property
    def null_space(self) -> Array:
        """Which coefficients have no penalty."""
        return np.asarray(~self.penalties.any(axis=0))

    @property
    def is_curve(self) -> bool:
        return self.kind.view is View.CURVE

    @property
    def is_factor(self) -> bool:
        return self.kind.view is View.LEVELS and not self.is_random

    @property
    def is_random(self) -> bool:
        return self.kind.is_random
