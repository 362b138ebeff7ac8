"""Progress bars that appear only after a step has run for some seconds."""

from collections.abc import Iterable, Iterator, Sized
from time import monotonic
from typing import TypeVar

T = TypeVar("T")
PATIENCE_SECONDS = 5


def progress(items: Iterable[T], what: str) -> Iterator[T]:
    started = monotonic()
    remaining = iter(items)
    for done, item in enumerate(remaining, start=1):
        yield item
        if monotonic() - started > PATIENCE_SECONDS:
            from tqdm import tqdm  # imported late, since most jobs end sooner

            total = len(items) if isinstance(items, Sized) else None
            if done != total:
                yield from tqdm(remaining, what, total, initial=done, mininterval=PATIENCE_SECONDS)
            return
