"""The reference: directives that document the library's public names, on several pages."""

import importlib
import inspect
import re
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

LISTING = re.compile(
    r"```\{eval-rst\}\n\.\. public-names:: (?P<module>\S+)(?P<names>[\w\s]*)"
    r"(?P<summary>:summary-only:\s*)?```"
)
SCIKIT_LEARNS_OWN = ("set_fit_request", "set_score_request")


def public_names(module: str) -> dict[str, Any]:
    """A module's public functions, and then its classes."""
    loaded = importlib.import_module(module)
    members = {name: getattr(loaded, name) for name in loaded.__all__}
    kinds = (inspect.isfunction, inspect.isclass)
    return {name: member for kind in kinds for name, member in members.items() if kind(member)}


def listed_names(module: str, names: list[str], folder: Path) -> dict[str, Any]:
    """The `names` of a module. By default, all that no page in `folder` asks for by name."""
    public = public_names(module)
    if names:
        return {name: public[name] for name in names}
    pages = "\n".join(page.read_text(encoding="utf-8") for page in folder.glob("api*.md"))
    taken = [
        public_names(listing["module"])[name]
        for listing in LISTING.finditer(pages)
        for name in listing["names"].split()
    ]
    return {name: member for name, member in public.items() if member not in taken}


class PublicNames(SphinxDirective):
    """``.. public-names:: module [name ...]``: a summary table, and then an entry for each."""

    required_arguments = 1
    optional_arguments = 100
    option_spec = {"summary-only": directives.flag}

    def run(self) -> list[nodes.Node]:
        """Write the autodoc directives, and parse them."""
        module, *names = self.arguments
        folder = Path(self.env.doc2path(self.env.docname)).parent
        summary_only = "summary-only" in self.options
        members = public_names(module) if summary_only else listed_names(module, names, folder)
        summary = "".join(f"\n   {name}" for name in members)
        blocks = [f".. currentmodule:: {module}", f".. autosummary::\n   :nosignatures:\n{summary}"]
        for name, member in {} if summary_only else members.items():
            is_class = inspect.isclass(member)
            blocks.append(_class_entry(member, module) if is_class else f".. autofunction:: {name}")
        return self.parse_text_to_nodes("\n\n".join(blocks))


def _class_entry(cls: type, module: str) -> str:
    """Document a class with what it inherits from bases that have no entry of their own."""
    public = public_names(module).values()
    documented_elsewhere = [
        base.__name__
        for base in cls.__mro__[1:]
        if base in public or not base.__module__.startswith("splinelib")
    ]
    # A class that documents no parameters is a result: its constructor is not for users.
    signature = "" if "Parameters\n" in (cls.__doc__ or "") else "()"
    return (
        f".. autoclass:: {cls.__name__}{signature}\n"
        "   :members:\n"
        f"   :exclude-members: {', '.join(SCIKIT_LEARNS_OWN)}\n"
        "   :special-members: __call__\n"
        f"   :inherited-members: {', '.join(documented_elsewhere)}\n"
        + ("   :show-inheritance:" if _public_bases(cls) else "")
    )


def _public_bases(cls: type) -> list[type]:
    return [base for base in cls.__mro__[1:] if base in public_names("splinelib").values()]


def name_public_base(app: Sphinx, name: str, cls: type, options: object, bases: list[type]) -> None:
    """Show the nearest base that has an entry, in place of the private ones before it."""
    bases[:] = _public_bases(cls)[:1]


def members_of(cls: type) -> dict[str, type]:
    """The documented methods and properties of a class, each with the class whose entry has it."""
    public = _public_bases(cls)
    found = {}
    for name in dir(cls):
        owner = next(base for base in cls.__mro__ if name in vars(base))
        is_ours = owner.__module__.startswith("splinelib") and name not in SCIKIT_LEARNS_OWN
        is_public = name == "__call__" or not name.startswith("_")
        member = vars(owner)[name]
        if is_ours and is_public and hasattr(member, "__get__") and inspect.getdoc(member):
            found[name] = next((base for base in public if issubclass(base, owner)), cls)
    return found


def keep_first_line_whole(
    app: Sphinx, what: str, name: str, member: object, options: object, lines: list[str]
) -> None:
    """Napoleon takes all before a property's first colon for its type, so give it an empty one."""
    if what in ("attribute", "data", "property") and lines and ":" in lines[0]:
        lines[0] = f": {lines[0]}"


def link_to_members(
    app: Sphinx, what: str, name: str, member: object, options: object, lines: list[str]
) -> None:
    """List what a function's result can do, and all that a result has, inherited or not."""
    public = public_names("splinelib")
    if what == "function" and "Returns" in lines:
        place = lines.index("Returns") + 2
        result = re.split(r"\W", lines[place])[0]
        if inspect.isclass(public.get(result)):
            lines[place] = f":class:`~splinelib.{result}`{lines[place].removeprefix(result)}"
            end = [*lines, ""].index("", place)
            lines[end:end] = [f"    {line}" for line in _member_links(public[result])]
    elif inspect.isclass(member) and member in public.values():
        lines[:] = [*lines[: (end := [*lines, ""].index(""))], *_member_links(member), *lines[end:]]


def _member_links(cls: type) -> list[str]:
    kinds: dict[str, list[str]] = {"Methods": [], "Properties": []}
    for name, owner in members_of(cls).items():
        kind = "Methods" if inspect.isfunction(inspect.getattr_static(cls, name)) else "Properties"
        kinds[kind].append(f":obj:`{name} <splinelib.{owner.__name__}.{name}>`")
    paragraphs = [f"{kind}: {', '.join(links)}." for kind, links in kinds.items() if links]
    return [line for paragraph in paragraphs for line in ("", paragraph)]


class Example(SphinxDirective):
    """``:::{example} splinelib.name``: words and code that join the entry for that name."""

    required_arguments = 1
    has_content = True

    def run(self) -> list[nodes.Node]:
        """Parse the content, which `place_examples` moves."""
        parts = [nodes.rubric(text="Worked example"), *self.parse_content_to_nodes()]
        return [nodes.container("", *parts, example_of=self.arguments[0])]


def place_examples(app: Sphinx, doctree: nodes.document) -> None:
    """Move each example to the end of its entry."""
    entries = {
        anchor: entry[-1] for entry in doctree.findall(addnodes.desc) for anchor in entry[0]["ids"]
    }
    for example in [box for box in doctree.findall(nodes.container) if "example_of" in box]:
        if entry := entries.get(example["example_of"]):
            example.parent.remove(example)
            entry += example.children
        else:
            logging.getLogger(__name__).warning("this page has no such entry", location=example)
