"""Each check on the notebooks notices the fault that it is there for."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tools.chapter_checks import problems
from tools.listings import fill_listings
from tools.prose_numbers import unsupported_numbers

OPTION = "<details><summary>An option</summary>\n\n{}\n\n</details>\n"
NOTES = "## Notes on the literature\n\nSee their Algorithm 6.1."
INCLUDE = "<!-- include: runtime.txt -->"


def code(source="", shows=None, **fields):
    outputs = [new_output("display_data", data=shows)] if shows else []
    return new_code_cell(source, **{"execution_count": 1, "outputs": outputs} | fields)


def notebook(*cells):
    return new_notebook(cells=[new_markdown_cell(c) if isinstance(c, str) else c for c in cells])


PLOT = code(shows={"text/plain": "<Figure size 640x350 with 1 Axes>"})


@pytest.mark.parametrize(
    ("cells", "complaint"),
    [
        ([code(execution_count=None)], "not run once, in order"),
        ([code(shows={"image/png": "AAAA"})], "stores an image"),
        ([code(outputs=[new_output("stream", name="stderr", text="!")])], "stderr"),
        ([code(metadata={"tags": ["nbval-ignore-output"]})], "nbval does not compare"),
        (["```{note}\nText\n```"], "MyST syntax"),
        (["See {ref}`there`."], "MyST syntax"),
        (["Text.\n\n**Theorem 2.1.** Claim."], "does not start the cell"),
        (["**Exercise 2.1 (pen, trivial): Title.** Do."], "misspelt"),
        (["<details><summary>Hint</summary> never closed"], "malformed"),
        (["**Note.** Text\n\n## Heading"], "heading inside a box"),
        ([fill_listings(INCLUDE).replace("python", "cobol")], "differs from its source"),
        (["The df is 6.8."], "states 6.8"),
        ([PLOT], "no caption follows"),
        ([PLOT, "**Figure 2.1.** Caption."], "has no <!-- alt"),
        ([code("plt.subplots(1, 2)"), "**Figure 2.1.** A fit (left)."], "a phone stacks"),
        (["Text.", "**Figure 2.1.** Caption."], "must follow a cell"),
        (["**Question 2.1.** Why?\n" + 2 * OPTION.format("**No.** So.")], "needs one **Right.**"),
        (["**Question 2.1.** Why?\n" + OPTION.format("**Right.**")], "without a reason"),
        (["**Exercise 2.1 (pen, easy): Title.** Do."], "has no Solution"),
        (["**Exercise 2.1 (keyboard, easy): T.**", code('check("2.2", f)')], "checker of 2.2"),
        (["**Lemma 2.1.** Claim.", "**Theorem 2.1.** Claim."], "should be numbered 2.2"),
        ([NOTES, "**Take-away.** So."], "come before the take-away"),
        (["**Exercise 2.2 (keyboard, easy): T.**", code("hinge = 1")], "one blank stub"),
    ],
)
def test_a_fault_is_reported(cells, complaint):
    assert not any(complaint in problem for problem in problems(notebook("Text."), chapter=2))
    assert any(complaint in problem for problem in problems(notebook(*cells), chapter=2))


def problems_with(**settings):
    return problems(new_notebook(metadata={"book": settings}), chapter=21)


def test_a_chapters_metadata_says_what_it_needs():
    assert "the chapter has 0 of 'Exercise', and needs 4" in problems_with()
    assert "the chapter has 0 of 'Exercise', and needs 2" in problems_with(case_study=True)
    assert "the chapter has 0 of 'live figure', and needs 1" in problems_with()
    assert "live figure" not in str(problems_with(live_figure=False))
    assert "the metadata sets 'casestudy'" in str(problems_with(casestudy=True))


def test_notes_on_the_literature_may_close_a_chapter():
    cells = ["**Take-away.** So.", "**Exercise 2.1 (pen, easy): Title.** Do."]
    assert problems(notebook(*cells, NOTES), chapter=2) == problems(notebook(*cells), chapter=2)


@pytest.mark.parametrize(
    ("prose", "unsupported"),
    [
        ("The df is 6.82, at $x = 0.50$.", []),
        ("The df is about 6.8.", ["6.8"]),
        ("Figures 2.1 and 2.2, [Theorem 4.1](a-1.5.ipynb), SciPy 1.17.1, `lam=3.5`.", []),
        (r"$$ y = 1.5 x \tag{2.1} $$ and so (2.1), but not (2.2).", ["1.5", "2.2"]),
        ("Half of 2.5 is 1.25. <!-- numbers: 1.25 (by hand) -->", ["2.5"]),
        ("No reason for 1.25. <!-- numbers: 1.25 -->", ["1.25"]),
    ],
)
def test_decimals_in_prose_must_come_from_a_cell(prose, unsupported):
    computed = code("x = 0.5", shows={"text/plain": "df 6.82"})
    assert [number for _, number in unsupported_numbers(notebook(computed, prose))] == unsupported


def test_a_listing_is_replaced_and_the_prose_after_it_kept():
    stale = f"{INCLUDE}\n\n```text\nold\n```\n\nProse.\n\n```python\nother\n```"
    assert fill_listings(stale) == stale.replace("old", "python-3.11")
