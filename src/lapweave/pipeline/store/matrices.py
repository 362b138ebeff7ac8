"""Regularizers' matrices in the store, by training set and options."""

from pathlib import Path

from lapweave._utils.errors import InputError
from lapweave.core.options import Options
from lapweave.numerics.arrays import Array, Matrix
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.digests import digest


def matrix_name(training_set: int, options: Options) -> str:
    return f"{training_set}/{digest(options)}"


def read_matrix(
    path: Path, training_set: int, options: Options
) -> tuple[Matrix | None, Array | None]:
    """The matrix, and where copies of a row share a node, each row's node."""
    name = matrix_name(training_set, options)
    L, nodes, failure = hdf5.get_all(path, [name, f"{name}-nodes", f"{name}-failed"])
    if failure:
        raise InputError(failure)
    return L, nodes
