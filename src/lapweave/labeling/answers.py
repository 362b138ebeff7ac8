"""The columns that are added to the user's rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from lapweave.core.points import Points
from lapweave.data.io.added_columns import ADDED
from lapweave.estimators import advice
from lapweave.estimators.answers import Answers
from lapweave.estimators.auto import AutoClassifier
from lapweave.numerics.arrays import Array, Labels, one_hot

DECIMALS = 4

Columns = dict[str, Any]  # by name, with a value for each row


def for_fitted_rows(model: AutoClassifier, y: Labels) -> Answers:
    P = np.where(y[:, None] >= 0, one_hot(y), model.label_distributions_)
    return Answers(P, model.unweighted(P), model.novelty_, model.novelty_threshold_)


def columns_of(
    answers: Answers,
    classes: Sequence[str],
    with_probabilities: bool,
    advice: "Advice | None" = None,
) -> Columns:
    columns = {
        "predicted": np.array(classes, object)[answers.predicted],
        "confidence": answers.confidence.round(DECIMALS),
        **(advice.columns(classes) if advice else {}),
    }
    if answers.novelty is not None:
        columns |= {"novelty": answers.novelty.round(DECIMALS), "novel": answers.is_novel}
    if with_probabilities:
        by_class = zip(classes, answers.probabilities.round(DECIMALS).T, strict=True)
        columns |= {f"probability_{name}": values for name, values in by_class}
    return columns


@dataclass(frozen=True, eq=False)
class Advice:
    """Which of the fitted rows need the user's attention."""

    unreached: Array
    suspects: dict[int, int]  # the likelier class by row, worst first
    label_next: list[int]

    @classmethod
    def on(cls, points: Points, y: Labels, model: AutoClassifier, label_next: list[int]) -> Self:
        P = model.label_distributions_
        held_out = model.unweighted(model.held_out_distributions_)
        return cls(
            advice.unreached(points, y),
            advice.suspects(points, y, model.unweighted(P), held_out),
            label_next,
        )

    def columns(self, classes: Sequence[str]) -> Columns:
        rows = range(len(self.unreached))
        return {
            "unreached": self.unreached,
            "suspect": [classes[self.suspects[i]] if i in self.suspects else "" for i in rows],
            "label_next": _ranks(len(rows), self.label_next),
        }


def questions_alone(n: int, label_next: list[int]) -> Columns:
    """Before there is a model. The other columns are blank, so that every round has one layout."""
    blank = np.full(n, np.nan)
    columns: Columns = {name.replace(" ", "_"): blank for name in ADDED if name != "probability"}
    return columns | {"label_next": _ranks(n, label_next)}


def _ranks(n: int, rows: list[int]) -> Any:
    ranks = {row: rank for rank, row in enumerate(rows, 1)}
    return pd.array([ranks.get(row) for row in range(n)], "Int64")


def column_count(classes: int, with_probabilities: bool, with_advice: bool) -> int:
    """How many columns will be added, which must be known before the fit."""
    return 4 + 3 * with_advice + classes * with_probabilities
