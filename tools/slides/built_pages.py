"""Find figures, theorems and printed outputs in the book's built pages."""

import copy
from pathlib import Path

from bs4 import BeautifulSoup, SoupStrainer, Tag


class SlideError(ValueError):
    """A slide is malformed, or names something that the book does not have."""


def squeezed(text: str) -> str:
    """The text with one space between words."""
    return " ".join(text.split())


class BuiltPages:
    """The chapters in `folder`. Each is parsed once, when it is first needed."""

    def __init__(self, folder: Path) -> None:
        self._paths = {int(path.name[:2]): path for path in folder.glob("[0-9][0-9]-*.html")}
        self._articles: dict[int, Tag] = {}

    def find(self, anchor: str) -> Tag:
        """The element at an anchor such as ``theorem-4-2``."""
        found = self._article(_chapter(anchor)).find(id=anchor)
        if not isinstance(found, Tag):
            raise SlideError(f"the book has no {anchor}")
        return found

    def address(self, anchor: str) -> str:
        """The link to an anchor, from a deck."""
        self.find(anchor)
        return f"../chapters/{self._paths[_chapter(anchor)].name}#{anchor}"

    def proof(self, anchor: str) -> Tag:
        """The proof that comes after the statement at `anchor`, and before any other."""
        following = self.find(anchor).find_next("div", class_="proof")
        if not isinstance(following, Tag) or following.select(".admonition-title"):
            raise SlideError(f"the book has no proof of {anchor}")
        return following

    def output(self, chapter: int, words: str) -> str:
        """The one printed output of a chapter that holds `words`."""
        printed = [pre.text for pre in self._article(chapter).select(".cell_output pre")]
        found = [text for text in printed if squeezed(words) in squeezed(text)]
        if len(found) != 1:
            raise SlideError(f'{len(found)} outputs of chapter {chapter} hold "{words}"')
        return found[0].rstrip()

    def _article(self, chapter: int) -> Tag:
        if chapter not in self._paths:
            raise SlideError(f"the book has no chapter {chapter}")
        if chapter not in self._articles:
            page = self._paths[chapter].read_text(encoding="utf-8")
            only = SoupStrainer("article")
            self._articles[chapter] = BeautifulSoup(page, "html.parser", parse_only=only)
        return self._articles[chapter]


def detached(element: Tag) -> Tag:
    """A copy for a slide, without the links and ids that belong to its page."""
    element = copy.copy(element)
    for permalink in element.select(".headerlink"):
        permalink.decompose()
    for link in element.select("a"):
        link.unwrap()
    for section in element.select("section"):
        section.name = "div"  # reveal.js takes every section for a slide
    for named in [element, *element.select("[id]")]:
        del named["id"]
    return element


def _chapter(anchor: str) -> int:
    return int(anchor.split("-")[-2])
