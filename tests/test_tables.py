"""Users' tables, as people save them."""

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from lapweave.datasets import load
from lapweave.errors import InputError

CLEAN = "id,width,height,label\nr1,1.5,-2,cat\nr2,3,4.25,\nr3,0.125,6,dog\nr4,7,8,cat\n"
FEATURES, LABELS = [[1.5, -2], [3, 4.25], [0.125, 6], [7, 8]], ["cat", "", "dog", "cat"]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": GERMAN,
    "semicolons and decimal points": CLEAN.replace(",", ";"),
    "a byte-order mark and Windows line ends": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "empty lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "mixed line ends and a line of spaces": CLEAN.replace("\nr2", "\r\n  \nr2"),
    "empty rows": CLEAN.replace("r3", ",,,\nr3") + ",,,\n",
    "a title": "Pets, 2020\n\n" + CLEAN,
    "a title as a spreadsheet saves it": "Label;;;\n;;;\n" + GERMAN,
    "a separator line": "sep=;\n" + GERMAN,
    "spaces and letter case": CLEAN.replace("label", " LABEL ").replace(",", ", "),
    "NA": CLEAN.replace("4.25,", "4.25,NA"),
    "a question mark": CLEAN.replace("4.25,", "4.25,?"),
    "minus one": CLEAN.replace("4.25,", "4.25,-1"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "quotes": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.splitlines()),
    "an unnamed index": CLEAN.removeprefix("id"),
    "ids under another name": CLEAN.replace("id,", "pet,"),
}


def table(tmp_path, text, name="a [1]*.csv", **keys):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return load(table=str(tmp_path / name), **keys)


def assert_is_clean(data):
    np.testing.assert_array_equal(data.X, FEATURES)
    assert (data.classes, data.y.tolist()) == (["cat", "dog"], [0, -1, 1, 0])


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it_equals_the_clean_one(tmp_path, form):
    data = table(tmp_path, SAVED[form])
    assert_is_clean(data)
    assert data.ids == ["r1", "r2", "r3", "r4"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("4.25", ""), "row 2 below the header, column 'height': an empty cell"),
        (CLEAN.replace("4.25", "tall"), "row 2 below the header, column 'height': 'tall'"),
        (CLEAN.replace("1.5", "wide"), "row 1 below the header, column 'width': 'wide'"),
        (CLEAN.replace("4.25", "inf"), "'inf' is not a finite number"),
        ("a,b,label\n1 cm,1,x\n2 cm,2,y\n", "column 'a': '1 cm'"),
        ("a,b,label\n1.37 mg/dL,1,x\n2 mg/dL,2,y\n", "column 'a': '1.37 mg/dL'"),
        ("x,y\n" + "".join(f"1,{i}.5\n" for i in range(20)), "look like measurements"),
        ("a,b,label\nred,1,x\nred,2,y\n", "column 'a': 'red'"),
        ('a,label\n"1,234",x\n12,y\n', "'1,234' could be a decimal mark or group thousands"),
        ("a;label\n1.234;x\n12;y\n", "'1.234' could be a decimal mark or group thousands"),
        ("a;label\n1.5;x\n2,5;y\n", "use one decimal mark"),
        (CLEAN.replace("label", "lable"), "unknown column 'label'; did you mean 'lable'"),
        (CLEAN.replace("width", "label"), "2 columns named 'label'"),
        (CLEAN.replace("8,cat", "8,Cat"), "'cat' and 'Cat' may be one class"),
        (CLEAN.replace("6,dog", "6,5,dog"), "same number of cells"),
        (CLEAN.replace("cat", "kätzchen").encode("latin-1"), "save it as CSV UTF-8"),
        (CLEAN + "Total,11.625,16.25,\n", "the last row is the total"),
        ("id,width,label\n", "a header but no rows"),
        ("", "is empty"),
    ],
)
def test_a_bad_or_ambiguous_table_gets_a_message_that_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError) as caught:
        table(tmp_path, text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ("1 2 3 -1", "1 2 3"),
        ("0 1 -1", "0 1"),
        ("1 0 -1 ?", "-1 0 1"),
        ("1 -1", "-1 1"),
        ("a b -1 ?", "a b"),
    ],
)
def test_minus_one_is_a_class_only_where_it_cannot_mean_unlabeled(tmp_path, labels, classes):
    text = "a,label\n" + "".join(f"5,{label}\n" for label in labels.split())
    assert set(table(tmp_path, text).classes) == set(classes.split())


def test_a_column_of_patients_does_not_name_the_rows(tmp_path):
    data = table(tmp_path, "patient_id,name,a,label\n7,ann,1,x\n7,bob,2,y\n", group="patient_id")
    assert (data.ids, data.groups.tolist(), data.X.shape) == (["ann", "bob"], [0, 0], (2, 1))


def test_a_stated_decimal_mark_settles_the_doubt(tmp_path):
    text = "a;label\n1.234;x\n12;y\n"
    assert [table(tmp_path, text, decimal=mark).X[0, 0] for mark in ".,"] == [1.234, 1234]


def test_minus_one_and_plus_one_with_blanks_are_two_classes(tmp_path):
    data = table(tmp_path, "a,label\n5,-1\n2,+1\n3,\n4,-1.0\n")
    assert [data.classes[c] if c >= 0 else None for c in data.y] == ["-1", "+1", None, "-1"]


@pytest.mark.parametrize("name", ["sample_id", "SampleID", "No"])
def test_a_numeric_id_is_not_a_feature(tmp_path, name):
    data = table(
        tmp_path, f"{name},a,label\n" + "".join(f"{i + 101},{i % 3},{i % 2}\n" for i in range(12))
    )
    assert data.X.shape == (12, 1) and data.ids[0] == "101"


def test_every_format_gives_the_same_data(in_tmp):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [
        ["Pets"],
        [],
        ["width", "height", "Label"],
        *([*x, y] for x, y in zip(FEATURES, LABELS, strict=True)),
    ]:
        sheet.append(row)
    book.save("t.xlsx")
    import duckdb

    duckdb.from_df(
        pd.DataFrame(FEATURES, columns=["w", "h"]).assign(label=[y or None for y in LABELS])
    ).write_parquet("t.parquet")
    np.savez("t.npz", X=FEATURES, y=LABELS)
    savemat("t.mat", {"fea": sparse.csc_array(FEATURES), "gnd": np.array(LABELS, object)})
    with h5py.File("t.h5", "w") as file:
        file["X"], file["label"] = FEATURES, LABELS
    assert_is_clean(load(table="t.npz", features=["X"]))
    for suffix in ("xlsx", "parquet", "npz", "mat", "h5"):
        assert_is_clean(load(table=f"t.{suffix}"))


def test_nothing_is_unpickled(in_tmp):
    class Trap:
        def __reduce__(self):
            return open, ("ran", "w")

    np.savez("t.npz", X=FEATURES, y=np.array([Trap()] * 4))
    with pytest.raises(InputError, match="pickled"):
        load(table="t.npz")
    assert not (in_tmp / "ran").exists()


def test_own_graphs_and_pairs_link_rows_by_id(in_tmp):
    (in_tmp / "edges.csv").write_text(
        "Source;Target;Weight\nr1;r2;0,5\nr2;r1;0,5\nr4;r3;2\nr3;r4;2\n"
    )
    (in_tmp / "pairs.csv").write_text(
        "source,target,link\nr1,r4,must\nr1,r3,cannot\nr2,r3,Must-Link\n"
    )
    data = table(in_tmp, CLEAN, "t.csv", graph="edges.csv", pairs="pairs.csv", exclude=["r2"])
    assert data.edges.toarray().tolist() == [[0, 0, 0], [0, 0, 2], [0, 2, 0]]
    assert data.pairs.tolist() == [[0, 2, 1], [0, 1, 0]]
    alone = load(graph="edges.csv", labels="t.csv")
    assert alone.X is None and dict(zip(alone.ids, alone.y, strict=True)) == {
        "r1": 0,
        "r2": -1,
        "r3": 1,
        "r4": 0,
    }
