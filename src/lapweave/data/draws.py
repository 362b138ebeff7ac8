"""What a repeat draws besides its split: wrong labels, a pool to ask about, and a method's seed.

Each has a random stream of its own, so none changes another, and none depends on the method.
`RandomState` gives the same stream in every version of NumPy.
"""

import numpy as np

from lapweave.data.splits import count_of
from lapweave.numerics.arrays import Array, Labels

PAIRS, NOISE, POOL, METHOD, QUESTIONS = range(1, 6)  # the streams


def with_label_noise(y: Labels, classes: int, share: float, seed: int, repeat: int) -> Labels:
    """Change each label, with probability `share`, to one of the other classes, chosen uniformly.

    A row that is wrong at one share is wrong, in the same way, at every larger one.
    """
    rng = np.random.RandomState([seed, repeat, NOISE])
    is_wrong = (rng.random_sample(len(y)) < share) & (y >= 0)
    return np.where(is_wrong, (y + rng.randint(1, classes, len(y))) % classes, y)


def draw_pool(askable: Array, share: str, seed: int, repeat: int) -> Array:
    """A mask of a share of the askable rows, drawn without regard to class."""
    order = np.random.RandomState([seed, repeat, POOL]).permutation(np.flatnonzero(askable))
    pool = np.zeros(len(askable), bool)
    pool[order[: count_of(share, np.array(len(order)))]] = True
    return pool


def method_seed(seed: int, repeat: int) -> int:
    return int(np.random.RandomState([seed, repeat, METHOD]).randint(2**31 - 1))
