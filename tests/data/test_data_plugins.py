"""Datasets and features that users' functions give."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse

from lapweave import InputError, dataset, descriptor
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec

pytestmark = pytest.mark.usefixtures("own_registry")
X = np.arange(8.0).reshape(4, 2)
Y = ["a", "b", "a", "b"]


def loaded(result, has_graph=False, **keys):
    dataset("mine", has_graph=has_graph)(lambda: result)
    return load(DatasetSpec(plugin="mine", **keys))[0]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["a", None, "b", ""], ["a", "b"]),
        ([2, -1, 10, -1], ["2", "10"]),
        ([2.0, np.nan, 10.0, np.nan], ["2", "10"]),
        ([-1, None, 1, None], ["-1", "1"]),
        (pd.Series(["a", pd.NA, "b", pd.NA], dtype="string"), ["a", "b"]),
        (np.array([[1, 0], [0, 0], [0, 1], [0, 0]]), ["0", "1"]),
    ],
)
def test_labels_are_read_as_those_of_a_file(labels, classes):
    data = loaded((pd.DataFrame(X), labels))
    assert [data.classes[c] if c >= 0 else None for c in data.y] == [
        classes[0],
        None,
        classes[1],
        None,
    ]


def test_a_graph_groups_and_ids_follow_the_rows_that_a_config_keeps():
    W = sparse.csr_array(np.add.outer(range(4), range(4)))
    parts = {"y": Y, "graph": W, "groups": [7, 7, 8, 9], "ids": list("pqrs")}
    data = loaded(parts, has_graph=True, exclude=["q"])
    assert data.X is None and data.ids == list("prs") and data.groups.tolist() == [0, 1, 2]
    assert data.edges.toarray().tolist() == [[0, 2, 3], [2, 0, 5], [3, 5, 0]]


def test_a_dataset_without_a_seed_is_the_same_each_time():
    dataset("drawn")(lambda: (np.random.rand(4, 2), Y))
    first, second = (load(DatasetSpec(plugin="drawn"))[0] for _ in range(2))
    assert first.fingerprint == second.fingerprint


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (X, "it must return `X, y` or a dict, not ndarray"),
        ({"X": X}, "it must return the labels `y`"),
        ({"X": X, "y": Y, "group": Y}, "unknown key 'group'; did you mean 'groups'"),
        ((X, Y[:3]), "it returned 4 points, but `y` has 3 entries"),
        ((X * np.nan, Y), "the feature at row 0, column 0"),
        (([["x"]] * 4, Y), "features must be numbers"),
        ({"X": X, "y": Y, "ids": Y}, "its `ids` are not all different"),
        ({"X": X, "y": Y, "graph": np.eye(4)}, "has_graph=True"),
    ],
)
def test_a_faulty_dataset_is_named_with_its_file_and_line(result, message):
    with pytest.raises(
        InputError, match=r"the dataset 'mine' \(test_data_plugins.py, line"
    ) as error:
        loaded(result)
    assert message in str(error.value)


def items_of(**keys):
    seen = []
    descriptor("spy")(lambda item: seen.append(item) or [len(seen)])
    data, _ = load(DatasetSpec(descriptor="spy", **keys))
    assert data.X.ravel().tolist() == list(range(1, len(seen) + 1))
    return seen


def test_a_descriptor_gets_a_tables_features_and_never_its_label_or_groups(in_tmp):
    (in_tmp / "t.csv").write_text("code,mass,site,label\nCCO,46,x,a\nCN,31.5,y,b\n")
    assert items_of(table="t.csv", group="site", columns={"code": "text"}) == [
        {"code": "CCO", "mass": 46},
        {"code": "CN", "mass": 31.5},
    ]


def test_a_descriptor_gets_images_and_meshes_in_their_own_shapes(in_tmp):
    for name in "ab":
        (in_tmp / name).mkdir()
        Image.new("RGB", (3, 2), (255, 0, 51)).save(in_tmp / name / "1.png")
        (in_tmp / name / "1.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    assert np.array_equal(items_of(images="."), np.tile([1, 0, 0.2], (2, 2, 3, 1)))
    assert np.shape(items_of(meshes=".")) == (2, 1, 3, 3)
    dataset("gray")(lambda: (X.reshape(4, 1, 2), Y))
    assert np.array_equal(items_of(plugin="gray"), X.reshape(4, 1, 2))


def test_a_descriptor_cannot_change_the_raw_data():
    descriptor("edits")(lambda row: np.negative(row, out=row))
    edited = loaded((X, Y), descriptor="edits")
    assert np.array_equal(edited.X, -X) and edited.fingerprint == loaded((X, Y)).fingerprint


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda row: None, "on item '0': it must return a vector of real numbers"),
        (lambda row: np.eye(2), r"with the shape \(2, 2\)"),
        (lambda row: np.ones(int(row[1])), "on item '1': it gave 3 features, and 1 before"),
        (lambda row: [0, np.nan], "its feature 1 .* is NaN"),
        (lambda row: row[5], r"IndexError: .*\(test_data_plugins.py, line"),
    ],
)
def test_a_faulty_descriptor_is_named_with_its_item(function, message):
    descriptor("faulty")(function)
    with pytest.raises(InputError, match=rf"descriptor 'faulty' \(test_data_plugins.py.*{message}"):
        loaded((X, Y), descriptor="faulty")
