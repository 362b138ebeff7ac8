import numpy as np

from lapweave._utils.memory import require_memory
from lapweave.core.constraints import Supervision, adjacency
from lapweave.core.graph import Graph
from lapweave.core.options import NonNegative
from lapweave.core.registry import modifier
from lapweave.numerics.arrays import dense
from lapweave.numerics.weights import laplacian


@modifier("must_link_product", takes_pairs=True, dense_up_to=np.inf, records=("constraints_acted",))
def multiply_by_must_links(
    graph: Graph, supervision: Supervision, *, alpha: NonNegative = 1.0
) -> Graph:
    """Multiply by the Laplacian of the must-link pairs: L (L_M + αI), made a valid regularizer.

    The product is not symmetric, and for small α its symmetric part is indefinite; this takes the
    nearest positive semi-definite matrix.
    """
    n = len(graph.nodes)
    require_memory(40 * n**2, f"must_link_product on {n:,} points", "use must_link_sum")
    M = adjacency(supervision.pairs.must_link, graph.nodes)
    product = dense(graph.matrix @ laplacian(M) + alpha * graph.matrix)
    values, V = np.linalg.eigh((product + product.T) / 2)
    root = V * np.sqrt(np.maximum(values, 0))
    return graph.edited_on(graph.nodes, root @ root.T, constraints_acted=M.nnz // 2)
