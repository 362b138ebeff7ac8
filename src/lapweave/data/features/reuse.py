"""The features of a folder's files, kept for the next round of labeling.

Decoding a photo can take as long as a network does, and loading a network takes seconds, so the
cache of single activations in `cnn` is not enough.
"""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from lapweave._utils.disk_cache import is_keeping, kept
from lapweave._utils.files import digest_file
from lapweave.data.features.cnn import DINOV2
from lapweave.data.io.listing import DataFile, files_under
from lapweave.numerics.arrays import Array


def reused(
    describe: Callable[[], Array], files: Sequence[DataFile], descriptor: str, *settings: object
) -> Array:
    """The result of `describe`, a row for each file, whatever the files' names and order."""
    if not is_keeping() or (identity := _identity(descriptor)) is None:
        return describe()
    # A mesh's suffix says how its bytes are read.
    digests = [hashlib.sha256(file.read()).hexdigest() + file.path.suffix for file in files]
    order = np.argsort(digests, kind="stable")
    (X,) = kept(lambda: [describe()[order]], "features", sorted(digests), identity, *settings)
    return X[np.argsort(order)]


def _identity(descriptor: str) -> object:
    """What fixes the descriptor, or None for a network whose weights can change under its name."""
    if descriptor in ("pixels", "d2"):
        return descriptor
    if Path(descriptor).is_dir():
        return [(path.name, digest_file(path)) for path in files_under(Path(descriptor))]
    return descriptor if descriptor == DINOV2 else None
