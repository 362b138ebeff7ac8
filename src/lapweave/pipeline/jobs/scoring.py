"""Scoring a method's fit against the true labels."""

from dataclasses import dataclass

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.core.fit import Fit, SharedExtension, decide
from lapweave.core.method import Method
from lapweave.core.points import Points
from lapweave.data.dataset import Dataset
from lapweave.numerics.arrays import UNLABELED
from lapweave.pipeline.jobs.cells import CELL_COLUMNS, Labeling, Outcome
from lapweave.pipeline.jobs.measuring import Calibration, Metrics
from lapweave.pipeline.jobs.training_sets import TrainingSet
from lapweave.pipeline.recipes import CurveRecipe
from lapweave.selection.metrics import METRICS


@dataclass
class Scoring:
    recipe: CurveRecipe
    dataset: Dataset
    training: TrainingSet
    method: Method

    def __post_init__(self) -> None:
        self._label_type = np.min_scalar_type(-len(self.dataset.classes))
        self._held_out = Points(self.training.held_out)
        self.metrics = Metrics(
            self.recipe.metrics, self.recipe.metric_options, self.dataset.classes
        )

    def outcome(self, fit: Fit, labeling: Labeling, calibration: Calibration) -> Outcome:
        inside, truth = self.training.inside, self.dataset.y
        scores, scored = fit.scores, (labeling.y < 0) & labeling.scorable
        if not inside.all():
            if fit.extend is None or self.training.held_out is None:
                raise InputError("held-out points need features, and the data is only a graph")
            scores, scored = np.empty((len(truth), len(fit.classes))), ~inside & (truth >= 0)
            scores[inside] = fit.scores
            if isinstance(fit.extend, SharedExtension):
                scores[~inside] = fit.extend.on(self._held_out)
            else:
                scores[~inside] = fit.extend(self.training.held_out)
        predicted = decide(scores, fit.classes)
        unreached = int(np.sum(predicted[scored] == UNLABELED))
        # Built-in learners give zeros only where no label has a path. In others they are underflow.
        if unreached == scored.sum() and not self.method.learner.is_built_in:
            raise InputError("it gave no scores to any scored point; its kernel may be too narrow")
        # A method's notes are renamed if they would overwrite a metric or another fixed column.
        taken = {*CELL_COLUMNS.split(), *METRICS, *self.recipe.metrics}
        row = {
            f"note:{k}" if k in taken or k.startswith("ap:") else k: v for k, v in fit.notes.items()
        }
        row |= self.metrics.measure(truth[scored], scores[scored], fit.classes, calibration)
        row |= {"unreached": unreached, "status": "ok"}
        outcome = Outcome(row, predicted.astype(self._label_type), scored)
        if self.recipe.store_scores or self.recipe.questions:
            outcome.scores = np.full((len(truth), len(self.dataset.classes)), np.nan)
            outcome.scores[:, fit.classes] = scores
        return outcome

    def without_fit(self, status: str) -> Outcome:
        nothing = np.full(len(self.dataset.y), UNLABELED, self._label_type)
        return Outcome({"status": status}, nothing, nothing >= 0)
