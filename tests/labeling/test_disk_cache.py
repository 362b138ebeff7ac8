"""What a round keeps for the next one never changes a result."""

import os
from pathlib import Path

import numpy as np
import pytest
from helpers import load
from PIL import Image
from scipy import sparse

from lapweave._utils import disk_cache
from lapweave.data.features import pixels
from lapweave.numerics.neighbors import search


@pytest.fixture
def folder(in_tmp, monkeypatch):
    monkeypatch.setattr(disk_cache, "LEAST_SECONDS", 0)
    with disk_cache.keeping_in(in_tmp / "cache", "a program"):
        yield in_tmp / "cache"


def kept(value, *inputs):
    return disk_cache.kept(lambda: [np.full(100, value)], *inputs)[0][0]


def test_a_result_is_reused_for_the_same_inputs_and_program_alone(folder):
    A = np.eye(4)
    inputs = [A, A[::-1], A.reshape(2, 8), A.view(int), *map(sparse.csr_array, (A, 2 * A)), 1, "1"]
    for shift in 0, 100:
        assert [kept(i + shift, value) for i, value in enumerate(inputs)] == list(range(8))
    with disk_cache.keeping_in(folder, "another program"):
        assert kept(9, A) == 9


def test_no_damage_to_an_entry_gives_a_wrong_result(folder):
    kept(1, "key")
    (path,) = folder.iterdir()
    whole = path.read_bytes()
    for at in range(0, len(whole), 23):
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]:
            path.write_bytes(damaged)
            found = disk_cache.fetch(path.stem)
            assert found is None or np.array_equal(found, [np.full(100, 1)])
    np.savez(path, np.array([2], object), count=1)
    assert kept(3, "key") == 3


def test_the_least_recently_used_entries_make_room(folder, monkeypatch):
    monkeypatch.setattr(disk_cache, "MOST_BYTES", 3000)
    for key in "abac":
        kept(1, key)
        for path in folder.iterdir():  # a file system's clock is coarse
            os.utime(path, (0, path.stat().st_mtime - 1))
    assert [kept(2, key) for key in "acb"] == [1, 1, 2]


def test_the_folder_is_private_or_else_not_used(folder):
    kept(1, "key")
    assert folder.stat().st_mode & 0o777 == 0o700
    folder.chmod(0o777)
    Path("a file").touch()
    for unusable in folder, Path("a file/cache"):
        with disk_cache.keeping_in(unusable, "a program"):
            assert kept(2, "key") == 2


def test_a_search_is_reused(folder, X, monkeypatch):
    first = search.search(X, 5)
    monkeypatch.setattr(search, "_search", None)
    again = search.search(X.copy(), 5)
    assert np.array_equal(first.indices, again.indices)
    assert np.array_equal(first.distances, again.distances)


def test_features_follow_the_contents_of_files_and_not_their_names(folder, monkeypatch):
    Path("pictures").mkdir()
    for name, shade in zip("abc", (10, 20, 30), strict=True):
        Image.new("L", (4, 4), shade).save(f"pictures/{name}.png")

    def shades():
        return np.rint(255 * load(images="pictures").X[:, 0]).tolist()

    assert shades() == [10, 20, 30]
    Path("pictures/a.png").rename("pictures/d.png")
    with monkeypatch.context() as patch:
        patch.setattr(pixels, "describe", None)
        assert shades() == [20, 30, 10]
    Image.new("L", (4, 4), 40).save("pictures/b.png")
    assert shades() == [40, 30, 10]
    assert load(images="pictures", size=2).X.shape == (3, 4)
