"""The catalog's readers on real files, and outside results on that data."""

import gzip
import pickle
import shutil
from importlib import import_module
from io import BytesIO

import numpy as np
import pytest
from helpers import hide, load, predict
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

from lapweave import build_matrix, transduce
from lapweave._utils.errors import InputError
from lapweave.data.catalog.entries import catalog, entry
from lapweave.data.catalog.readers.planetoid import DataUnpickler
from lapweave.data.catalog.readers.psb import classification
from lapweave.data.catalog.reading import catalog_items
from lapweave.data.features.describe import describe
from lapweave.data.io.listing import file_ending_in
from lapweave.data.io.table_files import read_table
from lapweave.data.spec import DatasetSpec
from lapweave.data.splits import draw_splits


def mirrored(mirror, name):
    if not (mirror / name).exists():
        pytest.skip(f"the mirror lacks {name}")
    return mirror / name


@pytest.mark.parametrize(
    "name", ["coil20", "orl", "yale_b", "pie", "usps", "coil20_images", "orl_images"]
)
def test_image_sets_are_whole_and_in_the_unit_range(mirror, name):
    mirrored(mirror, name)
    data = load(name)
    assert (
        len(data.y) == entry(name)["points"] and 0 <= data.X.min() < 0.1 and 0.8 < data.X.max() <= 1
    )


def test_raw_images_give_the_published_vectors(mirror):
    mirrored(mirror, "coil20_images")
    ours, theirs = (load(name) for name in ("coil20_images", "coil20"))
    assert (
        np.corrcoef(ours.X[ours.y == 4].mean(axis=0), theirs.X[theirs.y == 4].mean(axis=0))[0, 1]
        > 0.98
    )


@pytest.mark.parametrize(
    ("name", "points", "classes"),
    [("uc_merced", 44, 21), ("scene15", 90, 15), ("indoor67", 20, 10), ("daily_sports", 114, 19)],
)
def test_the_large_sets_readers_read_their_samples(mirror, name, points, classes, tmp_path):
    sample, source = mirrored(mirror, f"samples/{name}.zip"), entry(name)
    items = import_module(f"lapweave.data.catalog.readers.{source['reader']}").read(sample, source)
    X, views = describe(items, DatasetSpec(base=name), tmp_path)
    assert (len(X), len(set(items.labels))) == (points, classes) and X.std(axis=0).mean() > 0
    assert name != "daily_sports" or (len(views), set(items.groups)) == (5, {"p1", "p2"})


def test_the_shape_benchmarks_classes_are_read(mirror):
    sample = mirrored(mirror, "samples/psb.zip")
    train, test = (
        classification(file_ending_in(sample, f"coarse1{part}.cla").read().decode())
        for part in ("Train", "Test")
    )
    assert (len(train | test), len({*train.values(), *test.values()})) == (1814, 53)


def test_a_partial_copy_is_refused_by_its_class_counts(mirror, tmp_path, monkeypatch):
    (tmp_path / "scene15").mkdir()
    (tmp_path / "scene15" / "part.zip").symlink_to(mirrored(mirror, "samples/scene15.zip"))
    monkeypatch.setenv("LAPWEAVE_MIRROR", str(tmp_path))
    with pytest.raises(InputError, match="90 points in 15 classes of 6 to 6, not 4485"):
        load("scene15")


@pytest.mark.parametrize(
    ("name", "error"),
    {
        "g241c": 40.28,
        "g241d": 37.49,
        "digit1": 6.12,
        "usps": 7.64,
        "coil": 23.27,
        "bci": 44.83,
        "text": 30.77,
    }.items(),
)
def test_one_nearest_neighbor_matches_the_book_to_the_digit(name, error):
    data, errors = load(f"book_{name}"), []
    for rows in data.official["100"]:
        y = np.where(np.isin(np.arange(len(data.y)), rows), data.y, -1)
        errors.append(np.mean((predict("knn", data.X, y) != data.y)[y < 0]))
    assert round(100 * np.mean(errors), 2) == error


@pytest.mark.parametrize(
    ("method", "expected"), {"lap": 56.0, "nlap": 59.1, "ll": 80.8, "tcpa": 75.9}.items()
)
def test_yale_b_agrees_with_plain_dense_formulas(mirror, method, expected):
    mirrored(mirror, "yale_b")
    data = load("yale_b", scale=255)
    Y = np.array([hide(data.y, 40, seed) for seed in range(5)])
    L = build_matrix(method, data.X, k=5, **{"t" if "lap" in method else "mu": 1000})
    assert 100 * np.mean((transduce(L, Y) == data.y)[Y < 0]) == pytest.approx(expected, abs=2.5)


def test_d2_retrieves_shapes_as_well_as_a_plain_implementation(mirror):
    mirrored(mirror, "psb")
    data = load("psb")
    D = cdist(data.X, data.X, "cityblock") + 2 * np.eye(len(data.y))
    assert 100 * np.mean(data.y[D.argmin(axis=1)] == data.y) == pytest.approx(39.2, abs=2)


def test_a_damaged_copy_gets_a_message(tmp_path):
    folder = tmp_path / "fashion_mnist"
    folder.mkdir()
    for part in ("train", "t10k"):
        (folder / f"{part}-images-idx3-ubyte.gz").write_bytes(gzip.compress(bytes(800))[:-9])
    with pytest.raises(InputError, match="cannot read fashion_mnist from"):
        catalog_items(entry("fashion_mnist") | {"files": []}, tmp_path)


def test_digits_are_scikit_learns():
    X, y = load_digits(return_X_y=True)
    data = load("digits")
    np.testing.assert_array_equal(data.X, X)
    np.testing.assert_array_equal(data.y, y)


@pytest.mark.parametrize("name", [name for name in catalog() if entry(name)["reader"] == "table"])
def test_a_published_tables_header_or_its_absence_is_recognized(mirror, name):
    (path,) = mirrored(mirror, name).iterdir()
    keys = entry(name)["spec"]
    table = read_table(path, [keys["label"]])
    assert (len(table.cells), table.has_header) == (entry(name)["points"], keys.get("header", True))


@pytest.mark.parametrize(("name", "left_out"), [("horse_colic", 7), ("oil_spill", 2), ("wine", 1)])
def test_a_published_tables_label_id_and_outcomes_are_not_features(mirror, name, left_out):
    mirrored(mirror, name)
    items = catalog_items(entry(name), mirror)
    assert 0 < len(items.feature_positions) <= len(items.table.names) - left_out


@pytest.mark.parametrize(("name", "tested"), [("banking77", 3080), ("clinc150", 4500)])
def test_few_shot_labels_are_balanced_and_outside_the_test_part(mirror, name, tested):
    mirrored(mirror, name)
    items = catalog_items(entry(name), mirror)
    assert list(map(int, items.official)) == entry(name)["official"]["labeled"]
    assert len(items.test_rows) == tested and items.content.columns[0].kind == "text"
    for shots, (rows,) in zip((5, 10), items.official.values(), strict=True):
        counts = np.unique(np.array(items.labels)[rows], return_counts=True)[1]
        assert set(counts) == {shots} and rows.max() < items.test_rows.min()


@pytest.mark.parametrize(
    ("name", "words", "edges", "homophily", "empty"),
    [("cora", 1433, 5278, 0.81, 0), ("citeseer", 3703, 4552, 0.74, 15)],
)
def test_citation_graphs_have_their_known_statistics(mirror, name, words, edges, homophily, empty):
    mirrored(mirror, name)
    data = load(name)
    assert (data.X.shape[1], data.edges.nnz, data.edges.max()) == (words, 2 * edges, 1)
    first, second = (data.y[end] for end in data.edges.nonzero())
    assert np.mean(first == second) == pytest.approx(homophily, abs=0.01)
    assert np.sum(data.X.sum(axis=1) == 0) == np.sum(data.y < 0) == empty
    splits = draw_splits(data, 0, 1, None, "official")
    shown = splits.labels(0, 20 * len(data.classes))
    assert set(np.bincount(shown[shown >= 0])) == {20}
    assert splits.may_be_scored.sum() == 1000 and (shown[splits.may_be_scored] < 0).all()
    assert (draw_splits(data, 0, 1, None, "random").may_be_scored == (data.y >= 0)).all()
    with pytest.raises(InputError, match="set `repeats: 1`"):
        draw_splits(data, 0, 12, None, "official")


def test_a_pickle_is_opened_only_if_it_is_the_published_one(mirror, tmp_path, monkeypatch):
    shutil.copytree(mirrored(mirror, "cora"), tmp_path / "cora", copy_function=shutil.copyfile)
    (tmp_path / "cora" / "ind.cora.graph").write_bytes(pickle.dumps({}))
    monkeypatch.setenv("LAPWEAVE_MIRROR", str(tmp_path))
    with pytest.raises(InputError, match=r"not the published ind\.cora\.graph"):
        load("cora")


def test_a_pickle_may_name_no_function():
    with pytest.raises(pickle.UnpicklingError, match="not data"):
        DataUnpickler(BytesIO(pickle.dumps(print))).load()
