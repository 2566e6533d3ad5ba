"""The guide's plans lead to sections and exercises that exist, and leave none out."""

import re

import pytest

from tools import CHAPTERS, ROOT
from tools.look_ups import anchors, read_page
from tools.notebook_links import LINK

GUIDE = (CHAPTERS / "instructors.md").read_text(encoding="utf-8")
TEN_WEEKS = GUIDE.split("## Ten weeks")[1].split("\n## ")[0]
ENTRIES = re.findall(r"^- (.*[Cc]hapter.*)", TEN_WEEKS, re.MULTILINE)
CLOSING = ("The answer", "Check yourself", "Exercises", "Notes on the literature")


@pytest.fixture(scope="module")
def places():
    """For each page that the guide links to, the cell and the heading at each anchor."""
    pages = {link["page"] or "instructors.md" for link in LINK.finditer(GUIDE)}
    return {page: anchors(read_page(CHAPTERS / page)) for page in pages if "/" not in page}


def test_every_link_resolves(places):
    for link in LINK.finditer(GUIDE):
        page = link["page"] or "instructors.md"
        if deck := re.fullmatch(r"\.\./slides/(.*)\.html", page):
            assert deck[1] == "index" or (ROOT / "slides" / f"{deck[1]}.md").exists()
        else:
            assert (link["anchor"] or "") in places[page], link[0]


def test_every_entry_links_to_sections_by_their_names_and_to_exercises(places):
    assert re.findall(r"\*\*Week (\d+)", TEN_WEEKS) == [str(week) for week in range(1, 11)]
    for entry in ENTRIES:
        links = [link for link in LINK.finditer(entry) if link["anchor"]]
        exercises = [link for link in links if link["anchor"].startswith("exercise-")]
        sections = [link for link in links if link not in exercises]
        assert exercises and sections, entry
        for link in exercises:
            assert link["anchor"] == "exercise-" + link["text"].replace(".", "-")
        for link in sections:
            assert link["text"] == places[link["page"]][link["anchor"]][1]


def test_the_ten_weeks_take_each_section_of_their_chapters_once(places):
    taught = {}
    for entry in ENTRIES:
        for link in LINK.finditer(entry):
            if link["anchor"] and not link["anchor"].startswith("exercise-"):
                order = [anchor for anchor, (_, heading) in places[link["page"]].items() if heading]
                seen = taught.setdefault(link["page"], [])
                if entry[: link.start()].endswith(" to "):
                    seen += order[order.index(seen[-1]) + 1 : order.index(link["anchor"])]
                seen.append(link["anchor"])
    assert len(taught) == 20
    for page, seen in taught.items():
        assert len(seen) == len(set(seen)), page
        for anchor, (cell, heading) in places[page].items():
            if f"\n## {heading}\n" in f"\n{cell.source}\n" and not heading.startswith(CLOSING):
                assert anchor in seen, page
