"""GraphLearning's and scikit-learn's methods as lapweave learners.

Each graph method gets the graph of `lap`, and with it that regularizer's options, splits and
tuning. GraphLearning's `modularity_mbo` is left out, since in version 1.7.5 it stops with a
NameError. Forests need no wrapper: name them as `sklearn.ensemble.ExtraTreesClassifier`.
"""

import ctypes
import warnings
from itertools import product

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from lapweave import Fit, InputError, learner
from lapweave.core.class_sizes import ClassSizes, class_shares
from lapweave.numerics.arrays import indicator, one_hot
from lapweave.numerics.copies import shuffled_positions
from lapweave.numerics.distances import total_variance
from lapweave.numerics.transforms import Chain, Shift, Stretch, inverse_deviations
from lapweave.selection.folds import stratified_folds


def weights(graph):
    """W, from L = D - W."""
    return sparse.csr_matrix(sparse.diags_array(graph.L.diagonal()) - graph.L)


def graphlearning(name, graph, y, **options):
    from graphlearning import ssl  # here, so that planning a run does not wait for the import

    labeled = np.flatnonzero(y >= 0)
    with np.errstate(invalid="ignore"):
        return getattr(ssl, name)(weights(graph), **options).fit(labeled, y[labeled])


def on_reached_nodes(name, graph, y, edges=None, shares=None, **options):
    """Run a GraphLearning method on the nodes that an edge joins to a label; others are unreached.

    Its compiled code assumes that every node has an edge. The nodes come shuffled, since its ties
    follow their order, which in a sorted file would leak labels. `edges` maps the edges' weights to
    what the method expects in their place.
    """
    from graphlearning import ssl

    L = graph.matrix
    W = sparse.csr_matrix(sparse.diags_array(L.diagonal()) - L)
    W.eliminate_zeros()
    votes = graph.nodes.sum(one_hot(y))
    _, piece = connected_components(W)
    rows = np.argsort(graph.nodes.once(graph.points.ranks))[shuffled_positions(len(votes))]
    rows = rows[(np.isin(piece, piece[votes.any(axis=1)]) & (np.diff(W.indptr) > 0))[rows]]
    labeled = np.flatnonzero(votes[rows].any(axis=1))
    classes, labels = np.unique(votes[rows[labeled]].argmax(axis=1), return_inverse=True)
    W = W[rows][:, rows]
    if edges:
        W.data = edges(W.data)
    if shares is not None:
        options["class_priors"] = shares[classes] / shares[classes].sum()
    if options.get("reweighting") == "properly":
        options["X"] = graph.nodes.once(graph.X)[rows]
    if name == "poisson_mbo" and len(np.unique(piece[rows])) > 1:
        options["solver"] = "gradient_descent"  # as for `gl_poisson`
    # Some of its methods draw from the global generators of NumPy and of C.
    np.random.seed(0)
    ctypes.CDLL(None).srand(1)
    model = getattr(ssl, name)(W, **options)
    with np.errstate(invalid="ignore"):
        found = model.fit(labeled, labels)
    if not model.similarity:  # distances, which it leaves at 0 where a class has no path
        has_label = (indicator(piece).T @ votes > 0)[np.ix_(piece[rows], classes)]
        found = has_label / (1 + found / found[has_label].mean())
    scores = np.sign(votes)
    scores[rows] = np.minimum(found.min(axis=1, keepdims=True), 0)
    scores[np.ix_(rows, classes)] = found
    return graph.nodes.spread(scores)


def scikit_learn(name, graph, y, **options):
    from sklearn import semi_supervised

    W = weights(graph)
    model = getattr(semi_supervised, name)(kernel=lambda A, B: W, max_iter=1000, **options)
    with warnings.catch_warnings(action="ignore"):  # about convergence
        return model.fit(np.zeros((len(y), 1)), y).label_distributions_


@learner("gl_laplace")
def laplace(graph, y):
    """GraphLearning's Laplace learning."""
    return graphlearning("laplace", graph, y)


@learner("gl_poisson")
def poisson(graph, y):
    """GraphLearning's Poisson learning."""
    # Its default solver does not converge on a graph in several pieces.
    pieces, _ = connected_components(graph.L)
    solver = "conjugate_gradient" if pieces == 1 else "gradient_descent"
    return graphlearning("poisson", graph, y, solver=solver)


@learner("gl_randomwalk")
def random_walk(graph, y):
    """GraphLearning's lazy random walk."""
    return graphlearning("randomwalk", graph, y)


@learner("gl_wnll")
def wnll(graph, y):
    """GraphLearning's Laplace learning with the weighted nonlocal Laplacian."""
    return on_reached_nodes("laplace", graph, y, reweighting="wnll")


@learner("gl_poisson_weighted")
def poisson_weighted(graph, y):
    """GraphLearning's Laplace learning, reweighted by the solution of a Poisson equation."""
    if connected_components(graph.matrix != 0)[0] > 1:
        raise InputError("GraphLearning's Poisson reweighting needs a graph in one piece")
    return on_reached_nodes("laplace", graph, y, reweighting="poisson")


@learner("gl_properly_weighted")
def properly_weighted(graph, y):
    """GraphLearning's properly weighted Laplacian. Its radius is 0.1 in the features' units."""
    if sparse.issparse(graph.X):
        raise InputError("GraphLearning's properly weighted Laplacian needs dense features")
    return on_reached_nodes("laplace", graph, y, reweighting="properly")


@learner("gl_poisson_mbo", takes_class_sizes=True)
def poisson_mbo(graph, y, *, class_sizes: ClassSizes = "labels"):
    """GraphLearning's Poisson MBO."""
    return on_reached_nodes("poisson_mbo", graph, y, shares=class_shares(class_sizes, y))


@learner("gl_volume_mbo", takes_class_sizes=True)
def volume_mbo(graph, y, *, class_sizes: ClassSizes = "labels", volume_constraint: float = 0.5):
    """GraphLearning's volume-constrained MBO."""
    shares = class_shares(class_sizes, y)
    return on_reached_nodes(
        "volume_mbo", graph, y, None, shares, volume_constraint=volume_constraint
    )


@learner("gl_multiclass_mbo")
def multiclass_mbo(graph, y, *, num_eig: int = 50):
    """GraphLearning's multiclass MBO."""
    return on_reached_nodes("multiclass_mbo", graph, y, num_eig=num_eig)


@learner("gl_dynamic", max_points=5000, dense_up_to=5000)
def dynamic_label_propagation(graph, y):
    """GraphLearning's dynamic label propagation."""
    return on_reached_nodes("dynamic_label_propagation", graph, y)


@learner("gl_centered_kernel")
def centered_kernel(graph, y):
    """GraphLearning's centered kernel method."""
    return on_reached_nodes("centered_kernel", graph, y)


@learner("gl_sparse")
def sparse_label_propagation(graph, y):
    """GraphLearning's sparse label propagation."""
    return on_reached_nodes("sparse_label_propagation", graph, y)


@learner("gl_nearest")
def nearest_on_graph(graph, y):
    """GraphLearning's nearest label by shortest paths."""

    def lengths(weights):
        # For weights exp(-d²/t) this is about d/√t. Equal weights, as in a plain graph, count hops.
        return np.sqrt(1e-9 - np.log(weights / weights.max()))

    return on_reached_nodes("graph_nearest_neighbor", graph, y, lengths)


@learner("gl_amle")
def amle(graph, y):
    """GraphLearning's absolutely minimal Lipschitz extension."""
    return on_reached_nodes("amle", graph, y)


@learner("gl_peikonal")
def p_eikonal(graph, y, *, p: float = 1):
    """GraphLearning's p-eikonal classifier."""
    return on_reached_nodes("peikonal", graph, y, p=p)


@learner("gl_plaplace")
def p_laplace(graph, y, *, p: float = 10):
    """GraphLearning's game-theoretic p-Laplace learning."""
    return on_reached_nodes("plaplace", graph, y, p=p)


@learner("sk_propagation")
def propagation(graph, y):
    """scikit-learn's LabelPropagation."""
    return scikit_learn("LabelPropagation", graph, y)


@learner("sk_spreading")
def spreading(graph, y, *, alpha: float = 0.2):
    """scikit-learn's LabelSpreading."""
    return scikit_learn("LabelSpreading", graph, y, alpha=alpha)


@learner("sk_logistic", matrix="unused")
def logistic_regression(graph, y):
    """scikit-learn's logistic regression, with its scaling and C chosen by cross-validation."""
    from sklearn.linear_model import LogisticRegression

    return supervised(LogisticRegression(max_iter=1000), {"C": [30, 3, 300, 3000]}, graph, y)


@learner("sk_svm", matrix="unused")
def support_vector_machine(graph, y):
    """scikit-learn's RBF SVM, with its scaling, width and C chosen by cross-validation."""
    from sklearn.svm import SVC

    grid = {"C": [10, 1, 100], "gamma": [1, 1 / 4, 1 / 16, 4]}
    return supervised(SVC(break_ties=True), grid, graph, y)


def supervised(model, grid, graph, y):
    """Fit the best setting of the grid. Ties go to the first, as do labels too few to validate."""
    from sklearn.base import clone
    from sklearn.model_selection import ParameterGrid

    from lapweave.methods.baselines._scikit_learn import Scorer

    rows = np.flatnonzero(y >= 0)
    rows = rows[np.lexsort([y[rows], graph.points.ranks[rows]])]
    labels = y[rows]
    # A class's only label cannot be predicted without itself, so it is never held out.
    scored = np.flatnonzero(np.bincount(labels)[labels] > 1)
    folds = [scored[fold] for fold in stratified_folds(labels[scored])]

    def hits(candidate):
        scale, setting = candidate
        X, count = scale(graph.X[rows]), 0
        for fold in folds:
            rest = np.delete(np.arange(len(rows)), fold)
            fitted = clone(model).set_params(**setting).fit(X[rest], labels[rest])
            count += np.sum(fitted.predict(X[fold]) == labels[fold])
        return count

    with warnings.catch_warnings(action="ignore"):  # about convergence, and many classes
        scale, setting = max(product(scalings(graph.X), ParameterGrid(grid)), key=hits)
        fitted = clone(model).set_params(**setting).fit(scale(graph.X[rows]), labels)
    score = scale.then(Scorer(fitted, y.max() + 1))
    return Fit(score(graph.X), score, {f"chosen_{name}": value for name, value in setting.items()})


def scalings(X):
    """Two ways to a total variance of 1: the columns as they are, and standardized.

    Standardized columns come first where their spreads suggest different units, as in a table.
    Sparse features, such as words, are not standardized.
    """
    overall = Stretch(np.full(X.shape[1], total_variance(X) ** -0.5))
    if sparse.issparse(X):
        from lapweave.methods.baselines._scikit_learn import with_small_indices

        return [Chain((overall, with_small_indices))]
    centered, factors = Chain((Shift(X.mean(axis=0)),)), inverse_deviations(X)
    spreads = 1 / factors[factors > 0] if factors.any() else np.ones(1)
    both = [centered.then(overall), centered.then(Stretch(factors / np.sqrt(len(spreads))))]
    return both[::-1] if spreads.max() > 3 * np.median(spreads) else both
