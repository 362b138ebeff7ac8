"""Users' folders and archives: links, odd names and damage."""

import gzip
import os
import tarfile
import tracemalloc
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from helpers import load
from PIL import Image

from lapweave._utils.errors import InputError
from lapweave.data.io.listing import list_files

IDS = ["cat/1.png", "dog/2.png"]


@pytest.fixture
def pets(in_tmp):
    for shade, name in enumerate(IDS):
        Path("pets", name).parent.mkdir(parents=True)
        Image.new("L", (2, 2), shade).save(f"pets/{name}")
    return Path("pets")


def tar_of(contents):
    with tarfile.open(fileobj=(stream := BytesIO()), mode="w") as archive:
        for name, content in contents.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, BytesIO(content))
    return stream.getvalue()


def read_all(path):
    return {str(file.path): file.read() for file in list_files(Path(path))}


@pytest.mark.parametrize("target", [".", "..", "../..", "1.png"])
def test_a_cycle_or_a_second_name_adds_no_file(pets, target):
    Image.new("L", (2, 2)).save("outside.png")
    (pets / "cat" / "0.png").symlink_to(target)
    assert load(images="pets").ids == IDS


def test_links_to_files_and_folders_elsewhere_are_followed(pets):
    Path("linked/hound").mkdir(parents=True)
    Path("linked/feline").symlink_to("../pets/cat")
    Path("linked/hound/a.png").symlink_to("../../pets/dog/2.png")
    assert load(images="linked").ids == ["feline/1.png", "hound/a.png"]


@pytest.mark.parametrize(
    ("link", "target", "message"),
    [
        ("dog/3.png", "../cat/1.png", "are one file"),
        ("latest", "dog", "are one file"),
        ("bird", "unmounted", "bird is a broken link"),
        ("cat/3.png", "3.png", "3.png is a broken link"),
    ],
)
def test_a_link_that_would_repeat_or_lose_a_class_is_named(pets, link, target, message):
    (pets / link).symlink_to(target)
    with pytest.raises(InputError, match=message):
        load(images="pets")


def test_a_pipe_is_never_read(pets):
    os.mkfifo(pets / "cat" / "pipe.png")
    assert [str(file.path) for file in list_files(pets)] == IDS


def test_a_name_that_is_not_utf_8_can_be_written_and_labeled(pets):
    name = os.fsdecode(b"caf\xe9.png")
    (pets / IDS[0]).rename(pets / name)
    Path("a.tar").write_bytes(tar_of({name: (pets / name).read_bytes()}))
    Path("labels.csv").write_text("file,label\ncaf\\xe9.png,cat\n")
    for source in ("pets", "a.tar"):
        data = load(images=source, labels="labels.csv")
        assert (data.ids[0], data.y[0]) == ("caf\\xe9.png", 0)


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz"])
def test_a_cut_or_damaged_archive_gives_all_its_files_or_a_message(in_tmp, rng, name):
    contents = {f"{number}.png": rng.bytes(50) * 4 for number in range(3)}
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for inner, content in contents.items():
            archive.writestr(inner, content)
    Path("a.tar").write_bytes(tar_of(contents)[:4096])
    Path("a.tar.gz").write_bytes(gzip.compress(tar_of(contents)))
    assert read_all(name) == contents
    whole = Path(name).read_bytes()
    for place in range(0, len(whole), len(whole) // 64):
        flipped = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        for damaged in (whole[:place], flipped):
            Path(name).write_bytes(damaged)
            try:
                found = read_all(name)
            except InputError as error:
                assert name in str(error)
            else:  # a plain tar has no checksum of its contents
                assert found.keys() == contents.keys() if name == "a.tar" else found == contents


def test_an_encrypted_member_is_said_to_be_so(in_tmp):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("1.png", b"secret")
        archive.getinfo("1.png").flag_bits |= 1
    with pytest.raises(InputError, match=r"1\.png in a\.zip: it is encrypted"):
        load(images="a.zip")


def test_a_tar_gz_is_decompressed_once_in_bounded_memory_in_any_order(in_tmp, monkeypatch):
    contents = {f"{number}.png": bytes([number]) * 2**18 for number in reversed(range(64))}
    Path("a.tar.gz").write_bytes(gzip.compress(tar_of(contents), 1))
    decompressed, read = [], gzip._GzipReader.read

    def counting(*arguments):
        decompressed.append(len(data := read(*arguments)))
        return data

    monkeypatch.setattr(gzip._GzipReader, "read", counting)
    tracemalloc.start()
    try:
        assert all(file.read() == contents[str(file.path)] for file in 2 * list_files(in_tmp))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert 2**24 < sum(decompressed) < 1.1 * 2**24 and peak < 2**23


@pytest.mark.parametrize(
    ("folders", "labels"),
    [
        ("train/cat train/dog test", "cat dog ?"),
        ("Training/cat Training/dog test1/images", "cat dog ?"),
        ("train/train/cat train/train/dog test/test", "cat dog ?"),
        ("train/cat train/dog val/cat test", "cat dog cat ?"),
        ("train/cat train/dog test/cat test/fox", "cat dog cat fox"),
        ("cat dog Unlabeled", "cat dog ?"),
        ("train test", "train test"),
        ("train/steam train/diesel car", "steam diesel car"),
    ],
)
def test_a_flat_test_folder_beside_classes_for_training_has_no_labels(in_tmp, folders, labels):
    for folder in folders.split():
        Path("set", folder).mkdir(parents=True)
        Image.new("L", (2, 2)).save(f"set/{folder}/1.png")
    data = load(images="set")
    found = dict(zip(data.ids, np.array([*data.classes, "?"])[data.y], strict=True))
    assert [found[f"{folder}/1.png"] for folder in folders.split()] == labels.split()
