"""Neighbor graphs on the views, and ways to spread values over a graph."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lapweave.methods.learners._auto import constants
from lapweave.methods.learners._auto.views import View, Views
from lapweave.numerics.products import Recurrence
from lapweave.numerics.smoothing import Smoothing
from lapweave.numerics.weights import fading_weights


class ViewGraph(NamedTuple):
    name: str
    view: View
    W: sparse.csr_array
    is_general: bool  # it does well on most wide data, and not just on some
    is_sharp: bool = False


def on_views(views: Views, lean: bool) -> Iterator[ViewGraph]:
    """The first is the plain view's. A `lean` list has only the general ones."""
    general = [views.plain, *([views.leading, views.leveled] if views.has_directions else [])]
    for view in general:
        yield ViewGraph(f"graph ({view.name})", view, soft_weights(view), True)
    if lean:
        return
    for view in general[:2]:
        W = fading_weights(view.neighbors, constants.SHARP_DECAY, mutual=True)
        yield ViewGraph(f"sharp graph ({view.name})", view, W, False, is_sharp=True)
    if views.has_directions:
        yield ViewGraph("graph (whitened)", views.whitened, soft_weights(views.whitened), False)


def soft_weights(view: View) -> sparse.csr_array:
    neighbors = view.neighbors.first(constants.SOFT_NEIGHBORS)
    return fading_weights(neighbors, constants.SOFT_DECAY, from_nearest=False)


def consensus(graphs: list[ViewGraph]) -> sparse.csr_array:
    """Their sum, in which the edges that several views agree on are the heavy ones."""
    return sum(_of_unit_degree(graph.W) for graph in graphs if graph.is_general or graph.is_sharp)


def smoothing(W: sparse.csr_array, share: float = constants.SMOOTHING) -> Smoothing:
    return Smoothing.of(_of_unit_degree(W) / constants.LOOP, share)


def walk(W: sparse.csr_array) -> Recurrence:
    """A lazy random walk, which stays where it is on a node without edges."""
    degrees = W.sum(axis=1)
    W = W + sparse.diags_array(np.where(degrees > 0, constants.LOOP * degrees, 1), format="csr")
    return Recurrence.of(sparse.diags_array(1 / W.sum(axis=1)) @ W)


def _of_unit_degree(W: sparse.csr_array) -> sparse.csr_array:
    return W / (W.sum() / W.shape[0] or 1)
