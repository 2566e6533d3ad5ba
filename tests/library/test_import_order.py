"""Imports run one way: input → terms → solver → choice of λ → result → figure."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import splinelib as sl

PACKAGE = Path(sl.__file__).parent
# A module may import from its own stage and from earlier ones. The longest matching name counts.
STAGES = [
    "compiling arrays progress storage.__init__ storage.state storage.files",
    "inputs",
    "bases families plotting",
    "terms",
    "solvers",
    "selection solvers.quantile",
    "inference",
    "results",
    "fitting storage sklearn formulas",
    "datasets __init__",
    "figures exercises workbench",
]


def stage(module):
    names = {name: rank for rank, line in enumerate(STAGES) for name in line.split()}
    return names[max((name for name in names if f"{module}.".startswith(f"{name}.")), key=len)]


def name_of(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts)


def imports(path):
    """The modules of splinelib that a file imports, in functions too, other than for types."""
    tree = ast.parse(path.read_text("utf-8"))
    tree.body = [n for n in tree.body if not ast.unparse(n).startswith("if TYPE_CHECKING")]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import) and any(a.name == "splinelib" for a in node.names):
            yield "__init__"
        if isinstance(node, ast.ImportFrom) and (node.level or node.module.startswith("splinelib")):
            base = path.parents[node.level - 1] if node.level else PACKAGE.parent
            source = base.joinpath(*(node.module or "").split("."))
            for alias in node.names:
                named = source / alias.name
                options = (named.with_suffix(".py"), named / "__init__.py", source / "__init__.py")
                yield name_of(next((p for p in options if p.exists()), source.with_suffix(".py")))


GRAPH = {name_of(path): set(imports(path)) for path in PACKAGE.rglob("*.py")}


def test_no_module_imports_a_later_stage():
    assert "inputs.data" in GRAPH["fitting.regression"]
    assert [(a, b) for a, used in GRAPH.items() for b in used if stage(b) > stage(a)] == []


def test_no_import_cycle():
    assert len(list(TopologicalSorter(GRAPH).static_order())) == len(GRAPH)
