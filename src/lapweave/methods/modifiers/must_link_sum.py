from lapweave.core.constraints import Supervision, adjacency
from lapweave.core.graph import Graph
from lapweave.core.options import NonNegative
from lapweave.core.registry import modifier
from lapweave.numerics.weights import laplacian


@modifier("must_link_sum", takes_pairs=True, records=("constraints_acted",))
def add_must_links(graph: Graph, supervision: Supervision, *, alpha: NonNegative = 1.0) -> Graph:
    """Add the Laplacian of the must-link pairs: L + α L_M."""
    M = adjacency(supervision.pairs.must_link, graph.nodes)
    L = graph.matrix + alpha * laplacian(M)
    return graph.edited_on(graph.nodes, L, constraints_acted=M.nnz // 2)
