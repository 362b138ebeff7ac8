"""One run at a time in a folder. Unlike Snakemake's lock, this one is released by a kill."""

import fcntl
import os
import signal
import socket
import sys
from pathlib import Path
from threading import Thread
from typing import IO

from lapweave._utils.errors import MachineError

LOCK = Path("results/store/lock")
HOLDER = "LAPWEAVE_LOCK_HOST"


def lock_folder() -> IO[str]:
    """The folder is held for as long as the returned file is open."""
    LOCK.parent.mkdir(parents=True, exist_ok=True)
    file = LOCK.open("a")
    try:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise MachineError(f"another run holds {LOCK}; wait for it to end, and run again") from None
    except OSError:
        print("lapweave: this file system has no locks; start one run at a time", file=sys.stderr)
    else:
        os.environ[HOLDER] = socket.gethostname()
    return file


def end_with_the_run() -> None:
    """Kill this job when the run releases the lock, which happens if the run is killed.

    On another host a lock may not be visible, so a cluster's jobs are left to their scheduler.
    """

    def wait() -> None:
        with LOCK.open() as file:
            fcntl.lockf(file, fcntl.LOCK_SH)
        os.kill(os.getpid(), signal.SIGKILL)

    if os.environ.get(HOLDER) == socket.gethostname():
        Thread(target=wait, daemon=True).start()
