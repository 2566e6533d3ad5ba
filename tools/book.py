"""The Sphinx extension that makes the book's pages from plain notebooks."""

import re

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.typing import ExtensionMetadata

from tools.api_downloads import write_reference_downloads
from tools.api_links import AimAtEntries, forward_visitors
from tools.api_reference import (
    Example,
    PublicNames,
    keep_first_line_whole,
    link_to_members,
    name_public_base,
    place_examples,
)
from tools.chapter_downloads import drop_stills, write_downloads
from tools.downloads import wrap_downloads
from tools.glossary import anchor_terms
from tools.launch_buttons import add_launch_buttons
from tools.links import link_mentions, link_terms
from tools.maths import anchor_equations, bind_punctuation, copy_mathjax, keep_maths_as_written
from tools.plots import add_versions, draw_for_phones_too, shrink_plots
from tools.search_index import start_index_afresh, typeset_excerpts, write_search_index
from tools.slides import add_slides, link_to_slides
from tools.sphinx_workarounds import (
    run_notebooks_in_parallel,
    share_out_notebooks,
    stop_workers,
    write_single_page_as_html,
)
from tools.tabs import gather_tabs
from tools.to_myst import convert

NUMBERED_LABEL = re.compile(r"[a-z]+-(\d+)-(\d+)")


def convert_notebook(app: Sphinx, docname: str, source: list[str]) -> None:
    """Hand MyST-NB the converted notebook."""
    if str(app.env.doc2path(docname)).endswith(".ipynb"):
        notebook = nbformat.reads(source[0], as_version=4)
        convert(notebook)
        source[0] = nbformat.writes(notebook)


def register_anchors(app: Sphinx, doctree: nodes.document) -> None:
    """Let ``[text](page#anchor)`` reach theorems, citations and functions, not just headings."""
    slugs = app.env.metadata[app.env.docname].setdefault("myst_slugs", {})
    in_tree = [anchor for node in doctree.findall(nodes.Element) for anchor in node["ids"]]
    # Citations join the tree later, but have reserved their ids already.
    for anchor in [*in_tree, *doctree.ids]:
        slugs.setdefault(anchor, (None, anchor, anchor))


def make_ids_unique(app: Sphinx, doctree: nodes.document) -> None:
    """Number the ids that sphinx-proof and sphinx-exercise repeat on every box."""
    for node in doctree.findall(nodes.Element):
        if node["ids"] in (["proof"], ["proof-content"], ["exercise-content"]):
            node["ids"] = [f"{node['ids'][0]}-{app.env.new_serialno('box')}"]


def embolden_proofs(app: Sphinx, doctree: nodes.document) -> None:
    """Set the word that opens a proof in bold, as the notebook does."""
    for box in doctree.findall(nodes.admonition):
        if "proof" in box["classes"]:
            paragraph = box[0]
            rest = paragraph[0].astext().removeprefix("Proof.")
            paragraph[:1] = [nodes.strong(text="Proof."), nodes.Text(rest)]


def describe_live_figures(app: Sphinx, doctree: nodes.document) -> None:
    """Give screen readers the alt text of a figure that has no image to carry it."""
    for cell in doctree.findall(nodes.container):
        alt_text = cell.get("cell_metadata", {}).get("mystnb", {}).get("image", {}).get("alt")
        if alt_text and not any(cell.findall(nodes.image)):
            for figure in cell.findall(nodes.figure):
                figure.insert(0, nodes.paragraph(text=alt_text, classes=["visually-hidden"]))


def drop_widget_state(app: Sphinx, doctree: nodes.document) -> None:
    """Leave out the kernel's widget state: each live figure carries its own in its HTML."""
    getattr(app.env, "nb_metadata", {}).get(app.env.docname, {}).pop("js_files", None)


def use_written_numbers(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Number each box as its notebook does, in place of Sphinx's own count."""
    for kinds in env.toc_fignumbers.values():
        for numbers in kinds.values():
            for label in numbers:
                if match := NUMBERED_LABEL.fullmatch(label):
                    numbers[label] = (int(match[1]), int(match[2]))
    return []


def unlabel_citations(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Set each reference as a plain paragraph: the text cites by author and year, not by number."""
    for citation in list(doctree.findall(nodes.citation)):
        entry = citation.next_node(nodes.paragraph)
        citation.replace_self(nodes.paragraph("", "", *entry.children, classes=["cited-work"]))


def setup(app: Sphinx) -> ExtensionMetadata:
    """Connect the steps above to Sphinx's events."""
    app.add_directive("public-names", PublicNames)
    app.add_directive("example", Example)
    app.add_post_transform(AimAtEntries)
    app.connect("config-inited", add_launch_buttons)
    app.connect("builder-inited", run_notebooks_in_parallel)
    app.connect("builder-inited", write_single_page_as_html)
    app.connect("builder-inited", copy_mathjax)
    app.connect("builder-inited", start_index_afresh)
    app.connect("builder-inited", draw_for_phones_too)
    app.connect("env-before-read-docs", share_out_notebooks)
    app.connect("source-read", convert_notebook)
    app.connect("autodoc-process-docstring", keep_first_line_whole, priority=400)
    app.connect("autodoc-process-docstring", link_to_members, priority=400)
    app.connect("autodoc-process-bases", name_public_base)
    for step in (
        gather_tabs,
        place_examples,
        make_ids_unique,
        anchor_equations,
        anchor_terms,
        register_anchors,
        embolden_proofs,
        keep_maths_as_written,
        describe_live_figures,
        drop_widget_state,
        drop_stills,
        link_to_slides,
    ):
        app.connect("doctree-read", step)
    # After Sphinx has resolved the images' paths.
    app.connect("doctree-read", add_versions, priority=600)
    for last_step in (unlabel_citations, link_mentions, link_terms, bind_punctuation):
        app.connect("doctree-resolved", last_step)
    app.connect("doctree-resolved", forward_visitors)
    app.connect("env-updated", typeset_excerpts)
    app.connect("env-get-updated", use_written_numbers, priority=900)
    app.connect("build-finished", write_downloads, priority=400)
    app.connect("build-finished", write_reference_downloads, priority=400)
    app.connect("build-finished", stop_workers)
    app.connect("build-finished", shrink_plots)
    app.connect("build-finished", write_search_index)
    app.connect("build-finished", add_slides)
    app.connect("build-finished", wrap_downloads, priority=600)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
