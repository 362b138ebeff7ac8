"""Repeated products of a sparse matrix with many columns, 32 of which share each pass over it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from lapweave._utils.threads import in_threads
from lapweave.numerics.arrays import Array
from lapweave.numerics.compiling import compiled
from lapweave.numerics.simd import WIDTH, load, splat, store, vectors

# Added at every step, so that no value fades into the subnormal range, where arithmetic is slow.
FLOOR = 1e-20


@dataclass(frozen=True, eq=False)
class Recurrence:
    """The step U ← AU + B in single precision, for values of about size one.

    Examples
    --------
    >>> swap = Recurrence.of(sparse.csr_array([[0.0, 1], [1, 0]]))
    >>> swap.run(np.array([[1.0], [2]]), np.array([[10.0], [0]]), steps=3).ravel().tolist()
    [22.0, 11.0]
    """

    order: Array  # of the rows, which keeps neighbors close in memory
    starts: Array
    offsets: Array  # each entry's column times WIDTH
    values: Array

    @classmethod
    def of(cls, A: sparse.csr_array, ranks: Array | None = None) -> "Recurrence":
        """Prepare a matrix whose pattern is symmetric.

        Given the rows' `ranks` by content, not even the rounding depends on the rows' order.
        """
        if ranks is None:
            order = csgraph.reverse_cuthill_mckee(A.sorted_indices(), symmetric_mode=True)
        else:
            order = np.argsort(ranks, kind="stable")
            order = order[csgraph.reverse_cuthill_mckee(_reordered(A, order), symmetric_mode=True)]
        A = _reordered(A, order)
        # Unsigned indices spare the compiled code a test for negative ones.
        offsets = A.indices.astype(np.uint32) * WIDTH
        return cls(order, A.indptr.astype(np.uint64), offsets, A.data.astype(np.float32))

    def run(self, U: Array, B: Array | None, steps: int) -> Array:
        """Return the n by m array that these many steps make of U. None stands for B = 0."""
        result = np.empty(U.shape, np.float32, "F" if np.isfortran(U) else "C")

        def run_block(first: int) -> None:
            columns = slice(first, min(first + WIDTH, U.shape[1]))
            lanes = slice(columns.stop - first)
            work = vectors((3, len(U)), WIDTH).view(np.float32).reshape(3, -1, WIDTH)
            work[:] = 0
            # Copies by slices are quick in any layout, and then whole rows are reordered.
            for given, plane in ((U, work[0]), (B, work[2])):
                if given is not None:
                    work[1, :, lanes] = given[:, columns]
                    work[1].take(self.order, axis=0, out=plane, mode="clip")
            _run(self.starts, self.offsets, self.values, work, steps)
            work[2, self.order] = work[steps % 2]
            result[:, columns] = work[2, :, lanes]

        in_threads(run_block, range(0, U.shape[1], WIDTH))
        return result


def _reordered(A: sparse.csr_array, order: Array) -> sparse.csr_array:
    return A[order][:, order].sorted_indices()


@compiled(nogil=True)
def _run(starts: Array, offsets: Array, values: Array, work: Array, steps: int) -> None:
    """`work` holds U, room for the next U, and B. The first two swap roles at each step."""
    for step in range(steps):
        U, following, B = work[step % 2], work[1 - step % 2], work[2]
        for row in range(len(U)):
            total = load(B, row * WIDTH) + splat(FLOOR)
            for entry in range(starts[row], starts[row + 1]):
                total += splat(values[entry]) * load(U, offsets[entry])
            store(following, row * WIDTH, total)
