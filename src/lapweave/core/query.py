"""Asking an acquisition which rows to label next."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.core.fit import Fit
from lapweave.core.options import Options
from lapweave.core.points import Points
from lapweave.core.registry import find_acquisition
from lapweave.numerics.arrays import UNLABELED, Array, Labels, read_only
from lapweave.numerics.margins import margin_probabilities, typical_margin

DEFAULT_ACQUISITION = "default"


@dataclass(frozen=True, eq=False)
class Query:
    """What an acquisition is given. Its arrays are read-only.

    Attributes
    ----------
    points : Points
        The rows. `points.X` has their features, and `points.edges` is a given graph, or None.
    y : ndarray of shape (rows,)
        The labels so far: each of the c classes found, from 0, and -1 for the other rows.
    scores : ndarray of shape (rows, c), or None
        The current method's scores. None until two classes are found.
    probabilities : ndarray of shape (rows, c), or None
        The scores if they are probabilities, and else probabilities made from their margins.
    candidates : ndarray of int
        The unlabeled rows that may be asked, in an order that depends on their content alone.
    n : int
        How many to choose: at least one, and at most all candidates.
    rng : numpy.random.Generator
        The source of any random choice.
    best : callable
        `best(gains)` takes a number for each row, and gives the n candidates with the largest.
    """

    points: Points
    y: Labels
    scores: Array | None
    candidates: Array
    n: int
    rng: np.random.Generator

    @cached_property
    def probabilities(self) -> Array | None:
        if (scores := self.scores) is None:
            return None
        is_reached = scores.any(axis=1, keepdims=True)
        P = np.where(is_reached, scores, 1 / scores.shape[1])
        if P.min() < -1e-3 or not np.allclose(P.sum(axis=1), 1, atol=1e-3):
            P = margin_probabilities(scores, typical_margin(scores, self.y))
        return read_only(P.clip(0, 1))

    def best(self, gains: Array) -> Array:
        return self.candidates[np.argsort(-gains[self.candidates], kind="stable")[: self.n]]


def ask(
    acquisition: str,
    points: Points,
    y: Labels,
    fit: Fit | None,
    n: int,
    *,
    allowed: Array | None = None,
    seed: int | Sequence[int] = 0,
    options: Options | None = None,
) -> Array:
    """The rows to label next, best first: n of them, or all that are left.

    `y` has the visible labels, and -1 elsewhere. `fit` is any method's fit to them; with fewer than
    two classes it is not used, and may be None. `allowed` marks the rows that may be asked.
    """
    part = find_acquisition(acquisition)
    if isinstance(n, bool) or not isinstance(n, Integral) or n < 0:
        raise InputError(f"the number of rows to suggest must be a whole number from 0; got {n!r}")
    part.require_size(len(points))
    candidates = np.flatnonzero(y < 0 if allowed is None else (y < 0) & allowed)
    if not (n := min(int(n), len(candidates))):
        return candidates[:0]
    candidates = candidates[np.argsort(points.ranks[candidates], kind="stable")]
    # A gap in the classes' numbers would give away a class that is not found yet.
    classes = np.unique(y[y >= 0])
    visible = np.where(y >= 0, np.searchsorted(classes, y), UNLABELED)
    scores = None if fit is None or len(classes) < 2 else read_only(fit.scores.copy())
    rng = np.random.default_rng(seed)
    query = Query(points, read_only(visible), scores, read_only(candidates), n, rng)
    rows = np.array(part.function(query, **deepcopy(options or {})))
    if rows.shape != (n,) or rows.dtype.kind not in "iu":
        got = f"{rows.dtype} of shape {rows.shape}"
        raise InputError(f"{part.name} must return the positions of {n} rows; got {got}")
    if len(strays := np.setdiff1d(rows, candidates)):
        raise InputError(f"{part.name} chose row {strays[0]}, which is not among the candidates")
    if len(np.unique(rows)) < n:
        raise InputError(f"{part.name} chose a row twice")
    return rows.astype(np.intp)
