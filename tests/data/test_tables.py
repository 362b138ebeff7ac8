"""Users' tables, as people save them."""

from itertools import permutations
from pathlib import Path

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import load
from scipy import sparse
from scipy.io import savemat

from lapweave._utils.errors import InputError
from lapweave.data import loading
from lapweave.data.spec import DatasetSpec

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
        (CLEAN.replace("4.25", "inf"), "'inf' is not a finite number"),
        ("x,y\n" + "".join(f"1,{i}.5\n" for i in range(20)), "look like measurements"),
        ('a,label\n"1,234",x\n12,y\n', "'1,234' could be a decimal mark or group thousands"),
        ("a;label\n1.234;x\n12;y\n", "'1.234' could be a decimal mark or group thousands"),
        ("a;label\n1.5;x\n2,5;y\n", "use one decimal mark"),
        (CLEAN.replace("label", "lable"), "unknown column 'label'; did you mean 'lable'"),
        (CLEAN.replace("width", "label"), "2 columns named 'label'"),
        (CLEAN.replace("8,cat", "8,Cat"), "'cat' and 'Cat' may be one class"),
        (CLEAN.replace("8,cat", "8,cat."), "'cat' and 'cat.' may be one class"),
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
        ("+1 0 -1 ?", "-1 0 +1"),
        ("-2 -1 0 1", "-2 -1 0 1"),
        ("1 -1 ?", "-1 1"),
        ("0 1 −1", "0 1"),
        ("1 -1", "-1 1"),
        ("a b -1 ?", "a b"),
    ],
)
def test_minus_one_is_a_class_only_where_it_cannot_mean_unlabeled(tmp_path, labels, classes):
    text = "a,label\n" + "".join(f"5,{label}\n" for label in labels.split())
    assert set(table(tmp_path, text).classes) == set(classes.split())


@pytest.mark.parametrize("labels", ["0 1 -1 -1 ?", "1 2 3 -1.0 NA", "0 -1 ?"])
def test_minus_one_beside_a_blank_is_ambiguous_until_it_is_stated(tmp_path, labels):
    text = "a,label\n" + "".join(f"5,{label.strip('?')}\n" for label in labels.split())
    with pytest.raises(InputError, match=r"could be a class or mean no label.*`minus_one"):
        table(tmp_path, text)
    assert "-1" in table(tmp_path, text, minus_one="class").classes
    assert "-1" not in table(tmp_path, text, minus_one="unlabeled").classes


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


def test_new_rows_get_the_fitted_columns_and_scaling(in_tmp):
    Path("t.csv").write_text(CLEAN)
    Path("new.csv").write_text("height,note,width\n6,a,0.125\n-2,a,1.5\n")
    data, encoder = loading.load(DatasetSpec(table="t.csv", scale="standard", components=1))
    np.testing.assert_allclose(encoder.load_new(Path("new.csv"))[1], data.X[[2, 0]])
    np.savez("wide.npz", X=np.ones((2, 3)))
    with pytest.raises(InputError, match="does not have the 2 features"):
        encoder.load_new(Path("wide.npz"))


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


def edges(lines, header="source,target,weight", **keys):
    Path("edges.csv").write_text("\n".join([header, *lines]))
    return table(Path(), CLEAN, "t.csv", graph="edges.csv", **keys).edges.toarray().tolist()


@pytest.mark.filterwarnings("error:.*directed")
@pytest.mark.parametrize("repeat", [[], ["r1,r2,1"], ["r2,r1,1.0"], ["r4,r4,9"]])
def test_an_edge_list_is_undirected_and_a_repeated_edge_counts_once(in_tmp, repeat):
    expected = [[0, 1, 0, 0], [1, 0, 0.5, 0], [0, 0.5, 0, 0], [0, 0, 0, 0]]
    lines = ["r1,r2,1", "r3,r2,0.5", *repeat]
    assert edges(lines) == edges(lines[::-1]) == expected
    assert edges(["r1,r2", "r2,r1", "r3,r2"], "source,target")[1] == [1, 0, 1, 0]


def test_two_weights_for_an_edge_never_depend_on_the_order_of_lines(in_tmp):
    for lines in permutations(["r1,r2,1", "r2,r1,0.5"]):
        with pytest.warns(UserWarning, match="directed"):
            assert edges(lines)[1] == [1, 0, 0, 0]
    for lines in permutations(["r1,r2,1", "r1,r2,0.5"]):
        with pytest.raises(InputError, match=r"rows 1 and 2 .* 'r1' to 'r2' different weights"):
            edges(lines)


def test_weights_under_a_similar_name_are_not_silently_dropped(in_tmp):
    assert edges(["r1,r2,3"], "source,target,Weights")[0] == [0, 3, 0, 0]


def test_a_stated_decimal_mark_applies_to_the_edge_list(in_tmp):
    assert edges(["r1;r2;1.000"], "source;target;weight", decimal=".")[0] == [0, 1, 0, 0]


def test_a_table_of_nodes_may_have_an_index_and_repeats_but_no_contradiction(in_tmp):
    def labels(text):
        Path("nodes.csv").write_text(text)
        return load(graph="edges.csv", labels="nodes.csv").y.tolist()

    Path("edges.csv").write_text("source,target\n0,1\n1,2\n")
    assert labels(",node,label\n0,2,b\n1,0,a\n2,0,\n") == [0, -1, 1]
    with pytest.raises(InputError, match="gives '0' two different labels"):
        labels("node,label\n0,a\n0,b\n")
    with pytest.raises(InputError, match="spelled as in the graph"):
        labels("node,label\nn0,a\nn2,b\n")
    Path("edges.csv").write_text("source,target\n0,1\n1,\n")
    with pytest.raises(InputError, match="row 2 below the header, column 'target'"):
        labels("node,label\n0,a\n")


def matlab_array(file, name, values, kind, **attributes):
    """A variable as MATLAB 7.3 saves it: transposed, and marked with its class."""
    array = file.create_dataset(name, data=np.transpose(values))
    array.attrs.update(MATLAB_class=np.bytes_(kind), **attributes)
    return array


def matlab_text(file, name, rows):
    if rows == [""]:
        return matlab_array(file, name, np.zeros(2, np.uint64), "char", MATLAB_empty=1)
    codes = [[ord(letter) for letter in row.ljust(max(map(len, rows)))] for row in rows]
    return matlab_array(file, name, np.uint16(codes), "char")


@pytest.mark.parametrize("labels", ["cell", "char"])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_matlab_7_3_cells_chars_and_sparse_matrices_are_read(in_tmp, labels, is_sparse):
    with h5py.File("t.mat", "w", userblock_size=512) as file:
        if is_sparse:
            A, group = sparse.csc_array(FEATURES), file.create_group("X")
            group.attrs.update(MATLAB_class=np.bytes_("double"), MATLAB_sparse=np.uint64(4))
            group.update(data=A.data, ir=np.uint64(A.indices), jc=np.uint64(A.indptr))
        else:
            matlab_array(file, "X", FEATURES, "double")
        if labels == "cell":
            cells = [[matlab_text(file, f"#refs#/{i}", [y]).ref] for i, y in enumerate(LABELS)]
            matlab_array(file, "y", np.array(cells, h5py.ref_dtype), "cell")
        else:
            matlab_text(file, "y", LABELS)
    assert_is_clean(load(table="t.mat"))


def test_the_handles_of_a_matlab_object_are_not_taken_for_labels(in_tmp):
    with h5py.File("t.mat", "w") as file:
        matlab_array(file, "X", np.eye(6), "double")
        matlab_array(file, "y", np.uint32([[9, 2, 1, 1, 1, 1]]), "string", MATLAB_object_decode=3)
    with pytest.raises(InputError, match="cellstr"):
        load(table="t.mat")


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0,)])
def test_an_empty_array_gets_a_message(in_tmp, shape):
    np.savez("t.npz", X=np.zeros(shape), y=np.zeros(shape[0]))
    with pytest.raises(InputError, match="has no data"):
        load(table="t.npz")


@pytest.mark.parametrize("name", ["t.npz", "t.mat"])
def test_a_damaged_array_file_gives_the_right_data_or_a_message(in_tmp, name):
    np.savez_compressed("t.npz", X=FEATURES, y=LABELS)
    savemat("t.mat", {"X": FEATURES, "y": LABELS}, do_compression=True)
    whole, refused = Path(name).read_bytes(), 0
    for place in range(0, len(whole), 7):
        Path(name).write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        try:
            assert_is_clean(load(table=name))
        except InputError:
            refused += 1
    assert refused > 10
