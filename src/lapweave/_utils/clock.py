"""CPU time spent on the work itself, without imports and without loading compiled code."""

import builtins
from collections.abc import Iterator
from contextlib import contextmanager
from mmap import mmap
from threading import Lock
from time import process_time
from typing import Any


class Clock:
    def __init__(self) -> None:
        self._paused_seconds = 0.0
        self._paused_at = 0.0
        self._pauses = 0
        self._lock = Lock()
        # One byte. A process that times this one replaces it with memory that they share.
        self.is_paused: bytearray | mmap = bytearray(1)

    def __call__(self) -> float:
        return process_time() - self._paused_seconds

    def pause(self) -> None:
        with self._lock:
            self._pauses += 1
            if self._pauses == 1:
                self._paused_at = process_time()
                self.is_paused[0] = True

    def resume(self) -> None:
        with self._lock:
            self._pauses -= 1
            if self._pauses == 0:
                self._paused_seconds += process_time() - self._paused_at
                self.is_paused[0] = False

    @contextmanager
    def skipping_imports(self) -> Iterator[None]:
        plain = builtins.__import__

        def paused(*arguments: Any, **keywords: Any) -> Any:
            self.pause()
            try:
                return plain(*arguments, **keywords)
            finally:
                self.resume()

        builtins.__import__ = paused
        try:
            yield
        finally:
            builtins.__import__ = plain


work_seconds = Clock()
