"""Distilling pseudo-labels into a linear model of the features, and smoothing its scores.

A graph that is not made from the features, such as one of citations, errs on other rows than they
do. The labels alone are too few to learn a weight for each word, but the pseudo-labels are not.
"""

from dataclasses import dataclass

import numpy as np

from lapweave.methods.learners._auto import constants
from lapweave.methods.learners._auto.candidates import Task
from lapweave.numerics.arrays import Array
from lapweave.numerics.smoothing import Smoothing


@dataclass(frozen=True, eq=False)
class Student:
    basis: Array  # n by d, such that ridge regression's hat matrix is basis basisᵀ
    smooth: Smoothing

    @classmethod
    def on(cls, directions: Array, smooth: Smoothing) -> "Student":
        values, V = np.linalg.eigh(directions.T @ directions)
        factors = 1 / np.sqrt(values + constants.STUDENT_RIDGE * values.mean())
        return cls((directions @ (V * factors)).astype(np.float32), smooth)

    def scores(self, Q: Array, task: Task) -> Array:
        """From pseudo-labels that are runs by classes by n."""
        targets = Q.reshape(-1, Q.shape[2])
        means = targets.mean(axis=1, keepdims=True)
        F = (((targets - means) @ self.basis) @ self.basis.T + means).reshape(Q.shape)
        return self.smooth(task.clamped(F).reshape(targets.shape).T).T.reshape(Q.shape)
