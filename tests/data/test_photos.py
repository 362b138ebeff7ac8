"""Which images count as photos, and which features they get. No network is run."""

import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from lapweave._utils.errors import InputError, MachineError
from lapweave.cli.example import create
from lapweave.data.features import cnn
from lapweave.data.features.photos import are_photos
from lapweave.data.io.listing import list_files
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.labeling.predict import predict

pytestmark = pytest.mark.usefixtures("in_tmp")


def folder_of(shape=(32, 40), shades=256, dtype=np.uint8):
    rng = np.random.default_rng(0)
    for number in range(6):
        path = Path("images", "ab"[number % 2], f"{number}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(rng.integers(0, shades, shape).astype(dtype)).save(path)
    return "images"


@pytest.fixture
def runs(monkeypatch):
    """The model and the cache of each run of a stand-in for an installed network."""
    found = []

    def describe(files, reader, *, model, cache):
        found.append((model, cache))
        return np.eye(len(files), 9)

    monkeypatch.setattr(cnn, "describe", describe)
    monkeypatch.setattr(cnn, "model_digest", lambda model: model)
    monkeypatch.setattr(cnn, "is_installed", lambda: True)
    return found


@pytest.mark.parametrize(
    ("images", "expected"),
    [
        ({}, True),
        ({"shape": (24, 24, 3)}, True),
        ({"shades": 4096, "dtype": np.uint16}, True),
        ({"shape": (23, 99)}, False),
        ({"shades": 16}, False),
    ],
)
def test_photos_are_images_that_are_not_tiny_and_have_many_shades(images, expected):
    assert are_photos(list_files(Path(folder_of(**images)))) == expected


def test_photos_and_new_photos_get_the_network_whose_cache_is_elsewhere(runs, in_tmp):
    data, encoder = load(DatasetSpec(images=folder_of()), may_use_network=True)
    np.testing.assert_array_equal(encoder.load_new(Path("images"))[1], data.X)
    (model, cache), again = runs
    assert model == "dinov2-small" and again == (model, cache) and model in encoder.notes[-1]
    assert cache.is_absolute() and in_tmp not in cache.parents


def test_predict_uses_the_network_for_photos_and_says_so(runs):
    lines = list(predict(DatasetSpec(images=folder_of()), Path("out.csv")))
    assert len(runs) == 1 and any("network dinov2-small" in line for line in lines)


def test_the_example_drawings_get_pixels_whatever_is_installed(runs, in_tmp):
    create(in_tmp)
    data, _ = load(DatasetSpec(images="data/example/drawings"), may_use_network=True)
    assert data.X.shape[1] == 32**2 and not runs


@pytest.mark.parametrize(
    ("is_installed", "features", "may_use_network", "advice"),
    [
        (True, "pixels", True, "network, give dinov2-small as `features`."),
        (True, None, False, "network, give dinov2-small as `features`."),
        (False, None, True, "network, install the `cnn` extra."),
        (False, "pixels", True, "install the `cnn` extra and give dinov2-small as `features`."),
    ],
)
def test_photos_as_pixels_get_advice(
    runs, monkeypatch, is_installed, features, may_use_network, advice
):
    monkeypatch.setattr(cnn, "is_installed", lambda: is_installed)
    spec = DatasetSpec(images=folder_of(), features=features)
    data, encoder = load(spec, may_use_network=may_use_network)
    assert data.X.shape[1] == 32**2 and not runs and encoder.notes[-1].endswith(advice)


@pytest.mark.parametrize(
    ("cause", "kind", "message"),
    [
        (FileNotFoundError("no connection"), MachineError, "cannot download.*or pixels"),
        (RuntimeError("Unknown model"), InputError, "Unknown model"),
    ],
)
def test_a_network_that_cannot_be_had_gets_a_message(monkeypatch, cause, kind, message):
    def create_model(*_, **__):
        raise cause

    monkeypatch.setitem(sys.modules, "timm", SimpleNamespace(create_model=create_model))
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace())
    with pytest.raises(kind, match=message):
        load(DatasetSpec(images=folder_of(), features="dinov2-small"))
