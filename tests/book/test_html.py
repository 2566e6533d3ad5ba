"""What can be checked in the built files, without a browser."""

import importlib
import inspect
import re
from functools import cache
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup

from tools.conventions import ALT_TEXT, NUMBERED_KINDS, read_box

NOT_PROSE = ["admonition-title", "caption-number", "visually-hidden"]


@cache
def parse(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@cache
def anchors(path):
    return {element["id"] for element in parse(path).select("[id]")}


def test_internal_links_lead_somewhere(built):
    broken = []
    for element in parse(built).select("a[href], img[src], source[srcset]"):
        address = element.get("href") or element.get("src") or element["srcset"]
        link = urlsplit(address)
        if link.scheme:
            continue
        target = (built.parent / unquote(link.path)).resolve() if link.path else built
        if not target.exists() or (link.fragment and unquote(link.fragment) not in anchors(target)):
            broken.append(address)
    assert broken == []


def test_each_numbered_mention_is_a_link_to_the_thing_itself(built):
    mention = rf"({'|'.join(NUMBERED_KINDS)}|[Ee]quation)\s\(?(\d+)\.(\d+)"
    missed = []
    for text in parse(built).select_one("article").find_all(string=re.compile(mention)):
        if text.find_parent(["script", "pre", "summary"]) or text.find_parent(class_=NOT_PROSE):
            continue
        address = (text.find_parent("a") or {}).get("href", "")
        for match in re.finditer(rf"(?<!heir )(?<!his )(?<!her )(?<!its ){mention}", text):
            anchor = "-".join(match.groups()).lower()
            if not (address.endswith(f"#{anchor}") or "references.html" in address):
                missed.append(match[0])
    assert missed == []


def test_a_terms_first_use_leads_to_the_glossary(book):
    links = parse(book / "chapters" / "07-choosing-lambda.html").select("a.glossary-term")
    addresses = [link["href"] for link in links]
    assert "glossary.html#term-leverage" in addresses
    assert len(set(addresses)) == len(addresses)


def test_the_summarys_chart_links_its_functions(book):
    functions = importlib.import_module("splinelib").__all__
    chart = parse(book / "chapters" / "summary.html").select(".decision-chart code")
    named = [code for code in chart if code.text in functions]
    assert named
    assert all(code.find_parent("a")["href"].endswith(code.text) for code in named)


def test_the_reference_takes_no_sentence_for_a_type(book):
    reference = parse(book / "chapters" / "api-curve-results.html")
    assert "Type:" not in [field.text for field in reference.select("dl.field-list > dt")]
    summaries = reference.select("dl.property > dd > p")
    assert any(entry.text.startswith("The diagonal of the smoother") for entry in summaries)


def test_a_page_and_its_images_weigh_under_a_megabyte(built):
    images = [built.parent / image["src"] for image in parse(built).select("article img")]
    assert sum(path.stat().st_size for path in [built, *images]) < 1_000_000


def test_no_dead_widget_or_unused_script_is_left(built):
    assert not re.search(r"vnd\.jupyter\.widget|thebe", built.read_text(encoding="utf-8"))
    assert not parse(built).select(".live-still")


def test_boxes_have_the_numbers_and_alt_text_written_in_their_notebook(built, source):
    cells = nbformat.read(source, 4).cells if source.suffix == ".ipynb" else []
    for box in filter(None, map(read_box, cells)):
        if box.number:
            element = parse(built).find(id=box.label)
            heading = element.select_one(".admonition-title, figcaption")
            assert re.match(rf"\s*{box.kind} {box.number}\b", heading.text)
        if box.kind == "Figure":
            description = element.select_one(".visually-hidden") or element.img["alt"]
            shown = getattr(description, "text", description)
            assert len(shown.split()) == len(ALT_TEXT.search(box.body)[1].split())
    assert all(image.get("alt") for image in parse(built).select("article img"))


@pytest.mark.parametrize("name", ["", ".datasets", ".exercises", ".figures", ".sklearn"])
def test_the_reference_covers_every_public_name(book, name):
    module = importlib.import_module(f"splinelib{name}")
    public = [name for name in module.__all__ if not inspect.ismodule(getattr(module, name))]
    documented = set().union(*map(anchors, (book / "chapters").glob("api-*.html")))
    assert [name for name in public if f"{module.__name__}.{name}" not in documented] == []
