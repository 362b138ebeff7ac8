"""The versions and the hardware that a result was made with."""

import os
import platform
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from lapweave._utils.files import digest_file
from lapweave._utils.locations import PACKAGE
from lapweave._utils.version import __version__

PACKAGES = (
    "numpy scipy numba scikit-learn pandas h5py pillow trimesh duckdb snakemake timm torch "
    "graphlearning"
)


@cache
def environment() -> dict[str, Any]:
    packages = {"python": platform.python_version()}
    for name in PACKAGES.split():
        with suppress(metadata.PackageNotFoundError):
            packages[name] = metadata.version(name)
    hardware = {
        "system": platform.system(),
        "machine": platform.machine(),
        "processor": _processor(),
        "cores": os.cpu_count(),
    }
    return {"version": __version__, "packages": packages, "hardware": hardware}


@cache
def code_and_machine() -> list[object]:
    """The environment and a checksum of each of lapweave's files, which change within a version."""
    return [environment(), *map(digest_file, sorted(PACKAGE.rglob("*.py")))]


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
