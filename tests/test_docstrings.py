"""The examples in the public functions' docstrings run, and give what they show."""

import doctest
import inspect
import shutil

import pytest
from samples import EXAMPLES

import wenmai

FUNCTIONS = [name for name in wenmai.__all__ if inspect.isfunction(getattr(wenmai, name))]


@pytest.mark.parametrize("name", [*FUNCTIONS, "Library", "Checks", "StoredCheck", "Analyzer", "Workbench"])
def test_the_example_holds(name, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    thing = getattr(wenmai, name)
    parts = thing.__mro__[:-1] if thing is wenmai.Library else [thing]
    found = [test for part in parts for test in doctest.DocTestFinder().find(part, globs={"wenmai": wenmai})]
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    outcomes = [runner.run(test) for test in found]
    assert sum(outcome.attempted for outcome in outcomes) > 0
    assert sum(outcome.failed for outcome in outcomes) == 0
