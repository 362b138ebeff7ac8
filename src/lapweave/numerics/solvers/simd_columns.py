"""Solving for columns of the scores, a block at a time, in the lanes of SIMD vectors.

The scores F are splits by n by classes. Their columns are numbered split by split.
"""

from typing import NamedTuple

import numpy as np

from lapweave.numerics.arrays import Array
from lapweave.numerics.compiling import compiled, inlined
from lapweave.numerics.simd import clear, load, pick, splat_like, store
from lapweave.numerics.solvers.conjugate_gradients import Block, by_label, conjugate_gradients
from lapweave.numerics.solvers.multilevel import CoarseLevels
from lapweave.numerics.solvers.triangles import Triangles, row_product


class PackedSystem(NamedTuple):
    """L + U for all splits, with the rows in the solver's order."""

    place: Array  # of each of L's own rows in that order
    lookup: Array  # as in `Sources`
    single: Triangles
    double: Triangles
    diagonals: Array  # n by 2: a row's entry when it is unlabeled, and when it is labeled
    reciprocals: Array  # of those, in single precision
    coupling: float  # the largest ratio of the two
    coarse: CoarseLevels


@compiled(nogil=True)
def solve_columns(
    A: PackedSystem,
    table: Array,
    F: Array,
    columns: Array,
    correct: bool,
    work: Array,
    precise: Array,
    tolerance: float,
    budget: int,
) -> bool:
    """Solve for these sorted columns of F, or `correct` them by their residuals.

    `work` is 4 by n single-precision vectors, and `precise` is n in double precision, which may
    share the memory of the last two. Returns whether all columns converged.
    """
    width = work.itemsize // 4
    bits = np.empty(len(A.place), np.uint32)
    R, lookup, diagonals, (lower, upper) = work[0], A.lookup, A.diagonals, A.double
    systems = Block(A.single, A.reciprocals, bits, A.coarse, R, work[1], work[2], work[3])
    for start in range(0, len(columns), width):
        block = columns[start : start + width]
        if correct:
            _load_scores(A.place, F, block, precise)
        sources, splits, lanes = _by_lane(table, block, precise)
        for row in range(len(bits)):
            r, labeled = splat_like(precise, 0), 0
            for i in range(len(splits)):
                source = lookup[row, splits[i]]
                r = pick(lanes[i], load(sources, source + 1), r)
                labeled |= lanes[i] * (source >= 0)
            bits[row] = labeled
            if correct:
                r -= by_label(precise, diagonals, bits, row) * load(precise, row)
                r -= row_product(lower, precise, row) + row_product(upper, precise, row)
            store(R, row, r)
        if not conjugate_gradients(systems, A.coupling, tolerance, budget):
            return False
        _unload(A.place, work[1], block, F, correct)
    return True


@inlined
def _by_lane(table: Array, columns: Array, like: Array) -> tuple[Array, Array, Array]:
    """The table as a vector per row, after one of zeros; the columns' splits; and their lanes."""
    sources = np.empty(len(table) + 1, like.dtype)
    clear(sources)
    splits, lanes = np.empty(len(columns), np.uint32), np.empty(len(columns), np.uint32)
    count = 0
    for lane in range(len(columns)):
        split, own_class = columns[lane] // table.shape[1], columns[lane] % table.shape[1]
        if lane == 0 or split != splits[count - 1]:
            splits[count], lanes[count] = split, 0
            count += 1
        lanes[count - 1] |= 1 << lane
        for source in range(len(table)):
            sources[source + 1].lanes[lane] = table[source, own_class]
    return sources, splits[:count], lanes[:count]


@inlined
def _load_scores(place: Array, F: Array, columns: Array, X: Array) -> None:
    clear(X)
    for lane in range(len(columns)):
        scores = F[columns[lane] // F.shape[2], :, columns[lane] % F.shape[2]]
        for i in range(len(place)):
            X[place[i]].lanes[lane] = scores[i]


@inlined
def _unload(place: Array, X: Array, columns: Array, F: Array, add: bool) -> None:
    """Write X into consecutive columns of F, or add it to any columns."""
    classes = F.shape[2]
    lane = 0
    while lane < len(columns):
        scores, first = F[columns[lane] // classes], columns[lane] % classes
        count = 1 if add else min(classes - first, len(columns) - lane)
        for i in range(len(place)):
            source, target = X[place[i]].lanes, scores[i]
            if add:
                target[first] += source[lane]
            else:
                for j in range(np.uint64(count)):
                    target[np.uint64(first) + j] = source[np.uint64(lane) + j]
        lane += count
