"""What the models in the portfolio have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from lapweave.methods.learners._auto import constants
from lapweave.numerics.arrays import Array, Labels, one_hot
from lapweave.numerics.copies import Copies
from lapweave.numerics.transforms import Transform
from lapweave.selection.folds import stratified_folds


@dataclass(frozen=True, eq=False)
class Task:
    """The labels to learn from. Each *run* hides one fold of them, and the last run hides none."""

    rows: Array  # each label's distinct row, which is named once for each labeled copy of it
    labels: Labels
    folds: list[Array]  # of positions in `rows`
    landmarks: Array | None = None  # positions in `rows` for a Nyström approximation

    @classmethod
    def of(cls, rows: Array, labels: Labels, landmarks: Array | None = None) -> "Task":
        """A class's only label cannot be predicted without itself, and goes in no fold."""
        tested = np.flatnonzero(np.bincount(labels)[labels] > 1)
        if not len(tested):
            return cls(rows, labels, [], landmarks)
        folds = stratified_folds(labels[tested], constants.FOLDS, rows[tested])
        return cls(rows, labels, [tested[fold] for fold in folds], landmarks)

    @cached_property
    def tested(self) -> Array:
        """The positions that are in some fold."""
        return np.flatnonzero(~self.is_shown.all(axis=0))

    @property
    def classes(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def trust(self) -> float:
        """By the geometric mean of the classes' counts, in which the rare ones count most."""
        return trust_in(float(np.exp(np.log(np.bincount(self.labels)).mean())))

    @cached_property
    def targets(self) -> Array:
        return one_hot(self.labels) - 1 / self.classes

    @cached_property
    def is_shown(self) -> Array:
        """Runs by labels."""
        shown = np.ones((len(self.folds) + 1, len(self.rows)), bool)
        for run, fold in enumerate(self.folds):
            shown[run, fold] = False
        return shown

    @cached_property
    def _votes(self) -> tuple[Array, Array]:
        """The labeled rows, once each, and their shown labels' shares: runs by classes by rows."""
        copies = Copies.by(self.rows)
        votes = np.array([copies.sum(one_hot(self.labels) * s[:, None]).T for s in self.is_shown])
        votes /= np.maximum(votes.sum(axis=1, keepdims=True), 1)
        return self.rows[copies.first], votes.astype(np.float32)

    def clamped(self, Q: Array) -> Array:
        """Put each run's shown labels into scores that are runs by classes by n, in place."""
        rows, votes = self._votes
        Q[..., rows] = np.where(votes.any(axis=1, keepdims=True), votes, Q[..., rows])
        return Q

    def held_out(self, F: Array) -> Array:
        """From scores that are runs by classes by n, each label's in the run that hides it."""
        scores = np.zeros((len(self.rows), self.classes))
        for run, fold in enumerate(self.folds):
            scores[fold] = F[run][:, self.rows[fold]].T
        return scores


def trust_in(per_class: float) -> float:
    """How much so many labels can tell without the unlabeled rows: 0 at one per class, up to 1."""
    return min((per_class - 1) / (constants.ENOUGH_PER_CLASS - 1), 1)


class Trained(NamedTuple):
    """Scores are about 1 for a row's class and 0 for the others, less their mean."""

    # Runs by labels by classes: each label's scores without itself, and without the run's fold if
    # it is not in it. A model may give just one such array for all runs.
    held_out: Array
    # For the last so many runs, their scores on all rows, runs by classes by n, and the last run's
    # function for new rows. It is called only for the models that get some weight.
    apply: Callable[[int], tuple[Array, Transform]]


class Model(Protocol):
    def train(self, task: Task) -> Trained: ...
