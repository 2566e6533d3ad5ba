"""A code exercise, and how it judges an attempt."""

import copy
import inspect
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from splinelib.exercises._comparison import (
    as_numbers,
    fault_in_form,
    fault_in_values,
    is_close,
    show,
)

Arguments = tuple[Any, ...]


class Verdict(NamedTuple):
    """Whether an attempt passed, and what to tell its author."""

    passed: bool
    message: str


@dataclass(frozen=True)
class Exercise:
    """A function for the reader to write, with the means to say what is wrong with an attempt.

    Parameters
    ----------
    number : str
        The number in the book, such as ``"2.3"``.
    solution : callable
        The worked solution, which the book shows. It returns a number, an array or a tuple of them.
    cases : sequence of tuple
        The arguments to try, simplest first.
    mistakes : mapping of str to callable
        Typical wrong functions, each under the message for a reader whose results match it.
    diagnose : callable, optional
        Called as ``diagnose(answer, *arguments)`` on any other wrong answer of the right shape.
        It returns a message, or None if it has nothing to say.
    tolerance : float
        The error allowed, relative to the largest expected value.
    also_right : sequence of callable
        Other readings of the exercise that give other numbers. An attempt may match any one.

    Examples
    --------
    >>> square = Exercise("0.1", lambda x: x**2, [(2,), (3,)], {"you doubled x": lambda x: 2 * x})
    >>> print(square.judge(lambda x: x * x).message)
    Exercise 0.1 is right on both inputs.
      Input:    x = 2
      Yours:    4.
      Input:    x = 3
      Yours:    9.
    >>> print(square.judge(lambda x: x + x).message)
    Exercise 0.1, not yet: you doubled x.
      Input:    x = 3
      Expected: 9.
      Yours:    6.
    """

    number: str
    solution: Callable[..., Any]
    cases: Sequence[Arguments]
    mistakes: Mapping[str, Callable[..., Any]]
    diagnose: Callable[..., str | None] | None = None
    tolerance: float = 1e-8
    also_right: Sequence[Callable[..., Any]] = ()

    def judge(self, attempt: Callable[..., object]) -> Verdict:
        """Run `attempt` on every case, and explain the first that it gets wrong."""
        if not callable(attempt):
            return self._not_yet("pass the function itself, without brackets or arguments")
        answers = [_outcome(attempt, case) for case in self.cases]
        if all(isinstance(answer, NotImplementedError) for answer in answers):
            advice = "write the function, then run this cell again"
            return Verdict(False, f"Exercise {self.number} is waiting for you: {advice}.")
        for case, answer, expected in zip(self.cases, answers, self._expected, strict=True):
            if not is_close(answer, expected, self.tolerance):
                if any(self._matches(answers, other) for other in self.also_right):
                    break
                reason = self._known_mistake(answers) or self._fault(answer, expected, case)
                evidence = _failing_line(answer, attempt) | self._evidence(answer, expected, case)
                return self._not_yet(reason, *map(_labelled, evidence, evidence.values()))
        tried = {1: "its input", 2: "both inputs"}.get(len(answers), f"all {len(answers)} inputs")
        lines = [f"Exercise {self.number} is right on {tried}."]
        for case, answer in zip(self.cases, answers, strict=True):
            lines += [_labelled("Input:", self._inputs(case)), _labelled("Yours:", show(answer))]
        return Verdict(True, "\n".join(lines))

    def rehearse(self) -> None:
        """Work out the solution and enough of each mistake to rule it out, ahead of time."""
        _ = self._expected
        for other in [*self.also_right, *self.mistakes.values()]:
            self._outcome_of(other, 0)

    # These two are worked out once, because fits are slow in the page and readers try many times.
    @cached_property
    def _expected(self) -> list[Any]:
        return [as_numbers(self.solution(*copy.deepcopy(case))) for case in self.cases]

    @cached_property
    def _outcome_of(self) -> Callable[[Callable[..., Any], int], Any]:
        return cache(lambda function, i: _outcome(function, self.cases[i]))

    def _matches(self, answers: list[Any], function: Callable[..., Any]) -> bool:
        return all(
            _same_outcome(answer, self._outcome_of(function, i), self.tolerance)
            for i, answer in enumerate(answers)
        )

    def _known_mistake(self, answers: list[Any]) -> str | None:
        known = (text for text, wrong in self.mistakes.items() if self._matches(answers, wrong))
        return next(known, None)

    def _fault(self, answer: Any, expected: Any, case: Arguments) -> str:
        if isinstance(answer, Exception):
            return f"your function raised {type(answer).__name__}: {str(answer).rstrip('.')}"
        return (
            fault_in_form(answer, expected)
            or (self.diagnose and self.diagnose(answer, *case))
            or fault_in_values(answer, expected)
        )

    def _inputs(self, case: Arguments) -> str:
        arguments = inspect.signature(self.solution).bind(*case).arguments
        return ", ".join(f"{name} = {show(value)}" for name, value in arguments.items())

    def _evidence(self, answer: Any, expected: Any, case: Arguments) -> dict[str, str]:
        lines = {"Input:": self._inputs(case), "Expected:": show(expected)}
        if not isinstance(answer, Exception):
            lines["Yours:"] = show(answer)
        return lines

    def _not_yet(self, reason: str, *evidence: str) -> Verdict:
        return Verdict(False, "\n".join([f"Exercise {self.number}, not yet: {reason}.", *evidence]))


def _labelled(label: str, text: str) -> str:
    return f"  {label:<10}" + text.replace("\n", "\n" + " " * 12)


def _failing_line(answer: Any, attempt: Callable[..., object]) -> dict[str, str]:
    """The last line of the reader's own cell that ran before an exception, under its number."""
    if not (isinstance(answer, Exception) and inspect.isfunction(attempt)):
        return {}
    frames = traceback.extract_tb(answer.__traceback__)
    own = [frame for frame in frames if frame.filename == attempt.__code__.co_filename]
    return {f"Line {frame.lineno}:": frame.line or "" for frame in own[-1:]}


def _outcome(function: Callable[..., object], case: Arguments) -> Any:
    """Return the function's result or the exception it raised. It cannot alter the case."""
    try:
        with np.errstate(all="ignore"):  # a NaN is reported in words
            return as_numbers(function(*copy.deepcopy(case)))
    except Exception as error:
        return error


def _same_outcome(answer: Any, other: Any, tolerance: float) -> bool:
    # Two unrelated bugs can raise the same type of exception, so the words must match too.
    if isinstance(other, Exception):
        return repr(answer) == repr(other)
    return is_close(answer, other, tolerance)
