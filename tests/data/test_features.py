import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from helpers import load
from PIL import Image

from lapweave._utils.errors import InputError, MachineError
from lapweave.cli.example import create
from lapweave.data.features.meshes import read_triangles
from lapweave.data.features.sensors import statistics
from lapweave.data.io.listing import list_files


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "data")


@pytest.fixture
def example(in_tmp):
    create(in_tmp)
    return in_tmp / "data" / "example"


def test_d2_ignores_rotation_scale_subdivision_and_format(tmp_path):
    box, turn = (
        trimesh.creation.box([1, 2, 4]),
        trimesh.transformations.rotation_matrix(1, [1, 2, 3]),
    )
    box.export(tmp_path / "0.off")
    box.copy().apply_transform(turn).export(tmp_path / "1.obj")
    box.copy().apply_scale(4e8).export(tmp_path / "2.stl")
    trimesh.Trimesh(
        *trimesh.remesh.subdivide(box.vertices, box.faces, [0, 1, 2])
    ).subdivide().export(tmp_path / "3.ply")
    trimesh.creation.box([1, 2, 2]).export(tmp_path / "4.off")
    X = load(meshes=str(tmp_path)).X
    gaps = np.abs(np.cumsum(X - X[0], axis=1)).max(axis=1)
    assert X.shape == (5, 500) and gaps[:4].max() < 0.01 and gaps[4] > 0.05


def test_d2_of_a_sphere_is_the_known_ramp(tmp_path):
    trimesh.creation.icosphere(4).export(tmp_path / "ball.ply")
    ends = np.arange(1, 501) * 3 / 500  # the mean chord is 4/3, and the diameter 1.5 of those
    np.testing.assert_allclose(
        load(meshes=str(tmp_path)).X[0].cumsum(), np.minimum(ends / 1.5, 1) ** 2, atol=0.005
    )


@pytest.mark.parametrize(
    ("kind", "name", "content"),
    [
        ("meshes", "flat.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n2 0 0\n3 0 1 2\n"),
        ("meshes", "broken.off", "OFF\n3 1 0\n0 0"),
        ("meshes", "empty.obj", ""),
        ("images", "broken.png", "not an image"),
    ],
)
def test_a_file_that_cannot_be_used_is_named(tmp_path, kind, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=name):
        load(**{kind: str(tmp_path)})


def test_pixels_ignore_depth_color_mode_and_the_cameras_rotation(tmp_path, rng):
    gray = rng.integers(0, 256, (8, 8), dtype=np.uint8)
    image, exif = Image.fromarray(gray), Image.Exif()
    exif[0x0112] = 6
    image.convert("RGB").save(tmp_path / "color.BMP")
    Image.fromarray(gray.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    image.rotate(90).save(tmp_path / "turned.png", exif=exif)
    (tmp_path / "._deep.png").write_text("what a Mac leaves behind")
    np.testing.assert_allclose(
        load(images=str(tmp_path), size=8).X, np.tile(gray.ravel() / 255, (3, 1)), atol=1e-7
    )


def test_files_are_labeled_by_subfolder_or_by_a_table(example):
    folder = example / "drawings"
    (folder / "disk" / "0.png").rename(folder / "loose.png")
    data = load(images=str(folder))
    assert (
        data.classes == ["disk", "square", "triangle"] and data.y[data.ids.index("loose.png")] == -1
    )
    (example / "labels.csv").write_text("label,file\nround,loose\nsharp,drawings\\square\\3.png\n")
    data = load(images=str(folder), labels=str(example / "labels.csv"))
    assert {data.ids[row]: data.classes[c] for row, c in enumerate(data.y) if c >= 0} == {
        "loose.png": "round",
        "square/3.png": "sharp",
    }
    (example / "labels.csv").write_text("file,label\n3.png,sharp\n")
    with pytest.raises(InputError, match="3 files are named"):
        load(images=str(folder), labels=str(example / "labels.csv"))


def test_sensor_statistics_find_a_waves_level_size_and_frequency():
    wave = 3 + 2 * np.sin(2 * np.pi * 0.2 * np.arange(125))
    row, still = statistics(np.column_stack([wave, np.full(125, 9.81)]))
    assert (
        row[[0, 1, 9, 10]] == pytest.approx([3, np.sqrt(2), 0.2, 0.2]) and np.isfinite(still).all()
    )


def test_without_pytorch_cnn_features_say_what_to_install(example, monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    with pytest.raises(MachineError, match="`cnn` extra"):
        load(images=str(example / "drawings"), features="resnet18.a1_in1k")


@pytest.mark.system
def test_a_pretrained_resnet_by_name_or_folder_gives_timms_features_and_resumes(example):
    import timm
    import torch

    folder, name = str(example / "drawings"), "resnet18.a1_in1k"
    data = load(images=folder, features=name)
    network = timm.create_model(name, pretrained=True).eval()
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    with torch.no_grad():
        image = prepare(Image.open(example / "drawings" / data.ids[-1]).convert("RGB"))
        expected = network.forward_head(network.forward_features(image[None]), pre_logits=True)
    np.testing.assert_allclose(data.X[-1], expected[0], atol=1e-4)

    lost, *kept = example.parent.glob("activations/*/*.npy")
    times = [file.stat().st_mtime_ns for file in kept]
    lost.unlink()
    timm.models._hub.save_for_hf(network, "local", safe_serialization=True)
    both = load(images=folder, features=["local", "pixels"])
    np.testing.assert_allclose(both.X[:, both.views["local"]], data.X, atol=1e-4)
    assert lost.exists() and times == [file.stat().st_mtime_ns for file in kept]


@pytest.mark.system
def test_the_network_for_photos_is_timms_dinov2_at_224_pixels_and_needs_no_cache(in_tmp, rng):
    import timm
    import torch

    image = Image.fromarray(rng.integers(0, 256, (224, 224, 3), dtype=np.uint8))
    image.save("photo.png")
    Path("data").write_text("a file where the cache should be")
    with pytest.warns(UserWarning, match="cannot be kept"):
        X = load(images=".", features="dinov2-small").X
    network = timm.create_model("vit_small_patch14_dinov2.lvd142m", pretrained=True, img_size=224)
    colors = (np.asarray(image) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.no_grad():
        expected = network.eval()(torch.tensor(colors).float().permute(2, 0, 1)[None])
    np.testing.assert_allclose(X, expected, atol=1e-3)


@pytest.fixture
def tiny_network(in_tmp):
    """Saves a small vision transformer in a folder, always with the same weights."""
    import timm
    import torch

    def save(folder, **changes):
        torch.manual_seed(0)
        arguments = {"img_size": 32, "embed_dim": 8, "depth": 1, "num_heads": 1} | changes
        network = timm.create_model("vit_tiny_patch16_224", **arguments)
        for weights in network.parameters():
            torch.nn.init.normal_(weights)
        network.pretrained_cfg.update(input_size=(3, 32, 32), crop_pct=1.0)
        timm.models._hub.save_for_hf(network, folder, model_args=arguments, safe_serialization=True)
        return folder

    return save


@pytest.mark.system
@pytest.mark.parametrize("change", [{"act_layer": "quick_gelu"}, {"num_heads": 2}])
def test_networks_with_the_same_weights_do_not_share_activations(tiny_network, rng, change):
    Path("images").mkdir()
    Image.fromarray(rng.integers(0, 256, (32, 32), dtype=np.uint8)).save("images/0.png")
    one, twin = tiny_network("one"), tiny_network("twin", **change)
    assert len({Path(name, "model.safetensors").read_bytes() for name in (one, twin)}) == 1
    first, second = (load(images="images", features=name).X for name in (one, twin))
    assert not np.array_equal(first, second)
    for kept in Path("data").rglob("*.npy"):
        kept.write_bytes(b"damaged")
    np.testing.assert_array_equal(load(images="images", features=twin).X, second)


@pytest.mark.system
def test_a_network_sees_transparent_and_deep_images_as_their_plain_twins(tiny_network):
    Path("images").mkdir()
    plain = np.where(np.tri(32), 0, 255).astype(np.uint8)
    Image.fromarray(plain).save("images/0.png")
    Image.fromarray(np.dstack([0 * plain, ~plain])).save("images/1.png")
    Image.fromarray(np.uint16(plain > 0) * 4095).save("images/2.png")
    X = load(images="images", features=tiny_network("network")).X
    np.testing.assert_allclose(X, X[[0, 0, 0]], atol=1e-4)


@pytest.mark.parametrize("corner", ["{}", "{}//-1", "{}/-1/-1"])
@pytest.mark.parametrize("space", [" ", "\t"])
def test_relative_obj_indices_count_back_from_each_objects_vertices(tmp_path, corner, space):
    parts = [
        trimesh.creation.box([1, 2, 4]),
        trimesh.creation.icosphere(0).apply_translation([5] * 3),
    ]
    lines = []
    for part in parts:
        lines += ["o part", "vt 0 0", "vn 0 0 1"]
        lines += [space.join(["v", *map(str, vertex)]) for vertex in part.vertices]
        faces = part.faces - len(part.vertices)
        lines += [space.join(["f", *map(corner.format, face)]) for face in faces]
    (tmp_path / "a.obj").write_text("\n".join(lines))
    expected = np.concatenate([part.triangles for part in parts])
    np.testing.assert_allclose(read_triangles(*list_files(tmp_path)), expected)


def test_a_relative_obj_index_before_the_first_vertex_is_refused(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nf -1 -2 -3\nv 0 1 0\n")
    with pytest.raises(InputError, match="refers to no vertex"):
        load(meshes=str(tmp_path))


@pytest.mark.parametrize("folder", [".", "new/.."])
@pytest.mark.parametrize("mine", ["config.yaml", "data/example/spirals.csv", "data"])
def test_the_example_replaces_no_file(in_tmp, folder, mine):
    Path(mine).parent.mkdir(parents=True, exist_ok=True)
    Path(mine).write_text("mine")
    with pytest.raises(InputError, match="give a new folder"):
        create(Path(folder))
    assert Path(mine).read_text() == "mine"
