"""A fork server, so that a run pays for imports and for loading compiled code once, not per job.

Snakemake still schedules every job. A job's command is `forkclient.py`, which hands its arguments,
environment and standard streams to this process. That imports what the job's script needs, and
forks a child to run it. So each job starts from the same clean state, and users' code never runs
in the server.
"""

import gc
import marshal
import multiprocessing
import os
import runpy
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

# Nearly every run needs these. lapweave's own code is not among them: it is imported only once
# the plan has hashed it, so that an edit in between is noticed.
LIBRARIES = ("numpy", "scipy.sparse", "pydantic.main", "h5py", "numba", "scipy.sparse.linalg")
RUN_ENDED = 0  # standard input, which is a pipe from Snakemake


def serve(listener: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Snakemake decides when the run ends
    gc.disable()  # imports make many objects and little garbage
    for library in LIBRARIES:
        if not wait([RUN_ENDED, listener], timeout=0):
            with suppress(Exception):  # a job will meet the same error, and report it
                import_module(library)
    jobs: dict[socket.socket, BaseProcess] = {}
    while True:
        ready = wait([RUN_ENDED, listener, *jobs, *(job.sentinel for job in jobs.values())])
        for client, job in list(jobs.items()):
            # A client sends nothing after its request, so it is ready only once it is gone.
            if RUN_ENDED in ready or client in ready:
                job.kill()
            elif job.sentinel not in ready:
                continue
            job.join()
            with suppress(OSError), client:
                client.sendall(marshal.dumps(job.exitcode))
            del jobs[client]
        if RUN_ENDED in ready:
            return
        if listener in ready:
            client = listener.accept()[0]
            with suppress(EOFError, OSError):  # the client was killed meanwhile
                jobs[client] = _start(client, [listener, client, *jobs])


def _start(client: socket.socket, sockets: list[socket.socket]) -> BaseProcess:
    from lapweave.pipeline.running.preloading import preload

    streams = socket.recv_fds(client, 1, 2)[1]
    with client.makefile("rb") as request:
        arguments, variables = marshal.load(request)
    preload(*arguments[:3])
    gc.freeze()  # or else each child's collector would touch, and so copy, every page
    job = multiprocessing.get_context("fork").Process(
        target=_run, args=(arguments, variables, streams, sockets)
    )
    job.start()
    for stream in streams:
        os.close(stream)
    return job


def _run(
    arguments: list[str],
    variables: dict[bytes, bytes],
    streams: list[int],
    sockets: list[socket.socket],
) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.enable()
    for inherited in sockets:
        inherited.close()
    for number, stream in enumerate(streams, start=1):
        os.dup2(stream, number)
    os.environ.clear()
    os.environb.update(variables)
    sys.argv = arguments
    runpy.run_path(arguments[0], run_name="__main__")


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # unloading the libraries one by one takes longer than most jobs
