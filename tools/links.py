"""Link what the prose mentions: numbered things, and terms of the glossary."""

import itertools
import re
from collections.abc import Callable, Iterator

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode

from tools.conventions import NUMBERED_KINDS
from tools.glossary import EVERYDAY_WORDS, GLOSSARY, read_terms

_NUMBER = r"\d+\.\d+(?!\.?\d)"
# "Theorem 4.5" or "Figures 2.2, 6.4 and 7.6", unless it is "their" theorem; or "(4.10)".
MENTION = re.compile(
    r"(?P<foreign>\b(?:[Tt]heir|[Hh]is|[Hh]er|[Ii]ts)\s+)?"
    rf"\b(?P<kind>{'|'.join(NUMBERED_KINDS)})"
    rf"(?:\s{_NUMBER}|s\s{_NUMBER}(?:(?:,|\sand|\sor|\sto)\s{_NUMBER})*)"
    rf"|(?:\b[Ee]quation\s|(?<![\w)]))\({_NUMBER}\)"
)
NOT_PROSE = (
    *(nodes.reference, nodes.title, nodes.rubric, nodes.comment, nodes.raw, nodes.system_message),
    *(nodes.literal, nodes.FixedTextElement, nodes.math, nodes.citation, addnodes.desc_signature),
)

# Where a link starts and ends in a text, and the link, which is still empty.
Span = tuple[int, int, nodes.Element]


def join_texts(element: nodes.Element) -> None:
    """Merge neighbouring texts, which Markdown leaves apart at each line's end."""
    children: list[nodes.Node] = []
    for is_text, group in itertools.groupby(element.children, lambda n: isinstance(n, nodes.Text)):
        run = list(group)
        children += [nodes.Text("".join(map(str, run)))] if is_text else run
    element[:] = children


def _prose(element: nodes.Element) -> Iterator[nodes.Text]:
    """The texts that may take a link, in reading order."""
    join_texts(element)
    for child in list(element.children):
        if isinstance(child, nodes.Text):
            yield child
        elif isinstance(child, nodes.Element) and _is_prose(child):
            yield from _prose(child)


def _is_prose(element: nodes.Element) -> bool:
    # A drop-down's summary is a button, which must hold no link.
    set_apart = {"visually-hidden", "cited-work", "sd-summary-text"} & set(element["classes"])
    return not (set_apart or isinstance(element, NOT_PROSE))


def _link_prose(doctree: nodes.document, find: Callable[[nodes.Text], Iterator[Span]]) -> None:
    for text in _prose(doctree):
        pieces: list[nodes.Node] = []
        done = 0
        for start, end, link in find(text):
            link[:] = [nodes.Text(text[start:end])]
            pieces += [nodes.Text(text[done:start]), link]
            done = end
        if pieces:
            # Equal texts compare equal, so look for this very one.
            place = next(i for i, child in enumerate(text.parent.children) if child is text)
            text.parent[place : place + 1] = [*pieces, nodes.Text(text[done:])]


def numbered_mentions(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and anchor of each numbered thing that a text mentions."""
    for mention in MENTION.finditer(text):
        if not mention["foreign"]:
            kind = (mention["kind"] or "equation").lower()
            numbers = list(re.compile(_NUMBER).finditer(text, *mention.span()))
            for number in numbers:
                start = mention.start() if number is numbers[0] else number.start()
                end = mention.end() if number is numbers[-1] else number.end()
                yield start, end, f"{kind}-{number[0].replace('.', '-')}"


def _is_table_value(text: str, start: int) -> bool:
    """Whether this is a bare number in brackets in a table's cell, such as "925 ms (4.2)"."""
    return (
        text[start] == "("
        and isinstance(text, nodes.Text)
        and isinstance(text.parent.parent, nodes.entry)
    )


def link_mentions(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Link each mention of a box, figure or equation to it, and re-aim written links that miss."""
    homes = {
        anchor: page
        for page, metadata in app.env.metadata.items()
        for anchor in metadata.get("myst_slugs", {})
    }

    def find(text: str) -> Iterator[Span]:
        for start, end, anchor in numbered_mentions(text):
            if anchor in homes and not _is_table_value(text, start):
                yield start, end, make_refnode(app.builder, docname, homes[anchor], anchor, [])

    for written in list(doctree.findall(nodes.reference)):
        found = list(find(written.astext()))
        if [span[:2] for span in found] == [(0, len(written.astext()))]:
            aimed = found[0][2]
            aimed += written.children
            written.parent.replace(written, aimed)
    _link_prose(doctree, find)


def link_terms(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Link a chapter's first use of each term to its entry in the glossary."""
    if GLOSSARY not in app.env.all_docs or not str(app.env.doc2path(docname)).endswith(".ipynb"):
        return
    terms = read_terms(app.srcdir)
    # The longest name wins, so that "spline" is not found within "smoothing spline".
    names = [(name, term) for term in terms for name in term.names]
    names.sort(key=lambda pair: -len(pair[0]))
    pattern = re.compile("|".join(f"({_name_pattern(name)})" for name, _ in names))
    used = set()

    def find(text: nodes.Text) -> Iterator[Span]:
        for match in pattern.finditer(text):
            term = names[(match.lastindex or 0) - 1][1]
            # "A penalty ties them together" is not about ties. Its own chapter, or italics, vouch.
            vouched = docname == term.page or isinstance(text.parent, nodes.emphasis | nodes.strong)
            doubtful = match[0].lower().removesuffix("s") in EVERYDAY_WORDS and not vouched
            if term.anchor not in used and not doubtful:
                used.add(term.anchor)
                link = make_refnode(app.builder, docname, GLOSSARY, term.anchor, [])
                link["classes"].append("glossary-term")
                yield *match.span(), link

    _link_prose(doctree, find)


def _name_pattern(name: str) -> str:
    """A name as a whole word, singular or plural, whatever the case of its first letter."""
    first = name[0] if name.isupper() else f"[{name[0].upper()}{name[0].lower()}]"
    rest = re.escape(name[1:]).replace(r"\ ", r"\s").replace("'", "['’]")
    return rf"(?<![\w-]){first}{rest}s?(?![\w-])"
