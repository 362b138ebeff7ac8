"""Rows that a model was not fitted on, as `predict --new` and `apply` label them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from lapweave._utils.text import legible
from lapweave.data.dataset import Items
from lapweave.estimators.base import GraphClassifier
from lapweave.labeling import summary
from lapweave.labeling.answers import column_count, columns_of
from lapweave.labeling.sheets import Sheet
from lapweave.numerics.arrays import Features


@dataclass(frozen=True, eq=False)
class NewRows:
    """They are read and checked, and wait for a model."""

    X: Features
    sheet: Sheet
    notes: Sequence[str]
    classes: list[str]
    with_probabilities: bool

    @classmethod
    def of(
        cls,
        items: Items,
        X: Features,
        output: Path,
        classes: list[str],
        with_probabilities: bool,
        roles: Sequence[str],
    ) -> Self:
        adding = column_count(len(classes), with_probabilities, with_advice=False)
        sheet = Sheet.of(items, output, adding, classes, roles)
        return cls(X, sheet, sheet.with_notes(items.notes), classes, with_probabilities)

    def labeled_by(self, model: GraphClassifier) -> tuple[Callable[[Path], None], list[str]]:
        """The function that writes the output, and the lines to tell the user once it has."""
        answers = model._answers(self.X)
        lines = [
            f"Wrote {legible(self.sheet.path)}: {summary.counted(self.X.shape[0], 'new row')}.",
            *self.notes,
            *summary.on_new_rows(answers, self.classes),
        ]
        columns = columns_of(answers, self.classes, self.with_probabilities)
        return partial(self.sheet.write, columns), lines
