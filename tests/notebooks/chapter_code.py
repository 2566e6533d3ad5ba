"""The functions and values that a chapter's own cells make."""

import ast

import nbformat

from splinelib.exercises._earlier_cells import plan_run
from tools import CHAPTERS


def cells_of(chapter, kind):
    (path,) = CHAPTERS.glob(f"{chapter:02d}-*.ipynb")
    return [c.source for c in nbformat.read(path, as_version=4).cells if c.cell_type == kind]


def run_after(chapter, code):
    """Run `code` after those of the chapter's statements that it needs, and return the names."""
    tree = ast.parse(code)
    steps = plan_run(tree, cells_of(chapter, "code"), set()).earlier
    names = {}
    program = ast.Module([*(step.statement for step in steps), *tree.body], [])
    exec(compile(program, "<chapter>", "exec"), names)
    return names


def evaluate(chapter, expression):
    return run_after(chapter, f"result = {expression}")["result"]
