"""Run the code of an editor in the book's page, as a notebook would run its cell."""

import ast
import io
import linecache
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from typing import Any, NoReturn

import numpy as np

import splinelib as sl
from splinelib.exercises import _catalogue
from splinelib.exercises._earlier_cells import Plan, plan_run
from splinelib.exercises._exercise import Verdict
from splinelib.exercises._remembered import History
from splinelib.plotting.in_page import NO_MATPLOTLIB, PageAxes, sending_to

FILE_NAME = "your code"
MOST_PRINTED = 20_000
MOST_PLOTS = 20
ONLY_NUMPY = "The page has only NumPy and splinelib; for more, download the chapter's notebook."
NO_INPUT = "the page cannot ask for input. Write the value in the code instead, as in n = 5"

# Receives a kind and its text. The kinds "plot" and "figure" come as JSON; "stage", "printed",
# "note", "error", "right" and "wrong" are shown as they are.
Report = Callable[[str, str], object]

_GIVEN = {"__name__": "__main__", "np": np, "sl": sl, "check": _catalogue.check}
# One dictionary for every run, since a remembered function still looks up its globals in it.
_names: dict[str, Any] = {}


class _Output(io.TextIOBase):
    """Passes on text and plots as they come, so that they are seen even if the code never ends."""

    def __init__(self, report: Report) -> None:
        self._report, self._room, self._plots = report, MOST_PRINTED, 0

    def write(self, text: str) -> int:
        if text and self._room >= 0:
            self._report("printed", text[: self._room])
            self._room -= len(text)
            if self._room < 0:
                self._report("note", f"Only the first {MOST_PRINTED:,} characters are shown.")
        return len(text)

    def plot(self, description: str) -> None:
        self._plots += 1
        if self._plots <= MOST_PLOTS:
            self._report("plot", description)
        elif self._plots == MOST_PLOTS + 1:
            self._report("note", f"Only the first {MOST_PLOTS} plots are shown.")


class _NoKeyboard(io.TextIOBase):
    def readline(self, size: int | None = -1) -> NoReturn:
        raise RuntimeError(NO_INPUT)

    read = readline


def rehearse(number: str, report: Report) -> None:
    """Do the part of this exercise's check that does not depend on the reader's code."""
    _catalogue.find_exercise(number).rehearse()


def run_cell(code: str, earlier_cells: Iterable[str], report: Report) -> bool:
    """Run `code` among fresh names, and return whether it reached its end."""
    linecache.cache[FILE_NAME] = (len(code), None, code.splitlines(keepends=True), FILE_NAME)
    _names.clear()
    _names.update(_GIVEN)
    history = History(_names)
    try:
        tree = ast.parse(code, FILE_NAME)
        compile(tree, FILE_NAME, "exec")  # finds a stray `return` before anything has run
        plan = plan_run(tree, earlier_cells, given=set(_GIVEN))
        with np.printoptions(), np.errstate():  # so that the next run starts from the defaults
            with _showing(lambda kind, text: None):
                _run_earlier(plan, history, report)
            with _showing(report):
                _run_own(plan, history, report)
    except BaseException as error:  # not even `exit()` may end the page's Python
        report("error", _describe(error))
        return False
    return True


def run_exercise(number: str, code: str, earlier_cells: Iterable[str], report: Report) -> bool:
    """Run `code` as a cell, and return whether it passed the check of this exercise."""
    passed: dict[str, bool] = {}

    def announce(number: str, verdict: Verdict) -> None:
        passed[number] = verdict.passed
        report("right" if verdict.passed else "wrong", verdict.message)
        if "raised ModuleNotFoundError" in verdict.message:
            report("note", NO_MATPLOTLIB if "'matplotlib'" in verdict.message else ONLY_NUMPY)

    announce_in_print, _catalogue.announce = _catalogue.announce, announce
    try:
        if run_cell(code, earlier_cells, report) and number not in passed:
            function = _catalogue.find_exercise(number).solution.__name__
            report("note", f'To have it checked, end with: check("{number}", {function})')
    finally:
        _catalogue.announce = announce_in_print
    return passed.get(number, False)


@contextmanager
def _showing(report: Report) -> Iterator[None]:
    """Send what is printed and drawn to `report`. Each run gets a stdin for `exit` to close."""
    output: Any = _Output(report)
    stdin, sys.stdin = sys.stdin, _NoKeyboard()
    try:
        with redirect_stdout(output), redirect_stderr(output), sending_to(output.plot):
            yield
    finally:
        sys.stdin = stdin


def _run_earlier(plan: Plan, history: History, report: Report) -> None:
    """Make the names that the code takes from the chapter's earlier cells."""
    for error in plan.unreadable:
        line = (error.text or "").strip()
        report("note", f"An earlier cell is left out, as it has a syntax error at: {line}")
    if plan.earlier:
        report("stage", "Running what it needs from earlier cells…")
    causes: dict[str, Exception] = {}
    for step in plan.earlier:
        try:
            history.run(step, partial(_execute, step.statement, "<chapter>"), may_recall=True)
        except Exception as error:
            first = next((causes[name] for name in step.reads if name in causes), error)
            # An older value of a name would give a wrong answer without a sign.
            for name in step.may_change - set(_GIVEN):
                _names.pop(name, None)
                causes[name] = first
    if plan.earlier:
        report("stage", "Running…")
    for name in sorted(plan.wanted & causes.keys() - _names.keys()):
        cause = _in_words(causes[name])
        report("note", f"The chapter's `{name}` cannot be made here. An earlier cell gives {cause}")


def _run_own(plan: Plan, history: History, report: Report) -> None:
    """Run the statements, and show the value of a closing expression as Jupyter does."""
    for step in plan.own:
        if step is plan.own[-1] and isinstance(step.statement, ast.Expr):
            expression = compile(ast.Expression(step.statement.value), FILE_NAME, "eval")
            _display(eval(expression, _names), report)
        else:
            history.run(step, partial(_execute, step.statement, FILE_NAME), may_recall=False)


def _execute(statement: ast.stmt, file_name: str) -> None:
    exec(compile(ast.Module([statement], []), file_name, "exec"), _names)


def _display(value: Any, report: Report) -> None:
    parts = value if isinstance(value, list) and value else [value]
    if isinstance(value, sl.Plot):
        value.show()
    elif hasattr(type(value), "_json_for_page"):  # a live figure
        report("figure", value._json_for_page())
    elif value is not None and not all(isinstance(part, PageAxes) for part in parts):
        print(repr(value))


def _describe(error: BaseException) -> str:
    """The error, after the last few of the reader's own lines that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.lineno, frame.line) for frame in frames if frame.filename == FILE_NAME]
    if isinstance(error, SyntaxError) and error.filename == FILE_NAME:
        places = [(error.lineno, linecache.getline(FILE_NAME, error.lineno or 0).strip())]
    lines = [f"Line {number}: {text}" for number, text in dict.fromkeys(places)][-3:]
    return "\n".join([*lines, _in_words(error)])


def _in_words(error: BaseException) -> str:
    match error:
        case SyntaxError():
            words = error.msg
        case ModuleNotFoundError(name=name):
            advice = NO_MATPLOTLIB if str(name).startswith("matplotlib") else ONLY_NUMPY
            words = f"No module named {name!r}. {advice}"
        case NameError(name="plt"):
            words = f"{error}. {NO_MATPLOTLIB}"
        case SystemExit():
            words = "the run ended here."
        case _:
            words = str(error)
    return f"{type(error).__name__}: {words}".removesuffix(": ")
