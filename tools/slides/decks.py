"""Read a deck from Markdown. Each heading opens a slide, which ends with ``Notes, 3 min: ...``."""

import html
import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from tools.links import numbered_mentions
from tools.slides.built_pages import BuiltPages, SlideError
from tools.slides.references import Quotation, quote

SLIDE = re.compile(
    r"##? (?P<title>[^\n]+)\n(?P<body>.*)^Notes, (?P<minutes>\d+) min:(?P<notes>.+)",
    re.DOTALL | re.MULTILINE,
)
REFERENCE = re.compile(r"^\{\{(.*)\}\}[ \t]*$", re.MULTILINE)


def _for_mathjax(tex: str, options: dict[str, bool]) -> str:
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(html.escape(tex))


MARKDOWN = (
    MarkdownIt("commonmark", {"typographer": True})
    .enable(["table", "smartquotes"])
    .use(dollarmath_plugin, renderer=_for_mathjax, double_inline=True, allow_labels=False)
)


@dataclass
class Slide:
    """One slide. `body` and `notes` are HTML, and `links` gives the address of each source."""

    title: str
    body: str
    notes: str
    minutes: int
    links: dict[str, str]
    quotations: list[Quotation]


@dataclass
class Deck:
    """A lecture, whose first slide is its title."""

    name: str
    slides: list[Slide]

    @property
    def minutes(self) -> int:
        """The time that the notes allow for the whole lecture."""
        return sum(slide.minutes for slide in self.slides)

    @property
    def live_figures(self) -> dict[str, str]:
        """The HTML of each live figure, by its anchor."""
        quotations = [each for slide in self.slides for each in slide.quotations]
        return {each.anchor: each.live_figure for each in quotations if each.live_figure}


def read_deck(path: Path, pages: BuiltPages) -> Deck:
    """Read the deck at `path`, with what it takes from `pages`."""
    slides = []
    text = path.read_text(encoding="utf-8").strip()
    for source in re.split(r"\n(?=## )", text):
        try:
            slides.append(_read_slide(source, pages))
        except SlideError as fault:
            heading = source.partition("\n")[0].lstrip("# ")
            raise SlideError(f'slides/{path.name}, slide "{heading}": {fault}') from fault
    return Deck(path.stem, slides)


def _read_slide(source: str, pages: BuiltPages) -> Slide:
    if not (parts := SLIDE.fullmatch(source)):
        raise SlideError('it must open with a heading, and end with "Notes, 3 min: ..."')
    for _, _, anchor in numbered_mentions(source):
        pages.find(anchor)
    first, *rest = REFERENCE.split(parts["body"])
    quotations = [quote(reference.strip(), pages) for reference in rest[::2]]
    body = _html(first)
    for quotation, after in zip(quotations, rest[1::2], strict=True):
        body += quotation.html + _html(after)
    if "{{" in re.sub(r"\$.*?\$", "", REFERENCE.sub("", source)):
        raise SlideError("a reference must have a line to itself")
    notes = _html(parts["notes"]) + "".join(note for each in quotations for note in each.notes)
    links = {_name(each.anchor): pages.address(each.anchor) for each in quotations if each.anchor}
    title = MARKDOWN.renderInline(parts["title"])
    return Slide(title, body, notes, int(parts["minutes"]), links, quotations)


def _html(markdown: str) -> str:
    """Render Markdown. The items of a list written with ``+`` appear one at a time."""
    tokens = MARKDOWN.parse(markdown)
    for token in tokens:
        if token.type == "list_item_open" and token.markup == "+":
            token.attrSet("class", "fragment")
    return str(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))


def _name(anchor: str) -> str:
    kind, chapter, number = anchor.split("-")
    return f"{kind.title()} {chapter}.{number}"
