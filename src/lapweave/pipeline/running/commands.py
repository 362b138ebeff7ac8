"""The shell commands that run jobs."""

import atexit
import os
import select
import shlex
import socket
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from lapweave._utils.locations import IS_INSTALLED, PACKAGE, SCRIPTS

THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
LONGEST_SOCKET_PATH = 100


@dataclass
class Command:
    """Not a string, so that Snakemake does not rerun a job when only its command's paths change."""

    words: list[str]

    def __str__(self) -> str:
        return shlex.join(self.words)


@dataclass
class Commands:
    plan_file: Path
    in_conda: bool

    def script(self, name: str) -> Command:
        arguments = [str(SCRIPTS / f"{name}.py"), str(self.plan_file)]
        if self.in_conda:  # -s keeps out the packages in ~/.local
            return _with_path(_package_alone(), "python", "-s", "-P", *arguments)
        if self._server is None:
            return _with_path(_search_path(), sys.executable, "-P", *arguments)
        client = [str(Path(__file__).with_name("forkclient.py")), self._server]
        return _with_path(_search_path(), sys.executable, "-I", "-S", *client, *arguments)

    @property
    def lapweave(self) -> Command:
        """The command runs Snakemake itself, so it stays in this environment."""
        return _with_path(_search_path(), sys.executable, "-P", "-m", "lapweave")

    @cached_property
    def _server(self) -> str | None:
        """The socket of a fork server, which starts only if a job connects to it."""
        self._folder = TemporaryDirectory(prefix="lapweave-")  # which other users cannot enter
        address = f"{self._folder.name}/jobs"
        if len(os.fsencode(address)) > LONGEST_SOCKET_PATH:
            return None
        listener = socket.create_server(address, family=socket.AF_UNIX, backlog=4096)
        Thread(target=_serve_on_demand, args=(listener,), daemon=True).start()
        return address


def _serve_on_demand(listener: socket.socket) -> None:
    select.select([listener], [], [])
    with listener:
        server = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-m",
                "lapweave.pipeline.running.forkserver",
                str(listener.fileno()),
            ],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | dict.fromkeys(THREAD_LIMITS, "1") | {"PYTHONPATH": _search_path()},
        )
    atexit.register(server.communicate)  # closes the pipe, which ends the server, and waits


def _with_path(path: str, *words: str) -> Command:
    return Command(["env", f"PYTHONPATH={path}", *words])


def _search_path() -> str:
    """A checkout runs its own code, whatever else is installed."""
    paths = [None if IS_INSTALLED else str(PACKAGE.parent), os.environ.get("PYTHONPATH")]
    return os.pathsep.join(filter(None, paths))


def _package_alone() -> str:
    """A folder that holds lapweave and nothing else, so that conda jobs use no host package."""
    if not IS_INSTALLED:
        return str(PACKAGE.parent)
    link = Path(".snakemake/lapweave-path/lapweave").absolute()
    if link.resolve() != PACKAGE:
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(PACKAGE)
    return str(link.parent)
