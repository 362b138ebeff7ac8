"""The shell commands that run jobs."""

import atexit
import os
import select
import shlex
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock, Thread

from lapweave._utils.locations import IS_INSTALLED, PACKAGE, SCRIPTS

THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
LONGEST_SOCKET_PATH = 100
# A short job spends a tenth of its time on page faults. With these settings, glibc's malloc takes
# huge pages, and keeps freed memory for the next array. Other C libraries ignore them.
MALLOC = {"hugetlb": 1, "top_pad": 2**24, "mmap_threshold": 2**25, "trim_threshold": 2**26}


@dataclass
class Command:
    """Not a string, so that Snakemake does not rerun a job when only its command's paths change."""

    words: list[str]

    def __str__(self) -> str:
        return shlex.join(self.words)


class Server:
    """The process that runs `forkserver`. It starts when a job connects, or earlier if asked."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="lapweave-")  # which other users cannot enter
        address = f"{self._folder.name}/jobs"
        self.address = address if len(os.fsencode(address)) <= LONGEST_SOCKET_PATH else None
        self._starting = Lock()
        if self.address:
            self._listener = socket.create_server(address, family=socket.AF_UNIX, backlog=4096)
            Thread(target=self._start_for_first_job, daemon=True).start()

    def start(self) -> None:
        if not (self.address and self._starting.acquire(blocking=False)):
            return
        listener = self._listener.fileno()
        tunables = ":".join(f"glibc.malloc.{name}={value}" for name, value in MALLOC.items())
        fixed = dict.fromkeys(THREAD_LIMITS, "1") | {"PYTHONPATH": _search_path()}
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "lapweave.pipeline.running.forkserver", str(listener)],
            stdin=subprocess.PIPE,
            pass_fds=[listener],
            env={"GLIBC_TUNABLES": tunables} | dict(os.environ) | fixed,
        )
        atexit.register(process.communicate)  # closes the pipe, which ends the server, and waits

    def _start_for_first_job(self) -> None:
        # Once the server alone holds the socket, its end is an error for jobs and not a wait.
        with self._listener:
            select.select([self._listener], [], [])
            self.start()


@dataclass
class Commands:
    plan_file: Path
    server: Server | None  # none under conda, whose jobs have a Python of their own

    def script(self, name: str) -> Command:
        arguments = [str(SCRIPTS / f"{name}.py"), str(self.plan_file)]
        if self.server is None:  # -s keeps out the packages in ~/.local
            return _with_path(_package_alone(), "python", "-s", "-P", *arguments)
        if self.server.address is None:
            return _with_path(_search_path(), sys.executable, "-P", *arguments)
        client = [str(Path(__file__).with_name("forkclient.py")), self.server.address]
        return _with_path(_search_path(), sys.executable, "-I", "-S", *client, *arguments)

    @property
    def lapweave(self) -> Command:
        """The command runs Snakemake itself, so it stays in this environment."""
        return _with_path(_search_path(), sys.executable, "-P", "-m", "lapweave")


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
