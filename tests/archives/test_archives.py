import json
import re
import shutil
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from project import ROOT, copy_checkout, run, write_table

from lapweave._utils.errors import InputError
from lapweave._utils.files import digest_file
from lapweave.archives.consistency import mismatches
from lapweave.archives.format import PROJECT, index_problems, read_index
from lapweave.archives.packing import pack
from lapweave.archives.rerun import _with_located_data, outside_code
from lapweave.archives.user_files import data_paths
from lapweave.archives.verification import Verification, check_files, compare_scores, verify
from lapweave.config.claims import Claim
from lapweave.config.presentation import Table
from lapweave.config.validation import validated
from lapweave.report.results import Results
from lapweave.report.writing import write_tables

COMMITTED = sorted(ROOT.glob("results/archive/*/archive.json"))


@pytest.fixture
def inside_project(project, monkeypatch):
    monkeypatch.chdir(project.folder)


@pytest.fixture
def unpacked(inside_project):
    """A zip's files, of an experiment that has every kind of table."""
    folder = Path("results/e")
    results = Results.read(folder)
    results.experiment.claims = [Claim(method="tcpa", above=-1)]  # three splits decide this
    results.experiment.published = {"lap": {"own": 12.5}}
    results.experiment.tables = [Table(name="main", values=4)]
    write_tables(results, folder)
    pack(Path("a.zip"), None, False, False)
    shutil.unpack_archive("a.zip", "unpacked")
    return Path("unpacked")


def edit(file, pattern, new):
    text, count = re.subn(pattern, new, file.read_text(), count=1)
    assert count
    file.write_text(text)


def renew(archive):
    index = json.loads((archive / "archive.json").read_text())
    files = [file for file in archive.glob("*/**/*") if file.is_file()]
    index["files"] = {str(file.relative_to(archive)): digest_file(file) for file in files}
    (archive / "archive.json").write_text(json.dumps(index))


def checked(archive):
    report = Verification(0)
    check_files(archive, report)
    return report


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
    (problem,) = index_problems(archive, read_index(archive))
    assert problem.startswith("e/scores.csv.gz was altered")
    renew(archive)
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
    source = project.checkout / "src/lapweave/methods/regularizers/tcpa.py"
    source.write_text(source.read_text().replace("return P @", edit))
    done = project.lapweave("verify", "a.zip", "--method", "tcpa", check=False)
    assert done.returncode == fails and "code in methods/regularizers/tcpa.py\n" in done.stdout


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
    assert outside_code(validated(config)) == expected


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
def test_committed_archives_open_whole_and_their_tables_follow_from_their_scores(index):
    assert checked(index.parent).problems == []


def test_an_edited_mean_fails_in_the_layout_of_the_first_release_too(unpacked):
    edit(unpacked / "e/manifest.json", r'(?s)"order": \{.*?\},', "")
    means = 100 * Results.read(unpacked / "e").scores.groupby(["k", "method"])["accuracy"].mean()
    for shift, problems in ((0, 0), (0.2, 1)):
        old = "".join(rf"own & \textbf{{{mean:.1f}}} \\" for mean in means + shift)
        (unpacked / "e/table.tex").write_text(old)
        renew(unpacked)
        assert len(checked(unpacked).problems) == problems


@pytest.mark.parametrize(
    ("file", "pattern", "new"),
    [
        ("summary.csv", r",0\.\d{3}", ",0.123"),
        ("summary.csv", r"own,lap,.*\n", ""),
        ("comparisons.csv", r",[\d.]+,,,\n", ",0.00123,,,\n"),
        ("ranks.csv", r"(lap|tcpa),[\d.]+", r"\1,0.5"),
        ("verdicts.csv", "holds", "fails"),
        ("published.csv", "12.5", "92.5"),
        ("table.tex", r"\d\d\.\d", "12.3"),
        ("table.tex", r"\\textbf\{(.*?)\}", r"\1"),
        ("tables/main.tex", r"\d\d\.\d", "12.3"),
        ("report.html", r"<strong>\d+\.\d", "<strong>12.3"),
    ],
)
def test_an_edited_table_fails_even_with_its_checksum_renewed(unpacked, file, pattern, new):
    edit(unpacked / "e" / file, pattern, new)
    renew(unpacked)
    problems = checked(unpacked).problems
    assert problems and all(problem.startswith(f"e/{file}: ") for problem in problems)


def test_files_that_the_index_does_not_list_and_tables_that_are_gone_fail(unpacked):
    (unpacked / "e/ranks.csv").unlink()
    (unpacked / "other").mkdir()
    (unpacked / "other/table.tex").touch()
    renew(unpacked)
    for name in ("e/better.tex", ".DS_Store"):
        (unpacked / name).touch()
    named = [re.split("[ :]", problem)[0] for problem in checked(unpacked).problems]
    assert named == ["e/better.tex", "other/table.tex", "e/ranks.csv"]


def test_older_statistics_excuse_only_what_has_been_revised(unpacked):
    edit(unpacked / "e/manifest.json", r'"statistics": \d+,', "")
    edit(unpacked / "e/ranks.csv", r",,0\n", ",0.5,0\n")  # Friedman's p
    renew(unpacked)
    report = checked(unpacked)
    assert not report.problems and "friedman_p" in report.changes.pop()
    edit(unpacked / "e/summary.csv", r",0\.\d{3}", ",0.123")
    edit(unpacked / "e/verdicts.csv", "holds", "fails")
    edit(unpacked / "e/table.tex", r"\d\d\.\d", "12.3")
    renew(unpacked)
    assert len(checked(unpacked).problems) == 3


@pytest.mark.parametrize(
    ("column", "value", "fails_with_new_code"),
    [
        ("ap:c0", 0.9, True),
        ("marks", "oracle", True),
        ("status", "failed: x", True),
        ("unreached", 1, True),
        ("validation", 0.9, False),
    ],
)
def test_every_column_of_the_scores_is_compared(finished, column, value, fails_with_new_code):
    results = Results.read(finished.folder / "results/e")
    again = replace(results, scores=results.scores.assign(**{"ap:c0": 0.5, "validation": 0.5}))
    archived = again.scores.copy()
    archived.loc[3, column] = value
    same_code, new_code = Verification(0.002), Verification(0.002, changed_code={"method.py"})
    for report in (same_code, new_code):
        compare_scores(archived, again, report)
    assert len(same_code.problems) == 1 and f": {column} was {value}" in same_code.problems[0]
    assert bool(new_code.problems) == fails_with_new_code


@pytest.mark.parametrize("file", ["scores.csv", "summary.csv", "table.tex"])
def test_a_table_that_was_edited_is_not_packed(inside_project, file):
    edit(Path("results/e", file), r"\.\d", ".123")
    with pytest.raises(InputError, match=f"{file} was edited"):
        pack(Path("a.zip"), None, False, False)
    assert not Path("a.zip").exists()


def test_only_lapweaves_own_files_are_packed(inside_project):
    for name in ("private.csv", "private.tex", "figures/private.png"):
        Path("results/e", name).write_text("mine")
    pack(Path("a.zip"), None, False, False)
    with zipfile.ZipFile("a.zip") as packed:
        assert "e/figures/curves-k.png" in packed.namelist()
        assert "private" not in f"{packed.namelist()}{packed.read('e/report.html')}"


@pytest.mark.parametrize(
    ("file", "pattern", "new"),
    [
        ("archive.json", '"files"', '"other"'),
        ("archive.json", '"format": 1', '"format": "1"'),
        ("archive.json", '"e"', ""),
        ("archive.json", "(?s).*", "[]"),
        ("e/manifest.json", "(?s).{40}$", ""),
        ("e/manifest.json", '"config"', '"other"'),
        ("e/manifest.json", '"fingerprint"', '"other"'),
        ("e/manifest.json", '"metrics"', '"other"'),
        ("e/scores.csv", "(?s).*", ""),
        ("e/scores.csv", "(?s)\n.*", "\nown,la"),
        ("e/scores.csv", "accuracy", "other"),
        ("e/timing.csv", "cells", "other"),
    ],
)
def test_a_malformed_archive_gets_a_message(unpacked, file, pattern, new):
    edit(unpacked / file, pattern, new)
    with pytest.raises(InputError, match="is damaged"):
        verify(unpacked, {}, False, 0, False, 1)


@pytest.mark.parametrize("output", ["kept", "kept.zip"])
def test_force_replaces_an_archive_but_none_that_holds_a_users_file(inside_project, output):
    for _ in range(2):
        pack(Path(output), None, False, force=True)
    if output == "kept":
        Path("kept/e/notes.txt").write_text("mine")
    else:
        with zipfile.ZipFile(output, "a") as packed:
            packed.writestr("notes.txt", "mine")
    with pytest.raises(InputError, match="would destroy"):
        pack(Path(output), None, False, force=True)


def test_force_spares_edits_other_zips_inputs_and_results(inside_project):
    pack(Path("kept"), None, False, False)
    edit(Path("kept/e/table.tex"), "lap", "ours")
    shutil.make_archive("thesis", "zip", "kept/e")
    before = {file: digest_file(file) for file in Path().rglob("*") if file.is_file()}
    outputs = ["kept", "new/../thesis.zip", "own.csv", "results/e/figures", "results/store/a.zip"]
    for output in outputs:
        with pytest.raises(InputError, match=r"would destroy|which the results need"):
            pack(Path(output), None, False, force=True)
    assert before == {file: digest_file(file) for file in Path().rglob("*") if file.is_file()}


def test_the_example_verifies_elsewhere_once_its_data_is_supplied(tmp_path):
    def lapweave(folder, *words, check=True):
        (tmp_path / folder).mkdir(exist_ok=True)
        return run([sys.executable, "-m", "lapweave", *words], tmp_path / folder, check).stdout

    lapweave("author", "init")
    lapweave("author", "run", "--cores", "2")
    warned = lapweave("author", "archive", "-o", "../a.zip")
    refused = lapweave("reader", "verify", "../a.zip", check=False)
    for said in (warned, refused):
        assert "data/example/solids, data/example/spirals.csv" in said and "--with-data" in said
    lapweave("reader", "init")
    assert "Verified" in lapweave("reader", "verify", "../a.zip", "--quick")


def test_plugins_get_their_files_at_the_same_relative_paths(project):
    (project.folder / "code").mkdir()
    (project.folder / "code/mine.py").write_text(
        "from pathlib import Path\nfrom lapweave import learner\n"
        "@learner('mine', matrix='unused')\ndef mine(graph, y):\n"
        "    return graph.X * float(Path('../sign.txt').read_text())\n"
    )
    sign = project.folder.parent / "sign.txt"
    sign.write_text("-1")
    project.config["plugins"], project.experiment["methods"] = ["code/mine.py"], ["lap", "mine"]
    project.run("scores")
    project.lapweave("archive", "--output", "a.zip")
    sign.unlink(), shutil.rmtree(project.folder / "code")
    done = project.lapweave("verify", "a.zip", "--method", "mine", "--allow-code")
    assert "Verified" in done.stdout


def test_tables_follow_from_the_written_scores_where_a_p_value_magnifies_their_rounding(
    finished, tmp_path
):
    results = Results.read(finished.folder / "results/e")
    scores = results.scores.query("repeat < 2")
    # Both splits give one method exactly the same lead, which rounding to ten digits makes unequal.
    lead = (scores["method"] == "lap") / 3e6
    results.scores = scores.assign(accuracy=lead + (1 + scores["repeat"]) / 13)
    results.manifest.cells = len(scores)
    write_tables(results, tmp_path)
    assert list(mismatches(Results.read(tmp_path), tmp_path)) == []


def test_an_archive_of_unstratified_labels_and_a_sample_verifies(project):
    project.config["datasets"]["own"]["sample"] = 40
    project.experiment.update(splits="unstratified", methods=["lap"], sweep={"labeled": [1, 8]})
    project.run("scores")
    scores = project.scores()
    assert scores["n_labeled"].tolist() == [1, 1, 1, 8, 8, 8] and scores["one_class"][:3].all()
    project.lapweave("archive", "--output", "a.zip")
    assert "Verified: recomputed 6 cells" in project.lapweave("verify", "a.zip").stdout


@pytest.mark.parametrize("encoder", ["models/tiny", "all-MiniLM-L6-v2"])
def test_an_encoders_folder_is_data_that_is_found_in_the_archive(finished, in_tmp, encoder):
    manifest = Results.read(finished.folder / "results/e").manifest
    manifest.config.datasets["own"].encoder = encoder
    manifest.data_files["models/tiny"] = "a digest"
    packed = in_tmp / "archive" / PROJECT / "models/tiny"
    packed.mkdir(parents=True)
    located = _with_located_data(in_tmp / "archive", manifest).datasets["own"].encoder
    is_folder = encoder == "models/tiny"
    assert (encoder in data_paths(manifest)) == is_folder
    assert located == (str(packed.resolve()) if is_folder else encoder)
