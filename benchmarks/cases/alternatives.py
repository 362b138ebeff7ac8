"""Our approximate search and our solver, beside the libraries that could replace them."""

from functools import partial

import cvxopt
import faiss
import numpy as np
import pyamg
from cvxopt import cholmod
from pynndescent import NNDescent
from scipy import sparse

from cases.measuring import labelings, measure, report
from cases.shifted import recall, shifted_images
from lapweave import build_matrix, nearest_neighbors, transduce
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec
from lapweave.numerics.arrays import one_hot

POINTS, K = 300_000, 10
SCALED_FROM = 20_000  # an index answers this many queries, and the time is scaled up


def without_self(found):
    is_self = found == np.arange(len(found))[:, None]
    return np.take_along_axis(found, is_self.argsort(axis=1, kind="stable"), axis=1)[:, :K]


def faiss_search(X, recipe, knob, values, goal):
    """The recall and cost at the first of the values that reaches the goal."""
    index, Z = faiss.index_factory(X.shape[1], recipe), X.astype(np.float32)
    _, building = measure(lambda: (index.train(Z[:50_000]), index.add(Z)))
    for value in values:
        faiss.ParameterSpace().set_index_parameter(index, knob, value)
        if recall(X, without_self(index.search(Z[:2000], K + 1)[1])) >= goal:
            break
    (_, found), searching = measure(partial(index.search, Z[:SCALED_FROM], K + 1))
    return recall(X, without_self(found)), building + searching * (len(X) / SCALED_FROM)


def descent_search(X, goal):
    NNDescent(X[:2000])  # compiles
    for width in (11, 12, 13, 15, 20, 30):
        index, cost = measure(partial(NNDescent, X, n_neighbors=width, random_state=0))
        if (share := recall(X, without_self(index.neighbor_graph[0]))) >= goal:
            break
    return share, cost


def compare_searches():
    X = shifted_images()[0][:POINTS]
    nearest_neighbors(X[:2000])
    (found, _), ours = measure(partial(nearest_neighbors, X, K, exact=False))
    goal = recall(X, found)
    peers = {
        "faiss IVF": faiss_search(X, "IVF1024,Flat", "nprobe", range(4, 64), goal),
        "faiss HNSW": faiss_search(X, "HNSW16", "efSearch", range(12, 256, 4), goal),
        "pynndescent": descent_search(X, goal),
    }
    for name, (share, theirs) in peers.items():
        work = f"approximate {K} neighbors, {POINTS:,} points"
        report(work, name, "1×", ours, theirs, f"recall {goal:.3f}, theirs {share:.3f}")


def by_multigrid(A, B):
    levels = pyamg.smoothed_aggregation_solver(sparse.csr_matrix(A), smooth=None)
    # Relative to the labels' rows, which are 1e4 times the others.
    return np.column_stack([levels.solve(b, tol=1e-9, accel="cg") for b in B.T])


def by_cholesky(A, B):
    A, F = sparse.tril(A, format="coo"), cvxopt.matrix(B)
    cholmod.linsolve(cvxopt.spmatrix(A.data, A.row.astype(int), A.col.astype(int)), F)
    return np.array(F)


def compare_solvers(per_class, peers):
    data, _ = load(DatasetSpec(base="fashion_mnist", per_class=per_class, components=50))
    L, (y,) = build_matrix("lap", data.X), labelings(data, 8, 1)
    A, B = L + sparse.diags_array(np.where(y >= 0, 1e4, 1e-6)), 1e4 * one_hot(y)
    labels, ours = measure(partial(transduce, L, y), repeats=2)
    for name, solve in peers.items():
        F, theirs = measure(partial(solve, A, B))
        differing = f"{np.sum(F.argmax(axis=1) != labels)} labels differ"
        report(f"one split on {len(y):,} points", name, "1×", ours, theirs, differing)


compare_solvers(2000, {"PyAMG": by_multigrid, "CHOLMOD": by_cholesky})
compare_solvers(7000, {"PyAMG": by_multigrid})
compare_searches()
