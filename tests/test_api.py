"""The public names: each is documented, and its example runs."""

import doctest
import inspect

import pytest
from api_page import HANDED_TO_PLUGINS, PUBLIC

DOCUMENTED = PUBLIC | HANDED_TO_PLUGINS


@pytest.mark.usefixtures("own_registry")
@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_examples_in_docstrings_give_what_they_show(name, request, monkeypatch, tmp_path):
    reads_results = name.startswith("lapweave.load_")
    monkeypatch.chdir(request.getfixturevalue("finished").folder if reads_results else tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    for example in doctest.DocTestFinder().find(DOCUMENTED[name], name, globs={}):
        runner.run(example)
    assert runner.failures == 0
    assert runner.tries > 0 or name not in PUBLIC


@pytest.mark.parametrize("name", PUBLIC)
def test_every_parameter_is_documented(name):
    value = PUBLIC[name]
    if inspect.isclass(value) and issubclass(value, Exception):
        assert inspect.getdoc(value)
        return
    heads = [line.partition(" : ")[0] for line in inspect.getdoc(value).splitlines()]
    documented = {word.strip("*") for head in heads for word in head.split(", ")}
    assert inspect.signature(value).parameters.keys() <= documented
