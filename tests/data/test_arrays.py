"""Arrays in .npy and .h5ad files, and labels in their usual encodings."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from helpers import dense, load
from scipy import sparse

from lapweave._utils.errors import InputError

pytestmark = pytest.mark.usefixtures("in_tmp")

FEATURES = np.array([[1.5, 0], [3, 4.25], [0, 6], [7, 8]])
ONE_HOT = np.array([[1, 0, 0], [0, 0, 0], [0, 0, 1], [1, 0, 0]])
CODES = [0, -1, 1, 0]


def labeled(labels, name="y.npy", **keys):
    np.save("X.npy", FEATURES)
    Path(name).write_text(labels) if isinstance(labels, str) else np.save(name, labels)
    return load(table="X.npy", labels=name, **keys)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ([[3], [-1], [5], [3]], "3 5"),
        (np.float32([0, np.nan, 1, 0]), "0 1"),
        ([1, np.nan, -1, 1], "1 -1"),
        ([b"cat", b"", b"dog", b"cat"], "cat dog"),
        (ONE_HOT, "0 2"),
        (ONE_HOT.T, "0 2"),
        (ONE_HOT == 1, "0 2"),
        (2.0 * ONE_HOT - 1, "0 2"),
    ],
)
def test_every_encoding_of_labels_gives_the_same_classes(labels, classes):
    data = labeled(labels)
    np.testing.assert_array_equal(data.X, FEATURES)
    assert (data.y.tolist(), data.classes) == (CODES, classes.split())


def test_booleans_are_two_classes():
    assert labeled([True, False, False, True]).y.tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize(
    "text",
    [
        "cat\n\ndog\ncat\n",
        "label\ncat\n\ndog\ncat\n",
        "".join(f"{code:.18e}\n" for code in CODES),
        'pet\ncat\n""\ndog\ncat\n',
        ",label\n0,cat\n1,\n2,dog\n3,cat\n",
        "row,label\n3,cat\n2,dog\n1,\n0,cat\n",
        '"","x"\n"1","cat"\n"2",NA\n"3","dog"\n"4","cat"\n',
    ],
)
def test_an_arrays_labels_may_be_in_a_text_file(text):
    assert labeled(text, "y.csv").y.tolist() == CODES


def test_a_few_labels_need_a_stated_column_of_row_numbers():
    text = "row,label\n3,cat\n2,dog\n0,cat\n"
    assert labeled(text, "y.csv", id="row").y.tolist() == CODES
    with pytest.raises(InputError, match="3 labels for 4 rows"):
        labeled(text, "y.csv")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (np.eye(4, 3) + ONE_HOT[::-1], "row 1 is not one-hot"),
        ([0, 1, 0], "4 rows of features, but 3 labels"),
        (np.array(["a", None, "b", "a"]), "pickled"),
        ("a\nb\na\n", "3 lines of labels for 4 rows"),
        ("label\na\nb\na\n", "3 lines of labels for 4 rows"),
        ("a\nb\na\nb\na\n", "5 lines of labels for 4 rows"),
    ],
)
def test_labels_that_do_not_fit_the_rows_get_a_message(labels, message):
    with pytest.raises(InputError, match=message):
        labeled(labels, "y.txt" if isinstance(labels, str) else "y.npy")


def test_an_npy_file_alone_asks_for_its_labels():
    np.save("X.npy", FEATURES)
    with pytest.raises(InputError, match="name the file of its labels"):
        load(table="X.npy")


def write_h5ad(layout):
    """A file in the on-disk format that anndata documents."""
    with h5py.File("t.h5ad", "w") as file:
        for name, matrix in {"X": FEATURES, "obsp/connectivities": 1 - np.eye(4)}.items():
            if layout == "dense":
                file[name] = matrix
                continue
            A, group = sparse.coo_array(matrix).asformat(layout), file.create_group(name)
            group.update(data=A.data, indices=A.indices, indptr=A.indptr)
            group.attrs.update({"encoding-type": f"{layout}_matrix", "shape": A.shape})
        file["obsm/X_pca"], file["layers/counts"] = FEATURES[:, :1], 2 * FEATURES
        obs = file.create_group("obs")
        obs.attrs.update({"_index": "barcode", "column-order": ["type", "cluster"]})
        obs["barcode"] = ["AC", "AG", "CT", "TT"]
        obs["type/categories"], obs["type/codes"] = ["B", "T"], np.int8(CODES)
        obs["cluster/values"], obs["cluster/mask"] = [4, 0, 7, 4], np.equal(CODES, -1)


@pytest.mark.parametrize("layout", ["dense", "csr", "csc"])
@pytest.mark.parametrize(("label", "classes"), [("type", ["B", "T"]), ("cluster", ["4", "7"])])
def test_an_h5ad_file_gives_features_labels_names_and_a_graph(layout, label, classes):
    write_h5ad(layout)
    data = load(table="t.h5ad", label=label, graph="t.h5ad")
    np.testing.assert_array_equal(dense(data.X), FEATURES)
    assert (data.y.tolist(), data.classes) == (CODES, classes)
    assert data.ids == ["AC", "AG", "CT", "TT"] and data.edges.sum() == 12


def test_features_name_an_embedding_or_a_layer_of_an_h5ad_file():
    write_h5ad("csr")
    for name, X in {"X_pca": FEATURES[:, :1], "layers/counts": 2 * FEATURES}.items():
        np.testing.assert_array_equal(load(table="t.h5ad", label="type", features=name).X, X)
    with pytest.raises(InputError, match=r"no matrix 'pca'; it has .*'X_pca'"):
        load(table="t.h5ad", label="type", features="pca")


def test_a_table_labels_the_cells_of_an_h5ad_file_by_name():
    write_h5ad("dense")
    Path("y.csv").write_text("CT,T\nTT,B\nAC,B\n")
    assert load(table="t.h5ad", labels="y.csv").y.tolist() == CODES
    Path("y.csv").write_text("cell,label\nCT-1,T\nTT-1,B\nAC-1,B\nAG-1,\n")
    with pytest.raises(InputError, match="needs a column of the rows' names"):
        load(table="t.h5ad", labels="y.csv")
