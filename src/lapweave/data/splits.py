"""Which points are labeled, and which held out. Splits never depend on the method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lapweave._utils.errors import InputError, require_known
from lapweave.data.dataset import Dataset
from lapweave.numerics.arrays import UNLABELED, Array, Labels

Amount = int | str  # a count, usually per class, or a percentage such as "10%"
Labeled = Amount | dict[str, Amount]  # of labels: for all classes alike, or by the name of each
OTHER_CLASSES = "others"
HELD_OUT = -2
UNSCORED = -1  # the point has no label, or is outside the test set of official splits


@dataclass(eq=False)
class Splits:
    """The splits of all repeats, for any amount of labels.

    `turn` is repeats by n: each training point's rank in a random order of its class, or else
    HELD_OUT or UNSCORED. Points are labeled in that order, so a larger set of labels contains
    each smaller one. If the splits are `unstratified`, all classes share one order.
    """

    turn: Array
    y: Labels
    official: dict[str, Array]
    unstratified: bool = False

    @cached_property
    def holds_out(self) -> bool:
        return bool((self.turn == HELD_OUT).any())

    @cached_property
    def may_be_scored(self) -> Array:
        return (self.turn != UNSCORED).all(axis=0)

    def graphs(self) -> list[list[int]]:
        """The repeats, grouped so that those of a group have the same points in their graph."""
        repeats = list(range(len(self.turn)))
        return [[repeat] for repeat in repeats] if self.holds_out else [repeats]

    def in_graph(self, repeat: int) -> Array:
        return self.turn[repeat] != HELD_OUT

    def labels(self, repeat: int, amount: Amount | list[Amount]) -> Labels:
        """The labels that a method may see, for the graph's points. A list is by class."""
        turn = self.turn[repeat]
        if self.official and amount:
            published = self.official[str(amount)]
            shown = np.isin(np.arange(len(turn)), published[repeat % len(published)])
        else:
            strata = _strata(self.y, self.unstratified)
            sizes = np.bincount(strata[turn >= 0], minlength=strata.max() + 1)
            quota = np.minimum(count_of(amount, sizes), sizes - (not self.holds_out))
            shown = (turn >= 0) & (turn < quota[strata])
        return np.where(shown, self.y, UNLABELED)[self.in_graph(repeat)]


def by_class(amounts: dict[str, Amount], classes: list[str]) -> list[Amount]:
    """The amount of labels for each class, in the order of `classes`."""
    require_known("class in `labeled`:", amounts, [*classes, OTHER_CLASSES])
    if OTHER_CLASSES not in amounts and (missing := set(classes) - amounts.keys()):
        raise InputError(
            f"`labeled` leaves out the class {min(missing)!r}; "
            f"name it, or give a number for all `{OTHER_CLASSES}`"
        )
    return [amounts[name if name in amounts else OTHER_CLASSES] for name in classes]


def count_of(amount: Amount | list[Amount], sizes: Array) -> Array:
    """How many points `amount` asks for from sets of these sizes. A share is at least one."""
    if isinstance(amount, list):
        return np.array([count_of(own, size) for own, size in zip(amount, sizes, strict=True)])
    if isinstance(amount, int):
        return np.full_like(sizes, min(amount, int(sizes.max())))
    return np.maximum(1, np.floor(float(amount[:-1]) / 100 * sizes + 0.5 + 1e-9)).astype(int)


def draw_splits(
    dataset: Dataset,
    seed: int,
    repeats: int,
    train: Amount | None,
    kind: str,
    may_recur: bool = False,
) -> Splits:
    """With `may_recur`, more repeats than there are official splits use those in turn."""
    y = dataset.y
    if len(dataset.classes) < 2:
        raise InputError(f"a benchmark needs two labeled classes, and got {dataset.classes}")
    if np.bincount(y[y >= 0]).max() < 2:
        raise InputError(
            "no class has two labeled rows, so nothing can be scored; try `lapweave predict`"
        )
    if kind == "official":
        _require_official(dataset, 1 if may_recur else repeats)
    if kind == "group" and (dataset.groups is None or dataset.groups.max() < 1):
        raise InputError(
            "`splits: group` needs a dataset with two or more groups; name its `group` column"
        )
    unstratified = kind == "unstratified"
    strata = _strata(y, unstratified)
    turn = np.empty((repeats, len(y)), np.int16 if len(y) < 2**15 else np.int32)
    for repeat in range(repeats):
        rng = np.random.RandomState([seed, repeat])  # its stream is the same in every NumPy version
        order = rng.permutation(len(y))
        held = np.zeros(len(y), bool)
        if train is not None and kind == "group" and dataset.groups is not None:
            ranks = rng.permutation(dataset.groups.max() + 1)
            held = _held_out(ranks[dataset.groups], train, np.array(len(ranks)))
        elif train is not None:  # rows without a label always join the graph
            held = _held_out(ranks_within_class(y, order), train, np.bincount(y + 1)[y + 1]) & (
                y >= 0
            )
        turns = ranks_within_class(np.where(held, HELD_OUT, strata), order)
        turn[repeat] = np.where(y >= 0, turns, UNSCORED)
        turn[repeat, held] = HELD_OUT
    if kind == "official" and dataset.test_rows is not None:
        turn[:, np.setdiff1d(np.arange(len(y)), dataset.test_rows)] = UNSCORED
    return Splits(turn, y, dataset.official if kind == "official" else {}, unstratified)


def _strata(y: Labels, unstratified: bool) -> Labels:
    """The sets that labels are drawn from: the classes, or all rows that have a class."""
    return np.minimum(y, 0) if unstratified else y


def _require_official(dataset: Dataset, repeats: int) -> None:
    if not dataset.official:
        raise InputError("only some catalog datasets have official splits, and only when whole")
    if repeats > (published := min(map(len, dataset.official.values()))):
        raise InputError(f"the dataset has too few official splits; set `repeats: {published}`")


def _held_out(ranks: Array, train: Amount, sizes: Array) -> Array:
    """Which ranks come after the training part. Each side gets at least one, if there are two."""
    return ranks >= np.maximum(1, np.minimum(count_of(train, sizes), sizes - 1))


def ranks_within_class(y: Labels, order: Array) -> Array:
    """Each point's rank within its class, in the given order."""
    grouped = order[np.argsort(y[order], kind="stable")]
    ranks = np.empty(len(y), int)
    ranks[grouped] = np.arange(len(y)) - np.searchsorted(y[grouped], y[grouped])
    return ranks
