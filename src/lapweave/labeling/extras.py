"""The outputs of `predict` that a user may ask for beside the table, and that need a model."""

import re
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lapweave._utils.text import legible
from lapweave.data.dataset import Dataset
from lapweave.data.featurizer import Featurizer
from lapweave.estimators.auto import AutoClassifier
from lapweave.estimators.saving.states import write_model
from lapweave.labeling.new_rows import NewRows
from lapweave.labeling.outputs import draw_map
from lapweave.numerics.arrays import Array


class Extra(NamedTuple):
    path: Path
    write: Callable[[Path], None]
    lines: list[str]  # to tell the user once it is written


@dataclass(frozen=True, eq=False)
class Extras:
    new_rows: NewRows | None
    picture: Path | None
    save: Path | None
    featurizer: Featurizer | None  # for the saved model

    def made_by(self, model: AutoClassifier, data: Dataset) -> Iterator[Extra]:
        if self.new_rows:
            yield Extra(self.new_rows.sheet.path, *self.new_rows.labeled_by(model))
        if self.picture and data.X is not None:
            draw = partial(draw_map, data.X, data.y, model.transduction_, data.classes)
            yield Extra(self.picture, draw, [f"Wrote {legible(self.picture)}."])
        if self.save and self.featurizer:
            write = partial(write_model, _for_files(model, data.classes, self.featurizer))
            line = f"Saved the model as {legible(self.save)}, for `lapweave apply`."
            yield Extra(self.save, write, [line])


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
