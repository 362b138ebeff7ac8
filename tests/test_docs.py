"""The manual's examples, run as written."""

import os
import re
import sys
from pathlib import Path

import generate
import pandas as pd
import pytest
from project import ROOT, run

from lapweave.cli.example import create

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.fixture
def shell(tmp_path):
    create(tmp_path)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return lambda script: run(["bash", "-ec", script], tmp_path, PATH=path)


def all_cells_ran(folder):
    return (pd.read_csv(folder / "scores.csv")["status"] == "ok").all()


def test_the_generated_pages_have_not_drifted():
    for path, text in generate.pages().items():
        assert path.read_text() == text, "run python docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings
            ]


def test_the_readmes_own_data_examples(shell, tmp_path):
    (yaml,), (python,) = blocks("README.md", "yaml"), blocks("README.md", "python")
    (command,) = (block for block in blocks("README.md", "sh") if "predict" in block)
    assert len(yaml.splitlines()) <= 10 and len(python.splitlines()) <= 5
    (tmp_path / "mine.yaml").write_text(yaml)
    (tmp_path / "mine.py").write_text(python)
    output = shell(f"{command}\npython mine.py\nlapweave run mine.yaml scores").stdout
    assert all_cells_ran(tmp_path / "results/mine") and "['first' 'second' 'third'" in output
    truth = ["first", "second", "third"] * 150
    assert (pd.read_csv(tmp_path / "labeled.csv")["predicted"] == truth).mean() > 0.97


def test_the_own_data_page(shell, tmp_path):
    (tmp_path / "page.py").write_text(
        "".join(blocks("docs/own-data.md", "python")) + "assert set(labels) == {0, 1}"
    )
    shell("".join(blocks("docs/own-data.md", "sh")) + "python page.py")
    assert (tmp_path / "map.png").exists() and (tmp_path / "drawings.xlsx").exists()


@pytest.mark.parametrize(("page", "experiment"), [("plugins", "mine"), ("config", "tour")])
def test_the_example_configs_run(shell, tmp_path, page, experiment):
    for plugin in blocks("docs/plugins.md", "python"):
        (tmp_path / plugin.split()[1]).write_text(plugin)  # its first line is "# NAME.py"
    (tmp_path / "config.yaml").write_text(*blocks(f"docs/{page}.md", "yaml"))
    shell("lapweave run")
    assert all_cells_ran(tmp_path / "results" / experiment)


def test_the_default_config_runs_and_its_results_load(shell, tmp_path):
    (tmp_path / "page.py").write_text(
        "".join(blocks("docs/results.md", "python")) + "print(L.shape, len(points))"
    )
    assert (
        "(1797, 1797) 1797"
        in shell(f"lapweave run '{ROOT}/config.yaml' scores; python page.py").stdout
    )
    assert all_cells_ran(tmp_path / "results/first-look")
