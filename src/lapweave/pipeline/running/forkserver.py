"""A fork server, so that a run pays for imports and for loading compiled code once, not per job.

Snakemake still schedules every job. A job's command is `forkclient.py`, which hands its arguments,
environment and standard streams to this process. That imports what the job's script needs, and
forks a child to run it. So each job starts from the same clean state, and users' code never runs
in the server.
"""

import ast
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
from pathlib import Path

from lapweave._utils.environment import environment
from lapweave._utils.locations import NUMERICAL, PACKAGE
from lapweave.data.spec import Model
from lapweave.pipeline import recipes
from lapweave.pipeline.jobs.job import Job

# These use the solvers and the search, which the package otherwise imports only when it must.
NUMERICAL_RULES = ("neighbors", "matrices", "evaluate")
RUN_ENDED = 0  # standard input, which is a pipe from Snakemake


def serve(listener: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Snakemake decides when the run ends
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
    streams = socket.recv_fds(client, 1, 2)[1]
    with client.makefile("rb") as request:
        arguments, variables = marshal.load(request)
    _preload(*arguments[:3])
    job = multiprocessing.get_context("fork").Process(
        target=_run, args=(arguments, variables, streams, sockets)
    )
    job.start()
    for stream in streams:
        os.close(stream)
    return job


def _preload(script: str, plan_file: str, output: str) -> None:
    known = set(sys.modules)
    gc.disable()  # imports make many objects and little garbage
    with suppress(Exception):  # the job will meet the same error, and report it
        job = Job.making(plan_file, output)
        code = job.plan.code[job.planned.code]
        tree = ast.parse(Path(script).read_bytes())
        tree.body = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        exec(compile(tree, script, "exec"), {})
        for recipe in vars(recipes).values():
            if isinstance(recipe, type) and issubclass(recipe, Model):
                recipe.model_rebuild()  # pydantic otherwise builds its validator at first use
        if job.planned.rule in NUMERICAL_RULES:
            for source in filter(lambda path: path.is_relative_to(PACKAGE), map(Path, code)):
                parts = source.relative_to(PACKAGE).with_suffix("").parts
                if parts[0] in NUMERICAL:
                    import_module(".".join(["lapweave", *parts]))
            import_module("lapweave.numerics.compiling").load_cached()
        environment()
        # Code that was edited just now must not serve later jobs, even if the edit is undone.
        if known != sys.modules.keys() and (changed := job.plan.changed(code)):
            sys.exit(f"lapweave: {changed[0]} changed during the run; run again")
    gc.freeze()  # or else each child's collector would touch, and so copy, every page
    gc.enable()


def _run(
    arguments: list[str],
    variables: dict[bytes, bytes],
    streams: list[int],
    sockets: list[socket.socket],
) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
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
