"""Embeddings that were computed before, in the user's cache folder.

Each model has one SQLite file, whose transactions make it safe against a kill or a second writer.
It holds hashes of the texts, and not the texts.
"""

import hashlib
import sqlite3
import warnings
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Self

import numpy as np

from lapweave.data.cache_folder import cache_folder
from lapweave.numerics.arrays import Array

WAIT_SECONDS = 60  # for another writer


class EmbeddingCache:
    """A cache that cannot be read or written only costs time, so it warns and steps aside."""

    def __init__(self, model_digest: str) -> None:
        self.path = cache_folder() / "embeddings" / f"{model_digest}.sqlite"
        self._database: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        with self._or_step_aside():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self.path, timeout=WAIT_SECONDS)
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, vector BLOB, crc INT)"
            )
        return self

    def __exit__(self, *_: object) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def get(self, texts: Iterable[str]) -> dict[str, Array]:
        """The embeddings of those texts that have an undamaged one."""
        found = {}
        with self._or_step_aside():
            for text in texts if self._database else ():
                assert self._database
                query = "SELECT vector, crc FROM embeddings WHERE key = ?"
                for vector, crc in self._database.execute(query, [_key(text)]):
                    if zlib.crc32(vector) == crc:
                        found[text] = np.frombuffer(vector, "<f4")
        return found

    def put(self, embeddings: Mapping[str, Array]) -> None:
        if not self._database:
            return
        vectors = {_key(text): E.astype("<f4").tobytes() for text, E in embeddings.items()}
        rows = [(key, vector, zlib.crc32(vector)) for key, vector in vectors.items()]
        with self._or_step_aside(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?, ?)", rows)

    @contextmanager
    def _or_step_aside(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            warnings.warn(f"embeddings cannot be kept in {self.path}: {error}", stacklevel=1)
            self.__exit__()


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
