"""A thread pool for compiled code, which releases the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def thread_count() -> int:
    asked = os.environ.get("NUMBA_NUM_THREADS") or os.environ.get("OMP_NUM_THREADS")
    return int(asked.split(",")[0]) if asked else usable_cores()


def usable_cores() -> int:
    """The cores that this process may run on, which a scheduler or `taskset` can limit."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_threads(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    if min(thread_count(), len(items)) <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(work, items))


def single_threaded_blas(work: int) -> AbstractContextManager[object]:
    """Limit BLAS to one thread beside ours. That takes time, so small `work` skips it."""
    if work < 10**8 or thread_count() == 1:
        return nullcontext()
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")
