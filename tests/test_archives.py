import json
import zipfile

import pytest
from project import ROOT, copy_checkout, write_table

from lapweave.archives.format import altered_files, read_index
from lapweave.archives.rerun import outside_code
from lapweave.files import digest_file
from lapweave.report.results import Results
from lapweave.report.summary import summary
from lapweave.spreadsheets import read_csv

COMMITTED = sorted(ROOT.glob("results/archive/*/archive.json"))


def test_an_archive_verifies_elsewhere_and_across_thread_counts(project):
    project.run("archive")
    names = zipfile.ZipFile(project.folder / "results/archive.zip").namelist()
    assert {"e/scores.csv", "e/manifest.json", "e/figures/curves-k.pdf"} < set(names)
    assert any("splits/" in name for name in names) and not any("own.csv" in name for name in names)
    project.lapweave("archive", "--with-data", "--output", "whole.zip")
    (project.folder / "own.csv").unlink()
    again = project.lapweave("archive", "--with-data", "-o", "b.zip", check=False)
    assert "own.csv has changed" in again.stdout
    assert (
        "Verified: recomputed 12 cells"
        in project.lapweave("verify", "whole.zip", "--cores", "1").stdout
    )


def test_figures_of_an_earlier_config_stay_out_of_an_archive(project):
    project.experiment["methods"] = ["lap"]
    project.run("scores")
    project.lapweave("archive", "--output", "a.zip")
    names = zipfile.ZipFile(project.folder / "a.zip").namelist()
    assert "e/scores.csv" in names and not any(name.endswith((".png", ".html")) for name in names)


def test_verify_is_a_target_and_catches_altered_data(project):
    project.lapweave("archive", "--output", "kept")
    write_table(project.folder / "own.csv", seed=1)
    done = project.attempt("verify", LAPWEAVE_ARCHIVE="kept")
    assert done.returncode and "the data of own is not what was archived" in done.stdout


def test_an_altered_score_is_caught_even_with_its_checksum_renewed(project):
    project.lapweave("archive", "--output", "kept")
    archive = project.folder / "kept"
    scores = Results.read(archive / "e").scores
    scores.loc[0, "accuracy"] -= 0.01
    scores.to_csv(archive / "e/scores.csv.gz", index=False)
    index = read_index(archive)
    assert altered_files(archive, index) == ["e/scores.csv.gz"]
    index["files"]["e/scores.csv.gz"] = digest_file(archive / "e/scores.csv.gz")
    (archive / "archive.json").write_text(json.dumps(index))
    done = project.lapweave("verify", "kept", "--method", "lap", check=False)
    assert (
        done.returncode == 1
        and "method lap, sweep k, value 4, labeled 5, repeat 0: accuracy was" in done.stdout
    )


@pytest.mark.parametrize(
    ("edit", "fails"), [("return 1.0 * P @", False), ("return P + 0 * P @", True)]
)
def test_changed_code_is_named_and_fails_only_if_scores_differ(project, tmp_path, edit, fails):
    project.lapweave("archive", "--output", "a.zip")
    project.checkout = copy_checkout(tmp_path / "checkout")
    source = project.checkout / "src/lapweave/regularizers/tcpa.py"
    source.write_text(source.read_text().replace("return P @", edit))
    done = project.lapweave("verify", "a.zip", "--method", "tcpa", check=False)
    assert done.returncode == fails and "changed: code: regularizers/tcpa.py" in done.stdout


def test_an_archives_plugin_runs_only_if_allowed(project):
    plugin, mark = project.folder / "mine.py", project.folder / "ran"
    plugin.write_text(
        f"from lapweave import learner\nopen({str(mark)!r}, 'w').close()\n"
        "@learner('mine', matrix='unused')\ndef mine(graph, y):\n    return graph.X\n"
    )
    project.config["plugins"], project.experiment["methods"] = ["mine.py"], ["lap", "mine"]
    project.run("scores")
    project.lapweave("archive", "--output", "a.zip")
    plugin.unlink(), mark.unlink()
    refused = project.lapweave("verify", "a.zip", check=False)
    assert refused.returncode and "--allow-code" in refused.stdout and not mark.exists()
    assert "Verified" in project.lapweave("verify", "a.zip", "--quick", "--allow-code").stdout


@pytest.mark.parametrize(
    ("listed", "variants", "expected"),
    [
        ("a.B", {}, ["a.B"]),
        ("mine", {"mine": {"base": "a.B"}}, ["a.B"]),
        ("a.B", {"a.B": {"base": "a.B"}}, ["a.B"]),
        ("a.B", {"a.B": {"base": "c"}, "c": {"base": "a.B"}}, ["a.B"]),
        ("plap2.8", {"plap2.8": {"base": "plap"}}, []),
    ],
)
def test_import_paths_count_as_code_however_they_are_named(listed, variants, expected):
    config = {
        "experiments": {"e": {"datasets": {"digits": {"methods": [listed]}}}},
        "methods": variants,
    }
    assert outside_code(config) == expected


def test_an_archive_cannot_write_outside_its_folder_nor_replace_other_files(project):
    with zipfile.ZipFile(project.folder / "bad.zip", "w") as bad:
        bad.writestr("../escaped", "")
    assert "lies outside it" in project.lapweave("verify", "bad.zip", check=False).stdout
    assert "pass --force" in project.lapweave("archive", "-o", "bad.zip", check=False).stdout
    assert (
        "not an archive"
        in project.lapweave("archive", "-o", "results", "--force", check=False).stdout
    )


@pytest.mark.parametrize("index", COMMITTED, ids=lambda path: path.parent.name)
def test_committed_archives_open_whole_and_their_summaries_follow_from_their_scores(index):
    archive = index.parent
    assert altered_files(archive, read_index(archive)) == []
    for name in read_index(archive)["experiments"]:
        results = Results.read(archive / name)
        kept = read_csv(archive / name / "summary.csv", ())[results.metric]
        assert summary(results)[results.metric].tolist() == pytest.approx(
            kept.tolist(), nan_ok=True
        )
