"""The examples of docs/python.md, which tools/checks/wheel.sh puts beside this file."""

import doctest
import re
from pathlib import Path


def test_the_examples_print_what_the_manual_shows():
    page = Path(__file__).with_name("python.md").read_text()
    code = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(code, {}, "python.md", None, 0)
    results = doctest.DocTestRunner().run(examples)
    assert results.attempted > 0 and results.failed == 0
