"""Logistic regression between two smoothings over the graph.

The features are smoothed as in Gasteiger et al. 2019 and Wu et al. 2019, and the probabilities as
in Huang et al. 2021.
"""

from dataclasses import dataclass

import numpy as np

from lapweave._utils.caching import shared
from lapweave._utils.memory import require_memory
from lapweave.core.class_sizes import ClassSizes, class_shares
from lapweave.core.fit import Fit, NeighborMean
from lapweave.core.graph import Graph
from lapweave.core.options import Positive, Share
from lapweave.core.points import Points
from lapweave.core.registry import learner
from lapweave.methods.learners._auto.spectrum import principal_spectrum
from lapweave.methods.learners._edges import edge_weights
from lapweave.numerics.arrays import Array, Features, Labels, blocks, dense, one_hot
from lapweave.numerics.class_factors import class_factors, reweighted
from lapweave.numerics.distances import squared_norms, total_variance
from lapweave.numerics.smoothing import Smoothing
from lapweave.numerics.softmax import fit_softmax, softmax
from lapweave.numerics.transforms import Chain, Linear, Shift, Stretch

WIDEST = 4096  # smoothed features are dense, so more columns are reduced to principal components
SHORTEST = 1e-2  # a row this near the mean, where 1 is typical, has no direction but by rounding


@learner("smooth_logistic", takes_class_sizes=True)
def smooth_logistic(
    graph: Graph,
    y: Labels,
    *,
    feature_alpha: Share = 0.8,
    score_alpha: Share = 0.7,
    C: Positive = 30.0,
    class_sizes: ClassSizes | None = None,
) -> Fit:
    """Smooth the features over the graph, fit a logistic regression, and smooth its probabilities.

    It suits sentence embeddings and citation graphs. Each smoothing repeats Z ← (1 - α)X + αSZ for
    a random walk S, so an alpha of 0 turns it off. `C` is the inverse strength of the regression's
    penalty. With `class_sizes`, the probabilities are scaled to add up to those.
    """
    nodes, Z = graph.nodes, _smoothed_features(graph, feature_alpha)
    votes = nodes.sum(one_hot(y))
    labeled = votes.any(axis=1)
    classify = _Classifier(*fit_softmax(Z[labeled] / _lengths(Z[labeled]), votes[labeled], C))
    P = classify(Z)
    P[labeled] = votes[labeled] / votes[labeled].sum(axis=1, keepdims=True)
    P = _smoothing(graph, score_alpha)(P).astype(float)
    factors = np.ones(P.shape[1])
    if class_sizes is not None:
        factors = class_factors(P, class_shares(class_sizes, y), nodes.counts)
    extend = _NewRows(
        X=nodes.once(graph.X),
        k=graph.options.get("k"),
        cosine=graph.options.get("metric") == "cosine",
        encode=_encoding(graph.points),
        Z=Z,
        feature_alpha=feature_alpha,
        classify=classify,
        P=P,
        score_alpha=score_alpha,
        factors=factors,
    )
    return Fit(nodes.spread(reweighted(P, factors)), extend)


@shared()
def _encoding(points: Points) -> Chain:
    """To dense, centered rows with a mean squared length of about 1."""
    X = points.X
    if X.shape[1] > WIDEST:
        components = principal_spectrum(X, exact=False)
        centering, width = Chain((components,)), len(components.variances)
    else:
        centering, width = Chain((dense, Shift(X.mean(axis=0)))), X.shape[1]
    require_memory(28 * len(points) * width, "the smoothed features", "use fewer columns")
    return centering.then(Stretch(np.full(width, total_variance(X) ** -0.5)))


@shared(keep=4)
def _smoothing(graph: Graph, alpha: float) -> Smoothing:
    return Smoothing.of(edge_weights(graph, "smooth_logistic"), alpha)


@shared()
def _smoothed_features(graph: Graph, alpha: float) -> Array:
    return _smoothing(graph, alpha)(_encoding(graph.points)(graph.nodes.once(graph.X)))


def _lengths(Z: Array) -> Array:
    return np.maximum(np.sqrt(squared_norms(Z), dtype=float), SHORTEST)[:, None]


@dataclass(frozen=True, eq=False)
class _Classifier:
    """From smoothed features to probabilities."""

    slopes: Linear
    intercept: Array

    def __call__(self, Z: Array) -> Array:
        axes = self.slopes.axes
        # Dividing the product by the lengths, and not Z, spares a copy of Z.
        logits = Z @ axes.astype(Z.dtype) / _lengths(Z)
        return softmax(logits + (self.intercept - self.slopes.center @ axes))


@dataclass(frozen=True, eq=False)
class _NewRows:
    """A new row takes its nearest nodes' smoothed values, corrected by how it differs from them.

    A smoothed value is 1 - α times the point's own, plus a part from its neighborhood. The new row
    brings the first and borrows the second, so a fitted row gets its own scores back.
    """

    X: Features  # of the nodes
    k: int | None
    cosine: bool
    encode: Chain
    Z: Array  # their smoothed features
    feature_alpha: float
    classify: _Classifier
    P: Array  # their smoothed probabilities
    score_alpha: float
    factors: Array

    def __call__(self, new: Features) -> Array:
        borrowed_features = self.Z - (1 - self.feature_alpha) * self.encode(self.X)
        borrowed_scores = self.P - (1 - self.score_alpha) * self.classify(self.Z)
        borrowed = np.hstack([borrowed_features, borrowed_scores])
        borrow = NeighborMean(self.X, borrowed, self.k, self.cosine)
        P = np.empty((new.shape[0], len(self.factors)))
        for rows in blocks(len(P), borrowed.shape[1]):
            Z, scores = np.hsplit(borrow(new[rows]), [self.Z.shape[1]])
            Z += (1 - self.feature_alpha) * self.encode(new[rows])
            P[rows] = scores + (1 - self.score_alpha) * self.classify(Z)
        return reweighted(np.maximum(P, 0), self.factors)
