"""The worked examples in the reference give what they show."""

import doctest
import re

import pytest

from tools import CHAPTERS
from tools.api_downloads import EXAMPLE

EXAMPLES = {
    example["name"]: "\n".join(re.findall(r"```pycon\n(.*?)```", example["body"], re.DOTALL))
    for page in sorted(CHAPTERS.glob("api*.md"))
    for example in EXAMPLE.finditer(page.read_text(encoding="utf-8"))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_example_runs_as_shown(name):
    example = doctest.DocTestParser().get_doctest(EXAMPLES[name], {}, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
