"""Regularizers' matrices in the store, by training set and options."""

from pathlib import Path
from typing import Any

from lapweave._utils.errors import ERRORS_BY_STATUS, InputError, status_of
from lapweave.core.options import Options
from lapweave.numerics.arrays import Array, Matrix
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.digests import digest


def matrix_name(training_set: int, options: Options) -> str:
    return f"{training_set}/{digest(options)}"


def as_failure(name: str, error: BaseException, cause: str) -> dict[str, Any]:
    """What to store in place of a matrix, so that reading it raises the error again."""
    return {f"{name}-failed": cause, f"{name}-status": status_of(error)}


def read_matrix(
    path: Path, training_set: int, options: Options
) -> tuple[Matrix | None, Array | None]:
    """The matrix, and where copies of a row share a node, each row's node."""
    name = matrix_name(training_set, options)
    endings = "", "-nodes", "-failed", "-status"
    L, nodes, failure, status = hdf5.get_all(path, [name + ending for ending in endings])
    if failure:
        raise ERRORS_BY_STATUS.get(status, InputError)(failure)
    return L, nodes
