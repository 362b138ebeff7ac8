"""Kernel ridge regression, with leave-one-out and leave-a-fold-out scores in closed form."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import linalg

from lapweave.methods.learners._auto import constants
from lapweave.methods.learners._auto.candidates import Task, Trained, trust_in
from lapweave.methods.learners._auto.kernels import GraphKernel, Kernel
from lapweave.numerics.arrays import Array
from lapweave.numerics.distances import squared_norms
from lapweave.numerics.solvers.direct import invert_with_ridge
from lapweave.numerics.transforms import Chain, Shift, Transform


@dataclass(frozen=True, eq=False)
class Ridge:
    kernel: Kernel
    ridge: float = constants.TIGHT

    def train(self, task: Task) -> Trained:
        among = slice(None) if task.landmarks is None else task.landmarks
        K = self.kernel.block(task.rows, task.rows[among])
        size = float(K[among].diagonal().mean())
        size = size if size > 0 else np.inf  # else the rows are all alike to this kernel
        variance = self.intercept_variance(task)
        K /= size
        K += variance
        A, held_out = (_on_all if task.landmarks is None else _on_landmarks)(K, task, self.ridge)
        intercepts = variance * A.sum(axis=0)
        apply = partial(self._apply, task.rows[among], A, size, intercepts)
        return Trained(held_out.astype(np.float32), apply)

    def intercept_variance(self, task: Task) -> float:
        """The intercept's prior variance: how freely a fit may favor one class everywhere.

        On a graph, a few labels cannot tell how large the classes are, and assuming equal sizes is
        the safer error, as in Poisson learning. More labels can tell, if every class has them: one
        well-labeled class would otherwise swallow the rest.
        """
        if not isinstance(self.kernel, GraphKernel):
            return 1.0
        return trust_in(np.bincount(task.labels).min()) ** 2

    def _apply(
        self, basis: Array, A: Array, size: float, intercepts: Array, runs: int
    ) -> tuple[Array, Transform]:
        A = A[:, -runs:] / np.float64(size)
        F = self.kernel.expand(basis, A.reshape(len(A), -1)).reshape(-1, *A.shape[1:])
        extension = self.kernel.extension(basis, A[:, -1].copy(), F[:, -1].astype(float))
        scores = np.add(F.transpose(1, 2, 0), intercepts[-runs:, :, None], order="C", dtype="f")
        return scores, Chain((extension, Shift(-intercepts[-1])))


def _on_all(K: Array, task: Task, ridge: float) -> tuple[Array, Array]:
    """The coefficients, labels by runs by classes, and the scores for `Trained.held_out`.

    With B = (K + ridge I)⁻¹, row i left out scores t_i - (BT)_i / B_ii.
    """
    # K is symmetric, and its transpose has the layout in which LAPACK needs no copy.
    B = invert_with_ridge(K.T, ridge)
    T, A = task.targets, B @ task.targets
    left_out = T - A / B.diagonal()[:, None]
    coefficients, held_out = [], []
    for fold in task.folds:
        # Removing the fold is a low-rank update of B, by the formula for a block inverse.
        update = np.linalg.solve(B[np.ix_(fold, fold)], B[fold]).T
        coefficients.append(A - update @ A[fold])
        if T.size <= constants.NESTED_SCORES:
            diagonal = B.diagonal() - np.vecdot(update, B[:, fold])
            diagonal[fold] = 1
            held_out.append(T - coefficients[-1] / diagonal[:, None])
            held_out[-1][fold] = left_out[fold]
    # Every model keeps its own, so they are in single precision.
    return np.stack([*coefficients, A], axis=1, dtype=np.float32), np.array([*held_out, left_out])


def _on_landmarks(K: Array, task: Task, ridge: float) -> tuple[Array, Array]:
    """The same on the Nyström features of the landmarks, for the last run alone."""
    values, V = linalg.eigh(K[task.landmarks], check_finite=False, driver="evd")
    significant = values > 1e-6 * values[-1]
    to_coordinates = V[:, significant] / np.sqrt(values[significant])
    R = K @ to_coordinates
    C = linalg.cholesky(R.T @ R + ridge * np.eye(R.shape[1]), lower=True)
    Z = linalg.solve_triangular(C, R.T, lower=True, check_finite=False).T  # the hat matrix is ZZᵀ
    w, leverage = Z.T @ task.targets, squared_norms(Z)[:, None]
    slopes = linalg.solve_triangular(C, w, lower=True, trans="T", check_finite=False)
    left_out = (Z @ w - leverage * task.targets) / (1 - leverage)
    return (to_coordinates @ slopes)[:, None], left_out[None]
