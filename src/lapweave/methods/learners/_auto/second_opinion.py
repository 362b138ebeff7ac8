"""On a table, the trees get a vote beside the finished answer.

Refinement makes an answer smooth on the neighbor graph, which erases what the trees saw in single
columns. A few labels cannot tell which of the two is right, but their errors are unlike. So the
vote's weight is not fitted to the labels.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lapweave.methods.learners._auto import constants
from lapweave.methods.learners._auto.blend import Blend, blend
from lapweave.numerics.arrays import Array


class Opinion(NamedTuple):
    blend: Blend
    held_out: Array
    log_odds: float  # that a score of 1 is worth

    def added_to(self, answer: Blend, held_out: Array, log_odds: float, skew: float) -> "Opinion":
        """The sum with an answer whose scores are worth these log odds."""
        own = self.log_odds * np.exp(-((skew / constants.TOLERATED_SKEW) ** 2))
        total = log_odds + own
        shares = np.array([[log_odds], [own]]) / total
        both = blend(zip(shares, [answer, self.blend], strict=True))
        return Opinion(both, shares[0] * held_out + shares[1] * self.held_out, total)


def trees_log_odds(trees: Blend, answer: Blend, W: sparse.coo_array) -> float:
    """The vote fades where it cuts through clusters that the answer leaves whole, as on spirals."""
    ratio = _cut(answer, W) / _cut(trees, W)
    return constants.TREES_LOG_ODDS * min(constants.TOLERATED_CUT * ratio, 1) ** 2


def _cut(answer: Blend, W: sparse.coo_array) -> float:
    """The share of the edges' weight that joins different classes, but never quite zero."""
    predicted = answer.scores[-1].argmax(axis=0)
    return float((predicted[W.row] != predicted[W.col]) @ W.data / W.data.sum()) + 1e-4
