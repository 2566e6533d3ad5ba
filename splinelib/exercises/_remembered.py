"""Keep the results of slow statements, so that each of a chapter's cells need not refit a model."""

import ast
import copy
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from splinelib.exercises._earlier_cells import SHARED_GENERATOR, Step

SLOW_SECONDS = 0.2
MOST_KEPT = 50

_results: dict[int, dict[str, Any]] = {}


class History:
    """The statements of one run. A statement that gets the same inputs gives the same results."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._origins: dict[str, int] = {}  # for each name, a hash of all the code that made it

    def run(self, step: Step, execute: Callable[[], object], *, may_recall: bool) -> None:
        """Call `execute` to run the step, unless its results can be recalled."""
        inputs = sorted(step.reads | step.may_change - step.replaces)
        key = hash((ast.dump(step.statement), *(self._origins.get(name) for name in inputs)))
        self._origins |= dict.fromkeys(step.may_change, key)
        if may_recall and key in _results:
            self._names.update(_copied(_results[key]))
            return
        _results.pop(key, None)
        start = time.perf_counter()
        execute()
        if time.perf_counter() - start >= SLOW_SECONDS and SHARED_GENERATOR not in step.reads:
            made = step.may_change & self._names.keys()
            _results[key] = _copied({name: self._names[name] for name in made})
            if len(_results) > MOST_KEPT:
                del _results[next(iter(_results))]


def _copied(value: Any) -> Any:
    """A copy of whatever later code could change. Fits cannot be changed, and are shared."""
    if type(value) is dict:
        return {key: _copied(item) for key, item in value.items()}
    if type(value) in (list, tuple, set):
        return type(value)(map(_copied, value))
    is_changeable = isinstance(value, np.ndarray | np.random.Generator | np.random.RandomState)
    return copy.deepcopy(value) if is_changeable else value
