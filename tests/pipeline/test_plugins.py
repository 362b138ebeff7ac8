"""Plugins' metrics, datasets and descriptors: planning, reruns and archives."""

import zipfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from helpers import blobs
from project import summarize_here

from lapweave import InputError, dataset
from lapweave.archives.packing import pack
from lapweave.archives.verification import verify
from lapweave.cli.list_names import list_names
from lapweave.data.dataset_plugins import PLUGIN_DATASETS
from lapweave.pipeline.jobs.plugin_reads import ReadFiles
from lapweave.pipeline.planning.planner import make_plan
from lapweave.pipeline.store.validity import Validity
from lapweave.report.results import Results

FILES = {
    "read.py": '''
import h5py, lapweave

@lapweave.dataset("stored")
def stored(*, factor: float = 1):
    """From an HDF5 file."""
    with h5py.File("points.h5") as file:
        return factor * file["X"][:], file["y"][:]
''',
    "power.py": """
import lapweave

@lapweave.descriptor("power")
def power(row, *, exponent: int):
    return 1 * row**exponent
""",
    "errors.py": """
import lapweave

@lapweave.metric("errors", higher_is_better=False, title="number of errors")
def errors(truth, predicted, *, each: float = 1):
    return 1 * each * (truth != predicted).sum()
""",
}


@pytest.fixture
def config(in_tmp, own_registry):
    for name, text in FILES.items():
        Path(name).write_text(text)
    cubed = {"base": "stored", "descriptor": "power", "descriptor_options": {"exponent": 3}}
    experiment = {"datasets": ["stored", "cubed"], "methods": ["lap"], "repeats": 2}
    return {
        "plugins": list(FILES),
        "datasets": {"cubed": cubed},
        "metrics": ["errors", "accuracy"],
        "experiments": {"e": experiment},
    }


def stored_jobs(config):
    return {key for key in make_plan(config).jobs if key.startswith("results/store/")}


def kinds(keys):
    return sorted(f"{Path(key).parent.name}:{Path(key).name.partition('-')[0]}" for key in keys)


def test_an_edit_or_an_option_changes_just_the_jobs_that_use_it(config):
    folders = ("curves", "features", "matrices", "neighbors", "splits")
    cubed, stored = ([f"{folder}:{name}" for folder in folders] for name in ("cubed", "stored"))
    affected = {
        "errors.py": ["curves:cubed", "curves:stored"],
        "power.py": cubed,
        "read.py": sorted(cubed + stored),
    }
    before = stored_jobs(config)
    for name, text in FILES.items():
        Path(name).write_text(text.replace("1", "2"))
        assert kinds(stored_jobs(config) - before) == affected[name]
        Path(name).write_text(f"# A comment.{text}")
    assert stored_jobs(config) == before
    config["datasets"]["cubed"]["plugin_options"] = {"factor": 2}
    assert kinds((now := stored_jobs(config)) - before) == cubed
    config["metric_options"] = {"errors": {"each": 2}}
    assert kinds(stored_jobs(config) - now) == affected["errors.py"]


@pytest.mark.parametrize(
    ("top", "cubed", "message"),
    [
        ({"metrics": ["error"]}, {}, "unknown metric 'error'; did you mean 'errors'"),
        ({"metric_options": {"errors": {"each": "x"}}}, {}, r"errors.py, line 4\): each must be"),
        ({"metric_options": {"auc": {}}}, {}, "unknown plugin metric 'auc'"),
        ({}, {"descriptor": "powr"}, "unknown descriptor 'powr'; did you mean 'power'"),
        ({}, {"descriptor_options": {}}, "its option `exponent` has no default"),
        ({}, {"plugin_options": {"factr": 1}}, "unknown option 'factr'; did you mean 'factor'"),
        ({}, {"base": "digits", "plugin_options": {"factor": 1}}, "needs a `plugin`"),
        ({}, {"features": "power"}, "give it as `descriptor`"),
        ({}, {"label": "y"}, "`label` is for your own files"),
    ],
)
def test_a_mistake_in_using_a_plugin_is_found_before_anything_runs(config, top, cubed, message):
    config["datasets"]["cubed"] |= cubed
    with pytest.raises(InputError, match=message):
        make_plan(config | top)


def test_the_list_of_names_has_every_kind_of_plugin(config, capsys):
    Path("mine.yaml").write_text(str(config))
    list_names(Path("mine.yaml"))
    listed = " ".join(capsys.readouterr().out.split())
    for text in ("stored From an HDF5 file. Options: factor=1", "Descriptors power", "each=1"):
        assert text in listed


@pytest.mark.parametrize(
    ("read", "edited"),
    [
        (lambda: list(Path("parts").glob("*.txt")), "parts/new.txt"),
        (lambda: list(Path("parts").iterdir()), "parts/a.txt"),  # which compiled code may read
        (lambda: list(Path().glob("*.txt")), "new.txt"),
        (lambda: Path("parts", "a.txt").read_text(), "parts/a.txt"),
        (lambda *, path="parts/a.txt": None, "parts/a.txt"),
        (lambda: ["parts/a.txt"], "parts/a.txt"),
    ],
)
def test_a_change_in_what_a_dataset_lists_opens_or_names_outdates_it(config, read, edited):
    Path("parts").mkdir()
    Path("parts/a.txt").write_text("1")
    with ReadFiles() as watched:
        dataset("mine")(read)()
    watched.add_named_files(PLUGIN_DATASETS.find("mine"), {})
    validity = Validity(watched.digests, listings=watched.listings)
    Path("errors.py").write_text("unrelated = True")
    assert not validity.outdated_by()
    Path(edited).write_text("2")
    assert validity.outdated_by()


def test_a_setting_where_the_metric_is_undefined_is_neither_failed_nor_counted(config):
    experiment = {"datasets": ["circles"], "methods": ["knn"], "sweep": {"labeled": [1, 3]}}
    summarize_here({"metrics": ["log_loss"], "experiments": {"e": experiment | {"repeats": 2}}})
    assert pd.read_csv("results/e/ranks.csv")["failed"].tolist() == [0]
    assert "knn has log loss" in Path("results/e/overview.txt").read_text()


def test_plugins_run_are_archived_and_are_verified_only_with_consent(config, in_tmp, monkeypatch):
    with h5py.File("points.h5", "w") as file:
        file["X"], file["y"] = blobs(60, spread=3)
    config["experiments"]["e"] |= {"datasets": ["cubed"], "methods": ["knn"]}
    summarize_here(config)
    results = Results.read(Path("results/e"))
    assert results.describe().title == "number of errors"
    assert np.allclose(results.scores["errors"], 45 * (1 - results.scores["accuracy"]))

    for name, with_data in (("bare.zip", False), ("full.zip", True)):
        pack(Path(name), None, with_data, False)
        packed = {n.removeprefix(".project/") for n in zipfile.ZipFile(name).namelist()}
        assert set(FILES) <= packed and ("points.h5" in packed) == with_data
    before = stored_jobs(config)
    with h5py.File("points.h5", "r+") as file:
        file["X"][0] += 1
    assert not stored_jobs(config) & before

    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    for name, message in (("bare.zip", "does not hold points.h5"), ("full.zip", "--allow-code")):
        with pytest.raises(InputError, match=message):
            verify(in_tmp / name, {}, False, 0, False, 1)
    found = verify(in_tmp / "full.zip", {}, False, 1e-9, True, 1)
    assert (found.problems, found.cells) == ([], 2)
