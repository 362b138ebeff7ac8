"""Letting the unlabeled rows correct a first answer, by mean-field iteration.

Each round turns the scores into soft pseudo-labels, with the classes nudged toward their expected
sizes. A row's next scores say how well it agrees with the other rows' pseudo-labels: those of its
surroundings on a graph, as in the MBO scheme, or those of whole classes, as in k-means.

Scores are runs by classes by n, in single precision.
"""

from dataclasses import dataclass

import numpy as np

from lapweave.core.fit import NeighborMean
from lapweave.methods.learners._auto import constants
from lapweave.methods.learners._auto.blend import Blend
from lapweave.methods.learners._auto.candidates import Task
from lapweave.methods.learners._auto.sizes import size_ratios
from lapweave.methods.learners._auto.student import Student
from lapweave.methods.learners._auto.views import View
from lapweave.numerics.arrays import Array
from lapweave.numerics.products import Recurrence
from lapweave.numerics.transforms import Chain, Linear, Shift, Transform


@dataclass(frozen=True, eq=False)
class Refiner:
    name: str
    prior: float  # its weight before any label is held out
    view: View | None  # of new rows; without a walk, the view that `directions` comes from
    walk: Recurrence | None = None
    directions: Array | None = None  # centered rows of unit length, for the class centers
    student: Student | None = None  # which learns from the last round, and replaces its scores

    def refine(self, first: Blend, task: Task) -> Blend:
        scales = 1 / _typical_lead(first.scores)
        start = _centered(first.scores) * scales
        sizes = _expected_sizes(start, task)
        F, factors = start / 2, np.ones(sizes.shape, np.float32)
        for _ in range(constants.ROUNDS):
            Q, factors = _pseudo_labels(F, sizes, factors)
            agreement, centers = self._agreement(task.clamped(Q))
            F = agreement + constants.ANCHOR * start
        Q, factors = _pseudo_labels(F, sizes, factors)
        if self.student is not None:
            F = _centered(self.student.scores(task.clamped(Q), task))
            F /= _typical_lead(F)
            return Blend(F, {self.name: 1.0}, {self._extension(F[-1].T, None): 1.0})
        offsets = constants.TEMPERATURE * np.log(factors)
        F += offsets[..., None]

        extension = self._extension(agreement[-1].T, centers).then(Shift(-offsets[-1]))
        anchor = first.times(constants.ANCHOR * float(scales[-1, 0, 0]))
        refined = Blend(_centered(F), {self.name: 1.0}, {extension: 1.0, **anchor.terms})
        return refined.times(1 / (1 + constants.ANCHOR))

    def _agreement(self, Q: Array) -> tuple[Array, Array | None]:
        """The scores that the pseudo-labels give, and the last run's class centers, if any."""
        if self.directions is None:
            return self._diffused(Q, constants.DIFFUSION_STEPS), None
        weights = Q.reshape(-1, Q.shape[2])
        sums = weights @ self.directions
        lengths = np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1)
        # A row's cosine with each class's center, toward which the row itself does not count.
        cosines = ((sums @ self.directions.T - weights) / lengths).reshape(Q.shape)
        lead = _typical_lead(cosines)
        F = _centered(cosines) / lead
        if self.walk is not None:
            F += constants.LOCAL_SHARE * (self._diffused(Q, constants.LOCAL_STEPS) - F)
        return F, (sums / lengths)[-Q.shape[1] :] / lead[-1]

    def _diffused(self, Q: Array, steps: int) -> Array:
        assert self.walk is not None
        U = Q.reshape(-1, Q.shape[2]).T
        return self.walk.run(U, None, steps).T.reshape(Q.shape)

    def _extension(self, agreement: Array, centers: Array | None) -> Chain:
        """The agreement of new rows. They are not in the graph, and borrow their neighbors'."""
        if self.view is None:
            return Chain()
        step: Transform
        if self.walk is None and centers is not None:
            step = Linear(np.zeros(centers.shape[1]), centers.T.astype(float))
        else:
            step = NeighborMean(self.view.X, agreement.astype(float), constants.EXTENSION_NEIGHBORS)
        return self.view.transform.then(step)


def _expected_sizes(F: Array, task: Task) -> Array:
    """The classes' shares in each run."""
    counts = np.bincount(task.labels)
    sizes = (counts + 1) * size_ratios(_softmax(F / 2).sum(axis=2), counts)
    return (sizes / sizes.sum(axis=1, keepdims=True)).astype(np.float32)


def _centered(F: Array) -> Array:
    return F - F.mean(axis=1, keepdims=True)


def _typical_lead(F: Array) -> Array:
    """By how much a row's best score exceeds its mean score, on average in each run."""
    leads = F.max(axis=1, keepdims=True) - F.mean(axis=1, keepdims=True)
    return np.maximum(leads.mean(axis=2, keepdims=True), 1e-6)


def _softmax(F: Array) -> Array:
    E = F - F.max(axis=1, keepdims=True)
    E /= constants.TEMPERATURE
    np.exp(np.maximum(E, -30, out=E), out=E)  # smaller values could make subnormal products
    E /= E.sum(axis=1, keepdims=True)
    return E


def _pseudo_labels(F: Array, sizes: Array, factors: Array) -> tuple[Array, Array]:
    """Probabilities that are nudged toward the sizes, and the classes' factors that nudge them."""
    Q = _softmax(F)
    strength = constants.SIZE_STRENGTH / (constants.SIZE_STRENGTH + constants.TEMPERATURE)
    for _ in range(constants.SINKHORN_STEPS):
        masses = (Q @ (1 / (factors[:, None] @ Q)).mT)[..., 0] / F.shape[2]
        factors = (sizes / masses) ** strength
    Q *= factors[..., None]
    Q /= Q.sum(axis=1, keepdims=True)
    return Q, factors
