"""The catalog's readers on real files, and outside results on that data."""

import gzip
from importlib import import_module

import numpy as np
import pytest
from helpers import hide, load, predict
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

from lapweave import build_matrix, transduce
from lapweave._utils.errors import InputError
from lapweave.data.catalog.entries import catalog, entry
from lapweave.data.catalog.readers.psb import classification
from lapweave.data.catalog.reading import catalog_items
from lapweave.data.features.describe import describe
from lapweave.data.io.listing import file_ending_in
from lapweave.data.io.table_files import read_table
from lapweave.data.spec import DatasetSpec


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
