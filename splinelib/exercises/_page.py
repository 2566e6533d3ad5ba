"""Run the code of an exercise's editor in the book's page, as a notebook would run its cell."""

import ast
import io
import linecache
import traceback
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

import splinelib as sl
from splinelib.exercises import _catalogue
from splinelib.exercises._earlier_cells import steps_needed
from splinelib.exercises._exercise import Verdict

FILE_NAME = "your code"
MOST_PRINTED = 20_000
ONLY_NUMPY = "The page has only NumPy and splinelib; for more, download the chapter's notebook."

# Receives a kind ("printed", "note", "error", "right" or "wrong") and the text to show.
Report = Callable[[str, str], object]


class _Printed(io.TextIOBase):
    """Passes text on as it is printed, so that it is seen even if the code never ends."""

    def __init__(self, report: Report) -> None:
        self._report, self._room = report, MOST_PRINTED

    def write(self, text: str) -> int:
        if text and self._room >= 0:
            self._report("printed", text[: self._room])
            self._room -= len(text)
            if self._room < 0:
                self._report("note", f"Only the first {MOST_PRINTED:,} characters are shown.")
        return len(text)


def rehearse(number: str, report: Report) -> None:
    """Do the part of this exercise's check that does not depend on the reader's code."""
    _catalogue.find_exercise(number).rehearse()


def run_cell(code: str, earlier_cells: Iterable[str], report: Report) -> bool:
    """Run `code` among fresh names, and return whether it reached its end."""
    linecache.cache[FILE_NAME] = (len(code), None, code.splitlines(keepends=True), FILE_NAME)
    printed: Any = _Printed(report)
    try:
        tree = ast.parse(code, FILE_NAME)
        names = _starting_names(tree, earlier_cells, report)
        with redirect_stdout(printed), redirect_stderr(printed):
            _run_cell(tree, names)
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
            report("note", ONLY_NUMPY)

    announce_in_print, _catalogue.announce = _catalogue.announce, announce
    try:
        if run_cell(code, earlier_cells, report) and number not in passed:
            function = _catalogue.find_exercise(number).solution.__name__
            report("note", f'To have it checked, end with: check("{number}", {function})')
    finally:
        _catalogue.announce = announce_in_print
    return passed.get(number, False)


def _starting_names(tree: ast.Module, cells: Iterable[str], report: Report) -> dict[str, Any]:
    """The names that every chapter imports, and those of its cells that the code mentions."""
    names = {"__name__": "__main__", "np": np, "sl": sl, "check": _catalogue.check}
    wanted, steps = steps_needed(tree, cells, given=set(names))
    given, lost = dict(names), set()
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        for step in steps:
            try:
                exec(compile(ast.Module([step.statement], []), "<chapter>", "exec"), names)
            except Exception:
                # An older value of a name would give a wrong answer without a sign.
                for name in step.may_change - set(given):
                    names.pop(name, None)
                    lost.add(name)
    for name in sorted(wanted & lost - set(names)):
        report("note", f"The chapter's `{name}` cannot be made here. {ONLY_NUMPY}")
    return names


def _run_cell(tree: ast.Module, names: dict[str, Any]) -> None:
    """Run the statements, and show the value of a closing expression as Jupyter does."""
    last = tree.body[-1] if tree.body else None
    body = tree.body[:-1] if isinstance(last, ast.Expr) else tree.body
    exec(compile(ast.Module(body, []), FILE_NAME, "exec"), names)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), FILE_NAME, "eval"), names)
        if value is not None:
            print(repr(value))


def _describe(error: BaseException) -> str:
    """The error, after the last few of the reader's own lines that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.lineno, frame.line) for frame in frames if frame.filename == FILE_NAME]
    words = str(error)
    if isinstance(error, SyntaxError) and error.filename == FILE_NAME:
        places = [(error.lineno, linecache.getline(FILE_NAME, error.lineno or 0).strip())]
        words = error.msg
    elif isinstance(error, ModuleNotFoundError):
        words = f"No module named {error.name!r}. {ONLY_NUMPY}"
    lines = [f"Line {number}: {text}" for number, text in dict.fromkeys(places)][-3:]
    return "\n".join([*lines, f"{type(error).__name__}: {words}".removesuffix(": ")])
