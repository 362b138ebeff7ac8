"""`lapweave predict`: label a user's rows with `AutoClassifier`."""

import re
from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from pathlib import Path

import numpy as np

from lapweave._utils.errors import InputError
from lapweave._utils.text import legible
from lapweave.core.points import Points
from lapweave.data.featurizer import Featurizer, roles_of
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.estimators.auto import AutoClassifier
from lapweave.estimators.saving.states import write_model
from lapweave.labeling import summary
from lapweave.labeling.answers import Advice, column_count, columns_of, for_fitted_rows
from lapweave.labeling.new_rows import NewRows
from lapweave.labeling.outputs import check_outputs, draw_map, write_all
from lapweave.labeling.sheets import Sheet
from lapweave.numerics.arrays import Array


def predict(
    spec: DatasetSpec,
    output: Path,
    new: tuple[Path, Path] | None = None,
    picture: Path | None = None,
    *,
    balanced: bool = False,
    probabilities: bool = False,
    save: Path | None = None,
) -> Iterator[str]:
    """Write the outputs, and yield the lines to tell the user.

    `new` is a file of further rows to label with the same fit, and the file to write them to.
    """
    inputs = [Path(path) for path in spec.paths]
    new_inputs, new_outputs = ([new[0]], [new[1]]) if new else ([], [])
    check_outputs([*inputs, *new_inputs], [output, *new_outputs], picture, save)
    data, encoder = load(spec, may_use_network=True)
    y, classes, items = data.y, data.classes, encoder.items
    if len(classes) < 2:
        found = f"only {classes[0]!r}" if classes else "none"
        raise InputError(f"{inputs[0]} needs labels of at least two classes, and has {found}")
    if data.X is None and (new or save or picture):
        raise InputError("--new, --save and --map need features, and the data is only a graph")
    # All is read and checked before the fit, so that a mistake is reported at once.
    roles = roles_of(spec)
    adding = column_count(len(classes), probabilities, with_advice=True)
    sheet = Sheet.of(items, output, adding, classes, roles)
    new_rows = new and NewRows.of(*encoder.load_new(new[0]), new[1], classes, probabilities, roles)
    featurizer = encoder.featurizer if save else None

    points = Points(data.X, data.edges)  # the fit and the advice share its neighbor search
    model = AutoClassifier(class_weight="balanced" if balanced else None).fit(points, y)
    answers, advice = for_fitted_rows(model, y), Advice.on(points, y, model)

    writers: dict[Path, Callable[[Path], None]] = {
        output: partial(sheet.write, columns_of(answers, classes, probabilities, advice))
    }
    on_other_outputs: list[str] = []
    if new_rows:
        writers[new_rows.sheet.path], on_other_outputs = new_rows.labeled_by(model)
    if picture:
        writers[picture] = partial(draw_map, points.X, y, model.transduction_, classes)
        on_other_outputs.append(f"Wrote {legible(picture)}.")
    if save and featurizer:
        writers[save] = partial(write_model, _for_files(model, classes, featurizer))
        on_other_outputs.append(f"Saved the model as {legible(save)}, for `lapweave apply`.")
    write_all(writers)

    counts = f"{len(y):,} rows, {np.sum(y >= 0):,} labeled, {len(classes)} classes"
    yield f"Wrote {legible(output)}: {counts}."
    yield from encoder.notes
    if id_columns := ", ".join(map(repr, items.id_columns)):
        yield f"Carried through as ids, not used as features: {id_columns}."
    yield from sheet.notes
    yield summary.on_model(model)
    yield from summary.on_accuracy(model, y, classes)
    yield from summary.on_classes(model, y, classes)
    yield from summary.on_rows(items, y, classes, answers, advice)
    yield from on_other_outputs


def _for_files(model: AutoClassifier, classes: list[str], featurizer: Featurizer) -> AutoClassifier:
    """The model, which was fitted on features and class numbers, with what those stand for."""
    whole = copy(model)
    whole.classes_, whole._featurizer = _typed(classes), featurizer
    return whole


def _typed(classes: list[str]) -> Array:
    """Whole numbers and booleans as pandas would read them, so that they equal a frame's labels."""
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in classes):
        return np.array(classes).astype(int)
    return np.array([False, True]) if classes == ["False", "True"] else np.array(classes, object)
