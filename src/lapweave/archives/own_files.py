"""The user's own files behind an experiment: its datasets, and its plugins with what they read."""

import os
import shutil
from pathlib import Path
from typing import Any

from lapweave.archives.format import PROJECT, inside, packed_place
from lapweave.data.spec import PATHS, DatasetSpec

Manifest = dict[str, Any]


def data_paths(manifest: Manifest, spec: dict[str, Any]) -> list[str]:
    """A dataset's files and folders, and any folder of a network that makes its features."""
    models = [] if "table" in spec else DatasetSpec(**spec).feature_names
    folders = [model for model in models if str(Path(model)) in manifest["data_files"]]
    return [spec[key] for key in PATHS if key in spec] + folders


def all_data_paths(manifest: Manifest) -> set[str]:
    specs = manifest["config"]["datasets"].values()
    return {path for spec in specs for path in data_paths(manifest, spec)}


def is_data(manifest: Manifest, path: str) -> bool:
    """Whether a file is part of a dataset, and so is not passed on unasked."""
    file = Path(path).resolve()
    return any(file.is_relative_to(Path(data).resolve()) for data in all_data_paths(manifest))


def located(archive: Path, path: str) -> Path:
    """A user's file: in the archive, or else at its path from the working folder."""
    packed = inside(archive, f"{PROJECT}/{packed_place(path)}")
    return (packed if packed.exists() else Path(path)).resolve()


def lay_out_plugins(archive: Path, manifest: Manifest, scratch: Path, work: Path) -> list[str]:
    """Copy the plugins' files to their old places around `work`, and give the plugins' paths."""

    def place(path: str) -> Path:
        moved = scratch / packed_place(path) if Path(path).is_absolute() else work / path
        return inside(scratch, os.path.relpath(moved, scratch)).resolve()

    for path in manifest["plugin_files"]:
        place(path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(located(archive, path), place(path))
    return [str(place(_listed_as(manifest, path))) for path in manifest["config"]["plugins"]]


def _listed_as(manifest: Manifest, plugin: str) -> str:
    """A config may give a plugin's absolute path, where the manifest lists a relative one."""
    if not Path(plugin).is_absolute() or plugin in manifest["plugin_files"]:
        return plugin
    tails = {path.replace("../", ""): path for path in manifest["plugin_files"]}
    matching = [tail for tail in tails if plugin.endswith(f"/{tail}")]
    return tails[max(matching, key=len)] if matching else plugin
