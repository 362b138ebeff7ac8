"""A job's command: forkclient.py SOCKET SCRIPT ARGUMENT... has `forkserver` run the script.

It is run as a file, once per job. It uses the built-in modules behind `os` and `socket`, since
importing those two would double the time that it takes.
"""

import _socket
import marshal
import posix
import sys

STREAMS = b"".join(number.to_bytes(4, sys.byteorder) for number in (1, 2))  # output and errors


def main(address: str, *arguments: str) -> int | str:
    if posix.environ[b"NUMBA_NUM_THREADS"] != b"1":
        # The server's libraries were loaded for one thread, so a threaded job starts a new Python.
        posix.execv(sys.executable, [sys.executable, "-P", *arguments])
    try:
        server = _socket.socket(_socket.AF_UNIX)
        server.connect(address)
        server.sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, STREAMS)])
        server.sendall(marshal.dumps((list(arguments), posix.environ)))
        with open(server.detach(), "rb") as answer:  # noqa: PTH123
            status: int = marshal.load(answer)
    except (EOFError, OSError):
        return "lapweave: the process that starts the jobs has ended; run again"
    if status < 0:
        return f"lapweave: the job was killed by signal {-status}; 9 often means out of memory"
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
