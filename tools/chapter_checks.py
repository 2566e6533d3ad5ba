"""What every notebook of the book must satisfy. Each check yields its complaints as sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from tools.conventions import (
    ALT_TEXT,
    CHECK_CALL,
    CODE,
    DETAILS,
    NUMBERED_KINDS,
    RIGHT,
    THEOREM_KINDS,
    WRONG,
    Box,
    read_box,
    tags,
)
from tools.listings import fill_listings
from tools.prose_numbers import output_text, unsupported_numbers
from tools.refresh import STORED_TYPES
from tools.stubs import blank_stubs

# What a notebook may set under "book" in its metadata, with the defaults.
SETTINGS = {"case_study": False, "live_figure": True}
NOTES_HEADING = re.compile(r"^## Notes on the literature$", re.MULTILINE)
SECTION_HEADING = re.compile(r"##? ")
MYST_SYNTAX = re.compile(r"^(?:```+\{|:::|\([\w-]+\)=$)|\{[a-z:]+\}`[^`]+`", re.MULTILINE)
NUMBERED_OPENING = re.compile(rf"^\*\*(?:(?:{'|'.join(NUMBERED_KINDS)}) \d|Proof)", re.MULTILINE)
# The stored text of a Matplotlib figure, and of one from splinelib.figures.
STATIC_FIGURE = re.compile(r"^<Figure size ", re.MULTILINE)
LIVE_FIGURE = re.compile(r"^<Live figure", re.MULTILINE)
# Code that sets panels side by side, and words that say where a panel is.
SIDE_BY_SIDE = re.compile(r"subplots\(\s*\d+,\s*[2-9]|ncols=[2-9]|subplot_mosaic")
_SIDE = "(?:left|right|above|below|top|bottom|upper|lower)"
PLACING = re.compile(
    rf"\({_SIDE}\)|(?:^|[.;] ){_SIDE}(?:[,:]| is| are)|\bon the (?:left|right)\b(?! of)"
    rf"|\b{_SIDE}(?:-hand)? (?:one|panel|plot|row|column)",
    re.IGNORECASE,
)


def problems(notebook: NotebookNode, chapter: int | None) -> list[str]:
    """Return every complaint about a notebook. `chapter` is None for the landing page."""
    found = [*stored_outputs(notebook), *plain_markdown(notebook), *prose_numbers(notebook)]
    if chapter is not None:
        found += [*captions(notebook), *questions(notebook), *exercises(notebook)]
        found += stubs(notebook)
        found += [*numbering(notebook, chapter), *required_parts(notebook), *notes(notebook)]
    return found


def stored_outputs(notebook: NotebookNode) -> Iterator[str]:
    """Outputs are text from one run from top to bottom, and nbval compares them all."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if [cell.execution_count for cell in cells] != list(range(1, len(cells) + 1)):
        yield "the cells were not run once, in order: run `make refresh`"
    for cell in cells:
        if any(set(output.get("data", ())) - set(STORED_TYPES) for output in cell.outputs):
            yield f"{_name(cell)} stores an image or widget: run `make refresh`"
        if any(output.get("name") == "stderr" for output in cell.outputs):
            yield f"{_name(cell)} writes to stderr"
        escapes = {tag for tag in tags(cell) if tag.startswith("nbval")}
        if "remove-output" in tags(cell):
            escapes.discard("nbval-ignore-output")
        if escapes or "NBVAL_" in cell.source:
            yield f"{_name(cell)} shows an output that nbval does not compare"


def plain_markdown(notebook: NotebookNode) -> Iterator[str]:
    """Markdown reads well in bare JupyterLab, converts in full, and shows current listings."""
    for cell in notebook.cells:
        if cell.cell_type != "markdown":
            continue
        box = read_box(cell)
        prose = CODE.sub("", box.body if box else cell.source)
        if MYST_SYNTAX.search(cell.source):
            yield f"{_name(cell)} has MyST syntax, which JupyterLab shows raw"
        if NUMBERED_OPENING.search(prose):
            yield f"{_name(cell)} has a box that is misspelt or does not start the cell"
        if "<details" in DETAILS.sub("", prose):
            yield f"{_name(cell)} has a drop-down that is malformed"
        if box and re.search(r"^#+ ", prose, re.MULTILINE):
            yield f"{_name(cell)} has a heading inside a box"
        if fill_listings(cell.source) != cell.source:
            yield f"{_name(cell)} has a listing that differs from its source: run `make refresh`"


def prose_numbers(notebook: NotebookNode) -> Iterator[str]:
    """A decimal in the prose comes from a cell, or is declared not to."""
    for cell, number in unsupported_numbers(notebook):
        yield (
            f"{_name(cell)} states {number}, which is in no code or output: "
            f"print it, or add <!-- numbers: {number} (reason) -->"
        )


def captions(notebook: NotebookNode) -> Iterator[str]:
    """Figures and captions come in pairs, and each caption has alt text."""
    for cell, following in pairwise([*notebook.cells, new_markdown_cell()]):
        shown = output_text(cell)
        figures = len(STATIC_FIGURE.findall(shown) + LIVE_FIGURE.findall(shown))
        displays = sum("data" in output for output in cell.get("outputs", []))
        caption = read_box(following)
        if caption and caption.kind == "Figure":
            if displays != 1:
                yield f"Figure {caption.number} must follow a cell that displays exactly one thing"
            if not any(ALT_TEXT.findall(caption.body)):
                yield f"Figure {caption.number} has no <!-- alt: text -->"
            words = ALT_TEXT.sub("", caption.body)
            if SIDE_BY_SIDE.search(cell.source) and (placing := PLACING.search(words)):
                yield (
                    f'Figure {caption.number} says "{placing[0].strip(".; ")}", but a phone stacks '
                    "its panels: name them by their titles or their order"
                )
        elif figures:
            yield f"{_name(cell)} draws a figure, and no caption follows"


def questions(notebook: NotebookNode) -> Iterator[str]:
    """A question has one right option and some wrong ones, each with a reason."""
    for question in _boxes(notebook, "Question"):
        answers = [option["body"] for option in DETAILS.finditer(question.body)]
        right = sum(answer.startswith(RIGHT) for answer in answers)
        wrong = sum(answer.startswith(WRONG) for answer in answers)
        if right != 1 or wrong == 0 or right + wrong != len(answers):
            yield f"Question {question.number} needs one {RIGHT} option, and the others {WRONG}"
        if any(answer in (RIGHT, WRONG) for answer in answers):
            yield f"Question {question.number} has an option without a reason"


def exercises(notebook: NotebookNode) -> Iterator[str]:
    """An exercise has a hint and a solution, and one with a checker shows the checker's."""
    for exercise, text in _exercise_texts(notebook):
        summaries = {details["summary"] for details in DETAILS.finditer(text)}
        for part in sorted({"Hint", "Solution"} - summaries):
            yield f"Exercise {exercise.number} has no {part}"
        for call in CHECK_CALL.finditer(text):
            if call["number"] != exercise.number:
                yield f"Exercise {exercise.number} calls the checker of {call['number']}"
            if f"<!-- include: solution {exercise.number} -->" not in text:
                yield f"Exercise {exercise.number} does not include its checker's solution"


def stubs(notebook: NotebookNode) -> Iterator[str]:
    """The readers' copies, whose stubs are written afresh, lose none of the chapter's code."""
    blanked = NotebookNode(notebook)
    blank_stubs(blanked)
    for cell in notebook.cells:
        if cell not in blanked.cells:
            yield f"{_name(cell)} is not an exercise's one blank stub: see CONTRIBUTING.md"


def numbering(notebook: NotebookNode, chapter: int) -> Iterator[str]:
    """Each kind of box counts up from 1. Theorems and their like share a counter."""
    for kinds in (THEOREM_KINDS, ("Figure",), ("Exercise",), ("Question",)):
        for count, box in enumerate(_boxes(notebook, *kinds), start=1):
            if box.number != f"{chapter}.{count}":
                yield f"{box.kind} {box.number} should be numbered {chapter}.{count}"


def required_parts(notebook: NotebookNode) -> Iterator[str]:
    """A chapter has its callouts, a live figure, and enough for the reader to do."""
    settings = SETTINGS | notebook.metadata.get("book", {})
    for name, value in settings.items():
        if name not in SETTINGS or not isinstance(value, bool):
            yield f"the metadata sets {name!r}: only {' and '.join(SETTINGS)} may be true or false"
    is_case_study, has_live_figure = bool(settings["case_study"]), bool(settings["live_figure"])
    minimum = {
        "Goals": 1,
        "Common mistakes": 1,
        "Take-away": 1,
        "Question": 3,
        "Exercise": 2 if is_case_study else 4,
        "code exercise": 1 if is_case_study else 2,
        "live figure": int(has_live_figure),
        "Try it": int(has_live_figure),
    }
    counts = {kind: len(_boxes(notebook, kind)) for kind in minimum}
    counts["code exercise"] = sum(len(CHECK_CALL.findall(cell.source)) for cell in notebook.cells)
    counts["live figure"] = sum(bool(LIVE_FIGURE.search(output_text(c))) for c in notebook.cells)
    for kind, needed in minimum.items():
        if counts[kind] < needed:
            yield f"the chapter has {counts[kind]} of '{kind}', and needs {needed}"
    difficulties = {box.grade.split()[-1] for box in _boxes(notebook, "Exercise")}
    if len(difficulties) == 1 and not is_case_study:
        yield "the exercises are all of one difficulty"


def notes(notebook: NotebookNode) -> Iterator[str]:
    """The notes on the literature come after the take-away."""
    for cell in notebook.cells:
        if (box := read_box(cell)) and box.kind == "Take-away":
            return
        if NOTES_HEADING.search(cell.source):
            yield "the notes on the literature come before the take-away"


def _boxes(notebook: NotebookNode, *kinds: str) -> list[Box]:
    return [box for box in map(read_box, notebook.cells) if box and box.kind in kinds]


def _exercise_texts(notebook: NotebookNode) -> list[tuple[Box, str]]:
    """Pair each exercise with the source of its cells, up to the next exercise or section."""
    found: list[tuple[Box, list[str]]] = []
    is_open = False
    for cell in notebook.cells:
        box = read_box(cell)
        if box and box.kind == "Exercise":
            found.append((box, []))
            is_open = True
        elif cell.cell_type == "markdown" and SECTION_HEADING.match(cell.source):
            is_open = False
        if is_open:
            found[-1][1].append(cell.source)
    return [(exercise, "\n".join(sources)) for exercise, sources in found]


def _name(cell: NotebookNode) -> str:
    return f'the cell "{" ".join(cell.source.split())[:50]}..."'
