"""What a line such as ``{{ figure-1-2 }}`` puts on a slide, and adds to its notes."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from string import ascii_uppercase

from bs4 import Tag

from tools.conventions import THEOREM_KINDS
from tools.slides.built_pages import BuiltPages, SlideError, detached
from tools.slides.proofs import position, steps_of

STATEMENT = rf"(?:{'|'.join(THEOREM_KINDS).lower()})-\d+-\d+"


@dataclass
class Quotation:
    """Something from the book, as HTML. A live figure also has a page of its own."""

    html: str
    anchor: str = ""
    notes: list[str] = field(default_factory=list)
    live_figure: str = ""


def quote(reference: str, pages: BuiltPages) -> Quotation:
    """Look up what stands between a pair of double braces."""
    for pattern, look_up in FORMS.items():
        if match := re.fullmatch(pattern, reference):
            return look_up(pages, *match.groups())
    raise SlideError(f'"{reference}" is no kind of reference')


def _figure(pages: BuiltPages, anchor: str) -> Quotation:
    figure = pages.find(anchor)
    notes = [str(detached(caption)) for caption in figure.select("figcaption > p")]
    if image := figure.img:
        source, description = (html.escape(str(image[name])) for name in ("src", "alt"))
        return Quotation(f'<img class="plot" src="{source}" alt="{description}">', anchor, notes)
    following = figure.find_next(class_="admonition")
    if isinstance(following, Tag) and following.text.split()[:2] == ["Try", "it"]:
        notes += [str(detached(advice)) for advice in following.select("p:not(.admonition-title)")]
    # In a frame, the figure measures itself and the pointer in its own pixels, at any scale.
    title = html.escape(figure.select(".visually-hidden")[0].text)
    frame = f'<div class="live"><iframe src="{anchor}.html" title="{title}"></iframe></div>'
    return Quotation(frame, anchor, notes, live_figure=str(figure.select(".text_html")[0]))


def _statement(pages: BuiltPages, anchor: str) -> Quotation:
    return Quotation(str(detached(pages.find(anchor))), anchor)


def _equation(pages: BuiltPages, anchor: str) -> Quotation:
    # The comma or full stop at its end belongs to the chapter's sentence.
    display = re.sub(r"(?<!\\)[.,](?=[\s}]*\\tag)", "", str(detached(pages.find(anchor))))
    return Quotation(display, anchor)


def _proof(pages: BuiltPages, anchor: str, first: str | None, until: str | None) -> Quotation:
    steps = steps_of(detached(pages.proof(anchor)))
    start = position(steps, first) if first else 0
    end = position(steps, until) if until else len(steps)
    if start >= end:
        raise SlideError(f"that part of the proof of {anchor} is empty")
    items = "".join(f'<li class="fragment">{step.html}</li>' for step in steps[start:end])
    return Quotation(f'<ol class="steps" start="{start + 1}">{items}</ol>', anchor)


def _question(pages: BuiltPages, anchor: str) -> Quotation:
    question = detached(pages.find(anchor))
    options, notes, answer = "", [], ""
    for letter, option in zip(ascii_uppercase, question.select(".option"), strict=False):
        words = option.select(".sd-summary-text")[0].decode_contents()
        reason = option.select(".sd-summary-content")[0].decode_contents()
        is_right = "option-right" in option.get_attribute_list("class")
        options += f'<li class="{"right" if is_right else "wrong"}">{words}</li>'
        notes.append(reason.replace("<strong>", f"<strong>{letter}. ", 1))
        answer = notes[-1] if is_right else answer
        option.decompose()
    question.select(".admonition-title")[0].decompose()
    shown = (
        f'<div class="vote">{question.decode_contents()}<ol>{options}</ol>'
        f'<div class="answer fragment">{answer}</div></div>'
    )
    return Quotation(shown, anchor, notes)


def _output(pages: BuiltPages, chapter: str, words: str) -> Quotation:
    return Quotation(f"<pre>{html.escape(pages.output(int(chapter), words))}</pre>")


FORMS: dict[str, Callable[..., Quotation]] = {
    r"(figure-\d+-\d+)": _figure,
    rf"({STATEMENT})": _statement,
    r"(equation-\d+-\d+)": _equation,
    rf'proof of ({STATEMENT})(?: from "(.+?)")?(?: until "(.+?)")?': _proof,
    r"(question-\d+-\d+)": _question,
    r'output of chapter (\d+) with "(.+)"': _output,
}
