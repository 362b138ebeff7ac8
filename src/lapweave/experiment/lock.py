"""One run at a time in a folder. Unlike Snakemake's lock, this one dies with its process."""

import fcntl
import sys
from pathlib import Path
from typing import IO

from lapweave.errors import MachineError

LOCK = Path("results/store/lock")


def lock_folder() -> IO[str]:
    """The folder is held for as long as the returned file is open."""
    LOCK.parent.mkdir(parents=True, exist_ok=True)
    file = LOCK.open("w")
    try:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise MachineError(f"another run holds {LOCK}; wait for it to end, and run again") from None
    except OSError:
        print("lapweave: this file system has no locks; start one run at a time", file=sys.stderr)
    return file
