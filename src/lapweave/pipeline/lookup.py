"""Loading what a run stored, by dataset, method and options."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lapweave._utils.errors import InputError
from lapweave.config.formatting import LABEL_NOISE, ROUND, as_text
from lapweave.config.numbers import as_share
from lapweave.core.options import Options
from lapweave.numerics.arrays import Matrix
from lapweave.numerics.copies import expand_to_copies
from lapweave.pipeline.plan import LAST_RUN, Plan
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.matrices import read_matrix
from lapweave.report.manifest import read_manifest

T = TypeVar("T")


def load_matrix(
    dataset: str, method: str, *, results: str | Path = "results", repeat: int = 0, **options: Any
) -> Matrix:
    """Load a regularizer's matrix that a run stored.

    Parameters
    ----------
    dataset, method : str
        Their names in the config.
    results : str or Path, default "results"
        The run's results folder.
    repeat : int, default 0
        The split. It matters only if points are held out, which gives each split its own matrix.
    **options
        As many of the method's options as select one matrix, and if need be `experiment`.

    Returns
    -------
    L : sparse array of shape (n, n)
        A row for each point in the graph, in the dataset's order.

    Examples
    --------
    After a run of `lap` and `tcpa` on a dataset `own` of 60 points, with `sweep: {k: [4, 6]}`:

    >>> from lapweave import load_matrix
    >>> load_matrix("own", "tcpa", k=4).shape
    (60, 60)
    """
    found = []
    for experiment, files in _curves(Path(results), dataset, method, "matrices"):
        header, held_out = hdf5.get_all(files["matrices"], ["header", "held_out"])
        for setting in header["recipe"]["settings"]:
            place = files["matrices"], repeat if held_out else 0, setting
            found.append((experiment, setting, place))
    L, nodes = read_matrix(*_the_one(found, options, f"matrix of {method} on {dataset}"))
    if L is None:
        raise InputError(f"there is no repeat {repeat}")
    return L if nodes is None else expand_to_copies(L, nodes)


def load_predictions(
    dataset: str, method: str, *, results: str | Path = "results", repeat: int = 0, **options: Any
) -> pd.DataFrame:
    """Load what a method predicted for each point, on one split and with one setting.

    Parameters
    ----------
    dataset, method : str
        Their names in the config.
    results : str or Path, default "results"
        The run's results folder.
    repeat : int, default 0
        The split.
    **options
        As many of the method's options as select one setting, and if need be `labeled`,
        `label_noise`, `round` and `experiment`. In active learning, the default is the last round.

    Returns
    -------
    predictions : DataFrame of shape (n, 4)
        The columns are `id`, the true `label`, `predicted` (missing for a point with no path to a
        labeled one) and `scored` (whether the point counts in the metrics).

    Examples
    --------
    After a run of `lap` and `tcpa` on a dataset `own` of 60 points, with `sweep: {k: [4, 6]}`:

    >>> from lapweave import load_predictions
    >>> points = load_predictions("own", "lap", k=6, repeat=1)
    >>> list(points.columns), len(points)
    (['id', 'label', 'predicted', 'scored'], 60)
    """
    files, place, _ = _cell(Path(results), dataset, method, repeat, options)
    predicted, scored = (
        array[place] for array in hdf5.get_all(files["file"], ["predicted", "scored"])
    )
    ids, y, classes = hdf5.get_all(files["features"], ["ids", "y", "classes"])
    names = np.array([*classes, None], object)
    return pd.DataFrame(
        {"id": ids, "label": names[y], "predicted": names[predicted], "scored": scored}
    )


def load_scores(
    dataset: str, method: str, *, results: str | Path = "results", repeat: int = 0, **options: Any
) -> pd.DataFrame:
    """Load a method's class scores in one cell. The experiment needs `store_scores: true`.

    Parameters
    ----------
    dataset, method, results, repeat, **options
        As for `load_predictions`.

    Returns
    -------
    scores : DataFrame of shape (n, c)
        A row for each point, indexed by its id, and a column for each class. They are the method's
        own scores, which need not be probabilities. A class with no label has missing values.

    Examples
    --------
    After a run of `lap` and `tcpa` on a dataset `own` of 60 points, with `sweep: {k: [4, 6]}`:

    >>> from lapweave import load_scores
    >>> list(load_scores("own", "lap", k=6).columns)
    ['c0', 'c1', 'c2']
    """
    files, place, _ = _cell(Path(results), dataset, method, repeat, options)
    if (scores := hdf5.get(files["file"], f"scores/{place}")) is None:
        raise InputError("the scores were not stored; set `store_scores: true`, and run again")
    ids, classes = hdf5.get_all(files["features"], ["ids", "classes"])
    return pd.DataFrame(scores, pd.Index(ids, name="id"), classes)


def load_questions(
    dataset: str, method: str, *, results: str | Path = "results", repeat: int = 0, **options: Any
) -> pd.DataFrame:
    """Load the rows that an acquisition asked about in one repeat of active learning.

    Parameters
    ----------
    dataset, method, results, repeat, **options
        As for `load_predictions`. The method is a pair such as `lap/uncertainty`.

    Returns
    -------
    questions : DataFrame of shape (questions, 4)
        In the order of asking: the `round`, the `row`'s position in the dataset, its `id`, and its
        true `label`.

    Examples
    --------
    After a run of `lap` on a dataset `own`, with `active: {acquisitions: [random], batch: 2}`:

    >>> from lapweave import load_questions
    >>> load_questions("own", "lap/random", round=2)["round"].tolist()
    [1, 1, 2, 2]
    """
    files, _, row = _cell(Path(results), dataset, method, repeat, options)
    if "asked" not in row:
        raise InputError(f"{method} asked no questions, since its experiment has no `active`")
    ids, y, classes = hdf5.get_all(files["features"], ["ids", "y", "classes"])
    asked = [
        (number, point, ids[point], classes[y[point]])
        for number, points in enumerate(row["asked"], start=1)
        for point in points
    ]
    return pd.DataFrame(asked, columns=["round", "row", "id", "label"])


def _cell(
    results: Path, dataset: str, method: str, repeat: int, options: Options
) -> tuple[dict[str, Path], int, dict[str, Any]]:
    """The files of the one cell that the options select, its place in them, and its row."""
    if LABEL_NOISE in options:  # which a config may give in percent
        options = options | {LABEL_NOISE: as_share(options[LABEL_NOISE])}
    found = []
    for experiment, files in _curves(results, dataset, method, "file"):
        rows = hdf5.get(files["file"], "rows")
        for place, row in enumerate(rows):
            keys = row["options"] | {"labeled": row["labeled"]}
            if "asked" in row:
                keys[ROUND] = row["value"]
                if ROUND not in options and row["value"] != rows[-1]["value"]:
                    continue
            if row["repeat"] == repeat:
                found.append((experiment, keys, (files, place, row)))
    files, place, row = _the_one(found, options, f"cell of {method} on {dataset}")
    if row["status"] != "ok":
        raise InputError(f"there are no predictions, since that cell {row['status']}")
    return files, place, row


def _curves(
    results: Path, dataset: str, method: str, needed: str
) -> Iterator[tuple[str, dict[str, Path]]]:
    """Each matching curve's files: the latest run's if it stored them, or else the manifest's."""
    folders = sorted(path.parent for path in results.glob("*/manifest.json"))
    experiments = {
        folder.name: [curve.model_dump(exclude_none=True) for curve in read_manifest(folder).curves]
        for folder in folders
    }
    for name, curves in _planned_last(results).items():
        if all(_under(results, curve[needed]).exists() for curve in curves if needed in curve):
            experiments[name] = curves
    for name, curves in experiments.items():
        for curve in curves:
            if (curve["dataset"], curve["method"]) == (dataset, method) and needed in curve:
                yield name, {key: _under(results, curve[key]) for key in (needed, "features")}


def _planned_last(results: Path) -> dict[str, list[dict[str, str]]]:
    """Each experiment's curves in the latest run's plan."""
    last_run = _under(results, str(LAST_RUN))
    if last_run.exists():
        plan = Plan.read(last_run.with_name(last_run.read_text(encoding="utf-8")))
        summaries = (plan.jobs[output].recipe for output in plan.outputs("summarize"))
        return {recipe["experiment"]: recipe["curves"] for recipe in summaries}
    # Version 0.1.0 named a plan by a single hash, and touched it on each run.
    plans = sorted(last_run.parent.glob("?" * 16 + ".json"), key=os.path.getmtime)
    experiments = json.loads(plans[-1].read_bytes())["experiments"] if plans else {}
    return {name: planned["curves"] for name, planned in experiments.items()}


def _under(results: Path, file: str) -> Path:
    return results / Path(file).relative_to("results")


def _the_one(candidates: list[tuple[str, Options, T]], wanted: Options, what: str) -> T:
    asked = {name: as_text(value) for name, value in wanted.items()}
    matches = {}
    for experiment, options, found in candidates:
        keys = {"experiment": experiment} | {
            name: as_text(options[name]) for name in sorted(options)
        }
        if asked.items() <= keys.items():
            # The values in `set` lie on every sweep, so the same cell can be stored twice.
            matches[str(keys)] = keys.keys() - asked.keys(), found
    exact = [found for unasked, found in matches.values() if unasked <= {"experiment"}]
    chosen = exact or [found for _, found in matches.values()]
    if not chosen:
        raise InputError(f"no {what} with {wanted} is stored")
    if any(found != chosen[0] for found in chosen):
        raise InputError(
            f"several results match; add options to select one of: {', '.join(list(matches)[:6])}"
        )
    return chosen[0]
