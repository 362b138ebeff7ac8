"""`lapweave predict`: label a user's rows with the automatic method."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.core.graph import Points
from lapweave.data.io.edges import read_graph
from lapweave.data.subsets import encoded
from lapweave.estimators import advice
from lapweave.labeling.inputs import Rows, Spec, input_paths, legible, read_rows
from lapweave.labeling.outputs import (
    PICTURES,
    TABLES,
    check_outputs,
    draw_map,
    write_all,
    write_rows,
)
from lapweave.methods.learners._auto.model import AutoFit, fit_auto

ADVICE = 10


def predict(
    source: Path,
    spec: Spec,
    output: Path,
    new: tuple[Path, Path] | None = None,
    picture: Path | None = None,
) -> Iterator[str]:
    """Write the outputs, and yield the lines to tell the user."""
    outputs = [
        (output, TABLES),
        *([(new[1], TABLES)] if new else []),
        *([(picture, PICTURES)] if picture else []),
    ]
    check_outputs(outputs, [*input_paths(source, spec), *(new or ())[:1]])
    rows = read_rows(source, spec)
    new_rows = read_rows(new[0], spec, like=rows) if new else None
    y, classes = encoded(rows.items.labels)
    if len(classes) < 2:
        raise InputError(
            f"{source} needs labels of at least two classes, and has {classes or 'none'}"
        )
    ids, decimal = rows.items.ids, spec.get("decimal")
    points = Points(
        rows.X, read_graph(Path(spec["graph"]), ids, decimal) if "graph" in spec else None
    )
    fit, names = fit_auto(points, y), np.array(classes, object)

    predicted = np.where(y >= 0, y, fit.scores.argmax(axis=1))
    confidence = np.where(y >= 0, 1.0, fit.scores.max(axis=1))
    unreached, suspects = advice.unreached(points, y), advice.suspects(points, y, fit.held_out)
    next_rows = advice.worth_labeling(points, y, confidence, ADVICE)
    added = {
        "predicted": names[predicted],
        "confidence": confidence.round(4),
        "unreached": unreached,
        "suspect": [classes[suspects[row]] if row in suspects else "" for row in range(len(y))],
        "label_next": [
            str(next_rows.index(row) + 1) if row in next_rows else "" for row in range(len(y))
        ],
    }
    writers: dict[Path, Callable[[Path], None]] = {output: partial(write_rows, rows, added)}
    if new and new_rows and fit.extend:
        P = fit.extend(new_rows.X)
        guesses = {"predicted": names[P.argmax(axis=1)], "confidence": P.max(axis=1).round(4)}
        writers[new[1]] = partial(write_rows, new_rows, guesses)
    if picture:
        writers[picture] = partial(draw_map, rows.X, y, predicted, classes)
    write_all(writers)

    counts = f"{len(y):,} rows, {np.sum(y >= 0):,} labeled, {len(classes)} classes"
    yield legible(f"Wrote {output}: {counts}.")
    yield from _about(fit, rows)
    if unreached.any():
        yield f"No chain of neighbors joins {unreached.sum():,} rows to a label; see `unreached`."
    if suspects:
        doubts = [
            f"{_name(rows, r)} ({classes[y[r]]}, looks like {classes[c]})"
            for r, c in suspects.items()
        ]
        yield f"Labels that look wrong: {', '.join(doubts[:ADVICE])}" + ", …" * (
            len(doubts) > ADVICE
        )
    if next_rows:
        yield f"Most worth labeling next: {', '.join(_name(rows, row) for row in next_rows)}"
    if new and new_rows:
        yield legible(f"Wrote {new[1]}: {len(new_rows.frame):,} new rows.")
    if picture:
        yield legible(f"Wrote {picture}.")


def _about(fit: AutoFit, rows: Rows) -> Iterator[str]:
    if rows.carried:
        yield f"Carried through as ids, not used as features: {', '.join(map(repr, rows.carried))}."
    known = np.isfinite(fit.estimated_accuracy)
    accuracy = f"{fit.estimated_accuracy:.0%}" if known else "unknown with so few labels"
    yield f"Estimated accuracy: {accuracy}."
    yield f"Chose {fit.notes['chosen']}."


def _name(rows: Rows, row: int) -> str:
    return rows.items.ids[row] if rows.carried or not rows.columns else f"row {row + 1}"
