import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from lapweave.core.query import Query
from lapweave.core.registry import acquisition
from lapweave.numerics.arrays import Array


@acquisition("default")
def default(query: Query) -> Array:
    """Take uncertain rows that would help many others, spread over the graph."""
    points, index = query.points, query.points.copies.index
    A = points.distinct.edges
    if A is None and len(points.distinct) > 1:
        neighbors = points.distinct.nearest(None)
        A = neighbors.edges(np.ones(neighbors.indices.shape))
    A = sparse.csr_array((1, 1)) if A is None else (A + A.T).sign()
    component = connected_components(A, directed=False)[1][index]
    doubt = 1.0 + ~np.isin(component, component[query.y >= 0])
    if query.probabilities is not None:
        doubt -= query.probabilities.max(axis=1)
    rows = query.candidates
    nodes = index[rows]
    gain = doubt[rows] * ((A @ np.bincount(index, doubt))[nodes] + 1)
    is_new = ~np.isin(nodes, index[query.y >= 0])
    chosen = []
    for _ in range(query.n):
        best = np.where(is_new | ~is_new.any(), gain, -np.inf).argmax()
        chosen.append(rows[best])
        near = A[[nodes[best]]]
        gain[np.isin(nodes, (near + near @ A).indices)] /= 10
        gain[nodes == nodes[best]] /= 1e12
        gain[best] = -np.inf
        is_new[nodes == nodes[best]] = False
    return np.array(chosen)
