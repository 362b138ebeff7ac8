"""What `lapweave predict` writes."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lapweave.arrays import Features, Labels
from lapweave.datasets.table import plain
from lapweave.errors import InputError
from lapweave.files import replacing
from lapweave.prediction.inputs import Rows
from lapweave.spreadsheets import write_csv, write_workbook

TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
PICTURES = (".png", ".pdf", ".svg")
MAP_POINTS = 3000


def check_outputs(outputs: list[tuple[Path, tuple[str, ...]]], inputs: list[Path]) -> None:
    for number, (path, suffixes) in enumerate(outputs):
        if path.suffix.lower() not in suffixes or path.is_dir():
            raise InputError(f"{path} must be a file whose name ends in {', '.join(suffixes)}")
        for given in inputs:
            inside = suffixes == PICTURES and given.resolve() in path.resolve().parents
            if inside or (path.exists() and given.exists() and path.samefile(given)):
                raise InputError(
                    f"writing {path} would change the input {given}; choose another name"
                )
        if any(path.resolve() == other.resolve() for other, _ in outputs[:number]):
            raise InputError(f"{path} is named as two of the outputs")


def write_rows(rows: Rows, added: dict[str, Any], path: Path) -> None:
    """The input's rows in order, with more columns. One of the input's is never replaced."""
    frame, taken = rows.frame.copy(), set(map(plain, rows.frame.columns))
    for name, values in added.items():
        while plain(name) in taken:
            name += "_new"
        frame.insert(frame.shape[1], name, values)
    if path.suffix.lower() in (".xlsx", ".parquet"):
        # These formats have types, so the features go back as numbers, and all else as text.
        for column, name in enumerate(rows.columns):
            frame[name] = rows.items.content[:, column]
        (write_workbook if path.suffix.lower() == ".xlsx" else _write_parquet)(frame, path)
    elif path.suffix.lower() == ".tsv":
        write_csv(frame, path, sep="\t")
    else:
        write_csv(frame, path, **{"sep": ";", "decimal": ","} if rows.delimiter == ";" else {})


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    import duckdb

    with replacing(path) as scratch, duckdb.connect() as database:
        database.from_df(frame).write_parquet(str(scratch))


def draw_map(X: Features, y: Labels, predicted: Labels, classes: list[str], path: Path) -> None:
    """A t-SNE map of a sample of the rows, with the labeled ones drawn large."""
    from sklearn.manifold import TSNE

    from lapweave.report.figures.maps import class_legend, plane, scatter_classes
    from lapweave.report.figures.style import panels, save, use_theme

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
