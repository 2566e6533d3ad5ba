"""The plain-Markdown forms that the notebooks use for boxes, captions and drop-downs.

They read well in JupyterLab as they stand. `tools.to_myst` turns them into directives for the
book, and `tools.chapter_checks` verifies them. CONTRIBUTING.md shows an example of each.
"""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

THEOREM_KINDS = ("Theorem", "Lemma", "Definition", "Corollary", "Proposition")
NUMBERED_KINDS = (*THEOREM_KINDS, "Exercise", "Question", "Figure")
CALLOUT_CLASSES = {
    "Goals": "note",
    "Try it": "tip",
    "Note": "note",
    "Often repeated, and wrong": "error",
    "Common mistakes": "warning",
    "Take-away": "take-away",
}
RIGHT, WRONG = "**Right.**", "**No.**"
TAB_TAG = "tab:"
LIBRARY = "../splinelib/"  # how a link to a module begins

DETAILS = re.compile(
    r"<details>\s*<summary>(?P<summary>[^\n]*?)</summary>\s*(?P<body>.*?)\s*</details>", re.DOTALL
)
ALT_TEXT = re.compile(r"<!-- alt:\s*(.*?)\s*-->", re.DOTALL)
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
CODE = re.compile(r"^```.*?^```|`[^`\n]+`", re.DOTALL | re.MULTILINE)
CHECK_CALL = re.compile(r'^check\("(?P<number>\d+\.\d+)", (?P<function>\w+)\)', re.MULTILINE)

_NUMBER = r" (?P<number>\d+\.\d+)"
_GRADE = r"(?P<grade>(?:pen|keyboard), (?:easy|medium|hard))"
_OPENINGS = [
    re.compile(rf"\*\*{opening}\*\*\s*")
    for opening in (
        rf"(?P<kind>{'|'.join(THEOREM_KINDS)}){_NUMBER}(?: \((?P<title>.+?)\))?\.",
        rf"(?P<kind>Exercise){_NUMBER} \({_GRADE}\): (?P<title>.+?)(?:\.|(?<=[?!]))",
        rf"(?P<kind>Question|Figure){_NUMBER}\.",
        rf"(?P<kind>Proof|{'|'.join(CALLOUT_CLASSES)})\.",
    )
]


@dataclass(frozen=True)
class Box:
    """A Markdown cell that opens with bold words such as ``**Theorem 4.1 (Title).**``."""

    kind: str
    body: str
    number: str = ""
    title: str = ""
    grade: str = ""

    @property
    def label(self) -> str:
        """The anchor that links use, such as ``theorem-4-1``."""
        return f"{self.kind.lower()}-{self.number.replace('.', '-')}"


def read_box(cell: NotebookNode) -> Box | None:
    """Return the box that a cell holds, or None for code and ordinary prose."""
    if cell.cell_type == "markdown":
        for opening in _OPENINGS:
            if match := opening.match(cell.source):
                return Box(body=cell.source[match.end() :], **match.groupdict(default=""))
    return None


def tags(cell: NotebookNode) -> list[str]:
    """Return a cell's tags."""
    return list(cell.metadata.get("tags", []))


def source_page(path: str) -> str:
    """Return the name of the book's page that shows a file such as ``splinelib/arrays.py``."""
    return f"source/{path.removeprefix('splinelib/').removesuffix('.py')}"
