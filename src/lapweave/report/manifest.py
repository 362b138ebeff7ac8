"""manifest.json: what an experiment's results were made from, and where."""

import json
import os
import platform
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from lapweave import __version__
from lapweave._utils.errors import InputError

FORMAT = 1
PACKAGES = [
    "numpy",
    "scipy",
    "numba",
    "scikit-learn",
    "pandas",
    "h5py",
    "pillow",
    "trimesh",
    "duckdb",
    "snakemake",
    "timm",
    "torch",
    "graphlearning",
]


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / "manifest.json"
    try:
        manifest = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is damaged or missing; delete it and run again") from error
    if manifest["format"] > FORMAT:
        raise InputError(f"{path} has format {manifest['format']}; upgrade lapweave to read it")
    return manifest


@cache
def environment() -> dict[str, Any]:
    packages = {"python": platform.python_version()}
    for name in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            packages[name] = metadata.version(name)
    hardware = {
        "system": platform.system(),
        "machine": platform.machine(),
        "processor": _processor(),
        "cores": os.cpu_count(),
    }
    return {"version": __version__, "packages": packages, "hardware": hardware}


def combined(environments: list[dict[str, Any]]) -> dict[str, Any]:
    """Several environments as one. Where they differ, a value lists all, as in "1.6.0, 1.9.1"."""
    merged: dict[str, Any] = {}
    for key in dict.fromkeys(key for environment in environments for key in environment):
        values = [environment[key] for environment in environments if key in environment]
        if isinstance(values[0], dict):
            merged[key] = combined(values)
        else:
            distinct = sorted(set(values))
            merged[key] = distinct[0] if len(distinct) == 1 else ", ".join(map(str, distinct))
    return merged


def _processor() -> str:
    with suppress(OSError, IndexError):
        return (
            Path("/proc/cpuinfo").read_text().split("model name")[1].splitlines()[0].strip("\t :")
        )
    return platform.processor()
