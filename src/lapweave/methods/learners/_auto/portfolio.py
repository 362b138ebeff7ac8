"""The candidate models, each a kernel on a representation of the features. None sees labels."""

from collections.abc import Container, Iterator
from itertools import product
from typing import NamedTuple

from lapweave._utils.caching import shared
from lapweave._utils.progress import progress
from lapweave.core.points import Points
from lapweave.methods.learners._auto import kernels, representations
from lapweave.methods.learners._auto.self_training import SelfTraining
from lapweave.methods.regularizers.ll import local_learning
from lapweave.numerics.arrays import Features
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.numerics.transforms import Chain
from lapweave.numerics.weights import fading_weights, laplacian, normalized_laplacian

NEIGHBORS = 20
WORDS_DENSITY = 0.02
SELF_TRAINED = "half whitened"

# For each representation, the kernels that are tried on it.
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


class Candidate(NamedTuple):
    name: str
    kernel: kernels.Kernel
    transform: Chain  # from the features to the kernel's representation
    is_default: bool  # the defaults share the weight, unless held-out labels favor others


class Portfolio(NamedTuple):
    candidates: list[Candidate]
    self_training: SelfTraining | None = None


@shared()
def portfolio(points: Points, exact: bool, lean: bool) -> Portfolio:
    """The candidates on the distinct rows, and the second round if there is one."""
    points = points.distinct
    candidates = list(_on_given_graph(points))
    if points.features is None:
        return Portfolio(candidates)
    makers = representations.available(points.X, exact)
    menu = LEAN if lean else FULL
    made = {name: makers[name]() for name in menu if name in makers}
    defaults = _defaults(points.X, made) if points.edges is None else ()  # else the given graph
    for name, features in progress(made.items(), "graphs"):
        neighbors = Points(features.X).nearest(min(NEIGHBORS, len(points) - 1), exact)
        for kind in menu[name]:
            kernel = _kernel(kind, features.X, neighbors)
            is_default = (kind, name) in defaults
            candidates.append(Candidate(f"{kind} ({name})", kernel, features.transform, is_default))
    if lean or SELF_TRAINED not in made:
        return Portfolio(candidates)
    name = f"self-trained linear ({SELF_TRAINED})"
    return Portfolio(candidates, SelfTraining(name, made[SELF_TRAINED]))


def _defaults(X: Features, available: Container[str]) -> set[tuple[str, str]]:
    """The pairs of kernel and representation that usually do best on such features."""
    graphs = "graph", "soft graph"
    if representations.has_mixed_units(X):
        return set(product(graphs, ("standardized", "lightly whitened")))
    # Rows of word counts share topics, but hardly any columns.
    if "leading roots" in available and representations.density(X) < WORDS_DENSITY:
        topical = product(("soft graph", "narrow Gaussian", "linear"), ["leading roots"])
        return {*topical, ("narrow Gaussian", "denoised")}
    return set(product(graphs, ("raw", "unit length", "leading components", "leading roots")))


def _kernel(kind: str, X: Features, neighbors: Neighbors) -> kernels.Kernel:
    match kind:
        case "graph":
            return kernels.GraphKernel(laplacian(fading_weights(neighbors, 6)), X)
        case "soft graph":
            W = fading_weights(neighbors.first(15), 4, from_nearest=False)
            return kernels.GraphKernel(normalized_laplacian(W), X)
        case "sharp graph":
            W = fading_weights(neighbors, 10, mutual=True)
            return kernels.GraphKernel(normalized_laplacian(W), X)
        case "local learning":
            return kernels.GraphKernel(local_learning(X, neighbors, mu_scale=0.3), X, ridge=1e-3)
        case "Gaussian":
            return kernels.GaussianKernel(X, 0.5)
        case "narrow Gaussian":
            return kernels.GaussianKernel(X, 2)
    return kernels.LinearKernel(X)


def _on_given_graph(points: Points) -> Iterator[Candidate]:
    if (W := points.edges) is None:
        return
    for name, form in ("given graph", laplacian), ("normalized given graph", normalized_laplacian):
        for extent, ridge in ("far", 3e-3), ("near", 0.1):
            kernel = kernels.GraphKernel(form(W), points.features, ridge)
            yield Candidate(f"{name} ({extent})", kernel, Chain(), is_default=extent == "far")
