"""The output of `predict`: what it says, that it keeps each cell, and that it can be fed back."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from lapweave._utils import spreadsheets
from lapweave._utils.errors import InputError
from lapweave.data.io.added_columns import added_columns
from lapweave.data.io.table_files import read_table
from lapweave.data.spec import DatasetSpec
from lapweave.labeling import predict as command

ADDED = ["predicted", "confidence", "unreached", "suspect", "label_next", "novelty", "novel"]


def predict(source, output, **options):
    spec = DatasetSpec(table=source, label="label")
    return "\n".join(command.predict(spec, Path(output), **options))


def read(path):
    table = read_table(Path(path), ["predicted"])
    return pd.DataFrame(table.cells.astype(object), columns=table.names)


@pytest.fixture
def rows(in_tmp):
    truth = np.arange(60) % 2
    X = np.random.default_rng(0).normal(size=(60, 2)) + 5 * truth[:, None]
    labels = np.where(np.arange(60) < 12, np.array(["ash", "elm"])[truth], "")
    return pd.DataFrame(X.round(3), columns=["a", "b"]).assign(label=labels)


@pytest.mark.parametrize(
    "layout",
    [
        "x label *predicted *confidence *unreached *suspect *label_next",
        "x label *Predicted *CONFIDENCE *novelty *novel *probability_a *probability_b",
        "confidence suspect label *predicted *confidence_new *unreached *suspect_new *label_next",
        "x *confidence label *predicted *unreached *label_next",
        "x probability_of_rain label *confidence *unreached",
        "*label_next x label *predicted checked *confidence notes",
        "x *predicted *confidence label",
        "x label *predicted",
        "x label *predicted *confidence *predicted_new *confidence_new *unreached",
        "x label confidence",
        "predicted confidence x y label",
        "novel x unreached label probability_a probability_b",
    ],
)
def test_the_starred_columns_are_recognized(layout):
    starred = [i for i, name in enumerate(layout.split()) if name[0] == "*"]
    assert added_columns(layout.replace("*", "").split()) == starred


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_an_output_that_is_fed_back_gives_itself(rows, suffix):
    rows.insert(2, "confidence", np.arange(60) % 7 / 10)
    rows.to_csv("in.csv", index=False)
    predict("in.csv", f"first.{suffix}", probabilities=True)
    said = predict(f"first.{suffix}", f"second.{suffix}", probabilities=True)
    first = read(f"first.{suffix}")
    assert first.equals(read(f"second.{suffix}")) and "earlier run" not in said
    assert first["confidence"].astype(float).tolist() == rows["confidence"].tolist()
    P = first[["probability_ash", "probability_elm"]].astype(float)
    assert P.max(axis=1).tolist() == first["confidence_new"].astype(float).tolist()


@pytest.mark.parametrize("kept", [ADDED[:1], ADDED[:2], ADDED[:5], ADDED[2::2]], ids=str)
def test_what_a_spreadsheet_leaves_of_the_added_columns_is_replaced(rows, kept):
    rows.to_csv("in.csv", index=False)
    predict("in.csv", "first.csv")
    saved = pd.read_csv("first.csv")[[*rows, *kept]].astype(object)
    saved = saved.map(lambda cell: ["FALSCH", "WAHR"][cell] if isinstance(cell, bool) else cell)
    saved.infer_objects().to_csv("saved.csv", index=False, sep=";", decimal=",")
    predict("saved.csv", "second.csv")
    second = pd.read_csv("second.csv", sep=";", decimal=",")
    pd.testing.assert_frame_equal(second, pd.read_csv("first.csv"))


def test_another_programs_predictions_are_kept(rows):
    rows.assign(predicted="ash", confidence=0.5).to_csv("in.csv", index=False)
    assert "not used as features: 'predicted', 'confidence'" in predict("in.csv", "first.csv")
    predict("first.csv", "second.csv")
    second = read("second.csv")
    assert second.equals(read("first.csv")) and set(second["confidence"]) == {"0.5"}


def test_a_users_confidence_is_kept_where_the_added_one_was_deleted(rows):
    rows.assign(confidence=np.arange(60) % 7 / 10).to_csv("in.csv", index=False)
    predict("in.csv", "first.csv")
    read("first.csv").drop(columns="confidence_new").to_csv("edited.csv", index=False)
    predict("edited.csv", "second.csv")
    assert read("second.csv")["confidence"].equals(read("first.csv")["confidence"])


def test_a_probability_of_something_else_is_kept_beside_the_added_ones(rows):
    rows.to_csv("in.csv", index=False)
    predict("in.csv", "first.csv", probabilities=True)
    read("first.csv").assign(probability_of_rain=0.25).to_csv("edited.csv", index=False)
    predict("edited.csv", "second.csv")
    assert list(read("second.csv")) == [*rows, "probability_of_rain", *ADDED]
    assert set(read("second.csv")["probability_of_rain"]) == {"0.25"}


@pytest.mark.parametrize(("decimal", "other"), [".,", ",."])
@pytest.mark.parametrize("output", ["out.csv", "out.tsv"])
def test_the_added_numbers_have_the_tables_decimal_mark(rows, decimal, other, output):
    rows.to_csv("in.csv", index=False, sep=";", decimal=decimal)
    predict("in.csv", output)
    assert other not in Path(output).read_text()


def test_rows_whose_ids_repeat_are_named_as_a_spreadsheet_numbers_them(rows):
    rows.assign(id=np.arange(60) // 2).to_csv("in.csv", index=False)
    said = predict("in.csv", "out.csv")
    assert f"labeling next: row {pd.read_csv('out.csv')['label_next'].idxmin() + 2}, " in said


def test_a_workbook_gets_numbers_as_numbers_and_every_other_cell_as_it_was(rows):
    rows = rows.astype(object).assign(c=rows["a"].astype(object))
    rows.loc[20, "b"], rows.loc[21, "b"], rows.loc[20, "c"] = "NA", "", "{=1+1}"
    rows["code"] = [f"{row * 7 % 50:03}" for row in range(60)]
    rows.to_csv("in.csv", index=False, header=["x", "x", "label", "c", "code"])
    predict("in.csv", "out.xlsx")
    cells = list(openpyxl.load_workbook("out.xlsx").active.iter_rows(min_row=2))
    written = pd.DataFrame([[cell.value for cell in row] for row in cells], dtype=object).fillna("")
    assert written[0].tolist() == rows["a"].tolist() and written[1].tolist() == rows["b"].tolist()
    assert written[3].tolist() == list(map(str, rows["c"])) and cells[20][3].data_type == "s"
    assert written[4].tolist() == rows["code"].tolist()


@pytest.mark.parametrize("limit", [{"rows": 60}, {"columns": 9}, {"characters in a cell": 2}])
def test_what_a_workbook_cannot_hold_is_refused_before_the_fit(rows, limit, monkeypatch):
    rows.to_csv("in.csv", index=False)
    monkeypatch.setattr(spreadsheets, "WORKBOOK_LIMITS", spreadsheets.WORKBOOK_LIMITS | limit)
    monkeypatch.setattr(command, "AutoClassifier", None)
    with pytest.raises(InputError, match=f"{next(iter(limit))}, and an xlsx file holds"):
        predict("in.csv", "out.xlsx")


def test_far_new_rows_are_flagged_and_reported(rows):
    rows.to_csv("in.csv", index=False)
    pd.concat([rows[20:30], rows[30:40].assign(b=-25)]).to_csv("more.csv", index=False)
    said = predict("in.csv", "out.csv", new=(Path("more.csv"), Path("new.csv")))
    assert pd.read_csv("new.csv")["novel"].tolist() == [False] * 10 + [True] * 10
    assert said.count("Unlike every") == 1 and "10 of the 20 new rows" in said


def test_a_rare_class_that_is_missed_does_not_hide_behind_the_accuracy(in_tmp):
    labels = ["stays"] * 27 + ["leaves"] * 3 + [""] * 170
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))
    noise.assign(label=labels).to_csv("in.csv", index=False)
    said = predict("in.csv", "out.csv")
    assert "Always guessing 'stays' would score about 90%, which may be as good." in said
    assert "labels, chosen by --next," in said
    assert "Most rows of 'leaves' are probably missed" in said and "look wrong" not in said
    predict("in.csv", "balanced.csv", balanced=True)
    plain, balanced = (pd.read_csv(name)[30:] for name in ("out.csv", "balanced.csv"))
    leaving = balanced[balanced["predicted"] == "leaves"]
    assert len(leaving) > 20 + (plain["predicted"] == "leaves").sum()
    assert leaving["confidence"].median() < 0.5


@pytest.mark.parametrize(("label", "header"), [("3", None), ("3", False), ("last", False)])
def test_the_output_of_a_headerless_table_is_fed_back_with_the_same_options(rows, label, header):
    rows = rows.astype(object)
    rows.loc[20, "a"] = "-"
    rows.to_csv("in.csv", index=False, header=False)
    for source, output in ("in.csv", "first.csv"), ("first.csv", "second.csv"):
        command.predict(DatasetSpec(table=source, label=label, header=header), Path(output))
    assert Path("first.csv").read_text() == Path("second.csv").read_text()
