"""Refusing, before it starts, a step that cannot fit in memory."""

import os
import resource
from pathlib import Path

from lapweave._utils.errors import MachineError

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def memory_limit() -> int:
    """The least of the machine's memory, a `ulimit -v`, a container's and a Slurm job's."""
    limits = [
        os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"),
        resource.getrlimit(resource.RLIMIT_AS)[0],
        _number("SLURM_MEM_PER_NODE") * 2**20,
        _number("SLURM_MEM_PER_CPU") * _number("SLURM_CPUS_ON_NODE") * 2**20,
    ]
    if CONTAINER_LIMIT.exists() and (text := CONTAINER_LIMIT.read_text().strip()).isdigit():
        limits.append(int(text))
    return min(limit for limit in limits if limit > 0)


def _number(variable: str) -> int:
    return int(os.environ.get(variable) or 0)


def require_memory(size: float, what: str, instead: str) -> None:
    if size > (limit := memory_limit()):
        raise MachineError(
            f"{what} would need {size / 1e9:,.1f} GB of memory, "
            f"and the limit here is {limit / 1e9:,.1f} GB; {instead}"
        )
