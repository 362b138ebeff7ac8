"""What a model says about some rows, whether it was fitted on them or not."""

from dataclasses import dataclass

import numpy as np

from lapweave.numerics.arrays import Array, Labels


@dataclass(frozen=True, eq=False)
class Answers:
    probabilities: Array  # with the class weights, so the largest is the prediction's
    unweighted: Array  # without them
    novelty: Array | None = None  # only `AutoClassifier` measures it
    novelty_threshold: float = 1.0

    @property
    def predicted(self) -> Labels:
        return self.probabilities.argmax(axis=1)

    @property
    def confidence(self) -> Array:
        """The chance that the prediction is right."""
        return self.unweighted[np.arange(len(self.unweighted)), self.predicted]

    @property
    def is_novel(self) -> Array:
        if self.novelty is None:
            return np.zeros(len(self.probabilities), bool)
        return self.novelty >= self.novelty_threshold
