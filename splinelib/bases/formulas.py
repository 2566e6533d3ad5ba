"""Let a basis keep its knots inside a model formula, so that predictions use the fitted ones."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from splinelib.arrays import Floats
from splinelib.inputs.columns import as_column, find_missing

_Basis = TypeVar("_Basis", bound=Callable[..., Any])
_FORMULA_PACKAGES = ("patsy", "formulaic")


class _Guard:
    """formulaic forgets what was imported, and would predict with its own `bs` on our state.

    That one begins by reading "lower_bound" as a float, so this stands there and refuses.
    """

    def __float__(self) -> float:
        raise ValueError(
            "This formula was fitted with splinelib's bs, but formulaic is now using its own. "
            "Pass context={'bs': bs} to get_model_matrix, or use patsy."
        )


def stateful(basis: _Basis) -> _Basis:
    """Make `bs` or `ns` a stateful transform for both patsy and formulaic."""

    def in_formula(state: dict[str, Any], x: ArrayLike, df: Any = None, **options: Any) -> Floats:
        """The first call fixes the knots. As in R, a missing x gives a row of NaN."""
        values = as_column(np.atleast_1d(x) if np.ndim(x) == 0 else x, "x")
        absent = find_missing(values, "x")
        present = slice(None) if absent is None else ~absent
        if not state:
            first = basis(values[present], df, **options)
            state.update(knots=first.knots, boundary=first.boundary, lower_bound=_Guard())
        fixed = {"knots": state["knots"], "boundary": state["boundary"]}
        columns = basis(values[present], **options | fixed)
        rows = np.full((len(values), columns.shape[1]), np.nan)
        rows[present] = columns
        return rows

    class PatsyTransform:
        def __init__(self) -> None:
            self.state: dict[str, Any] = {}
            self.chunks: list[Any] = []

        def memorize_chunk(self, x: ArrayLike, df: Any = None, **options: Any) -> None:
            self.chunks.append(as_column(x, "x"))
            self.df, self.options = df, options

        def memorize_finish(self) -> None:
            in_formula(self.state, np.concatenate(self.chunks), self.df, **self.options)
            self.chunks.clear()

        def transform(self, x: ArrayLike, df: Any = None, **options: Any) -> Floats:
            return in_formula(self.state, x, df, **options)

    @functools.wraps(basis)
    def call(x: ArrayLike, df: Any = None, **options: Any) -> Any:
        if "_state" in options:  # formulaic's protocol
            given = {name: value for name, value in options.items() if name[0] != "_"}
            return in_formula(options["_state"], x, df, **given)
        if (df is not None or options.get("boundary") is None) and is_in_formula():
            name = basis.__name__
            raise ValueError(
                f"This formula would not remember the knots of {name}, so its predictions would be "
                f"wrong: patsy keeps state only for a bare name. Write `from splinelib import "
                f"{name}` and {name}(x, ...) in the formula itself, or give knots= and boundary=."
            )
        return basis(x, df, **options)

    vars(call)["__patsy_stateful_transform__"] = PatsyTransform
    vars(call).update(__is_stateful_transform__=True, get_required_variables=lambda *_, **__: ())
    return cast(_Basis, call)


def is_in_formula() -> bool:
    """Whether patsy or formulaic is evaluating an expression that led to this call.

    Neither tells a plain function so, and only the call stack can. Python names the code that
    `eval` runs "<module>", so this needs nothing of theirs but the names of the packages.
    """
    frame = inspect.currentframe()
    while frame is not None and (caller := frame.f_back) is not None:
        package = str(caller.f_globals.get("__name__")).partition(".")[0]
        if frame.f_code.co_name == "<module>" and package in _FORMULA_PACKAGES:
            return True
        frame = caller
    return False
