from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.core.constraints import Supervision, adjacency
from lapweave.core.graph import Graph
from lapweave.core.registry import modifier


@modifier("cannot_link", takes_pairs=True, records=("constraints_acted",))
def flip_cannot_links(graph: Graph, supervision: Supervision) -> Graph:
    """Flip the sign of the edges between cannot-link pairs: L ∘ S.

    Only pairs that are edges act; `constraints_acted` counts them.
    """
    L = sparse.csr_array(graph.matrix)
    if sparse.triu(L, 1).max() > 0:
        raise InputError("cannot_link stays semi-definite only on a Laplacian: use lap or nlap")
    flipped = L.multiply(adjacency(supervision.pairs.cannot_link, graph.nodes))
    acted = int(flipped.count_nonzero()) // 2
    return graph.edited_on(graph.nodes, L - 2 * flipped, constraints_acted=acted)
