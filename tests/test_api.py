"""The public names: each is documented, and its example runs."""

import doctest
import inspect

import pytest
from api_page import HANDED_TO_PLUGINS, PUBLIC
from project import small_config, summarize_here, write_table

DOCUMENTED = PUBLIC | HANDED_TO_PLUGINS
ASKING = {"methods": ["lap"], "sweep": {}, "active": {"acquisitions": ["random"], "batch": 2}}
NEEDED_EXPERIMENTS = {
    "lapweave.load_matrix": {},
    "lapweave.load_predictions": {},
    "lapweave.load_scores": {"store_scores": True},
    "lapweave.load_questions": ASKING,
}


@pytest.mark.usefixtures("own_registry")
@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_examples_in_docstrings_give_what_they_show(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    if name in NEEDED_EXPERIMENTS:
        write_table("own.csv")
        summarize_here(small_config(**NEEDED_EXPERIMENTS[name]))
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
