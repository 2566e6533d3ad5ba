"""Work out which of a chapter's cells the page can run, by reading their code."""

import ast
import sys
from collections.abc import Iterator, Sequence

from splinelib.exercises._earlier_cells import plan_run

IN_THE_PAGE = {"numpy", "splinelib", *sys.stdlib_module_names}
PACKAGE_NAMES = {
    "matplotlib": "Matplotlib",
    "scipy": "SciPy",
    "sklearn": "scikit-learn",
    "pygam": "pyGAM",
    "numba": "Numba",
}


def needs(code: str, earlier_cells: Sequence[str]) -> dict[str, str]:
    """Return what a cell needs that the page lacks, each with a statement that needs it.

    The statement may be in an earlier cell, if it makes a name that this cell uses.
    """
    try:
        tree = ast.parse(code)
    except SyntaxError:
        return {"IPython": code.partition("\n")[0]}
    steps = plan_run(tree, earlier_cells, given=set()).earlier
    return {
        PACKAGE_NAMES.get(package, package): ast.unparse(statement).partition("\n")[0]
        for statement in [*(step.statement for step in steps), *tree.body]
        for package in _packages(statement)
        if package not in IN_THE_PAGE
    }


def _packages(statement: ast.stmt) -> Iterator[str]:
    """The packages that a statement imports, or asks splinelib to import."""
    for node in ast.walk(statement):
        match node:
            case ast.ImportFrom("splinelib.sklearn"):
                yield "sklearn"
            case ast.ImportFrom(str(module)):
                yield module.partition(".")[0]
            case ast.Import(aliases):
                yield from (alias.name.partition(".")[0] for alias in aliases)
            case ast.Attribute(attr="to_scipy") | ast.keyword("sparse", ast.Constant(True)):
                yield "scipy"
