"""The columns that are added to the user's rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from lapweave.core.points import Points
from lapweave.estimators import advice
from lapweave.estimators.auto import AutoClassifier
from lapweave.numerics.arrays import Array, Features, Labels, one_hot

DECIMALS = 4
QUESTIONS = 10

Columns = dict[str, Any]  # by name, with a value for each row


@dataclass(frozen=True, eq=False)
class Answers:
    """What a model says about some rows, whether it was fitted on them or not."""

    probabilities: Array  # with the class weights, so the largest is the prediction's
    confidence: Array  # without them, so it is the chance that the prediction is right
    novelty: Array
    is_novel: Array

    @classmethod
    def for_fitted_rows(cls, model: AutoClassifier, y: Labels) -> Self:
        P = np.where(y[:, None] >= 0, one_hot(y), model.label_distributions_)
        return cls._of(model, P, model.novelty_)

    @classmethod
    def for_new_rows(cls, model: AutoClassifier, X: Features) -> Self:
        return cls._of(model, model.predict_proba(X), model.novelty(X))

    @classmethod
    def _of(cls, model: AutoClassifier, P: Array, novelty: Array) -> Self:
        confidence = model.unweighted(P)[np.arange(len(P)), P.argmax(axis=1)]
        return cls(P, confidence, novelty, novelty >= model.novelty_threshold_)

    @property
    def predicted(self) -> Labels:
        return self.probabilities.argmax(axis=1)

    def columns(
        self, classes: Sequence[str], with_probabilities: bool, advice: "Advice | None" = None
    ) -> Columns:
        columns = {
            "predicted": np.array(classes, object)[self.predicted],
            "confidence": self.confidence.round(DECIMALS),
            **(advice.columns(classes) if advice else {}),
            "novelty": self.novelty.round(DECIMALS),
            "novel": self.is_novel,
        }
        if with_probabilities:
            by_class = zip(classes, self.probabilities.round(DECIMALS).T, strict=True)
            columns |= {f"probability_{name}": values for name, values in by_class}
        return columns


@dataclass(frozen=True, eq=False)
class Advice:
    """Which of the fitted rows need the user's attention."""

    unreached: Array
    suspects: dict[int, int]  # the likelier class by row, worst first
    label_next: list[int]

    @classmethod
    def on(cls, points: Points, y: Labels, model: AutoClassifier) -> Self:
        P = model.label_distributions_
        held_out = model.unweighted(model.held_out_distributions_)
        return cls(
            advice.unreached(points, y),
            advice.suspects(points, y, model.unweighted(P), held_out),
            advice.worth_labeling(points, y, P.max(axis=1), QUESTIONS),
        )

    def columns(self, classes: Sequence[str]) -> Columns:
        rows = range(len(self.unreached))
        ranks = {row: rank for rank, row in enumerate(self.label_next, 1)}
        return {
            "unreached": self.unreached,
            "suspect": [classes[self.suspects[i]] if i in self.suspects else "" for i in rows],
            "label_next": pd.array([ranks.get(row) for row in rows], "Int64"),
        }


def column_count(classes: int, with_probabilities: bool, with_advice: bool) -> int:
    """How many columns will be added, which must be known before the fit."""
    return 4 + 3 * with_advice + classes * with_probabilities
