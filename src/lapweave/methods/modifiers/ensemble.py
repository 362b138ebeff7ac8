from collections.abc import Sequence
from itertools import product
from typing import Annotated, Any

import numpy as np
from annotated_types import Gt, Le

from lapweave._utils.errors import InputError
from lapweave.core.constraints import Supervision
from lapweave.core.graph import Graph
from lapweave.core.options import Count
from lapweave.core.registry import modifier
from lapweave.numerics.arrays import Array, Matrix
from lapweave.numerics.copies import Copies, expand_to_copies

TOLERANCE = 1e-3  # of the weights
LEAST_TOTAL = 0.1  # of the factors μ^exponent


@modifier("ensemble", builds_matrices=True)
def learned_ensemble(
    graph: Graph,
    supervision: Supervision,
    *,
    members: dict[str, list[Any]] | None = None,
    exponent: Annotated[float, Gt(1), Le(100)] = 2.0,
    rounds: Count = 10,
) -> Graph:
    """Combine several matrices as Σ μ_k^exponent L_k, with weights μ learned along with the fit.

    `members` lists values of the regularizer's options, as in `{p: [2.5, 2.8]}`. Left out, there is
    one member per view of the dataset. While other options are tuned, the weights stay equal.
    """
    graphs = _members(graph, members)
    nodes = max((member.nodes for member in [graph, *graphs.values()]), key=len)
    matrices = equal_traces([_matrix_on(nodes, member) for member in graphs.values()])

    def combined(weights: Array) -> Graph:
        # A large exponent would shrink the whole sum until it no longer regularizes.
        shares = (weights / weights.max()) ** exponent
        factors = shares * max(weights.max() ** exponent, LEAST_TOTAL / shares.sum())
        L = sum(factor * L for factor, L in zip(factors, matrices, strict=True))
        named = {f"weight:{name}": float(w) for name, w in zip(graphs, weights, strict=True)}
        return graph.edited_on(nodes, L, **named)

    weights = np.full(len(matrices), 1 / len(matrices))
    current = graph.cached_edit((__name__, repr(members), exponent), lambda: combined(weights))
    if supervision.fit is None:
        return current
    for _ in range(rounds):
        better = best_weights(matrices, nodes.mean(supervision.fit(current).scores), exponent)
        if np.abs(better - weights).max() < TOLERANCE:
            break
        weights, current = better, combined(better)
    return current


def best_weights(matrices: Sequence[Matrix], F: Array, exponent: float) -> Array:
    """μ_k ∝ (tr FᵀL_kF)^(-1 / (exponent - 1))."""
    roughness = np.maximum([np.vdot(F, L @ F) for L in matrices], 1e-300)
    weights = (roughness.min() / roughness) ** (1 / (exponent - 1))
    return weights / weights.sum()


def equal_traces(matrices: Sequence[Matrix]) -> list[Matrix]:
    traces = np.array([L.diagonal().sum() for L in matrices])
    if not traces.all():
        raise InputError("a member of the ensemble is zero everywhere")
    return [L * (traces.mean() / trace) for L, trace in zip(matrices, traces, strict=True)]


def _matrix_on(nodes: Copies, member: Graph) -> Matrix:
    # Rows that are copies in one view only are joined as neighbors are, and no more tightly.
    return expand_to_copies(member.matrix, member.nodes.index[nodes.first], stiffness=1)


def _members(graph: Graph, members: dict[str, list[Any]] | None) -> dict[str, Graph]:
    if members:
        settings = (dict(zip(members, row, strict=True)) for row in product(*members.values()))
        return {" ".join(f"{k}={v}" for k, v in s.items()): graph.varied(**s) for s in settings}
    if not graph.points.views:
        raise InputError("an ensemble needs `members`, or a dataset with `views`")
    return {name: graph.on(graph.points.view(name)) for name in graph.points.views}
