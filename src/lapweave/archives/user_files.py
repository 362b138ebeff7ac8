"""Finding the files that an experiment read: datasets, plugins, and the files that plugins open."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from lapweave.archives.format import PROJECT, packed_path, path_inside
from lapweave.data.io.listing import files_under
from lapweave.data.spec import PATHS
from lapweave.report.manifest import Manifest


def data_paths(manifest: Manifest, datasets: Iterable[str] | None = None) -> set[str]:
    """The user's files and folders behind these datasets (by default, all), with model folders."""
    specs = manifest.config.datasets
    paths: set[str] = set()
    for name in specs.keys() & (specs if datasets is None else datasets):
        paths.update(filter(None, (getattr(specs[name], key) for key in PATHS)))
        paths.update(n for n in specs[name].models if str(Path(n)) in manifest.data_files)
    return paths


def is_data(manifest: Manifest, path: str) -> bool:
    """Whether a file belongs to a dataset, and so is packed only with --with-data."""
    if path in manifest.plugin_data:
        return True
    file = Path(path).resolve()
    return any(file.is_relative_to(Path(data).resolve()) for data in data_paths(manifest))


def locate(archive: Path, path: str) -> Path:
    """A user's file in the archive or, failing that, at its path from the working folder."""
    packed = path_inside(archive, f"{PROJECT}/{packed_path(path)}")
    return (packed if packed.exists() else Path(path)).resolve()


def downloaded(dataset: str, *first: Path) -> Path | None:
    """A catalog dataset's folder: under `first`, the mirror or data/, in that order."""
    roots = [*first, Path(os.environ.get("LAPWEAVE_MIRROR", "data")), Path("data")]
    return next(filter(files_under, (root / dataset for root in roots)), None)


def restore_plugins(archive: Path, manifest: Manifest, scratch: Path, work: Path) -> list[str]:
    """Copy the plugins' files to their old paths relative to `work`, and return the plugins."""

    def new_path(path: str) -> Path:
        moved = scratch / packed_path(path) if Path(path).is_absolute() else work / path
        return path_inside(scratch, os.path.relpath(moved, scratch)).resolve()

    for path in manifest.plugin_files:
        copy_file(locate(archive, path), new_path(path))
    return [str(new_path(_as_listed(manifest, path))) for path in manifest.config.plugins]


def _as_listed(manifest: Manifest, plugin: str) -> str:
    """A plugin's path in `plugin_files`, which can be relative though the config's is absolute."""
    if not Path(plugin).is_absolute() or plugin in manifest.plugin_files:
        return plugin
    tails = {path.replace("../", ""): path for path in manifest.plugin_files}
    matching = [tail for tail in tails if plugin.endswith(f"/{tail}")]
    return tails[max(matching, key=len)] if matching else plugin


def copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
