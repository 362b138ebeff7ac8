"""Calling a function under a time limit, in a process that can be killed even in native code.

The process is forked, so it has all that the job has loaded. It serves one call after another, and
so keeps its caches, until it is killed.
"""

import ctypes
import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from mmap import mmap
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from time import monotonic
from typing import Any, Generic, TypeVar

from lapweave._utils.clock import work_seconds
from lapweave._utils.errors import InputError, MachineError, TimedOut
from lapweave.pipeline.jobs.job import Job

T = TypeVar("T")
PR_SET_PDEATHSIG = 1
POLL_SECONDS = 0.02
LOADING_SECONDS = 120  # imports and compiling do not count toward the limit, up to this much


@contextmanager
def time_limited(
    job: Job, function: Callable[..., T], seconds: float | None
) -> Iterator[Callable[..., T]]:
    """The function, made to raise `TimedOut` if a call takes longer than `seconds`."""
    if seconds is None:
        yield function
        return
    worker = Worker(lambda *arguments: (function(*arguments), job.findings()), seconds)

    def call(*arguments: Any) -> T:
        result, findings = worker.call(*arguments)
        job.add_findings(findings)
        return result

    try:
        yield call
    finally:
        worker.stop()


class Worker(Generic[T]):
    def __init__(self, function: Callable[..., T], seconds: float) -> None:
        self._function = function
        self._seconds = seconds
        self._process: BaseProcess | None = None

    def call(self, *arguments: Any) -> T:
        if self._process is None:
            self._start()
        try:
            self._pipe.send(arguments)
            self._wait()
            answer: T | BaseException = self._pipe.recv()
        except (EOFError, ConnectionError):
            raise MachineError("a method's process died; it may have run out of memory") from None
        if isinstance(answer, BaseException):
            raise answer
        return answer

    def stop(self) -> None:
        if self._process and self._process.pid:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)  # with any programs that it started
            self._process.join()
            self._pipe.close()
        self._process = None

    def _start(self) -> None:
        self._is_loading = mmap(-1, 1)
        self._pipe, far_end = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("fork").Process(
            target=self._serve, args=[far_end]
        )
        self._process.start()
        os.setpgid(self._process.pid or 0, 0)
        far_end.close()

    def _wait(self) -> None:
        spent = [0.0, 0.0]  # working, and loading
        before = monotonic()
        while not self._pipe.poll(POLL_SECONDS):
            spent[self._is_loading[0]] += (now := monotonic()) - before
            before = now
            if spent[0] + max(spent[1] - LOADING_SECONDS, 0) > self._seconds:
                self.stop()
                raise TimedOut(f"it took over {self._seconds:g} s")

    def _serve(self, pipe: Connection) -> None:
        self._pipe.close()
        work_seconds.is_paused = self._is_loading
        if sys.platform == "linux":  # so that this process ends even if the job is killed
            ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        with suppress(EOFError, BrokenPipeError):  # the job has ended
            while True:
                arguments = pipe.recv()
                answer: T | BaseException
                try:
                    answer = self._function(*arguments)
                except Exception as error:
                    if not isinstance(error, InputError | MachineError):
                        traceback.print_exception(error)
                    answer = error
                sys.stdout.flush()  # since this process ends by a kill
                pipe.send(answer)
