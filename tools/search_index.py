"""The index that _static/search.js searches: one entry for each section, box and function.

Sphinx's own index knows only whole pages, and cannot tell a definition from a mention.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.utils.math.tex2unichar import mathalpha
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from tools.conventions import NUMBERED_KINDS
from tools.glossary import GLOSSARY, read_rows, read_terms
from tools.look_ups import authors_and_year, cited_work, cited_works

NUMBERED = re.compile(rf"({'|'.join(NUMBERED_KINDS)}|Equation)-(\d+)-(\d+)", re.IGNORECASE)
DISPLAY_ONLY = re.compile(r"^\\\[|\\\]$|\\tag\{.*?\}")
HIDDEN = (nodes.raw, nodes.comment, nodes.system_message)
GREEK = {name: letter for name, letter in mathalpha.items() if "Α" <= letter <= "ω"}
REFERENCES = "chapters/references"
Entry = dict[str, Any]


def start_index_afresh(app: Sphinx) -> None:
    """Stop a partial build from reading our index back as if it were Sphinx's, and warning."""
    vars(app.builder)["load_indexer"] = lambda docnames: None


def typeset_excerpts(app: Sphinx, env: BuildEnvironment) -> None:
    """Have the page of results load MathJax, as a page with formulas does."""
    env.domaindata["math"]["has_equations"]["search"] = True


def write_search_index(app: Sphinx, error: Exception | None) -> None:
    """Write the index in place of Sphinx's, and blank the script that would read that one."""
    if error or app.builder.name != "html":
        return
    entries: dict[tuple[str, str], Entry] = {}
    for page in sorted(app.env.all_docs):
        doctree = app.env.get_doctree(page)
        place = {"page": f"{page}.html", "chapter": _text(doctree.next_node(nodes.title))}
        for anchors, entry in _entries(doctree, {"passages": [], "bold": []}):
            entries |= dict.fromkeys([(page, anchor) for anchor in anchors], entry)
            entries.setdefault((page, ""), entry)
            entry |= {**place, "anchor": anchors[0]}
    if GLOSSARY in app.env.all_docs:
        named = [(term, term.names) for term in read_terms(app.srcdir)]
        named += [(row, _typed_names(row.heading)) for row in read_rows(app.srcdir)]
        for term, names in named:
            # A link names a heading by MyST's slug, which is not always its id.
            slug = app.env.metadata[term.page]["myst_slugs"].get(term.section)
            if taught := entries.get((term.page, slug[1] if slug else "")):
                taught["defines"] += names
    if REFERENCES in app.env.all_docs:
        entries |= {(REFERENCES, work["anchor"]): work for work in _works(app.srcdir)}
    index = list({id(entry): entry for entry in entries.values()}.values())
    script = f"window.searchIndex = {json.dumps(index, ensure_ascii=False)};"
    Path(app.outdir, "searchindex.js").write_text(script, encoding="utf-8")
    Path(app.outdir, "_static", "searchtools.js").write_text("")


def _typed_names(cell: str) -> list[str]:
    r"""How a reader would type each name in a table's cell. ``$\kappa_k$`` is κ_k, κ or kappa."""
    if not cell.startswith("$"):
        return cell.split(", ")
    names = []
    for tex in cell.strip("$").split(r",\ "):
        plain = re.sub(r"\\hat (\w)", r"\1 hat", _with_greek_letters(tex))
        names.append(re.sub(r"\\math\w+ ?|[{}]", "", plain))
        if (command := re.match(r"\\([A-Za-z]+)", tex)) and command[1] in GREEK:
            names += [GREEK[command[1]], command[1].removeprefix("var")]
    return names


def _with_greek_letters(tex: str) -> str:
    """MathJax sets these as it does their commands, and a search can find them."""
    return re.sub(r"\\([A-Za-z]+)", lambda command: GREEK.get(command[1], command[0]), tex)


def _works(root: Path) -> Iterator[Entry]:
    """An entry for each cited work. These join their page only as it is written."""
    bibliography = root / f"{REFERENCES}.bib"
    for key in cited_works(bibliography):
        place = {"page": f"{REFERENCES}.html", "chapter": "References", "anchor": key}
        title, passage = authors_and_year(bibliography, key), cited_work(bibliography, key, "text")
        yield {"title": title, "defines": [], "passages": [passage], "bold": [], **place}


def _entries(element: nodes.Element, entry: Entry) -> Iterator[tuple[list[str], Entry]]:
    """Add the text within `element` to `entry`, and yield the parts that are entries themselves."""
    for child in element.children:
        if not isinstance(child, nodes.Element) or isinstance(child, HIDDEN) or _is_unseen(child):
            continue
        own = entry
        if heading := _heading(child):
            anchors, title, names = heading
            own = {"title": title, "defines": names, "passages": [], "bold": []}
            yield anchors, own
        if isinstance(child, nodes.literal_block | nodes.doctest_block):
            own["code"] = f"{own.get('code', '')}\n{child.astext()}"
        elif isinstance(child, addnodes.desc_signature):
            own["code"] = child.astext()
        elif isinstance(child, nodes.TextElement) and not isinstance(child, nodes.title):
            own["passages"].append(_text(child))
            own["bold"] += [_text(bold) for bold in child.findall(nodes.strong)]
        else:
            yield from _entries(child, own)


def _is_unseen(element: nodes.Element) -> bool:
    """Whether it is for screen readers, or the text that stands in for a figure."""
    stand_in = element.get("mime_type") == "text/plain" and len(element.parent) > 1
    return stand_in or "visually-hidden" in element["classes"]


def _heading(element: nodes.Element) -> tuple[list[str], str, list[str]] | None:
    """The anchors, title and names of an element that is an entry of its own."""
    anchors = element["ids"]
    if isinstance(element, addnodes.desc) and (anchors := element[0]["ids"]):
        name = anchors[0].removeprefix("splinelib.")
        return anchors, name, [name, anchors[0], f"sl.{name}"]
    if not anchors:
        return None
    if match := NUMBERED.fullmatch(anchors[0]):
        label = f"{match[1].title()} {match[2]}.{match[3]}"
        titles = [_text(child) for child in element.children if isinstance(child, nodes.title)]
        words = re.sub(rf"^{match[1]}[\s\d.]*", "", "".join(titles), flags=re.IGNORECASE)
        words = words.strip().removeprefix("(").removesuffix(")")
        names = [label, f"{match[2]}.{match[3]}"] if match[1] == "equation" else [label]
        return anchors, f"{label}: {words}" if words else label, names
    if anchors[0].startswith("term-"):
        return anchors, _text(element.next_node(nodes.strong)).rstrip("."), []
    if isinstance(element, nodes.section) and isinstance(element[0], nodes.title):
        return anchors, _text(element[0]), []
    return None


def _text(node: nodes.Node) -> str:
    r"""The words of a node on one line, with each formula between ``\(`` and ``\)``."""

    def written(node: nodes.Node) -> str:
        if isinstance(node, nodes.math | nodes.math_block):
            return rf"\({_with_greek_letters(DISPLAY_ONLY.sub('', node.astext()))}\)"
        if isinstance(node, nodes.Text):
            return node.astext()
        return "" if isinstance(node, HIDDEN) else "".join(map(written, node.children))

    return " ".join(written(node).split())
