"""Pick out the statements of a chapter's earlier cells on which a piece of code depends.

In a notebook the reader has run every cell above the one in hand. In the page that would be slow,
and many cells need Matplotlib, so only what makes the names that the reader mentions is run.
"""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_ALWAYS_BINDING = (ast.Assign, ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
_CHANGES_ITS_OBJECT = {
    *("append", "extend", "insert", "pop", "remove", "clear", "reverse", "sort"),
    *("fill", "update", "setdefault", "points", "line", "band"),
}
_CHANGES_ITS_ARGUMENT = {"fill_diagonal", "at", "put", "putmask", "copyto", "shuffle"}

# NumPy's own state has no name in the code, so it is traced under these.
SHARED_GENERATOR, _SETTINGS = "np.random", "np.set_printoptions"


class Step(NamedTuple):
    """A statement, and what it does with the global names."""

    statement: ast.stmt
    reads: set[str]
    replaces: set[str]
    may_change: set[str]


class Plan(NamedTuple):
    """What to run for a piece of code."""

    wanted: set[str]  # the names that it uses but does not make
    earlier: list[Step]  # the steps that make those
    own: list[Step]
    unreadable: list[SyntaxError]  # of the earlier cells that may have made one of them


def plan_run(code: ast.Module, cells: Iterable[str], given: set[str]) -> Plan:
    """Return the plan for `code`, which follows `cells` and starts with the names in `given`."""
    earlier: list[ast.stmt] = []
    errors: dict[str, SyntaxError] = {}
    for cell in cells:
        try:
            earlier += _statements(cell)
        except SyntaxError as error:
            errors[cell] = error
    steps = list(_trace(earlier + code.body))
    wanted = {_SETTINGS}
    for own in reversed(steps[len(earlier) :]):
        wanted = (wanted - own.replaces) | own.reads
    needed, used, chosen = wanted, set(wanted), []
    for step in reversed(steps[: len(earlier)]):
        if (needed - given) & step.may_change:
            chosen.append(step)
            needed = (needed - step.replaces) | step.reads
            used |= step.reads
    used -= given | set(dir(builtins))
    unreadable = [error for cell, error in errors.items() if used & _seems_to_make(cell)]
    return Plan(wanted - given, chosen[::-1], steps[len(earlier) :], unreadable)


# A chapter's statements are traced again for each cell below them, hence the caches.
@lru_cache(maxsize=200)
def _statements(cell: str) -> list[ast.stmt]:
    return ast.parse(cell).body


@lru_cache(maxsize=1000)
def _names_in(statement: ast.stmt) -> tuple[set[str], set[str], set[str]]:
    """The names that a statement binds, that it reads now, and that a function it makes reads."""
    # A function looks up its globals when it is called, so they count as its caller's.
    if isinstance(statement, ast.FunctionDef):
        return {statement.name}, _free(statement.args, *statement.decorator_list), _free(statement)
    reads, is_function = _free(statement), isinstance(getattr(statement, "value", None), ast.Lambda)
    return _bound([statement]), reads, reads if is_function else set()


def _seems_to_make(cell: str) -> set[str]:
    """For code that cannot be parsed: the words after `def`, and those left of an equals sign."""
    openings = re.findall(r"^(?:def \w+|[\w, \[\]]+[-+*/]?=)", cell, re.MULTILINE)
    return set(re.findall(r"\w+", " ".join(openings)))


def _trace(statements: list[ast.stmt]) -> Iterator[Step]:
    read_when_called: dict[str, set[str]] = {}
    functions: dict[str, ast.FunctionDef] = {}
    generators = {SHARED_GENERATOR}
    views: list[set[str]] = []  # names that may share their contents, as after a = b["y"]
    for statement in statements:
        binds, now, when_called = _names_in(statement)
        reads = _with_callees(now, read_when_called)
        changed = _changed_in_place(statement, functions)
        while shared := {name for view in views if view & changed for name in view} - changed:
            changed |= shared
        # Drawing from a random generator changes it, and so every later draw.
        may_change = binds | changed | (reads & generators)
        replaces = binds if isinstance(statement, _ALWAYS_BINDING) else set()
        yield Step(statement, reads, replaces, may_change)
        views = [view - replaces for view in views] + _views(statement)
        if isinstance(statement, ast.FunctionDef):
            functions[statement.name] = statement
        read_when_called |= dict.fromkeys(binds, when_called)
        generators = generators | binds if _makes_generator(statement) else generators - binds


def _with_callees(names: set[str], read_when_called: dict[str, set[str]]) -> set[str]:
    more = names.union(*(read_when_called.get(name, ()) for name in names))
    return names if more == names else _with_callees(more, read_when_called)


@lru_cache(maxsize=5000)
def _in_own_scope(node: ast.AST) -> list[ast.AST]:
    nodes = [node]
    for found in nodes:
        if not isinstance(found, (ast.FunctionDef, ast.ClassDef, ast.Lambda, *_COMPREHENSIONS)):
            nodes.extend(ast.iter_child_nodes(found))
    return nodes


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
            case ast.Attribute(ast.Attribute(ast.Name(), "random"), name) if _is_shared_draw(name):
                names |= {SHARED_GENERATOR} | _free(*children)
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


def _is_shared_draw(function: str) -> bool:
    """Whether ``np.random.<function>`` uses NumPy's own generator, and does not make another."""
    return function.islower() and function != "default_rng"


def _changed_in_place(statement: ast.stmt, functions: dict[str, ast.FunctionDef]) -> set[str]:
    """The `a` of ``a[i] = 1``, ``a += 1``, ``a.append(1)`` and ``np.fill_diagonal(a, 1)``."""
    names: set[str] = set()
    for node in _in_own_scope(statement):
        match node:
            case ast.Subscript(part, ctx=ctx) | ast.Attribute(part, ctx=ctx):
                names |= set() if isinstance(ctx, ast.Load) else _owner(part)
            case ast.AugAssign(part) | ast.keyword("out", part):
                names |= _owner(part)
            case ast.Global(declared):
                names.update(declared)
            case ast.Call(ast.Attribute(_, "set_printoptions")):
                names.add(_SETTINGS)
            case ast.Call(ast.Attribute(part, method)) if method in _CHANGES_ITS_OBJECT:
                names |= _owner(part) - {"np"}
            case ast.Call(ast.Attribute(_, method), [part, *_]) if method in _CHANGES_ITS_ARGUMENT:
                names |= _owner(part)
            case ast.Call(ast.Name(name), arguments) if name in functions:
                names |= _changed_by_call(functions[name], arguments)
    return names


def _changed_by_call(function: ast.FunctionDef, arguments: list[ast.expr]) -> set[str]:
    """The globals that a function's body changes, and the arguments."""
    changed = set().union(*(_changed_in_place(line, {}) for line in function.body))
    declared = [node.names for node in ast.walk(function) if isinstance(node, ast.Global)]
    own = _bound([function.args, *function.body]).difference(*declared)
    passed = zip(function.args.args, arguments, strict=False)
    return (changed - own).union(*(_owner(value) for name, value in passed if name.arg in changed))


def _owner(part: ast.expr) -> set[str]:
    """The `a` of ``a``, ``a[i]`` or ``a.T``."""
    while isinstance(part, ast.Subscript | ast.Attribute):
        part = part.value
    return {part.id} if isinstance(part, ast.Name) else set()


def _views(statement: ast.stmt) -> list[set[str]]:
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            return [_bound([a]) | _owner(b) for a, b in zip(targets, values, strict=False)]
        case ast.Assign(targets, value) if _owner(value) - {"np", "sl"}:
            return [_bound(targets) | _owner(value)]
    return []


def _makes_generator(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(value=ast.Call(ast.Attribute(attr="default_rng" | "RandomState"))):
            return True
    return False
