"""What a repeat shows a method of the true labels: some of them, perhaps wrong, and pairs."""

from dataclasses import dataclass, field

import numpy as np

from lapweave.core.constraints import Pairs, draw_pairs
from lapweave.data.dataset import Dataset, pairs_among
from lapweave.data.draws import PAIRS, with_label_noise
from lapweave.data.splits import Labeled, Splits, by_class
from lapweave.numerics.arrays import UNLABELED, Array, Labels


@dataclass
class Annotator:
    """The source of a method's labels. The arrays that it gives are over the graph's points."""

    dataset: Dataset
    splits: Splits
    inside: Array  # which of the dataset's points are in the graph
    seed: int
    _pairs: dict[tuple[int, float | None], Pairs | None] = field(default_factory=dict)

    def answers(self, repeat: int, noise: float | None) -> Labels:
        """The label that each point would be given."""
        y = self.dataset.y
        if noise:
            y = with_label_noise(y, len(self.dataset.classes), noise, self.seed, repeat)
        return y[self.inside]

    def labels(self, repeat: int, amount: Labeled, noise: float | None) -> Labels:
        """The labels of the repeat's split."""
        own = by_class(amount, self.dataset.classes) if isinstance(amount, dict) else amount
        y = self.splits.labels(repeat, own)
        return np.where(y >= 0, self.answers(repeat, noise), UNLABELED) if noise else y

    def pairs(self, repeat: int, side: float | None) -> Pairs | None:
        """The must-link and cannot-link pairs: a share `side` of all, or else the dataset's own."""
        if (repeat, side) not in self._pairs:
            pairs = None
            if side is not None:
                rng = np.random.default_rng([self.seed, repeat, PAIRS])
                pairs = draw_pairs(self.dataset.y[self.inside], side, rng)
            elif self.dataset.pairs is not None:
                given = pairs_among(self.dataset.pairs, np.flatnonzero(self.inside))
                pairs = Pairs(given[given[:, 2] == 1, :2], given[given[:, 2] == 0, :2])
            self._pairs[repeat, side] = pairs
        return self._pairs[repeat, side]
