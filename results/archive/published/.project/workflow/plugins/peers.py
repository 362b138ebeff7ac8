"""GraphLearning's and scikit-learn's methods as lapweave learners.

Each gets the graph of `lap`, and with it that regularizer's options, splits and tuning.
"""

import warnings

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from lapweave import learner


def weights(graph):
    """W, from L = D - W."""
    return sparse.csr_matrix(sparse.diags_array(graph.L.diagonal()) - graph.L)


def graphlearning(name, graph, y, **options):
    from graphlearning import ssl  # here, so that planning a run does not wait for the import

    labeled = np.flatnonzero(y >= 0)
    with np.errstate(invalid="ignore"):
        return getattr(ssl, name)(weights(graph), **options).fit(labeled, y[labeled])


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


@learner("sk_propagation")
def propagation(graph, y):
    """scikit-learn's LabelPropagation."""
    return scikit_learn("LabelPropagation", graph, y)


@learner("sk_spreading")
def spreading(graph, y, *, alpha: float = 0.2):
    """scikit-learn's LabelSpreading."""
    return scikit_learn("LabelSpreading", graph, y, alpha=alpha)
