"""The parts of a question. Each earns its marks, or none, whatever becomes of the others."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

Names = dict[str, Any]


class Data(NamedTuple):
    """The tables that are handed out, by file name, and the answers that are not."""

    tables: dict[str, pd.DataFrame]
    key: Names


class Part(NamedTuple):
    """`passes` is given the student's variables and the key."""

    marks: int
    description: str
    passes: Callable[[Names, Names], bool]


def award(parts: list[Part], work: Names, key: Names) -> int:
    """Print a line of feedback for each part, and return the marks earned."""
    total = 0
    for part in parts:
        try:
            earned, reason = part.marks * bool(part.passes(work, key)), ""
        except NotImplementedError:
            earned, reason = 0, " (not attempted)"
        except (Exception, SystemExit) as error:
            earned, reason = 0, f" ({type(error).__name__}: {error})"
        print(f"{earned} of {part.marks}: {part.description}{reason}")
        total += earned
    return total


def look_up(work: Names, name: str) -> Any:
    if name not in work:
        raise NameError(f"your notebook did not define {name}")
    return work[name]


def close(answer: Any, right: Any, tolerance: float) -> bool:
    """Whether two arrays agree, relative to the largest entry of the right one."""
    answer, right = (np.squeeze(np.asarray(each, dtype=float)) for each in (answer, right))
    allowed = tolerance * np.max(np.abs(right))
    return answer.shape == right.shape and bool(np.all(np.abs(answer - right) <= allowed))


def function(marks: int, description: str, right: Callable[..., Any], *cases: tuple) -> Part:
    """The student's function of the same name as `right` must agree with it on every case."""

    def passes(work: Names, key: Names) -> bool:
        theirs = look_up(work, right.__name__)
        return all(close(theirs(*copy.deepcopy(case)), right(*case), 1e-4) for case in cases)

    return Part(marks, description, passes)


def number(marks: int, *names: str) -> Part:
    """Each variable must match the key to one part in 1,000, so four figures are enough."""

    def passes(work: Names, key: Names) -> bool:
        return all(close(look_up(work, name), key[name], 1e-3) for name in names)

    return Part(marks, " and ".join(names), passes)


def letter(marks: int, *names: str) -> Part:
    """Each variable must be the key's letter, in either case."""

    def passes(work: Names, key: Names) -> bool:
        return all(str(look_up(work, name)).strip().upper() == key[name] for name in names)

    return Part(marks, ", ".join(names), passes)


def shuffled_letters(rng: np.random.Generator, *names: str) -> dict[str, str]:
    """Give A, B and C to three things at random. The result is in the order of the letters."""
    return dict(zip(rng.permutation(names).tolist(), "ABC", strict=True))
