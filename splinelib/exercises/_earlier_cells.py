"""Pick out the statements of a chapter's earlier cells on which a piece of code depends.

In a notebook the reader has run every cell above an exercise. In the page that would be slow, and
most cells need Matplotlib, so only what makes the names that the reader mentions is run.
"""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_ALWAYS_BINDING = (ast.Assign, ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
_CHANGES_ITS_OBJECT = {"append", "extend", "insert", "pop", "sort", "fill", "update", "setdefault"}
_CHANGES_ITS_ARGUMENT = {"fill_diagonal", "at", "put", "shuffle"}


class Step(NamedTuple):
    """A statement, and what it does with the global names."""

    statement: ast.stmt
    reads: set[str]
    replaces: set[str]
    may_change: set[str]


def steps_needed(
    code: ast.Module, cells: Iterable[str], given: set[str]
) -> tuple[set[str], list[Step]]:
    """Return the names that `code` uses but does not make, and the steps that make them."""
    earlier = [statement for cell in cells for statement in _statements(cell)]
    steps = list(_trace(earlier + code.body))
    wanted: set[str] = set()
    for own in reversed(steps[len(earlier) :]):
        wanted = (wanted - own.replaces) | own.reads
    needed, chosen = wanted, []
    for step in reversed(steps[: len(earlier)]):
        if (needed - given) & step.may_change:
            chosen.append(step)
            needed = (needed - step.replaces) | step.reads
    return wanted - given, chosen[::-1]


def _statements(cell: str) -> list[ast.stmt]:
    try:
        return ast.parse(cell).body
    except SyntaxError:  # IPython's magics, or an unfinished exercise
        return []


def _trace(statements: list[ast.stmt]) -> Iterator[Step]:
    read_when_called: dict[str, set[str]] = {}
    generators: set[str] = set()
    for statement in statements:
        binds = _bound([statement])
        # A function looks up its globals when it is called, so they count as its caller's.
        is_function = isinstance(statement, ast.FunctionDef)
        now = _free(statement.args if isinstance(statement, ast.FunctionDef) else statement)
        now |= _free(*getattr(statement, "decorator_list", ()))
        reads = _with_callees(now, read_when_called)
        # Drawing from a random generator changes it, and so every later draw.
        may_change = binds | _changed_in_place(statement) | (reads & generators)
        replaces = binds if isinstance(statement, _ALWAYS_BINDING) else set()
        yield Step(statement, reads, replaces, may_change)
        is_function |= isinstance(getattr(statement, "value", None), ast.Lambda)
        read_when_called |= dict.fromkeys(binds, _free(statement) if is_function else set())
        generators = generators | binds if _makes_generator(statement) else generators - binds


def _with_callees(names: set[str], read_when_called: dict[str, set[str]]) -> set[str]:
    more = names.union(*(read_when_called.get(name, ()) for name in names))
    return names if more == names else _with_callees(more, read_when_called)


def _in_own_scope(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, (ast.FunctionDef, ast.ClassDef, ast.Lambda, *_COMPREHENSIONS)):
        for child in ast.iter_child_nodes(node):
            yield from _in_own_scope(child)


def _bound(nodes: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in (inner for outer in nodes for inner in _in_own_scope(outer)):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.arg(name):
                names.add(name)
            case ast.alias(module, alias):
                names.add(alias or module.partition(".")[0])
    return names


def _free(*nodes: ast.AST) -> set[str]:
    """The names that these nodes, run in turn, may read before they have bound them."""
    names: set[str] = set()
    for node in reversed(nodes):
        if isinstance(node, _ALWAYS_BINDING):
            names -= _bound([node])
        children = list(ast.iter_child_nodes(node))
        match node:
            case ast.Name(name, ast.Load()):
                names.add(name)
            case ast.AugAssign(ast.Name(name)):
                names |= {name} | _free(*children)
            case ast.FunctionDef() | ast.Lambda():
                names |= _free(node.args) | (_free(*children) - _bound(children))
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                targets = _bound(loop.target for loop in node.generators)
                names |= _free(node.generators[0].iter) | (_free(*children) - targets)
            case ast.For():
                names |= _free(node.iter) | (_free(*node.body) - _bound([node.target]))
                names |= _free(*node.orelse)
            case _:
                names = names.union(*map(_free, children))
    return names


def _changed_in_place(statement: ast.stmt) -> set[str]:
    """The `a` of ``a[i] = 1``, ``a.append(1)`` and ``np.fill_diagonal(a, 1)``."""
    names = set()
    for node in _in_own_scope(statement):
        match node:
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                changed = node.value
            case ast.Call(ast.Attribute(owner, method)) if method in _CHANGES_ITS_OBJECT:
                changed = owner
            case ast.Call(ast.Attribute(_, method), [first, *_]) if method in _CHANGES_ITS_ARGUMENT:
                changed = first
            case _:
                continue
        while isinstance(changed, ast.Subscript | ast.Attribute):
            changed = changed.value
        if isinstance(changed, ast.Name):
            names.add(changed.id)
    return names


def _makes_generator(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(value=ast.Call(ast.Attribute(attr="default_rng" | "RandomState"))):
            return True
    return False
