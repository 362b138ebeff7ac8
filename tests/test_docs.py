"""The manual's examples, run as written."""

import os
import re
import sys
from pathlib import Path

import generate
import openpyxl
import pandas as pd
import pytest
from project import ROOT, run
from typer.testing import CliRunner

from lapweave.cli import app
from lapweave.cli.example import TICKETS, create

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
    shell(blocks("docs/own-data.md", "sh")[0] + "python page.py")
    assert (tmp_path / "map.png").exists() and (tmp_path / "drawings.xlsx").exists()


def test_the_walk_from_no_labels(in_tmp):
    def follow(command):
        CliRunner().invoke(app, command.split()[1:], catch_exceptions=False)

    def topic(message):
        return next(
            name for name, (things, _) in TICKETS.items() if any(t in message for t in things)
        )

    create(in_tmp)
    start, again, pictures = blocks("docs/own-data.md", "sh")[1:]
    follow(start)
    for _ in range(2):
        book = openpyxl.load_workbook("tickets.xlsx")
        for _, message, answer in book.active.iter_rows(max_col=3):
            if answer.fill.fill_type:
                answer.value = topic(message.value)
        book.save("tickets.xlsx")
        follow(again)
    out = pd.read_excel("tickets.xlsx", engine="openpyxl")
    assert (
        out["topic"].count() == 12 and (out["predicted"] == out["message"].map(topic)).mean() > 0.9
    )
    assert Path("tickets.backups/tickets-1.xlsx").exists()
    follow(pictures)
    assert pd.read_csv("shapes.csv")["label_next"].count() == 6
    assert Path("shapes-questions.png").exists()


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
