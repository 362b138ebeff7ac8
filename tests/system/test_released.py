"""What users made with version 0.1.0, and the programs in its manual, with today's code."""

import re
import sys

import numpy as np
import pandas as pd
import pytest
from project import ROOT, Project, run, small_config

import lapweave
from lapweave.cli.example import create

pytestmark = pytest.mark.system

RELEASE = "929cb09"
SAVE_WHAT_LOADS = """
import lapweave, numpy
assert lapweave.__version__ == "0.1.0"
numpy.save("matrix.npy", lapweave.load_matrix("own", "tcpa", k=4).toarray())
lapweave.load_predictions("own", "lap", k=6, repeat=1).to_pickle("predictions.pickle")
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    run(["git", "archive", "--output", folder / "tree.tar", RELEASE], ROOT)
    run(["tar", "xf", "tree.tar"], folder)
    return folder


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def test_its_results_and_archives_open_verify_and_rerun_to_the_same_scores(release, tmp_path):
    old, source = Project(tmp_path, small_config(), release), str(release / "src")
    old.run(PYTHONPATH=source)
    old.lapweave("archive", "--with-data", "--output", "old.zip")
    run([sys.executable, "-c", SAVE_WHAT_LOADS], tmp_path, PYTHONPATH=source)
    scores, results = old.scores(), tmp_path / "results"

    L = lapweave.load_matrix("own", "tcpa", k=4, results=results)
    np.testing.assert_array_equal(L.toarray(), np.load(tmp_path / "matrix.npy"))
    pd.testing.assert_frame_equal(
        lapweave.load_predictions("own", "lap", k=6, repeat=1, results=results),
        pd.read_pickle(tmp_path / "predictions.pickle"),
    )
    new = Project(tmp_path, small_config())
    assert "largest difference in a score is 0;" in new.lapweave("verify", "old.zip").stdout
    new.lapweave("archive", "--output", "packed-today.zip")
    new.run()
    pd.testing.assert_frame_equal(new.scores()[scores.columns], scores)


def test_the_programs_in_its_manual_run(release, tmp_path):
    create(tmp_path)
    today = Project(tmp_path)
    for page in ("README.md", "docs/own-data.md"):
        run([sys.executable, "-c", "".join(blocks(release / page, "python"))], tmp_path)
        for line in "".join(blocks(release / page, "sh")).splitlines():
            if line.startswith("lapweave "):
                today.lapweave(*line.split()[1:])
                (tmp_path / re.search(r"--output (\S+)", line)[1]).unlink()

    (tmp_path / "inverse.py").write_text(*blocks(release / "docs/architecture.md", "python"))
    for number, page in enumerate(["README.md", "docs/architecture.md", "docs/config.md"]):
        (tmp_path / f"{number}.yaml").write_text(*blocks(release / page, "yaml"))
        assert " 0 of " in today.lapweave("run", f"{number}.yaml", "scores").stdout
    today.lapweave("run", release / "config.yaml", "scores")
    loading = "".join(blocks(release / "docs/results.md", "python"))
    run([sys.executable, "-c", f"{loading}\nassert L.shape == (len(points),) * 2"], tmp_path)
