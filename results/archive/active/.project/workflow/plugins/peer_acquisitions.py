"""GraphLearning's five acquisition rules, set up as in its manual.

They get GraphLearning's graph (ten neighbors and its Gaussian kernel) or the given one, and the
scores of the method that they are paired with: `gl_laplace` in peers.py is its own model.

Its `select_queries` takes a batch's rows from one ranking, so they crowd together. `policy: max`
does that. By default, the rule's own `update` is called after each row, as with batches of one; it
needs no answer. Rules that need scores start with `var_opt`, since there are no labels to start on.
"""

from typing import Literal

import numpy as np
from scipy import linalg

from lapweave import acquisition
from lapweave._utils.caching import shared
from lapweave.numerics.weights import heat_weights, normalized_laplacian

Policy = Literal["sequential", "max"]
EIGENVECTORS = 50  # as in its manual, or two for each question, which suits many classes better
DENSE = {"dense_up_to": 10_000, "max_points": 10_000}


@shared()
def spectrum(points, count):
    """As `eigen_decomp("normalized")`, whose random start would make the questions vary."""
    W = points.edges
    if W is None:
        W = heat_weights(points.nearest(None), None, 0.25, self_tuned=True)
    L = normalized_laplacian(W).toarray()
    values, V = linalg.eigh(L, subset_by_index=(0, min(count, len(L)) - 1))
    return values.clip(0), V


def graphlearning(name, query, policy):
    from graphlearning import active_learning  # here, so that planning does not wait for it

    if query.scores is None and name != "sigma_opt":
        name = "var_opt"
    if name == "unc_sampling":
        rule = active_learning.unc_sampling()
    else:
        values, V = spectrum(query.points, max(EIGENVECTORS, 2 * query.n))
        rule = getattr(active_learning, name)(C=np.diag(1 / (values + 1e-11)), V=V)
    labeled = np.flatnonzero(query.y >= 0)
    rule.update(labeled, query.y[labeled])
    step = query.n if policy == "max" else 1
    chosen, candidates = [], query.candidates
    while len(chosen) < query.n:
        best = np.argsort(-rule.compute(query.scores, candidates), kind="stable")[:step]
        chosen += candidates[best].tolist()
        rule.update(candidates[best], None)
        candidates = np.delete(candidates, best)
    return chosen


@acquisition("gl_uncertainty", **DENSE)
def uncertainty(query):
    """GraphLearning's uncertainty sampling, by the smallest margin."""
    return graphlearning("unc_sampling", query, "sequential" if query.scores is None else "max")


@acquisition("gl_variance", **DENSE)
def variance(query, *, policy: Policy = "sequential"):
    """GraphLearning's V-optimality."""
    return graphlearning("var_opt", query, policy)


@acquisition("gl_sigma", **DENSE)
def sigma(query, *, policy: Policy = "sequential"):
    """GraphLearning's Σ-optimality."""
    return graphlearning("sigma_opt", query, policy)


@acquisition("gl_model_change", **DENSE)
def model_change(query, *, policy: Policy = "sequential"):
    """GraphLearning's model change."""
    return graphlearning("model_change", query, policy)


@acquisition("gl_model_change_variance", **DENSE)
def model_change_variance(query, *, policy: Policy = "sequential"):
    """GraphLearning's product of uncertainty and V-optimality."""
    return graphlearning("model_change_var_opt", query, policy)
