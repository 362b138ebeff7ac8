"""Extremely randomized trees as a candidate, with a group of trees for each run."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from lapweave.methods.learners._auto import constants
from lapweave.methods.learners._auto.candidates import Task, Trained
from lapweave.numerics.arrays import Array, Features, dense
from lapweave.numerics.transforms import Chain, Shift, Transform
from lapweave.numerics.trees import Trees


@dataclass(frozen=True, eq=False)
class Forest:
    X: Features  # standardized, so that single precision loses nothing

    def train(self, task: Task) -> Trained:
        labeled = dense(self.X[task.rows])
        count = int(
            np.clip(constants.LABELS_TIMES_TREES / len(labeled), 8, constants.TREES_PER_RUN)
        )
        groups = [
            Trees.grow(labeled[shown], task.labels[shown], task.classes, count, seed)
            for seed, shown in enumerate(task.is_shown)
        ]
        held_out = np.zeros((len(labeled), task.classes), np.float32)
        for trees, fold in zip(groups, task.folds, strict=False):
            held_out[fold] = trees(labeled[fold]) - 1 / task.classes
        return Trained(held_out[None], cache(partial(self._apply, groups)))  # it may be asked twice

    def _apply(self, groups: list[Trees], runs: int) -> tuple[Array, Transform]:
        """The last run may use the trees of all runs."""
        X, trees = dense(self.X).astype(np.float32), Trees.joined(groups)
        F = np.array([own(X).T for own in ([trees] if runs == 1 else groups)], np.float32)
        F[-1] = F.mean(axis=0)
        offset = 1 / F.shape[1]
        return F - np.float32(offset), Chain((trees, Shift(np.full(F.shape[1], offset))))
