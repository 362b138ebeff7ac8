"""`lapweave predict`: label a user's rows with `AutoClassifier`."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from lapweave._utils.errors import InputError
from lapweave._utils.text import legible
from lapweave.core.points import Points
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.estimators import advice
from lapweave.estimators.auto import AutoClassifier
from lapweave.labeling.outputs import check_outputs, draw_map, write_all, write_rows

LISTED_ROWS = 10  # in each piece of advice


def predict(
    spec: DatasetSpec,
    output: Path,
    new: tuple[Path, Path] | None = None,
    picture: Path | None = None,
) -> Iterator[str]:
    """Write the outputs, and yield the lines to tell the user.

    `new` is a file of further rows to label with the same fit, and the file to write them to.
    """
    inputs = [Path(path) for path in spec.paths]
    new_inputs = {new[1]: new[0]} if new else {}  # by their outputs
    check_outputs([output, *new_inputs], picture, [*inputs, *new_inputs.values()])
    data, encoder = load(spec)
    # New rows are read before the fit, so that a mistake in them is reported at once.
    new_rows = {path: encoder.load_new(source) for path, source in new_inputs.items()}
    if len(data.classes) < 2:
        found = data.classes or "none"
        raise InputError(f"{inputs[0]} needs labels of at least two classes, and has {found}")
    y = data.y
    points = Points(data.X, data.edges)  # the fit and the advice share its neighbor search
    model = AutoClassifier().fit(points, y)

    names = np.array(data.classes, object)
    confidence = np.where(y >= 0, 1.0, model.label_distributions_.max(axis=1))
    unreached = advice.unreached(points, y)
    suspects = advice.suspects(points, y, model.held_out_distributions_)
    next_rows = advice.worth_labeling(points, y, confidence, LISTED_ROWS)
    ranks = {row: str(rank) for rank, row in enumerate(next_rows, 1)}
    added = {
        "predicted": names[model.transduction_],
        "confidence": confidence.round(4),
        "unreached": unreached,
        "suspect": [names[suspects[row]] if row in suspects else "" for row in range(len(y))],
        "label_next": [ranks.get(row, "") for row in range(len(y))],
    }
    items = encoder.items
    writers: dict[Path, Callable[[Path], None]] = {output: partial(write_rows, items, added)}
    for path, (new_items, new_X) in new_rows.items():
        P = model.predict_proba(new_X)
        guesses = {"predicted": names[P.argmax(axis=1)], "confidence": P.max(axis=1).round(4)}
        writers[path] = partial(write_rows, new_items, guesses)
    if picture:
        writers[picture] = partial(draw_map, points.X, y, model.transduction_, data.classes)
    write_all(writers)

    counts = f"{len(y):,} rows, {np.sum(y >= 0):,} labeled, {len(names)} classes"
    yield f"Wrote {legible(output)}: {counts}."
    if id_columns := ", ".join(map(repr, items.id_columns)):
        yield f"Carried through as ids, not used as features: {id_columns}."
    yield from encoder.notes
    known = np.isfinite(model.estimated_accuracy_)
    accuracy = f"{model.estimated_accuracy_:.0%}" if known else "unknown with so few labels"
    yield f"Estimated accuracy: {accuracy}."
    yield f"Chose {model.description_}."
    if unreached.any():
        yield f"No chain of neighbors joins {unreached.sum():,} rows to a label; see `unreached`."
    doubts = [
        f"{items.name(r)} ({names[y[r]]}, looks like {names[c]})" for r, c in suspects.items()
    ]
    if doubts:
        more = ", …" if len(doubts) > LISTED_ROWS else ""
        yield f"Labels that look wrong: {', '.join(doubts[:LISTED_ROWS])}{more}"
    if next_rows:
        yield f"Most worth labeling next: {', '.join(map(items.name, next_rows))}"
    for path, (new_items, _) in new_rows.items():
        yield f"Wrote {legible(path)}: {len(new_items.ids):,} new rows."
    if picture:
        yield f"Wrote {legible(picture)}."
