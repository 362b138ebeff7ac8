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
from lapweave.estimators.auto import AutoClassifier
from lapweave.labeling import summary
from lapweave.labeling.answers import Advice, Answers, column_count
from lapweave.labeling.outputs import check_outputs, draw_map, write_all
from lapweave.labeling.sheets import Sheet


def predict(
    spec: DatasetSpec,
    output: Path,
    new: tuple[Path, Path] | None = None,
    picture: Path | None = None,
    *,
    balanced: bool = False,
    probabilities: bool = False,
) -> Iterator[str]:
    """Write the outputs, and yield the lines to tell the user.

    `new` is a file of further rows to label with the same fit, and the file to write them to.
    """
    inputs = [Path(path) for path in spec.paths]
    new_inputs = {new[1]: new[0]} if new else {}  # by their outputs
    check_outputs([output, *new_inputs], picture, [*inputs, *new_inputs.values()])
    data, encoder = load(spec)
    y, classes, items = data.y, data.classes, encoder.items
    if len(classes) < 2:
        found = classes or "none"
        raise InputError(f"{inputs[0]} needs labels of at least two classes, and has {found}")
    # All is read and checked before the fit, so that a mistake is reported at once.
    adding = partial(column_count, len(classes), probabilities)
    roles = [name for name in (spec.label, spec.id, spec.group) if name]
    sheet = Sheet.of(items, output, adding(with_advice=True), roles)
    new_rows = []
    for path, source in new_inputs.items():
        new_items, new_X = encoder.load_new(source)
        new_rows.append((Sheet.of(new_items, path, adding(with_advice=False), roles), new_X))

    points = Points(data.X, data.edges)  # the fit and the advice share its neighbor search
    model = AutoClassifier(class_weight="balanced" if balanced else None).fit(points, y)
    answers, advice = Answers.for_fitted_rows(model, y), Advice.on(points, y, model)
    new_answers = {new_sheet: Answers.for_new_rows(model, X) for new_sheet, X in new_rows}

    writers: dict[Path, Callable[[Path], None]] = {
        output: partial(sheet.write, answers.columns(classes, probabilities, advice))
    }
    for new_sheet, theirs in new_answers.items():
        writers[new_sheet.path] = partial(new_sheet.write, theirs.columns(classes, probabilities))
    if picture:
        writers[picture] = partial(draw_map, points.X, y, model.transduction_, classes)
    write_all(writers)

    counts = f"{len(y):,} rows, {np.sum(y >= 0):,} labeled, {len(classes)} classes"
    yield f"Wrote {legible(output)}: {counts}."
    yield from encoder.notes
    if id_columns := ", ".join(map(repr, items.id_columns)):
        yield f"Carried through as ids, not used as features: {id_columns}."
    yield from sheet.notes
    yield f"Chose {model.description_}."
    yield from summary.on_accuracy(model, y, classes)
    yield from summary.on_classes(model, y, classes)
    yield from summary.on_rows(items, y, classes, answers, advice)
    for new_sheet, theirs in new_answers.items():
        yield f"Wrote {legible(new_sheet.path)}: {len(theirs.novelty):,} new rows."
        yield from new_sheet.notes
        yield from summary.on_novelty(theirs.is_novel, "new rows")
    if picture:
        yield f"Wrote {legible(picture)}."
