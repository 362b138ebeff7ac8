"""From no labels on: `predict --next`, and its output as people fill it in and feed it back."""

import re
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import typer
from PIL import Image

from lapweave._utils.errors import InputError
from lapweave.cli import app
from lapweave.data.io.table_files import read_table
from lapweave.data.spec import DatasetSpec
from lapweave.labeling import predict as command
from lapweave.labeling.rounds import Round

TRUTH = np.array(["ash tree", "birch", "cedar"])[np.arange(45) % 3]
X = (np.random.default_rng(0).normal(size=(45, 3)) + 9 * np.eye(3)[np.arange(45) % 3]).round(3)
ADDED = ["predicted", "confidence", "unreached", "suspect", "label_next", "novelty", "novel"]
AGAIN = "out.csv --label kind -o out.csv --next 6"
PREDICT = typer.main.get_command(app).commands["predict"]


@pytest.fixture
def predict(capsys):
    def run(arguments):
        PREDICT.main(arguments.split(), standalone_mode=False)
        return capsys.readouterr().out

    return run


def read(path):
    table = read_table(Path(path), ["label_next"])
    return pd.DataFrame(table.cells.astype(object), columns=table.names)


def truth_of(out):
    """Every test's ids end in the row's number, or its first feature tells that."""
    if "a" in out:
        return TRUTH[[abs(X[:, 0] - float(a)).argmin() for a in out["a"]]]
    return TRUTH[out.iloc[:, 0].str.extract(r"(\d+)\D*$")[0].astype(int)]


def answered(path, column):
    """The output with its questions answered, and sorted so that they come first."""
    out = read(path)
    out[column] = np.where(out["label_next"] != "", truth_of(out), out[column])
    return out.sort_values("label_next", ascending=False, kind="stable", ignore_index=True)


@pytest.fixture(scope="module")
def rounds(tmp_path_factory):
    """A table without labels, its output with no model, and one of a fit to 15 labels."""
    folder = tmp_path_factory.mktemp("rounds")
    table = pd.DataFrame(X, columns=list("abc"))
    table.to_csv(folder / "in.csv", index=False)
    table.assign(kind=np.where(np.arange(45) < 15, TRUTH, "")).to_csv(
        folder / "some.csv", index=False
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        patch.chdir(folder)
        for files in "in.csv -o start.csv", "some.csv -o out.csv --probabilities":
            PREDICT.main(f"{files} --label kind --next 6".split(), standalone_mode=False)
    return folder


@pytest.fixture(autouse=True)
def files(rounds, in_tmp, monkeypatch):
    shutil.copytree(rounds, in_tmp, dirs_exist_ok=True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(in_tmp / "cache"))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_questions_need_no_label_and_are_listed_by_their_spreadsheet_rows(predict, suffix):
    said = predict(f"in.csv --label kind -o first.{suffix} --next 25")
    out = read(f"first.{suffix}")
    assert list(out) == [*"abc", "kind", *ADDED] and not out["predicted"].any()
    assert sorted(map(int, filter(None, out["label_next"]))) == list(range(1, 26))
    row = out.index[out["label_next"] == "1"][0]
    assert f" 1 {row + 2} a={X[row, 0]}," in " ".join(said.split()) and "and 5 more" in said
    assert predict(f"first.{suffix} --label kind -o first.{suffix} --next 25").count(
        "No label is new"
    )


def test_the_loop_runs_in_one_file_through_one_class_to_all(predict):
    out = read("start.csv")
    out.loc[0, "kind"] = TRUTH[0]
    out.to_csv("out.csv", index=False)
    assert "1 labeled, 1 class." in predict(AGAIN)
    for _ in range(2):
        answered("out.csv", "kind").to_csv("out.csv", index=False, sep=";")
        saved = Path("out.csv").read_bytes()
        said = predict(AGAIN)
    out = read("out.csv")
    assert list(out) == [*"abc", "kind", *ADDED] and (out["predicted"] == truth_of(out)).all()
    assert "13 labeled" in said and "Read 6 new labels" in said and "earlier run, and" not in said
    assert Path("out.backups/out-3.csv").read_bytes() == saved


def test_a_workbook_shows_its_questions_and_keeps_the_name_of_its_sheet(predict):
    pd.read_csv("in.csv").to_excel("in.xlsx", sheet_name="Trees", index=False)
    predict("in.xlsx --sheet Trees --label kind -o out.xlsx --next 6")
    book = openpyxl.load_workbook("out.xlsx")
    sheet, asked = book["Trees"], np.flatnonzero(read("out.xlsx")["label_next"]) + 2
    shown = [row for row in range(2, 47) if not sheet.row_dimensions[row].hidden]
    marked = [cell.row for cell in sheet["D"] if cell.fill.fill_type]
    assert shown == marked == asked.tolist()
    for row in asked:
        sheet.cell(row, 4, TRUTH[row - 2])
    book.create_sheet("Notes")["A1"] = "mine"
    book.save("out.xlsx")
    assert "6 labeled" in predict("out.xlsx --sheet Trees --label kind -o out.xlsx --next 6")
    assert openpyxl.load_workbook("out.backups/out-1.xlsx")["Notes"]["A1"].value == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("some.csv --label knid --next 3", "did you mean 'kind'"),
        ("some.csv --label kinds --next 3", "did you mean 'kind'"),
        ("out.csv --label species --next 3", "unknown column 'species'"),
        ("in.csv --label kind", "add --next"),
        ("start.csv --label kind", "add --next"),
        ("start.csv --label kind --next 3 --save model", "leave out --new, --save"),
    ],
)
def test_a_missing_column_or_class_is_explained(predict, arguments, message):
    with pytest.raises(InputError, match=message):
        predict(f"{arguments} -o other.csv")


def test_slips_in_spelling_are_mended_and_new_classes_are_named(predict):
    out = read("out.csv")
    asked = np.flatnonzero(out["label_next"])
    out.loc[asked, "kind"] = ["Birch", " Birch ", "ASH_TREE", "ceder", "oak", "?"]
    out.to_csv("out.csv", index=False)
    said = predict(AGAIN.replace("6", "45"))
    out = read("out.csv")
    assert out["kind"][asked].tolist() == ["birch", "birch", "ash tree", "ceder", "oak", "?"]
    assert "New classes: 'ceder' (or is it 'cedar'?), 'oak'." in said
    assert np.flatnonzero(out["label_next"] == "").tolist() == [*range(15), *asked]


@pytest.mark.parametrize("column", [*ADDED, "answer"])
@pytest.mark.parametrize("source", ["start.csv", "out.csv"])
def test_answers_in_another_column_are_pointed_out(predict, source, column):
    out = read(source)
    out.loc[out["label_next"] != "", column] = "oak"
    out.to_csv(source, index=False)
    with pytest.raises(InputError, match=f"column '{column}': 'oak' looks like an answer"):
        predict(f"{source} --label kind -o {source} --next 6")


@pytest.mark.parametrize("row", [0, 10, 44], ids=["asked", "labeled", "other"])
def test_a_prediction_that_was_changed_to_another_class_is_pointed_out(predict, row):
    out = answered("out.csv", "kind")
    out.loc[0, "kind"] = out.loc[0, "kind"] * (row > 0)
    out.loc[row, "predicted"] = "birch" if out.loc[row, "predicted"] == "cedar" else "cedar"
    out.to_excel("saved.xlsx", index=False)
    with pytest.raises(InputError, match=f"row {row + 1} below the header, column 'predicted'"):
        predict("saved.xlsx --label kind -o other.csv")


@pytest.mark.parametrize(
    ("note", "blank"), [(TRUTH, ""), ("Ann", ""), (X[:, 0], "NA"), ("TRUE", "FALSE")]
)
def test_notes_on_the_labeled_rows_are_no_features(note, blank):
    def features(**options):
        return Round.read(DatasetSpec(table="out.csv", label="kind", **options)).data.X

    out, plain = read("out.csv"), features()
    has_note = (out["kind"] != "") | (out.index == 44)
    out.insert(1, "note", pd.Series(note, out.index, object).where(has_note, blank))
    out.to_csv("out.csv", index=False)
    assert np.array_equal(features(), plain)
    assert features(columns={"note": "category"}).shape[1] > 3


def test_notes_stay_in_the_output_and_change_no_result(predict):
    out = read("out.csv")
    out.assign(reason=out["kind"].str[0]).to_csv("out.csv", index=False)
    assert "Left out as notes, since hardly any unlabeled row has them: 'reason'" in predict(AGAIN)
    assert read("out.csv")[ADDED].equals(out[ADDED])
    assert read("out.csv")["reason"].tolist() == [name[:1] for name in out["kind"]]


@pytest.mark.parametrize("fault", ["repeats the predictions", "numbers the rows"])
def test_a_working_column_that_could_give_labels_away_is_refused(fault):
    out = read("out.csv")
    out["mine"] = out["predicted"] if "predictions" in fault else out.index
    out.to_csv("out.csv", index=False)
    with pytest.raises(InputError, match=f"'mine' {fault}"):
        Round.read(DatasetSpec(table="out.csv", label="kind"))
    assert (
        Round.read(DatasetSpec(table="out.csv", label="kind", ignore=["mine"])).data.X.size == 135
    )


def test_stopping_is_not_advised_while_answers_name_new_classes(predict):
    out = read("start.csv")
    out["kind"] = np.where(out.index < 15, TRUTH, "")
    out["label_next"] = np.where(out["kind"] != "", out.index + 1, "")
    out.to_csv("out.csv", index=False)
    assert "label another round" in predict(AGAIN)
    assert "you could stop here" in predict(AGAIN)


@pytest.mark.parametrize("has_ids", [False, True])
def test_a_tables_file_of_labels_keeps_its_notes_and_its_skipped_rows(predict, has_ids):
    if has_ids:
        pd.read_csv("in.csv").rename("t{}".format).to_csv("in.csv", index_label="tree id")
    arguments = "in.csv --label kind --labels labels.csv -o labels.csv --next 3"
    predict(arguments)
    out = read("labels.csv")
    row = out.index[out["label_next"] == "1"][0]
    out.loc[row, ["kind", "notes"]] = "?", "too dark"
    out[:: -1 if has_ids else 1].to_csv("labels.csv", index=False)
    predict(arguments)
    after = read("labels.csv").loc[row, ["kind", "notes", "label_next"]]
    assert after.tolist() == ["?", "too dark", ""]


def test_a_label_that_was_given_by_position_is_named_for_the_next_round(predict):
    read("start.csv")[[*"abc", "kind"]].to_csv("in.csv", index=False)
    assert "with --label 'kind'." in predict("in.csv --label last -o first.csv --next 1")


@pytest.mark.parametrize(
    ("flags", "damage"), [("", ""), ("--label species", ""), ("--label kind", "1,2\n")]
)
def test_an_output_whose_labels_cannot_be_read_is_backed_up(predict, flags, damage):
    saved = answered("start.csv", "kind").to_csv(index=False) + damage
    Path("start.csv").write_text(saved)
    assert "may hold other work" in predict(f"in.csv {flags} -o start.csv --next 6")
    assert Path("start.backups/start-1.csv").read_text() == saved


@pytest.mark.parametrize("columns", [["kind"], ["kind", "predicted"]], ids=str)
def test_a_renamed_class_leaves_no_column_behind(predict, columns):
    out = read("out.csv")
    out[columns] = out[columns].replace("birch", "beech")
    out.to_csv("out.csv", index=False)
    predict(AGAIN)
    assert list(read("out.csv")) == [*"abc", "kind", *ADDED]


def test_added_columns_that_were_moved_are_no_features(predict):
    read("out.csv").iloc[:, ::-1].to_csv("out.csv", index=False)
    assert "Read as numbers 'c', 'b', 'a'.\n" in predict(AGAIN)
    assert list(read("out.csv")) == ["kind", *"cba", *ADDED]


RESAVED = {
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "title": lambda text: f"My trees\n\n{text}",
    "capitals": lambda text: text.replace("label_next", "Label Next").replace("False", "FALSE"),
    "spaces": lambda text: text.replace(",", ", "),
    "separator": lambda text: text.replace("\n", ",\r\n"),
    "points": lambda text: re.sub(r",(\d)(?=,)", r",\1.0", text),
}


@pytest.mark.parametrize("way", RESAVED)
def test_an_output_is_read_alike_however_it_was_saved(way):
    text = answered("out.csv", "kind").to_csv(index=False)
    Path("out.csv").write_text(text)
    Path("saved.csv").write_text(RESAVED[way](text))
    plain, saved = (
        Round.read(DatasetSpec(table=f, label="kind")) for f in ("out.csv", "saved.csv")
    )
    assert np.array_equal(saved.data.X, plain.data.X) and np.array_equal(saved.data.y, plain.data.y)
    assert list(saved.on_answers()) == ["Read 6 new labels."]


def test_a_decimal_comma_of_the_first_round_does_not_multiply_a_workbooks_numbers(predict):
    pd.DataFrame({"a": 1.001 + np.arange(9)}).round(3).to_csv("commas.csv", sep=";", decimal=",")
    for source in "commas.csv", "out.xlsx":
        predict(f"{source} --decimal , --label kind -o out.xlsx --next 1")
    assert read("out.xlsx")["a"][0] == "1.001"


def test_a_file_of_the_questions_alone_does_not_drop_the_earlier_labels(predict):
    answered("out.csv", "kind")[:6].to_csv("answers.csv", index=False)
    with pytest.raises(InputError, match="only the rows that were asked about"):
        predict("answers.csv --label kind -o out.csv --next 6")


def test_repeating_the_first_command_loses_no_answer(predict):
    answered("start.csv", "kind").to_csv("start.csv", index=False)
    saved = Path("start.csv").read_bytes()
    with pytest.raises(InputError, match=r"6 labels that the input lacks.*command on start\.csv"):
        predict("in.csv --label kind -o start.csv --next 6")
    assert Path("start.csv").read_bytes() == saved
    saved = Path("out.csv").read_bytes()
    assert "out.backups/out-1.csv" in predict("in.csv --label kind -o out.csv --next 6")
    predict("in.csv --label kind -o out.csv --next 6")
    assert [path.read_bytes() for path in Path("out.backups").iterdir()] == [saved]


def test_an_output_that_is_saved_during_the_run_is_left_alone(predict, monkeypatch):
    def save(*_, **__):
        Path("start.csv").write_text("more work")
        return np.arange(6)

    monkeypatch.setattr(command, "ask", save)
    with pytest.raises(InputError, match="was saved during the run"):
        predict("start.csv --label kind -o start.csv --next 6")
    assert Path("start.csv").read_text() == "more work"


def test_a_private_output_stays_private(predict):
    Path("start.csv").chmod(0o600)
    predict("start.csv --label kind -o start.csv --next 6")
    assert {p.stat().st_mode & 0o777 for p in Path().glob("**/start*.csv")} == {0o600}


@pytest.fixture
def other_kinds():
    np.save("X.npy", X)
    np.savez("numbered.npz", X=X, id=np.arange(1, 46) % 45)
    np.savez("X.npz", X=X, names=[f"-n{row}" for row in range(45)])
    edges = [(f"n{row}", f"n{(row + step) % 45}") for row in range(45) for step in (3, 6)]
    pd.DataFrame(edges, columns=["from", "to"]).to_csv("edges.csv", index=False)
    pd.DataFrame(edges).to_csv("edges.txt", index=False, header=False, sep=" ")
    Path("pictures").mkdir()
    for row, color in enumerate((14 * X + 50).astype(np.uint8)):
        Image.fromarray(np.tile(color, (3, 1))).save(f"pictures/@{row}.png")


@pytest.mark.parametrize(
    "data",
    [
        "X.npy",
        "numbered.npz",
        "X.npz --id names --label kind",
        "edges.csv",
        "edges.txt",
        "pictures",
    ],
)
def test_the_output_is_the_next_rounds_labels(predict, other_kinds, data):
    arguments = f"{data} --labels labels.csv -o labels.csv --next 9"
    assert "0 labeled" in predict(arguments)
    filled = answered("labels.csv", "label")
    filled.assign(notes=truth_of(filled))[:9].to_csv("labels.csv", index=False)
    assert "45 rows, 9 labeled, 3 classes" in predict(arguments)
    out = read("labels.csv")
    assert (out["predicted"] == truth_of(out)).all() and out["notes"].equals(out["label"])


@pytest.mark.parametrize("data", ["edges.csv", "pictures"])
def test_an_output_without_features_is_not_taken_for_the_data(predict, other_kinds, data):
    predict(f"{data} -o labels.csv --next 3")
    with pytest.raises(InputError, match=r"made from, with --labels labels\.csv"):
        predict("labels.csv --encoder tfidf -o labels.csv --next 3")


def test_a_table_takes_the_labels_of_another_file_along(predict):
    pd.read_csv("some.csv")["kind"].to_csv("labels.csv", index=False)
    said = predict("in.csv --labels labels.csv --label kind -o first.csv --next 6")
    assert "on first.csv, with --label 'kind' in place of --labels" in said
    assert read("first.csv").equals(read("out.csv")[[*"abc", "kind", *ADDED]])
    answered("first.csv", "kind").to_csv("first.csv", index=False)
    with pytest.raises(InputError, match="have no ids to be matched by"):
        predict("in.csv --labels first.csv --label kind -o second.csv")
    with pytest.raises(InputError, match=r"has a label that labels\.csv lacks"):
        predict("first.csv --labels labels.csv --label kind -o second.csv")


@pytest.mark.parametrize("graph", ["graph.npy", "graph.csv"])
def test_sorted_rows_keep_their_places_in_a_graph_that_goes_by_order(predict, graph):
    W = (TRUTH[:, None] == TRUTH) & ~np.eye(45, dtype=bool)
    np.save("graph.npy", W * 1.0)
    pd.DataFrame(np.argwhere(W), columns=["from", "to"]).to_csv("graph.csv", index=False)
    predict(f"in.csv --label kind --graph {graph} -o first.csv --next 6")
    answered("first.csv", "kind").to_csv("first.csv", index=False)
    current = Round.read(DatasetSpec(table="first.csv", label="kind", graph=graph))
    truth = truth_of(read("first.csv"))
    assert current.data.X.shape == (45, 3) and (truth != TRUTH).any()
    assert all(truth[a] == truth[b] for a, b in zip(*current.data.edges.nonzero(), strict=True))


def test_a_table_of_texts_needs_no_flag_for_its_header(predict):
    texts = [f"the {tree} number {row} is in bloom" for row, tree in enumerate(TRUTH)]
    Path("texts.csv").write_text("\n".join(["message", *texts]))
    said = predict("texts.csv --encoder tfidf -o first.csv --next 1")
    assert "45 rows" in said and texts[np.flatnonzero(read("first.csv")["label_next"])[0]] in said


def test_a_headerless_table_gets_a_column_of_labels(predict):
    pd.DataFrame(X).to_csv("bare.csv", index=False, header=False)
    for source in "bare.csv", "first.csv":
        assert "45 rows" in predict(f"{source} --no-header --label kind -o first.csv --next 3")
    assert list(read("first.csv")) == [*"123", "kind", *ADDED]


def test_a_contact_sheet_shows_the_questions_in_order_and_replaces_only_its_own(
    predict, other_kinds
):
    arguments = "pictures --labels pictures/out.csv -o pictures/out.csv --next 4"
    predict(arguments)
    assert "45 rows" in predict(arguments)
    (path,) = Path("pictures").glob("*questions*")
    sheet, out = Image.open(path), read("pictures/out.csv")
    for rank in range(4):
        (name,) = out["file"][out["label_next"] == str(rank + 1)]
        middle = Image.open(Path("pictures", name.lstrip("'"))).getpixel((1, 1))
        assert abs(sheet.getpixel((112 + 212 * rank, 112))[0] - middle) < 3

    Image.new("L", (9, 9)).save(mine := Path("mine-questions.png"))
    saved = mine.read_bytes()
    assert "mine-questions-2.png" in predict("pictures -o mine.csv --next 4")
    assert mine.read_bytes() == saved
