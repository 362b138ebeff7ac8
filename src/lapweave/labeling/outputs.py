"""The files that the commands write: where they may go, writing all or none, and the map."""

import shutil
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from lapweave._utils.errors import InputError
from lapweave._utils.files import files_at_risk, replacing
from lapweave.data.io.listing import files_under
from lapweave.estimators.saving.container import require_replaceable
from lapweave.numerics.arrays import Features, Labels

TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
PICTURES = (".png", ".pdf", ".svg")
MAP_POINTS = 3000

Writers = dict[Path, Callable[[Path], object]]  # each is given a path that stands in for its own


def check_outputs(
    inputs: list[Path],
    tables: list[Path],
    picture: Path | None = None,
    model: Path | None = None,
    in_place: Path | None = None,
) -> None:
    """Refuse, before any work, outputs that would change an input or each other.

    `in_place` is an earlier output, which may be written again though it is an input.
    """
    # A folder's files are listed too, since links can lead out of it.
    inputs = [*inputs, *(file for path in inputs if path.is_dir() for file in files_under(path))]
    earlier: list[Path] = []
    outputs = [*((path, TABLES) for path in tables), (picture, PICTURES), (model, ())]
    for path, suffixes in outputs:
        if path is None:
            continue
        if suffixes and (path.suffix.lower() not in suffixes or path.resolve().is_dir()):
            raise InputError(f"{path} must be a file whose name ends in {', '.join(suffixes)}")
        is_input = path != in_place and files_at_risk(path, inputs)
        if is_input or (suffixes == PICTURES and _is_inside(path, inputs)):
            raise InputError(f"writing {path} would change the input; choose another name")
        name = Path(str(path.resolve()).casefold())  # some file systems ignore case
        if any(name.is_relative_to(other) or other.is_relative_to(name) for other in earlier):
            raise InputError(f"{path} is named as two of the outputs")
        earlier.append(name)
    if model:
        require_replaceable(_destination(model))


def _is_inside(path: Path, inputs: list[Path]) -> bool:
    """Whether a new picture at `path` would be read as data the next time."""
    folders = {given for given in inputs if given.is_dir()}
    folders |= {given.parent for given in inputs if not folders.isdisjoint(given.parents)}
    above = [parent for parent in _destination(path).parents if parent.exists()]
    return any(parent.samefile(folder) for parent in above for folder in folders)


def _destination(path: Path) -> Path:
    """The path with its folder resolved, so that `new/../a.csv` creates no folder `new`."""
    return path.parent.resolve() / path.name


def write_all(writers: Writers) -> None:
    """Put the outputs in place once all are written. A failure leaves no file and no folder."""
    places = {_destination(path): write for path, write in writers.items()}
    new_folders = {parent for path in places for parent in path.parents if not parent.exists()}
    try:
        with ExitStack() as outputs:
            for path, write in places.items():
                write(scratch := outputs.enter_context(replacing(path)))
                if path.is_file():  # a file that the user has made private stays so
                    shutil.copymode(path, scratch)
    except BaseException:
        for folder in sorted(new_folders, reverse=True):
            with suppress(OSError):  # it was never made, or another program has used it since
                folder.rmdir()
        raise


def draw_map(X: Features, y: Labels, predicted: Labels, classes: list[str], path: Path) -> None:
    """A t-SNE map of a sample of the rows, with the labeled ones drawn large."""
    from sklearn.manifold import TSNE

    from lapweave.report.figures.maps import class_legend, plane, scatter_classes
    from lapweave.report.figures.panels import panels
    from lapweave.report.figures.style import save, use_theme

    rows = np.random.default_rng(0).permutation(len(y))
    rows = np.union1d(rows[:MAP_POINTS], rows[y[rows] >= 0][:MAP_POINTS])
    XY = plane(X[rows])
    if X.shape[1] > 2 and len(rows) > 100:
        XY = TSNE(init=XY / (XY.std() or 1) * 1e-4, random_state=0).fit_transform(X[rows])
    use_theme()
    figure, (ax,) = panels(1, size=(6.5, 6.0))
    scatter_classes(ax, XY, predicted[rows], size=8)
    scatter_classes(ax, XY[y[rows] >= 0], y[rows][y[rows] >= 0], size=55)
    ax.set_title("Predicted classes; large marks are given labels")
    class_legend(figure, classes, unreached=False)
    save(figure, path)
