"""The candidates: a view of the features, and a kernel on it. No labels."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import product

from lapweave._utils.caching import shared
from lapweave._utils.progress import progress
from lapweave.core.graph import Points
from lapweave.methods.learners._auto.graphs import fading_weights
from lapweave.methods.learners._auto.kernels import (
    GaussianKernel,
    GraphKernel,
    Kernel,
    LinearKernel,
)
from lapweave.methods.learners._auto.self_training import SelfTraining
from lapweave.methods.learners._auto.views import View, density, has_mixed_units, views_of
from lapweave.methods.regularizers.ll import local_learning
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.numerics.transforms import Chain
from lapweave.numerics.weights import laplacian, normalized_laplacian

NEIGHBORS = 20
WORDS_DENSITY = 0.02
SELF_TRAINED = "half whitened"

# For each view, the kernels that are tried on it.
FULL = {
    "raw": ("graph", "soft graph", "sharp graph", "Gaussian", "linear"),
    "unit length": ("graph", "soft graph", "sharp graph", "local learning", "Gaussian"),
    "standardized": ("graph", "Gaussian", "linear"),
    "denoised": ("graph", "Gaussian", "narrow Gaussian", "linear"),
    "leading components": ("graph", "sharp graph", "narrow Gaussian"),
    "decorrelated": ("graph", "linear"),
    "leading roots": ("graph", "soft graph", "Gaussian", "narrow Gaussian", "linear"),
    "lightly whitened": ("graph", "Gaussian", "linear"),
    "half whitened": ("graph", "Gaussian", "linear"),
    "whitened": ("graph", "Gaussian", "linear"),
}
LEAN = {
    "raw": ("graph", "soft graph", "sharp graph", "Gaussian"),
    "standardized": ("graph", "linear"),
    "denoised": ("graph", "linear"),
    "leading roots": ("graph", "narrow Gaussian"),
    "lightly whitened": ("graph", "Gaussian"),
    "whitened": ("graph", "linear"),
}


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    kernel: Kernel
    transform: Chain  # from the features to the kernel's view
    trusted: bool  # part of the default, which the labels must argue against


@dataclass(frozen=True, eq=False)
class Portfolio:
    candidates: list[Candidate]
    self_training: SelfTraining | None = None


@shared()
def portfolio(points: Points, exact: bool, lean: bool) -> Portfolio:
    """The candidates on the distinct rows."""
    points = points.distinct
    candidates = list(_on_given_graph(points))
    if points.features is None:
        return Portfolio(candidates)
    makers, menu = views_of(points, exact), LEAN if lean else FULL
    views = {name: makers[name]() for name in menu if name in makers}
    trusted = _default(points, views)
    for name, view in progress(views.items(), "graphs"):
        neighbors = view.points.nearest(min(NEIGHBORS, len(points) - 1), exact)
        for kind in menu[name]:
            kernel, is_default = _kernel(kind, view, neighbors), (kind, name) in trusted
            candidates.append(Candidate(f"{kind} ({name})", kernel, view.transform, is_default))
    if lean or SELF_TRAINED not in views:
        return Portfolio(candidates)
    name = f"self-trained linear ({SELF_TRAINED})"
    return Portfolio(candidates, SelfTraining(name, views[SELF_TRAINED]))


def _default(points: Points, views: Container[str]) -> set[tuple[str, str]]:
    """The kernels and views to trust until the labels say otherwise."""
    if points.edges is not None:  # the user's own graph is the default
        return set()
    graphs = "graph", "soft graph"
    if has_mixed_units(points.X):
        return set(product(graphs, ("standardized", "lightly whitened")))
    # Rows of word counts share topics, but hardly any columns.
    if "leading roots" in views and density(points.X) < WORDS_DENSITY:
        topical = product(("soft graph", "narrow Gaussian", "linear"), ["leading roots"])
        return {*topical, ("narrow Gaussian", "denoised")}
    return set(product(graphs, ("raw", "unit length", "leading components", "leading roots")))


def _kernel(kind: str, view: View, neighbors: Neighbors) -> Kernel:
    X = view.points.X
    match kind:
        case "graph":
            return GraphKernel.of(laplacian(fading_weights(neighbors, 6)), X)
        case "soft graph":
            W = fading_weights(neighbors.first(15), 4, from_nearest=False)
            return GraphKernel.of(normalized_laplacian(W), X)
        case "sharp graph":
            W = fading_weights(neighbors, 10, mutual=True)
            return GraphKernel.of(normalized_laplacian(W), X)
        case "local learning":
            return GraphKernel.of(local_learning(X, neighbors, mu_scale=0.3), X, leak=1e-3)
        case "Gaussian":
            return GaussianKernel(X, 0.5)
        case "narrow Gaussian":
            return GaussianKernel(X, 2)
    return LinearKernel(X)


def _on_given_graph(points: Points) -> Iterator[Candidate]:
    if (W := points.edges) is None:
        return
    for name, L in (
        ("given graph", laplacian(W)),
        ("normalized given graph", normalized_laplacian(W)),
    ):
        for reach, leak in ("far", 3e-3), ("near", 0.1):
            kernel = GraphKernel.of(L, points.features, leak)
            yield Candidate(f"{name} ({reach})", kernel, Chain(), trusted=reach == "far")
