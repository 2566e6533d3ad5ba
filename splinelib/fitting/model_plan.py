"""How each λ of an additive model is set, and why a model cannot be fitted."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from splinelib.arrays import Floats
from splinelib.inputs.columns import listed
from splinelib.inputs.options import check_number
from splinelib.inputs.table import Table
from splinelib.selection.laplace import Plan, events_floor
from splinelib.solvers.irls import Likelihood
from splinelib.terms.arrow import Gram
from splinelib.terms.model import ModelTerms
from splinelib.terms.options import unknown_terms
from splinelib.terms.term import ModelTerm, Term

_COLLINEAR = 1e-10
"""A column is refused if others leave no more than this share of its sum of squares."""


class CollinearError(ValueError):
    """Some terms' effects cannot be told apart."""


def mention(table: Table, model: ModelTerms, j: int) -> str:
    name = model.terms[j].name
    return table.mention(name) if name in table.columns else repr(name)


def plan_for(
    table: Table, model: ModelTerms, specs: Sequence[Term], by_curve: dict[str, Any]
) -> tuple[Plan, Floats]:
    """The plan, and the λs as they were given, with NaN for the rest. `specs` has one a term."""
    lams, dfs = (_each_term(model, specs, option, by_curve.get(option)) for option in ("lam", "df"))
    given, log_lams = np.full((2, len(model.diagonals)), np.nan)
    targets = []
    for j, (term, own) in enumerate(zip(model.terms, model.penalty_spans, strict=True)):
        if lams[j] is not None and dfs[j] is not None:
            raise ValueError(
                f"Both lam and df were given for {mention(table, model, j)}, but each fixes the "
                "other; give only one."
            )
        values = _each_penalty(specs[j], term, lams[j])
        numbers = [math.nan if v is None else check_number(v, "lam", 0) for v in values]
        if len(term.penalties) == 0:
            continue
        with np.errstate(divide="ignore"):
            given[own], log_lams[own] = numbers, np.log(numbers) - term.log_units
        if dfs[j] is not None:
            if term.is_selected:
                raise ValueError(
                    f"With select=True, give the df of {mention(table, model, j)} in its smooth()."
                )
            df, fewest = check_number(dfs[j], "df", 0), int(term.null_space.sum())
            if not fewest <= df <= term.size:
                raise ValueError(
                    f"df for {mention(table, model, j)} must be from {fewest} (the smoothest term) "
                    f"to {term.size} (the roughest that its values and knots allow); got {df:g}."
                )
            if fewest < df < term.size:
                targets.append((model.spans[j], own, df))
            else:
                log_lams[own] = math.inf if df == fewest else -math.inf
    return Plan(log_lams, tuple(targets)), given


def _each_penalty(spec: Term, term: ModelTerm, lam: Any) -> list[Any]:
    """One λ or None for each penalty. That of `select` is left to REML, unless all are listed."""
    count = len(term.penalties)
    if term.is_selected and isinstance(lam, list | tuple | np.ndarray) and len(lam) == count:
        return list(lam)
    values, count = spec.each_lam(lam), count - term.is_selected
    if count and len(values) not in (1, count):
        raise ValueError(
            f"lam for {term.name!r} has {len(values)} entries, but the term has {count} λs; give "
            "one value for all, or one for each."
        )
    return values * (count if len(values) == 1 and count else 1) + [None] * term.is_selected


def with_events_floor(
    plan: Plan, model: ModelTerms, x: list[Floats], likelihood: Likelihood, information: Floats
) -> Plan:
    """The plan for any family but the Gaussian. It gains the rows of each curve by group, and a
    floor on each λ, so that no term has more df than it has events."""
    response, family = likelihood.response, likelihood.family
    floor, groups = np.full(len(model.diagonals), -math.inf), []
    for term, lams in zip(model.terms, model.penalty_spans, strict=True):
        own = response
        if term.level is not None and len(term.penalties):
            rows = np.flatnonzero(model.bases[term.basis].groups(x)[0] == term.level)
            groups.append((lams, rows))
            own = response.part(rows)
        floor[lams] = events_floor(model.diagonals[lams], information, family.events(own))
    return replace(plan, floor=floor, groups=tuple(groups))


def _each_term(model: ModelTerms, specs: Sequence[Term], option: str, by_curve: Any) -> list[Any]:
    values, names = [getattr(spec, option) for spec in specs], [term.name for term in model.terms]
    if isinstance(by_curve, dict):
        if unknown := [name for name in by_curve if name not in names]:
            raise unknown_terms(option, unknown, names)
        return [by_curve.get(name, value) for name, value in zip(names, values, strict=True)]
    if by_curve is None:
        return values
    counts = [max(len(term.penalties), 1) for term in model.terms]
    if option == "lam" and len(by_curve) == sum(counts):  # as `fit.lam` lists them
        ends = np.cumsum([0, *counts]).tolist()
        by_curve = [
            by_curve[a] if b == a + 1 else by_curve[a:b]
            for a, b in zip(ends, ends[1:], strict=False)
        ]
    if len(by_curve) != len(names):
        raise ValueError(
            f"{option} has {len(by_curve)} entries, but the terms are {listed(names, 20)}; give "
            "one value for all, one for each term, or a dict by name."
        )
    return [
        entry if value is None else value for entry, value in zip(by_curve, values, strict=True)
    ]


def check_determined(table: Table, model: ModelTerms, gram: Gram, plan: Plan, rows: int) -> None:
    """The rows alone must fix every coefficient that has no penalty."""
    owners = np.full(model.size, -1)
    for j, span in enumerate(model.spans):
        owners[span] = j
    null_space = np.flatnonzero(~model.diagonals.any(axis=0))
    if rows < len(null_space):
        raise ValueError(
            f"X has {rows} rows that count, too few for an intercept and {len(null_space) - 1} "
            "slopes or levels. Use fewer columns or more rows."
        )
    if dependent := _dependent(gram.shared, null_space):
        _check_groups(table, model)
        *others, last = (
            mention(table, model, j) for j in dict.fromkeys(owners[dependent]) if j >= 0
        )
        if not others:
            raise ValueError(f"The rows have too few distinct values to determine {last}.")
        raise CollinearError(
            f"{last} is collinear with {listed(others, 20)}: it is a straight-line function of the "
            "rest, so their effects cannot be told apart. Remove one of these terms; or if one "
            "grouping lies within another, make the inner one a random_effect."
        )
    unpenalized = np.flatnonzero((plan.log_lams != -math.inf) @ model.diagonals == 0)
    if len(unpenalized) > len(null_space) and (
        unpenalized[-1] >= len(gram.shared) or _dependent(gram.shared, unpenalized)
    ):
        names = [
            mention(table, model, j)
            for j in np.unique(owners[np.setdiff1d(unpenalized, null_space)])
        ]
        raise ValueError(
            f"With no penalty, the rows cannot determine the terms for {listed(names)}. "
            "Give those a positive lam or a lower df, or use fewer knots."
        )


def _check_groups(table: Table, model: ModelTerms) -> None:
    """Refuse a group with too few distinct points for its height and the smoothest curve."""
    names, counted = list(table.columns), table.first.weights > 0
    for term in model.terms:
        raw = model.bases[term.basis]
        if term.level is None or raw.codes is None or raw.group is None:
            continue
        points, needed = (
            np.column_stack([table.x[j] for j in raw.columns]),
            term.null_space.sum() + 1,
        )
        for code in raw.codes[:, None]:
            own = points[counted & (table.x[raw.group] == code)]
            if (distinct := len(np.unique(own, axis=0))) < needed:
                label = table.labels(names[raw.group], code).tolist()[0]
                columns = " and ".join(table.mention(names[j]) for j in raw.columns)
                found = f"{distinct} distinct value{'s' * (distinct > 1)} of {columns}"
                raise ValueError(
                    f"The group {label!r} of {table.mention(names[raw.group])} has only "
                    f"{'one row' if len(own) == 1 else found}, and a {term.kind.label} term of "
                    f"its own needs {needed}. Merge that group with another, or remove its rows."
                )


def _dependent(gram: Floats, columns: Any) -> list[int]:
    """The first of these columns that earlier ones determine, listed after those; or none."""
    matrix = gram[columns][:, columns]
    scales = matrix.diagonal().clip(1e-300) ** -0.5
    matrix = matrix * scales * scales[:, None]

    def independent(count: int) -> bool:
        try:
            return bool(
                np.linalg.cholesky(matrix[:count, :count]).diagonal().min() ** 2 > _COLLINEAR
            )
        except np.linalg.LinAlgError:
            return False

    if independent(len(matrix)):
        return []
    last = bisect.bisect_left(range(1, len(matrix)), True, key=lambda count: not independent(count))
    shares = np.linalg.solve(matrix[:last, :last], matrix[:last, last])
    return [*columns[:last][np.abs(shares) > 1e-5].tolist(), int(columns[last])]
