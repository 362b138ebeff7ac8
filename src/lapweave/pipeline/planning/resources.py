"""What a job asks a cluster for. It follows the data's size, and doubles with each retry."""

from functools import cache
from pathlib import Path
from typing import Any

DENSE_PARTS = {"plap", "hplap", "graph_tsvm", "must_link_product"}
KERNEL_PARTS = {"kls", "svm", "logistic", "auto"}
LARGE = 20_000


def needs(job: dict[str, Any], features: Path | None) -> dict[str, int]:
    """Threads, megabytes and minutes for a first attempt."""
    recipe = job["recipe"]
    if job["rule"] == "featurize":
        size = recipe.get("source", {}).get("points", 0) * 60_000 + sum(map(_bytes, job["reads"]))
        return {
            "threads": 8 if recipe["cnn"] else 1,
            "mem_mb": 1500 + 2500 * recipe["cnn"] + min(size // 10**6, 8000),
            "runtime": 240 if recipe["cnn"] else 30,
        }
    n, d = _shape(features) if features else (0, 0)
    parts = set(recipe.get("method", recipe.get("regularizer", "")).split("+")) - {""}
    side = n if parts & DENSE_PARTS else min(n, 8000)
    size = 24 * n * min(d, 5000) + 5000 * n
    if parts:
        size += 64 * side**2 + (50_000 * n if parts & KERNEL_PARTS else 0)
    cells = len(recipe.get("cells", recipe.get("settings", [None]))) * (
        10 if "tune" in recipe else 1
    )
    minutes = 10 + cells * (
        n / 20_000 + (side / 4000) ** 3 * bool(parts & (DENSE_PARTS | KERNEL_PARTS))
    )
    return {
        "threads": 4 if n > LARGE else 1,
        "mem_mb": 1000 + size // 10**6,
        "runtime": int(min(minutes, 1440)),
    }


def _bytes(path: str) -> int:
    return 10 * Path(path).stat().st_size


@cache
def _shape(features: Path) -> tuple[int, int]:
    from lapweave._utils.errors import MachineError
    from lapweave.pipeline.store import hdf5

    try:
        return tuple(hdf5.get(features, "shape"))
    except MachineError:
        return 0, 0  # the job itself will report the damage
