"""A job's command: forkclient.py SOCKET SCRIPT ARGUMENT... has `forkserver` run the script.

It is run as a file, and imports next to nothing, so that it starts in a few milliseconds.
"""

import marshal
import os
import socket
import sys


def main(address: str, *arguments: str) -> int | str:
    if os.environ["NUMBA_NUM_THREADS"] != "1":
        # The server's libraries were loaded for one thread, so a threaded job starts a new Python.
        os.execv(sys.executable, [sys.executable, "-P", *arguments])
    try:
        with socket.socket(socket.AF_UNIX) as server:
            server.connect(address)
            socket.send_fds(server, [b"\0"], [sys.stdout.fileno(), sys.stderr.fileno()])
            server.sendall(marshal.dumps((list(arguments), dict(os.environ))))
            status: int = marshal.load(server.makefile("rb"))
    except (EOFError, OSError):
        return "lapweave: the process that starts the jobs has ended; run again"
    if status < 0:
        return f"lapweave: the job was killed by signal {-status}; 9 often means out of memory"
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
