"""Label spreading, or learning with local and global consistency (Zhou et al. 2004)."""

from typing import Annotated

import numpy as np
from annotated_types import Gt, Le
from scipy import sparse

from lapweave._utils.caching import shared
from lapweave.core.graph import Graph
from lapweave.core.registry import learner
from lapweave.numerics.arrays import Array, Labels, one_hot
from lapweave.numerics.solvers.solve import solve
from lapweave.numerics.solvers.system import Sources, System, lookup_for


@learner("spreading", batched=True)
def label_spreading(
    graph: Graph, Y: Labels, *, alpha: Annotated[float, Gt(0), Le(1 - 1e-9)] = 0.95
) -> Array:
    """Spread the labels along the normalized edges: F = (I - αS)⁻¹Q, for S = D^-½ W D^-½.

    The nearer `alpha` is to 1, the farther a label spreads. A labeled point's own scores can
    favor another class, which suits noisy labels.
    """
    nodes = graph.nodes
    splits, rows = np.nonzero(Y >= 0)
    lookup, labeled = lookup_for(nodes.index[rows], splits, (len(nodes), len(Y)))
    sources = Sources(lookup, labeled.sum(one_hot(Y[splits, rows])))
    return nodes.spread(solve(_system(graph, alpha), sources).scores).transpose(1, 0, 2)


@shared(keep=2)
def _system(graph: Graph, alpha: float) -> System:
    """I - αS. Scaled to a diagonal of ones, `lap` and `nlap` both become I - S."""
    L = sparse.csr_array(graph.matrix)
    diagonal = L.diagonal()
    scale = sparse.diags_array(1 / np.sqrt(np.where(diagonal > 0, diagonal, 1)), format="csr")
    S = scale @ (sparse.diags_array(diagonal, format="csr") - L) @ scale
    return System(alpha * (sparse.eye_array(len(diagonal), format="csr") - S), ridge=1 - alpha)
