"""From the arguments of `additive_model` to a complete list of terms, each with its options."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from splinelib.inputs.columns import listed
from splinelib.inputs.levels import Levels
from splinelib.inputs.options import check_number
from splinelib.inputs.table import Roles, Table
from splinelib.terms.factor import factor
from splinelib.terms.smooth import smooth
from splinelib.terms.term import Term


def check_terms(terms: Any) -> list[Term]:
    """The terms that were asked for, each after any companions that it needs."""
    given: list[Any] = [terms] if isinstance(terms, Term | str) else list(terms)
    if not given or not all(isinstance(spec, Term) for spec in given):
        raise TypeError(
            'terms must be a list such as [sl.smooth("age"), sl.factor("sex")], or None to use '
            f"every column; got {terms!r}."
        )
    specs: list[Term] = []
    for spec in given:
        specs += [*spec.companions([*given, *specs]), spec]
    return specs


def roles_of(specs: Sequence[Term]) -> Roles:
    roles = [spec.roles for spec in specs]
    return Roles(
        [name for own in roles for name in own.numbers],
        list(dict.fromkeys(name for own in roles for name in own.factors)),
        list(dict.fromkeys(name for own in roles for name in own.random)),
    )


def default_terms(table: Table) -> list[Term]:
    columns = [(name, data) for name, data in table.columns.items() if name not in table.optional]
    return [factor(n) if isinstance(data.axis, Levels) else smooth(n) for n, data in columns]


def with_options(
    specs: Sequence[Term], table: Table, options: dict[str, Any], by_column: bool
) -> tuple[list[Term], dict[str, Any]]:
    """Fill in the options that terms leave open, from one value, a list or a dict for each.

    Also returns those values of lam and df that single groups' curves may take: by name, or for a
    list that has an entry for each term or λ of the fit.
    """
    specs = list(specs)
    by_curve: dict[str, Any] = {}
    names = [spec.name for spec in specs]
    for option, value in options.items():
        if value is None:
            continue
        if by_column:
            needed = {name: table.columns[name] for name in names}
            values = replace(table, columns=needed).per_column(value, option)
        elif hasattr(value, "keys"):
            values = [value.get(name) for name in names]
            by_curve[option] = {name: v for name, v in dict(value).items() if name not in names}
            if by_curve[option] and option not in ("lam", "df"):
                raise unknown_terms(option, list(by_curve[option]), names)
        elif not isinstance(value, list | tuple) and np.ndim(value) == 0:
            values = [value if spec.is_smooth else None for spec in specs]
        elif option in ("lam", "df") and len(value) != len(specs):
            values, by_curve[option] = [None] * len(specs), list(value)
        elif len(value) != len(specs):
            raise ValueError(
                f"{option} has {len(value)} entries, but the terms are {listed(names, 20)}; give "
                "one value for all, one for each term, or a dict by name."
            )
        else:
            values = list(value)
        for j, entry in enumerate(values):
            if entry is not None and getattr(specs[j], option) is None:
                specs[j] = replace(specs[j], **{option: entry})
    for spec in specs:
        if spec.df is not None:
            check_number(spec.df, "df", 0)
    return specs, by_curve


def unknown_terms(option: str, unknown: list[Hashable], names: list[Hashable]) -> ValueError:
    return ValueError(
        f"{option} names {listed(list(map(repr, unknown)))}, but the terms are "
        f"{listed(list(map(repr, names)), 20)}; use those names."
    )
