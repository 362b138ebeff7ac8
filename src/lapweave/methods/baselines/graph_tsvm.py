"""Low density separation (Chapelle and Zien 2005)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from annotated_types import Ge

from lapweave.core.graph import Graph
from lapweave.core.options import Count, Positive
from lapweave.core.registry import learner
from lapweave.methods.baselines._path_embedding import path_embedding
from lapweave.methods.baselines._tsvm_objective import Problems, minimize
from lapweave.numerics.arrays import Array, Labels, one_hot

COLUMNS = 128


@learner("graph_tsvm", matrix="unused", batched=True, dense_up_to=np.inf)
def graph_transductive_svm(
    graph: Graph,
    Y: Labels,
    *,
    rho: Annotated[float, Ge(0)] = 4.0,
    C: Positive | None = None,
    C_scale: Positive = 1.0,
    k: Count | None = None,
) -> Iterator[Array]:
    """Separate the classes through regions of low density, in an embedding of path distances.

    `rho` runs from plain path length (0) to the longest step on the path (.inf). Paths use the full
    graph, or given `k` the neighbor graph.
    """
    Z = path_embedding(graph.points, rho, k)
    classes = Y.max() + 1
    C = C_scale * (1 / (Z.var(axis=0).sum() or 1) if C is None else C)
    for batch in np.array_split(Y, min(len(Y), 1 + len(Y) * classes // COLUMNS)):
        signs = (2 * one_hot(batch) - 1) * (batch >= 0)[..., None]
        problems = Problems.of(Z, signs.transpose(0, 2, 1).reshape(-1, len(Z)), C)
        yield from problems.scores(minimize(problems)).reshape(len(batch), classes, -1).mT
