"""Cut a proof into steps, one for each sentence."""

import html
import re
from dataclasses import dataclass

from bs4 import Tag

from tools.slides.built_pages import SlideError, squeezed

SENTENCE_END = re.compile(r"[.?]\)?$")


@dataclass
class Step:
    """A sentence, with any formula that it displays."""

    html: str = ""
    text: str = ""


def steps_of(proof: Tag) -> list[Step]:
    """The steps of a proof, in order."""
    steps = [Step()]

    def add(markup: str, text: str, may_begin: bool) -> None:
        if may_begin and SENTENCE_END.search(_last_words(steps[-1].text)):
            steps.append(Step())
        steps[-1].html += markup
        steps[-1].text += text

    for block in proof.select(":scope > *"):
        if block.name != "p":
            add(str(block), block.text, may_begin=False)
            continue
        add(" ", " ", may_begin=True)
        for part in block.children:
            if isinstance(part, Tag):
                if part.text != "Proof.":
                    add(str(part), part.text, may_begin=False)
            else:
                for word in re.findall(r"\s+|\S+", part.text):
                    add(html.escape(word), word, may_begin=word.isspace())
    return [step for step in steps if step.text.strip()]


def position(steps: list[Step], opening: str) -> int:
    """The place of the one step that opens with these words."""
    found = [i for i, step in enumerate(steps) if squeezed(step.text).startswith(opening)]
    if len(found) != 1:
        raise SlideError(f'{len(found)} sentences of the proof open with "{opening}"')
    return found[0]


def _last_words(text: str) -> str:
    r"""The text without the ``\tag`` and ``\]`` that follow a display's own full stop."""
    return re.sub(r"\}?\s*(?:\\tag\{[\d.]+\})?\s*\\\]$", "", text.rstrip()).rstrip()
