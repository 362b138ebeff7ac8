"""The candidate models and the refiners. None of this depends on labels."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from lapweave._utils.caching import shared
from lapweave.core.points import Points
from lapweave.methods.learners._auto import constants, graphs
from lapweave.methods.learners._auto.candidates import Model
from lapweave.methods.learners._auto.constants import LOOSE, TIGHT
from lapweave.methods.learners._auto.forest import Forest
from lapweave.methods.learners._auto.kernels import (
    GaussianKernel,
    GraphKernel,
    LinearKernel,
    SmoothedKernel,
)
from lapweave.methods.learners._auto.refinement import Refiner
from lapweave.methods.learners._auto.ridge import Ridge
from lapweave.methods.learners._auto.student import Student
from lapweave.methods.learners._auto.views import View, Views
from lapweave.numerics.arrays import Array
from lapweave.numerics.distances import unit_length
from lapweave.numerics.transforms import Chain
from lapweave.numerics.weights import normalized_laplacian

# Before any label is held out, the weight goes to the defaults, and with more labels also to the
# supervised models. A specialist has to earn its weight.
Role = Literal["default", "supervised", "specialist"]
TREES = "trees"


class Candidate(NamedTuple):
    name: str
    role: Role
    model: Model
    transform: Chain  # from the features to those that the model works on


class Portfolio(NamedTuple):
    candidates: list[Candidate]
    refiners: list[Refiner]
    table_graph: sparse.coo_array | None = None  # on a table, for the trees' second opinion


@shared()
def view_graphs(
    points: Points, exact: bool, lean: bool
) -> tuple[Views, list[graphs.ViewGraph], sparse.csr_array]:
    """The views of distinct rows, their graphs, and the one graph to spread values over."""
    views = Views(points.X, exact)
    built = list(graphs.on_views(views, lean))
    if points.edges is not None:
        return views, built, points.edges
    W = graphs.soft_weights(views.leading) if views.are_words else graphs.consensus(built)
    return views, built, W


@shared()
def portfolio(points: Points, exact: bool, lean: bool) -> Portfolio:
    """The models on the distinct rows."""
    points = points.distinct
    given, candidates = points.edges, []
    if given is not None:
        model = Ridge(GraphKernel(normalized_laplacian(given), points.features))
        candidates.append(Candidate("given graph", "default", model, Chain()))
        if points.features is None:
            return Portfolio(candidates, [Refiner("diffusion", 1, None, graphs.walk(given))])

    views, built, W = view_graphs(points, exact, lean)
    # Distances between rows of words are poor, and a user's graph is better than any of ours. For
    # those, the default is to smooth the features, and not the labels.
    trusts_neighbors = given is None and not views.are_words
    is_table = trusts_neighbors and points.X.shape[1] <= constants.TABLE_COLUMNS
    for graph in built:
        is_default = graph is built[0] if is_table else trusts_neighbors and graph.is_general
        model = Ridge(GraphKernel(normalized_laplacian(graph.W), graph.view.X))
        role: Role = "default" if is_default else "specialist"
        candidates.append(Candidate(graph.name, role, model, graph.view.transform))
    candidates += _supervised(views, "supervised" if is_table else "specialist")

    home = views.leading if views.are_words else views.plain  # where new rows find neighbors
    smoothed = dict(_smoothed(views, W))
    for name, (_, Z) in smoothed.items():
        model = Ridge(SmoothedKernel(Z, home.X), LOOSE)
        role = "specialist" if trusts_neighbors else "default"
        candidates.append(Candidate(f"smoothed features ({name})", role, model, home.transform))

    walk = graphs.walk(W)
    refiners = [Refiner("diffusion", trusts_neighbors or not views.has_directions, home, walk)]
    if views.has_directions:
        before, after = list(smoothed.values())[-1]
        before = _directions(before)
        halfway = _directions(before + after).astype(np.float32)
        if trusts_neighbors:
            prior = constants.CENTERS_PRIOR * is_table
            refiners.append(Refiner("class centers (smoothed)", prior, home, walk, halfway))
        else:
            student = Student.on(before, graphs.smoothing(W, constants.STUDENT_SMOOTHING))
            prior = constants.STUDENT_PRIOR
            refiners.append(Refiner("self-training", prior, home, walk, halfway, student))
        whitened = views.whitened.as_directions()
        single = whitened.X.astype(np.float32)
        refiners.append(Refiner("class centers (whitened)", 0, whitened, None, single))
    return Portfolio(candidates, refiners, built[0].W.tocoo() if is_table else None)


def _supervised(views: Views, role: Role) -> Iterator[Candidate]:
    """The models that learn from the labeled rows alone. The general ones get this role."""
    yield _regression("Gaussian", views.plain, LOOSE, role)
    yield _regression("linear", views.plain, LOOSE, role)
    if views.plain.X.shape[1] <= constants.TABLE_COLUMNS:
        view = views.standardized
        yield Candidate(TREES, "specialist", Forest(view.X), view.transform)
    yield _regression("tight Gaussian", views.plain, TIGHT)
    yield _regression("tight Gaussian", views.denoised, TIGHT)
    yield _regression("linear", views.denoised, TIGHT)
    yield _regression("linear", views.decorrelated, TIGHT)
    if views.has_directions:
        yield _regression("linear", views.whitened, TIGHT)


def _regression(kind: str, view: View, ridge: float, role: Role = "specialist") -> Candidate:
    kernel = LinearKernel(view.X) if kind == "linear" else GaussianKernel(view.X)
    return Candidate(f"{kind} ({view.name})", role, Ridge(kernel, ridge), view.transform)


def _smoothed(views: Views, W: sparse.csr_array) -> Iterator[tuple[str, tuple[Array, Array]]]:
    """Dense features by name, before and after they are smoothed over the graph."""
    smooth = graphs.smoothing(W)
    for view in [views.components, *([views.roots] if views.are_words else [])]:
        Z = smooth(view.X / (view.X.std() or 1)).astype(float)
        yield view.name, (view.X, _directions(Z) if views.has_directions else Z)


def _directions(Z: Array) -> Array:
    return unit_length(Z - Z.mean(axis=0))
